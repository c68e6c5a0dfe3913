#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# One run of a known program, recorded by wlsynth and by another tool at the same time.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
source "$(dirname "$0")/lib.sh"
need_root

tracefs=/sys/kernel/tracing
mountpoint -q "$tracefs" || mount -t tracefs nodev "$tracefs" || skip "there is no tracefs"
instance=$tracefs/instances/wlsynth-$$
mkdir "$instance"
at_exit "rmdir $instance 2>/dev/null"

import() {
	"$wlsynth" import "$@" 2>import.err || fail "import $*: $(cat import.err)"
	report
}

# agrees WHAT: the import has the groups and the run times of wlsynth's own recording.
agrees() {
	expect "$1 gives the same groups" '
		def shape: roles | map(select(startswith("known:") | not));
		shape == ($own[0] | shape) and (shape | length) == 9' --slurpfile own own.json
	expect "$1 gives run times within 3%" '
		.threads as $imported | [$own[0].threads[] | select(.name != "known" and .name != "idle")]
		| length == 10 and all(. as $own | $imported[] | select(.tid == $own.tid)
			| (.run_ns / $own.run_ns - 1 | fabs) < 0.03)' --slurpfile own own.json
}

# record_both EVENT...: the instance follows only the shell that becomes the known program.
record_both() {
	echo 0 >"$instance/events/enable"
	echo 16384 >"$instance/buffer_size_kb"
	echo 1 | tee "$instance"/options/{event-fork,record-tgid} >/dev/null
	: >"$instance/trace"
	trace -- sh -c 'echo $$ >"$0/set_event_pid"; echo "$2" >"$0/set_event"; exec "$1" graph 2' \
		"$instance" "$known" "$*"
	echo 0 >"$instance/events/enable"
	cp report.json own.json
	cp trace.bin own.bin
	tgid=$(jq '.threads[0].tgid' own.json)
	tids=$(jq -r '[.threads[].tid] | join(",")' own.json)
}

# The runtime events give each thread's own clock, which a busy hypervisor sets apart from the wall's.
record_both sched_switch sched_waking sched_stat_runtime task_newtask
cp "$instance/trace" trace.txt
import trace.txt --tgid "$tgid"
agrees "ftrace's text"
expect "births, exits and priorities are there" '(.threads[1:] | all(.born and .exited))
	and (thread("ticker") | .policy == "SCHED_FIFO" and .priority == 7)'
"$wlsynth" compare own.bin trace.bin --max-error 5 >/dev/null || fail "compare tells them apart"
cp report.json text.json

echo 1 >"$instance/options/latency-format"
import - --tid "$tids" <"$instance/trace"
agrees "the latency format"
echo 0 >"$instance/options/latency-format"

trace-cmd extract -B "${instance##*/}" -o trace.dat >extract.log 2>&1 || fail "$(cat extract.log)"
import trace.dat --tid "$tids"
agrees "trace.dat"
cp report.json dat.json
gzip <trace.dat | import - --tid "$tids"
cmp report.json dat.json
for options in "" -R "-l -t"; do
	# shellcheck disable=SC2086
	trace-cmd report $options -i trace.dat | import - --tid "$tids"
	agrees "trace-cmd report $options"
done

perf sched record -q -o perf.data -- "$wlsynth" trace -- "$known" graph 2 >/dev/null 2>perf.err ||
	fail "$(cat perf.err)"
report
cp report.json own.json
tgid=$(jq '.threads[0].tgid' own.json)
tids=$(jq -r '[.threads[].tid] | join(",")' own.json)
import perf.data --tgid "$tgid"
agrees "perf.data"
expect "perf's header tells of the machine" '.machine.kernel == $release' --arg release "$(uname -r)"
perf script -i perf.data | import - --tid "$tids"
agrees "perf script"
perf sched -i perf.data script | import - --tid "$tids"
agrees "perf sched script"

head -c 300 perf.data >cut.data
expect_refusal 1 'perf cannot read cut.data' "$wlsynth" import cut.data
head -c 300 trace.dat >cut.dat
expect_refusal 1 'trace-cmd cannot read cut.dat' "$wlsynth" import cut.dat
expect_refusal 1 'needs perf, which is not in' env PATH=/nonexistent "$wlsynth" import perf.data
