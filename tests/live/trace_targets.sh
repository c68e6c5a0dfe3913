#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Each kind of target selects the threads that it should, and no others.
# shellcheck disable=SC2016
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/live/lib.sh
. "$here/lib.sh"
# shellcheck source=tests/live/truth.sh
. "$here/truth.sh"
need_root

start_known graph
trace --tgid "$known_pid" -d 1
check_graph_shape
expect "--tgid takes one process, for -d" '(.threads | length == 12 and all(.tgid == $pid)) and
	.duration_ns >= 1e9 and .duration_ns < 1.5e9' --argjson pid "$known_pid"

trace --tid "$(tid_of filter),$(tid_of sink)" -d 0.3
expect "--tid takes only those threads, and their other wakers are outside" '
	names == ["filter", "sink"] and edges == ["filter>sink:pipe"] and
	thread("filter").woken_by.outside > 5'

start_trace -p "$known_pid" -d 0.5
trace_two=$("$wlsynth" trace --pid "$known_pid" -d 0.5 -o - 2>/dev/null | "$wlsynth" report --json -)
finish_trace
expect "two tracers see the same" 'edges == ($other | edges) and (edges | length) == 5' \
	--argjson other "$trace_two"
stop_known

start_known family
trace -p "$known_pid" -d 0.3
expect "children are left out by default" 'names == ["feeder", "forker", "known"]'
trace -p "$known_pid" --children -d 0.3
expect "--children adds present and future ones, with edges across processes" '
	(thread("present").born | not) and thread("future").born and
	(edges | index("feeder>present:pipe"))'
stop_known

start_known churn
trace -p "$known_pid" -d 0.3
stop_known
expect "threads born meanwhile are traced" \
	'[.threads[] | select(.name == "brief")] | length > 5 and mostly(.born and .exited)'

# The namespace has its own pids, which can be made to repeat, but the outer /proc.
unshare --pid --fork --kill-child bash -c '
	sleep 60 &
	"$1" trace -p $! -d 0.1
	echo $! >inner.pid' - "$wlsynth" 2>trace.err || fail "$(cat trace.err)"
report
expect "pids are those of the user's namespace" \
	'.threads | map([.name, .tid, .tgid]) == [["sleep", $pid, $pid]]' --argjson pid "$(cat inner.pid)"

if [[ -w /proc/sys/kernel/ns_last_pid ]]; then
	unshare --pid --fork --kill-child "$wlsynth" trace -- bash -c '
		for _ in 1 2 3; do echo 99 >/proc/sys/kernel/ns_last_pid; sleep 0.01; done; exit' 2>trace.err
	report
	expect "a reused tid is a new thread" \
		'[.threads[] | select(.name == "sleep") | .tid] == [100, 100, 100]'
else
	omit "reused tids, since the kernel has no ns_last_pid"
fi

hierarchy=$(findmnt -nft cgroup2 -o TARGET) || skip "cgroup v2 is not mounted"
group=wlsynth-test-$$
mkdir -p "$hierarchy/$group/below"
at_exit 'rmdir "$hierarchy/$group/below" "$hierarchy/$group"'

start_known steady
echo "$known_pid" >"$hierarchy/$group/below/cgroup.procs"
trace --cgroup "$hierarchy/$group" -d 0.2
stop_known
expect "--cgroup includes descendants" '
	names == ["idle", "known", "rival", "spinner"] and (.threads | all(.cgroup == $path))' \
	--arg path "/$group/below"

start_known crowd
start_trace --cgroup "/$group"
echo "$known_pid" >"$hierarchy/$group/cgroup.procs"
sleep 0.4
stop_known
finish_trace
expect "a process that joins the cgroup is traced, until it exits" \
	'(.threads | length) == 103 and edges - (edges | map(select(endswith("signal")))) ==
	["giver>taker:futex"]'

trace --cgroup / -d 0.3
check_machine
