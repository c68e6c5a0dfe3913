#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Tracing as an ordinary user who has CAP_BPF and CAP_PERFMON.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/live/lib.sh
. "$here/lib.sh"
# shellcheck source=tests/live/truth.sh
. "$here/truth.sh"
need_root

chmod 777 .
cp "$wlsynth" "$known" .
as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
granted=(--inh-caps "+bpf,+perfmon" --ambient-caps "+bpf,+perfmon")

expect_refusal 1 'CAP_BPF and CAP_PERFMON' "${as_nobody[@]}" ./wlsynth trace -- ./known graph 1

"${as_nobody[@]}" "${granted[@]}" ./wlsynth trace -- ./known graph 2 >command.out
report
check_graph_shape

start_known graph
"${as_nobody[@]}" "${granted[@]}" ./wlsynth trace --syscalls -p "$known_pid" -d 1
report
expect "another user's process, with its system calls" '(edges | length) == 5 and any(.syscalls[]; .name == "futex")'
stop_known

if setcap cap_bpf,cap_perfmon+ep wlsynth &&
	[[ $(findmnt -no OPTIONS -T .) != *nosuid* ]]; then
	"${as_nobody[@]}" ./wlsynth trace --stacks -- sh -c 'grep CapEff /proc/self/status; sleep 0.1' >command.out
	report
	grep -q 'CapEff:\s*0*$' command.out || fail "the command was given capabilities: $(cat command.out)"
	expect "file capabilities do too, and are not passed on" 'any(.blocks[].frames[]; .module | endswith("/sleep"))'
else
	omit "file capabilities, which this file system lacks"
fi
