#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Each scenario of the known program is traced as what it is.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/live/lib.sh
. "$here/lib.sh"
# shellcheck source=tests/live/truth.sh
. "$here/truth.sh"
need_root

for run in graph:2 mechanisms:0.5 timers:0.5 locks:0.3 rally:0.3 storm:0.2 awake:0.3 crowd:0.3 \
	pending:0 rename:0.3 exec:5; do
	trace -- "$known" "${run%:*}" "${run#*:}"
	"check_${run%:*}"
done

if [[ $(stat -fc %T "$build") == @(tmpfs|ramfs) ]]; then
	omit "io, since the build directory is on no disk"
else
	trace -- env -C "$build" "$known" disk 0.5
	expect "waiting for a disk is io" 'thread("writer") | .woken_by.io > 0 and .io_ns > 0'
fi

trace -- "$known" jobs 0.5
expect "each SCHED_DEADLINE job that ends with sched_yield is an activation" '
	thread("yielder") | .woken_by.timer > 20 and .woken_by.timer >= .activations - 2 and .sleep_ns > 4 * .preempt_ns'

if "$known" uring 0.05 >/dev/null 2>&1; then
	trace -- "$known" uring 0.5
	expect "a wait in io_uring for a timer is no io" 'thread("uring-timer").woken_by | .timer > 20 and .io == 0'
	start_known uring
	trace --tid "$(tid_of uring-socket)" -d 0.5
	stop_known
	expect "nor is one for a socket" 'thread("uring-socket").woken_by | .outside > 20 and .io == 0'
else
	omit "io_uring, which this kernel refuses"
fi

start_known steady
trace -p "$known_pid" -d 1
expect "a thread that sleeps throughout is listed" \
	'thread("idle") | .activations == 0 and .sleep_ns > 0.9e9'
expect "threads that never block are running or waiting throughout" '
	[thread("spinner", "rival")] | all(.run_ns > 0 and .preempt_ns > 0.2e9 and
		.run_ns + .preempt_ns + .runqueue_ns > 0.9e9 and .woken_by.peer == 0)'
expect "affinity is recorded" \
	'thread("idle").affinity == "" and (thread("rival").affinity != "" or .machine.cpus == 1)'
stop_known

start_known solo
# Real-time, so that little but the tracer's interrupt ends its slices.
(($(nproc) == 1)) || chrt -f -p 1 "$(tid_of spinner)"
trace -p "$known_pid" -d 0.9
stop_known
expect "a thread that runs throughout has run" 'thread("spinner") | .run_ns + .preempt_ns > 0.8e9'
expect_slices "a long slice is recorded in parts" \
	'map(select(.name == "spinner") | .end_ns - .start_ns) | max < 0.6e9'
