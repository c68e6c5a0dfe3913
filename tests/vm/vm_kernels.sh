#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What only other kernels have: sched_ext, utilisation clamps, PREEMPT_RT and cgroup v1.
# $RT_APP names an upstream rt-app, to replay the policies with as well.
# shellcheck disable=SC2016
# shellcheck source=tests/vm/lib.sh
. "$(dirname "$0")/lib.sh"
backends=(tracepoint)

make_initramfs sched_ext "$wlsynth" "$known" "$build/tests/programs/scheduler" "$(command -v rt-app)"
boot newest/sched_ext "${steady[@]}"
make_initramfs realtime "$wlsynth" "$known"
boot newest-rt "${steady[@]}"
collect newest/sched_ext newest-rt

check_scenarios newest-rt graph mechanisms timers spinlock irq_thread
check_scenarios newest/sched_ext graph mechanisms timers policies
cd newest/sched_ext
jq -es 'map(.machine.scheduler) == ["wlsynth_fifo", null]' tracepoint/{graph,policies}/report.json \
	>/dev/null || fail "the traces do not name their schedulers"
jq -e '[.settings[] | .scheduler, (.rounds | length), .throughput > 0]
	== ["built-in", 2, true, "wlsynth_fifo", 2, true, "built-in", 2, true]' run.json >/dev/null ||
	fail "run --beside: $(cat run.json console)"
[[ $(<state) == disabled && $(<starts) == 3 ]] || fail "sched_ext is $(<state) after $(<starts) starts"
pass "a trace names its scheduler, and run waits for one that is slow to start"
[[ $(<ejected) == *"was ejected"*1 ]] || fail "an ejection gave: $(cat ejected)"
pass "an ejected scheduler gets no score"
jq -e '.throttled_share > 0' quota.json >/dev/null || fail "a quota on cgroup v2: $(cat quota.json console)"
pass "a quota throttles on cgroup v2"
cd "$scratch"

policies=newest/sched_ext/tracepoint/policies/trace.bin
"$wlsynth" emit $policies --dialect c -o reproducer.c
gcc -O2 -pthread -static -o reproducer reproducer.c
players=(c) programs=(reproducer)
if [[ ${RT_APP:-} ]]; then
	"$wlsynth" emit $policies --dialect upstream -o app.json --calibration 1000
	cp "$(command -v "$RT_APP")" rt-app
	players+=(rt-app) programs+=(rt-app app.json)
fi
make_initramfs replay "$wlsynth" "${programs[@]}"
boot newest/replay "${steady[@]}"
make_initramfs cgroup_v1 "$wlsynth" "$known"
boot 6.1 "${steady[@]}"
collect newest/replay 6.1
for player in "${players[@]}"; do
	(cd "newest/replay/$player" && report && check_policy_settings)
done
for hierarchy in 6.1/v1/*; do
	(cd "$hierarchy" && report && expect "cgroup v1, ${hierarchy##*/}: those in it or below, and one that joins" \
		'names == ["after", "known", "locker"] and (.threads | length) == 5')
done
