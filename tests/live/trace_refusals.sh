#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Bad input gets one line with cause and remedy, and leaves an existing output as it was.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"
need_root

refused() {
	expect_refusal "$@"
	[[ $(cat trace.bin) == earlier && ! -e trace.bin.old ]] || fail "trace.bin was touched"
}
echo earlier >trace.bin
start_known rename
absent=2147483647

refused 2 'name a target' "$wlsynth" trace
refused 2 'only one of' "$wlsynth" trace -p "$known_pid" -- true
refused 2 'whole number' "$wlsynth" trace -p 12,x
refused 2 'a command after --' "$wlsynth" trace true
refused 2 'above zero' "$wlsynth" trace -p "$known_pid" -d 0
refused 2 'auto, tracepoint or kprobe' "$wlsynth" trace -p "$known_pid" --backend dtrace

refused 1 "no such process: $absent; " "$wlsynth" trace -p "$known_pid,$absent"
refused 1 "no such thread: $absent; " "$wlsynth" trace --tid "$absent"
await "the thread's new name" tid_of after >tid
refused 1 'is a thread.*--tid' "$wlsynth" trace -p "$(cat tid)"
refused 1 'wlsynth itself' bash -c 'exec "$1" trace -p $$' - "$wlsynth"
refused 1 'cgroup.*; ' "$wlsynth" trace --cgroup /wlsynth-absent
refused 1 'cannot run ./absent: .*; ' "$wlsynth" trace -- ./absent

refused 1 'cannot write absent/x: .*-o' "$wlsynth" trace -o absent/x -- touch ran
[[ ! -e ran ]] || fail "the command ran although its trace could not be written"
refused 1 'cannot write .: .*-o' "$wlsynth" trace -o . -p "$known_pid"
refused 1 'cannot write /dev/full: No space' "$wlsynth" trace -o /dev/full -p "$known_pid"

refused 1 'CAP_BPF and CAP_PERFMON; .*sudo' \
	setpriv --bounding-set -sys_admin,-bpf,-perfmon "$wlsynth" trace -p "$known_pid"
refused 1 'no BTF.*CONFIG_DEBUG_INFO_BTF' unshare --mount bash -c \
	'mount -t tmpfs none /sys/kernel/btf && exec "$@"' - "$wlsynth" trace -p "$known_pid"
if [[ ! -e /sys/bus/event_source/devices/kprobe ]]; then
	refused 1 'no kprobes.*--backend tracepoint' "$wlsynth" trace --backend kprobe -p "$known_pid"
fi

setpriv --bounding-set -all,+bpf,+perfmon "$wlsynth" trace -p "$known_pid" -d 50ms 2>trace.err ||
	fail "with only CAP_BPF and CAP_PERFMON: $(cat trace.err)"
report
expect "CAP_BPF and CAP_PERFMON are enough" 'names == ["after", "known"]'
