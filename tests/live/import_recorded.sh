#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# One run of a known program, recorded by wlsynth and by another tool at the same time.
# shellcheck disable=SC2016
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/live/lib.sh
. "$here/lib.sh"
# shellcheck source=tests/live/truth.sh
. "$here/truth.sh"
need_root

make_instance

# record_both EVENT...: the instance follows only the shell that becomes the known program.
record_both() {
	echo 0 >"$instance/events/enable"
	echo 16384 >"$instance/buffer_size_kb"
	echo 1 | tee "$instance"/options/{event-fork,record-tgid} >/dev/null
	: >"$instance/trace"
	trace -- sh -c 'echo $$ >"$0/set_event_pid"; echo "$2" >"$0/set_event"; exec "$1" graph 2' \
		"$instance" "$known" "$*"
	echo 0 >"$instance/events/enable"
	keep_as_own
}

# The runtime events give each thread's own clock, which a busy hypervisor sets apart from the wall's.
record_both sched_switch sched_waking sched_stat_runtime task_newtask
cp "$instance/trace" trace.txt
import trace.txt --tgid "$tgid"
check_import "ftrace's text"
expect "births, exits and priorities are there" '(.threads[1:] | all(.born and .exited))
	and (thread("ticker") | .policy == "SCHED_FIFO" and .priority == 7)'
"$wlsynth" compare own.bin trace.bin --max-error 5 >/dev/null || fail "compare tells them apart"

echo 1 >"$instance/options/latency-format"
import - --tid "$tids" <"$instance/trace"
check_import "the latency format"
echo 0 >"$instance/options/latency-format"

perf sched record -q -o perf.data -- "$wlsynth" trace -- "$known" graph 2 >/dev/null 2>perf.err ||
	fail "$(cat perf.err)"
keep_as_own
import perf.data --tgid "$tgid"
check_import "perf.data"
expect "perf's header tells of the machine" '.machine.kernel == $release' --arg release "$(uname -r)"
perf script -i perf.data | import - --tid "$tids"
check_import "perf script"
perf sched -i perf.data script | import - --tid "$tids"
check_import "perf sched script"

head -c 300 perf.data >cut.data
expect_refusal 1 'perf cannot read cut.data' "$wlsynth" import cut.data
expect_refusal 1 'needs perf, which is not in' env PATH=/nonexistent "$wlsynth" import perf.data
