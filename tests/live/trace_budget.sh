#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# trace --budget records in windows, is detached between them, and each window is a true one.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

# count_links PID: its BPF links.
count_links() {
	grep -ls '^link_type' /proc/"$1"/fdinfo/* | wc -l
}

is_detached() {
	(($(count_links "$tracer_pid") <= 5))
}

is_attached() {
	(($(count_links "$tracer_pid") > 15))
}

start_known storm
start_trace --tgid "$known_pid" --budget 1
started=$EPOCHREALTIME
for _ in 1 2; do
	await "the probes to be detached" is_detached
	await "the probes to be attached" is_attached
done
await "the probes to be detached" is_detached
ended=$EPOCHREALTIME
kill -INT "$tracer_pid"
finish_trace
stop_known
expect "the file holds the windows alone, and loses nothing" \
	'.complete and .lost == 0 and .duration_ns >= 0.15e9 and .duration_ns < 0.8e9 * ($ended - $started)' \
	--argjson started "$started" --argjson ended "$ended"
expect "what ran in the gaps is not counted" '.duration_ns as $all | [thread("ping", "pong")]
	| (map(.run_ns) | add) <= 1.02 * $all and (map(.woken_by.peer) | add) >= 0.99 * (map(.activations) | add)'

"$wlsynth" emit trace.bin --calibration 20 --dialect 1.0 >app.json
expect "a replay lasts as long as the windows and their gaps" \
	'$app[0].global.duration >= ($ended - $started | floor)' \
	--slurpfile app app.json --argjson started "$started" --argjson ended "$ended"

trace --budget 0.1 -- "$known" churn 2
expect "threads that exit in a gap have ended, and those that lived only there are left out" '
	.lost == 0 and ([.threads[] | select(.name == "brief")] | length > 10 and length < 1500)
	and ([.threads[] | select(.exited | not)] | length <= 2)'

cc -O2 -o startup "$sources/tests/cases/startup.c"
trace --budget 0.01 -- ./startup
expect "a start-up does not stand for the gaps" '.threads[0].run_ns / .duration_ns | . > 0.005 and . < 0.04'

trace --budget 100 -d 1 -- "$known" graph 5
expect "a program within its budget is recorded throughout" '.duration_ns >= 1e9'

expect_refusal 2 'percentage above 0' "$wlsynth" trace --budget 0 -- true
expect_refusal 2 'cannot limit' "$wlsynth" trace --budget 1 --stacks -- true
expect_refusal 2 'give only one' "$wlsynth" trace --budget 1 --on-signal -- true
