#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# An import says who delayed whom, and keeps no task that delayed nobody. It needs no root.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

# switch CPU TIME PREV PID PRIO STATE NEXT PID PRIO
switch() {
	echo "$3-$4 [00$1] d..2. 10.$2: sched_switch: prev_comm=$3 prev_pid=$4 prev_prio=$5 prev_state=$6 ==> next_comm=$7 next_pid=$8 next_prio=$9"
}
{
	switch 0 000000 swapper/0 0 120 R frames 5 120
	switch 1 000000 swapper/1 0 120 R bystander 7 120
	switch 0 001000 frames 5 120 S swapper/0 0 120
	switch 0 010000 swapper/0 0 120 R hog 6 49
	echo "hog-6 [000] d.h2. 10.016000: sched_waking: comm=frames pid=5 prio=120 target_cpu=000"
	switch 1 020000 bystander 7 120 S swapper/1 0 120
	switch 0 040000 hog 6 49 S frames 5 120
	switch 0 041000 frames 5 120 S swapper/0 0 120
	switch 1 050000 swapper/1 0 120 R bystander 7 120
} >events.txt
import events.txt --tid 5
"$wlsynth" report --json --worst 3 trace.bin >report.json
expect "the hog is named, and the CPU that stood idle" '.worst | length == 1 and (.[0] |
	[.thread, .at_ns, .delay_ns, .cpu, .idle_elsewhere] == [0, 16e6, 24e6, 0, {cpu: 1, ns: 20e6}]
	and .causes == [{name: "hog", ns: 24e6, kind: "neighbour", tid: 6, prio: 49}])'
prints "^frames +24.0 ms +hog \(untraced\) 100%" "$wlsynth" report trace.bin || fail "report does not rank it"
for form in --html --perfetto; do
	"$wlsynth" report $form trace.bin -o page
	if ! grep -qa hog page || grep -qa bystander page; then
		fail "$form has the wrong neighbours"
	fi
done
pass "the page and the Perfetto file have the hog, and no bystander"
expect_refusal 2 "--worst takes" "$wlsynth" report --worst 0 trace.bin
expect_refusal 2 "--worst goes with" "$wlsynth" report --worst 1 --dot trace.bin
