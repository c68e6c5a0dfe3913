#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# --syscalls, on a program whose calls are known.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
source "$(dirname "$0")/lib.sh"
need_root

definitions+='
def calls($name): thread($name).id as $id
	| [.syscalls[] | select(.thread == $id) | {(.name): .}] | add;'

trace --syscalls -- "$build/tests/programs/calls" counts
expect "counts are exact, also with more kinds of call than slots" '.lost == 0 and (calls("caller")
	| .getppid.count == 201000 and .exit.count == 1
	and ([.getpid, .getuid, .sched_yield, .munlockall, .syscall_999] | all(.count == 1000)))'
if [[ -e /proc/sys/abi/vsyscall32 ]]; then
	expect "a 32-bit call has its own name" 'calls("caller").umask.count == 1'
else
	omit "32-bit calls"
fi
expect "long and short calls are timed" 'thread("napper") as $napper | calls("napper").clock_nanosleep
	| .count == 100 and .total_ns >= 298e6 and .total_ns >= $napper.sleep_ns * 0.99
	and .total_ns <= ($napper | .run_ns + .sleep_ns + .io_ns + .preempt_ns + .runqueue_ns)'
expect "user and kernel time are told apart" '
	(thread("spinner") | .user_ns > 3 * .kernel_ns) and (thread("copier") | .kernel_ns > 3 * .user_ns)
	and all(.threads[]; .user_ns + .kernel_ns == .run_ns)'
expect "a new thread is not charged with the call that made it" \
	'calls("napper") | has("clone3") or has("clone") | not'

sleep 60 &
sleeper=$!
is_asleep() {
	[[ $(cut -d' ' -f2,3 "/proc/$sleeper/stat") == "(sleep) S" ]]
}
await "sleep to sleep" is_asleep
trace --syscalls -p "$sleeper" -d 0.3
expect "a call that spans the trace has its time, but was not made in it" '
	thread("sleep").sleep_ns as $asleep | calls("sleep").clock_nanosleep
	| .count == 0 and .total_ns == $asleep'

trace -p "$sleeper" -d 0.05
expect "nothing is added unless it is asked for" \
	'has("syscalls") or has("memory") or has("blocks") | not'
