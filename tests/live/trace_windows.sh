#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# --on-signal.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
source "$(dirname "$0")/lib.sh"
need_root

definitions+='def lifetime: .run_ns + .sleep_ns + .io_ns + .preempt_ns + .runqueue_ns;'

trace --on-signal --syscalls -- "$build/tests/programs/calls" windows
grep -q 'attached.*kill -USR1 [0-9]' trace.err || fail "it does not say so: $(cat trace.err)"
expect "the trace is as long as its windows" \
	'.complete and .duration_ns >= $bounds[0].least and .duration_ns <= $bounds[0].most' \
	--slurpfile bounds command.out
expect "threads of the gaps are left out, and one that slept throughout is not" \
	'[.threads[].name] | sort == ["calls", "idler", "napper", "napper"]'
expect "the gaps are not sleep" \
	'.duration_ns as $all | thread("idler").sleep_ns == $all and (thread("calls") | lifetime) == $all'
expect "calls count from one signal to the next" \
	'[.syscalls[] | select(.name == "getppid") | .count] == [200]'
expect_slices "the seam is marked, and the births are kept" \
	'any(.name == "calls" and .after_hole) and (map(select(.cause == "birth")) | length) == 2'

start_known graph
start_trace --on-signal -p "$known_pid"
for _ in 1 2 3; do
	kill -USR1 "$tracer_pid"
	sleep 0.3
	kill -USR2 "$tracer_pid"
	sleep 0.3
done
kill -USR1 "$tracer_pid"
sleep 0.1
kill -TERM "$tracer_pid"
finish_trace
expect "a window may be open at the end, and rhythm survives the seams" \
	'.complete and .duration_ns >= 1e9 and any(.groups[]; .role == "periodic")
	and (.duration_ns as $all | all(.threads[]; lifetime == $all))'
"$wlsynth" emit trace.bin --calibration 10 >app.json
pass "it can be emitted"

cp trace.bin before.bin
status=0
"$wlsynth" trace --on-signal -p "$known_pid" -d 0.1 2>trace.err || status=$?
((status == 1)) || fail "status $status without a window"
grep -q 'no SIGUSR1 came' trace.err || fail "$(cat trace.err)"
cmp trace.bin before.bin
pass "without a window it fails, and the earlier trace stays"
