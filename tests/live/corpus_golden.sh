#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Each trace of the corpus has its right unit, and a few have the report and the files that
# tests/corpus/golden holds. After a change that is meant to alter those, run this with UPDATE=1, and
# read the diff. None of it needs root.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
golden=$sources/tests/corpus/golden

# The rates are those that tests/bench/programs.sh asks for; a program that goes flat out has none.
while read -r name loop per_s unit; do
	"$wlsynth" report --json "$sources/tests/corpus/$name.bin" >report.json
	# shellcheck disable=SC2016
	expect "$name: $unit in a loop that is $loop" '.work | .unit == $unit and .loop == $loop
		and ($per_s == null or (.per_s / $per_s | . > 0.8 and . < 1.2))' \
		--arg unit "$unit" --arg loop "$loop" --argjson per_s "$per_s"
done <<-'END'
	cyclictest open 1288 periods
	hackbench-messages closed null messages
	java open 2000 periods
	memcached open 3000 requests
	nginx-messages closed null requests
	openmp closed null rounds
	pgbench-paced-messages open 400 transactions
	pgbench-paced open 400 requests
	pigz closed null CPU microseconds
	redis closed null requests
	sysbench-pool open 800 requests
END

mkdir written
for name in cyclictest nginx-messages redis; do
	trace=$sources/tests/corpus/$name.bin
	"$wlsynth" report "$trace" >"written/$name.txt"
	for dialect in 1.0 upstream; do
		"$wlsynth" emit "$trace" --dialect "$dialect" --calibration 16 >"written/$name.$dialect.json" 2>"$name.notes"
		sed "s/^/$dialect: /" "$name.notes" >>"written/$name.txt"
	done
done
if [[ ${UPDATE:-} ]]; then
	rm -rf "$golden"
	cp -r written "$golden"
fi
diff -ru "$golden" written >changes || fail "the output has changed: $(head -n 40 changes)"
pass "$(find written -type f | wc -l) outputs are as they were"
