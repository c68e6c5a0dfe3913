#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The import command itself: its files, its refusals, and a replay of what it wrote.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

# A thread whose name would do harm in a shell or a path wakes another, a thousand times.
awk 'function say(who, us, text) { printf "%s [000] d..2 %.6f: %s\n", who, 5 + us / 1e6, text }
	function change(who, us, prev, state, next_) { say(who, us, "sched_switch: " prev " [120] " state " ==> " next_ " [120]") }
	BEGIN { for (us = 0; us < 1e6; us += 1000) {
		change("<idle>-0", us, "swapper:0", "R", "../$(>x):7")
		say("a-7", us + 90, "sched_waking: comm=worker pid=8 prio=120 target_cpu=000")
		change("a-7", us + 100, "../$(>x):7", "S", "worker:8")
		change("b-8", us + 300, "worker:8", "S", "swapper:0") } }' >trace.txt

import trace.txt
expect "every user thread is taken" 'edges == ["../$(>x)>worker:unknown"] and thread("worker").run_ns == 200e6'
grep -q '200 ms .* 8  worker' import.err || fail "the busiest are not listed: $(cat import.err)"
[[ $("$wlsynth" report trace.bin) == "Linux, 1 CPU"$'\n'* ]] || fail "the report makes up a machine"
cp trace.bin first.bin
import - --comm '^work' --comm nothing <trace.txt
expect "--comm selects" 'names == ["worker"]'
cmp trace.bin.old first.bin
gzip <trace.txt | "$wlsynth" import - -o - 2>/dev/null | cmp - first.bin
pass "the earlier file is kept, and pipes give the same bytes"

head -c -60 first.bin >trace.bin
report 2>/dev/null
expect "a cut-off copy loses only its end" '(.complete | not) and .duration_ns >= 499e6'

"$wlsynth" emit first.bin --calibration 10 >app.json 2>/dev/null
mkdir replay
(cd replay && timeout 60 rt-app ../app.json 2>/dev/null)
[[ ! -e x && ! -e replay/x && -z $(find . -maxdepth 1 -name '*.log') ]] || fail "a name did harm: $(ls)"
pass "rt-app runs it to its end"

mkfifo pipe
"$wlsynth" import pipe -o piped.bin 2>/dev/null &
importer=$!
exec 3>pipe
cat trace.txt >&3
is_reading() {
	[[ $(cat "/proc/$importer/wchan") == *pipe_read* ]]
}
await "the import to have read it all" is_reading
kill -TERM "$importer"
wait "$importer"
exec 3>&-
cmp piped.bin first.bin
pass "a signal ends an endless pipe, and keeps what came"

cp trace.bin before.bin
expect_refusal 1 'no tgid column.*record-tgid' "$wlsynth" import trace.txt --tgid 7
expect_refusal 1 'has no thread 9' "$wlsynth" import trace.txt --tid 7,9
expect_refusal 1 'matches; --comm' "$wlsynth" import trace.txt --comm nothing
expect_refusal 2 'regular expression' "$wlsynth" import trace.txt --comm '('
expect_refusal 2 'a file to import' "$wlsynth" import
expect_refusal 1 'No such file' "$wlsynth" import missing.txt
expect_refusal 1 'Is a directory' "$wlsynth" import .
expect_refusal 1 'is the input itself' "$wlsynth" import trace.txt -o trace.txt
expect_refusal 1 'longer than' "$wlsynth" import /dev/zero
expect_refusal 1 'No space left' "$wlsynth" import trace.txt -o /dev/full
cmp trace.bin before.bin
pass "a failure leaves the earlier file as it was"
