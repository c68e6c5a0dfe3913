#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The commands that read a trace, given a damaged one, an endless one, or nowhere to write. None of
# this needs root.
recorded=$(realpath "$(dirname "$0")/../golden/v1-released.bin")
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

emit=(emit --dialect 1.0 --calibration 20)

# all_warn PATTERN: each command makes what it can of trace.bin.
all_warn() {
	local command
	for command in report "report --html" "report --perfetto" "${emit[*]}" "compare trace.bin"; do
		# shellcheck disable=SC2086
		"$wlsynth" $command trace.bin >out 2>err || fail "$command: $(cat err)"
		grep -q "warning: trace.bin is incomplete: $1" err || fail "$command: no warning: $(cat err)"
		[[ -s out ]] || fail "$command wrote nothing"
	done
	report 2>/dev/null
}

size=$(wc -c <"$recorded")
head -c $((size - 100)) "$recorded" >trace.bin
all_warn "it was cut short after 2"
expect "a copy that lacks its last bytes lacks less than a second" \
	'.complete == false and .duration_ns > 2e9 and thread("accept").activations > 600'

# In the machine's record, the threads' records, and slices.
for offset in 60 300 $((size / 2)); do
	cp "$recorded" trace.bin
	printf XXXX | dd of=trace.bin bs=1 seek="$offset" conv=notrunc status=none
	all_warn "skipped 1 damaged block"
	expect "damage at byte $offset leaves the rest" \
		'.complete == false and .duration_ns > 3e9 and .threads[1].activations > 600'
done

expect_refusal 1 "not a wlsynth trace" "$wlsynth" report - < <(yes)
expect_refusal 1 "not a wlsynth trace" "$wlsynth" report /dev/zero

mkdir private
mkfifo slow
TMPDIR=private "$wlsynth" report - <slow >/dev/null &
reader=$!
exec 3>slow
cat "$recorded" >&3
has_private_copy() {
	local copy
	copy=$(find /proc/$reader/fd -lname '*/private/* (deleted)')
	[[ $copy && $(stat -Lc %a "$copy") == 600 ]]
}
await "a nameless, private copy of the pipe" has_private_copy
exec 3>&-
wait "$reader" || fail "a pipe is not read"
rmdir private || fail "a temporary file stayed behind"

# Descriptor 4 is a pipe that nobody reads.
mkfifo closed
# shellcheck disable=SC2094
exec 3<>closed 4>closed 3<&-
cp "$recorded" trace.bin
for disposition in default ignore block; do
	for command in report "report --"{json,dot,html,perfetto} "${emit[*]}" "compare trace.bin"; do
		status=0
		# shellcheck disable=SC2086
		env --default-signal=PIPE "--$disposition-signal=PIPE" "$wlsynth" $command trace.bin \
			>&4 2>err || status=$?
		if ((status != 141)) || grep error: err; then
			fail "$command into a closed pipe, SIGPIPE at $disposition: status $status"
		fi
	done
	pass "a closed pipe ends each command quietly, with SIGPIPE at $disposition"
done

if ((EUID == 0)); then
	for turn in {1..40}; do
		echo "t-$((turn % 2 + 1)) [000] d..2. ${turn}0000.000000: sched_switch: prev_comm=t prev_pid=$((turn % 2 + 1)) prev_prio=120 prev_state=S ==> next_comm=t next_pid=$((2 - turn % 2)) next_prio=120"
	done | "$wlsynth" import - -o days.bin 2>err
	echo '{"global": {"duration": 2000000000}, "tasks": {"t": {"run": 1}}}' >long.json
	expect_refusal 1 "more than a day" "$wlsynth" verify days.bin long.json
	expect_refusal 1 "is not a text file" "$wlsynth" verify trace.bin /dev/zero
	expect_refusal 1 "File too large" "$wlsynth" verify trace.bin <(yes 2>/dev/null)
else
	omit "verify's limits: it needs root"
fi
