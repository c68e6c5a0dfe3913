#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# However a recording ends or falls behind, its file and its status say so.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"
need_root

start_known graph
for signal in INT TERM; do
	start_trace -p "$known_pid"
	sleep 0.2
	kill -"$signal" "$tracer_pid"
	finish_trace
	expect "SIG$signal leaves a complete trace" '.complete and thread("ticker").activations > 5'
done
grep -qxE 'wlsynth: traced 12 threads .* [0-9]+ activations, 0 records lost, .*B in trace.bin; it cost .*' \
	trace.err || fail "the summary: $(cat trace.err)"

cp trace.bin earlier.bin
trace -p "$known_pid" -d 50ms
cmp earlier.bin trace.bin.old || fail "the earlier trace is not kept as trace.bin.old"

has_activity() {
	report 2>/dev/null && jq -e '.duration_ns > 0.3e9' report.json >/dev/null
}
start_trace -p "$known_pid"
await "the first flush" has_activity
kill -KILL "$tracer_pid"
wait "$tracer_pid" 2>/dev/null || true
report 2>/dev/null
expect "SIGKILL leaves what was recorded, marked incomplete" \
	'(.complete | not) and thread("ticker").activations > 5'

start_trace -p "$known_pid" -d 30
stop_known
finish_trace
expect "the trace ends with its last target" \
	'.complete and .duration_ns < 10e9 and (.threads | all(.exited))'

trace -d 0.2 -- "$known" graph 60
expect "-d ends a command, which is no failure" '.complete and .duration_ns < 1e9'
! kill -0 "$(jq .pid command.out)" 2>/dev/null || fail "the command outlived -d"

status=0
"$wlsynth" trace -- sh -c 'exit 3' 2>trace.err || status=$?
((status == 1)) || fail "a failed command gave status $status"
grep -q 'exited with status 3' trace.err || fail "a failed command: $(cat trace.err)"
report
expect "a failed command's trace is kept, from its exec on" '.complete and names == ["sh"]'

switches() {
	awk '/ctxt_switches/ { sum += $2 } END { print sum }' /proc/"$known_pid"/task/*/status
}
has_switched() {
	(($(switches) > $1))
}
start_known storm
start_trace -p "$known_pid"
kill -STOP "$tracer_pid"
await "the largest ring to overflow" has_switched $(($(switches) + 150000))
kill -CONT "$tracer_pid"
sleep 0.2
kill -INT "$tracer_pid"
finish_trace 2>/dev/null
stop_known
expect "a tracer that falls behind counts its loss" '.complete and .lost > 0'
grep -qE "warning: .* $(jq .lost report.json) records lost" trace.err ||
	fail "the loss is not reported: $(cat trace.err)"
prints '"after_hole": true' "$slices" trace.bin || fail "no slice marks the hole"
