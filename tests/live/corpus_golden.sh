#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# report and emit write what tests/corpus/golden holds. After a change that is meant to alter that,
# run this with UPDATE=1, and read the diff. None of it needs root.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
golden=$sources/tests/corpus/golden

mkdir written
for trace in "$sources"/tests/corpus/*.bin; do
	name=$(basename "$trace" .bin)
	"$wlsynth" report "$trace" >"written/$name.txt"
	for dialect in 1.0 upstream; do
		# A small file takes the same paths as a large one, and its diff can be read.
		"$wlsynth" emit "$trace" --dialect "$dialect" --calibration 16 --max-size 8000 \
			>"written/$name.$dialect.json" 2>"$name.notes"
		sed "s/^/$dialect: /" "$name.notes" >>"written/$name.txt"
	done
done
if [[ ${UPDATE:-} ]]; then
	rm -rf "$golden"
	cp -r written "$golden"
fi
diff -ru "$golden" written >changes || fail "the output has changed: $(head -n 40 changes)"
pass "$(find written -type f | wc -l) outputs are as they were"
