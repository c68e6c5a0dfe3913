#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Locks, spinning and queues are measured as the programs measure themselves, and are replayed.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root
contend=$build/tests/programs/contend

near='def near($value; $truth): $value > 0.75 * $truth and $value < 1.25 * $truth;
	def spin_share: ([.threads[].spin_ns] | add) / ([.threads[].run_ns] | add);
	$known[0] as $truth | .locks[0] as $lock |'
check() {
	expect "$1" "$near $2" --slurpfile known truth.json
}
trace_contention() {
	trace -- taskset -c 0,1 "$contend" "$1" 3
	mv command.out truth.json
	"$wlsynth" emit trace.bin --dialect c -o app.c 2>err || fail "$(cat err)"
}
trace_replay() {
	cc -O2 -Wall -Werror -pthread app.c
	trace -- taskset -c 0,1 ./a.out -d 2
}

trace_contention spinlock
check "the share of spinning is within 10 points" 'spin_share - $truth.waiting_share | fabs < 0.1'
jq -e '.locks[0].per_s' report.json >/dev/null || [[ $(uname -m) == x86_64 ]] || skip "only x86-64 has watchpoints"
check "a spinlock's rate and hold" '$lock.kind == "spinlock" and $lock.groups == ["spinner"]
	and near($lock.per_s; $truth.per_s) and near($lock.hold_ns; $truth.hold_ns)'
check "most of its spinning is for a preempted holder" '$lock.holder_preempted_ns > 0.25 * $lock.spin_ns'
"$wlsynth" emit trace.bin --dialect 1.0 --calibration 16 2>err >/dev/null
grep -q "is spinning.*--dialect c" err || fail "rt-app's dialect does not say what it lacks: $(cat err)"
"$wlsynth" run app.c -d 0.5 --warm-up 0.1 --repeat 3 --setting fifo --cpus 0 --policy fifo \
	--setting preempted --cpus 0 >result.txt 2>err || fail "$(cat err)"
grep -q "locks.* holders are preempted" result.txt || fail "run does not blame the lock: $(cat result.txt)"
trace_replay
check "the replay spins on a lock like it" '$lock.kind == "spinlock" and near($lock.hold_ns; $truth.hold_ns)'

trace_contention mutex
check "a mutex's rate and hold" '$lock.kind == "mutex" and spin_share < 0.05 and $lock.blocked_ns > 1e8
	and near($lock.per_s; $truth.per_s) and near($lock.hold_ns; $truth.hold_ns)'

trace_contention barrier
check "a barrier's rounds" '$lock.kind == "barrier" and near($lock.per_s; $truth.per_s)'
check "its spinning" 'spin_share - $truth.waiting_share | fabs < 0.1'
trace_replay
check "the replay's team meets as often" '$lock.kind == "barrier" and near($lock.per_s; $truth.per_s)'

trace_contention queue
check "a queue's lock counts its items" 'near($lock.per_s; $truth.per_s)'
bound=$(grep -oP '\.initial = \K[0-9]+' app.c)
((bound >= 8 && bound <= 24)) || fail "a queue of 12 has room for $bound"
pass "and its bound is found"
[[ $(grep -c '\.mechanism = CONDITION' app.c) == 2 ]] || fail "its ends do not wait on conditions: $(grep -F .mechanism app.c)"
trace_replay
expect "the replay's items flow" '[.edges[] | select(.via == "futex").count] | add > 100'

"$contend" spinlock 2 >truth.json &
program=$!
start_trace --tgid "$program"
sleep 0.3
kill -STOP "$tracer_pid"
sleep 0.3
kill -KILL "$tracer_pid"
wait "$program" || fail "the program did not outlive its tracer"
pass "a tracer that is stopped and killed leaves the program unharmed"

cp "$sources/tests/corpus/sysbench-locks.bin" trace.bin
report
expect "a trace without samples has waits, and no rates" '
	.locks | length > 0 and all(.blocked_ns > 0 and .per_s == null and .spin_ns == null)'
