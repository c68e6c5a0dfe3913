#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# run can score whatever emit writes for the corpus, on the real rt-app.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

for trace in "$sources"/tests/corpus/*.bin; do
	for program in rt-app ${RT_APP:+"$RT_APP"}; do
		name="$(basename "$trace"), $program"
		"$wlsynth" emit "$trace" --rt-app "$program" --calibration 40 -o app.json 2>err ||
			fail "$name: $(cat err)"
		"$wlsynth" run app.json --rt-app "$program" -d 1.5 --warm-up 0.1 --json >result.json 2>err ||
			fail "$name: $(cat err)"
		jq -e '.units > 0' result.json >/dev/null || fail "$name: $(cat result.json)"
	done
done
pass "every trace of the corpus is scored"

# Its pool wakes the generator now and then, which must neither stall that nor split the pool.
"$wlsynth" emit "$sources/tests/corpus/sysbench-pool.bin" --dialect upstream --calibration 20 -o app.json 2>err ||
	fail "$(cat err)"
jq -e '[.tasks[] | select(.instance == 4)] | length == 1 and all(.[0].phases[] | keys[]; startswith("sem_post") | not)' \
	app.json >/dev/null || fail "the pool is split, or passes requests to a queue that grows"
pass "no request is left in a queue that grows"

for loop in open closed; do
	"$wlsynth" run "$sources/tests/golden/emitted-$loop.json" -d 0.5 --warm-up 0.1 --json >result.json 2>err || fail "$(cat err)"
	jq -e --arg loop $loop '.loop == $loop and .units > 0 and .latency_ns.p50 > 0' result.json >/dev/null ||
		fail "$(cat result.json)"
done
pass "files that an earlier version emitted are scored"
