#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A page of very many groups takes little memory, and a report that finds none says so.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

"$build/tests/bench/synthetic" named.bin 400000 40000 named
command time -f %M -o peak_kb "$wlsynth" report --html named.bin -o named.html
(($(<peak_kb) < 160 * 1024)) || fail "a page of 40,000 groups took $(<peak_kb) KB of memory"
grep -q '"groups_omitted":39500' named.html || fail "the page does not count the groups left out"
pass "a page of 40,000 groups took $(<peak_kb) KB of memory"

"$build/tests/bench/synthetic" small.bin 20000 2000 named
for form in json html; do
	"$wlsynth" report --$form small.bin >expected
	refusals=0
	for ((limit_kb = 16000; ; limit_kb += 3000)); do
		status=0
		(ulimit -v $limit_kb && exec "$wlsynth" report --$form small.bin) >found 2>err || status=$?
		((status)) || break
		# Below some limit, the libraries do not load.
		((status == 127 && !refusals)) && continue
		if ((status != 1)) || ! grep -qi 'out of memory' err; then
			fail "--$form in $limit_kb KB: status $status: $(cat err)"
		fi
		refusals=$((refusals + 1))
	done
	((refusals)) || fail "--$form never ran out of memory"
	cmp expected found || fail "--$form in $limit_kb KB lost a part, and said nothing"
	pass "--$form ran out of memory $refusals times with a message, and then was whole"
done
