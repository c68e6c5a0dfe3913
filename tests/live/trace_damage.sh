#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# However badly a tracer ends, its file opens, its target goes on, and the kernel keeps nothing.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"
need_root
PATH+=:/usr/sbin

# Lists what the tracer holds in `objects`, by id: others may be using BPF too.
note_objects() {
	local kind
	cat /proc/"$tracer_pid"/fdinfo/* 2>/dev/null |
		sed -nE 's/^(prog|map|link)_id:\s*/\1 /p' | sort -u >objects || true
	for kind in prog map link; do
		grep -q "^$kind " objects || fail "the tracer seems to hold no $kind"
	done
	! objects_are_gone || fail "bpftool does not see the tracer's objects"
}

objects_are_gone() {
	local kind
	for kind in prog map link; do
		bpftool "$kind" show | sed -nE "s/^([0-9]+):.*/$kind \1/p"
	done >loaded
	! grep -qxFf objects loaded
}

# expect_end STATUS HOW
expect_end() {
	local status=0
	wait "$tracer_pid" 2>/dev/null || status=$?
	((status == $1)) || fail "$2: status $status: $(cat trace.err)"
	await "the BPF objects to go after $2" objects_are_gone
	pass "nothing stays behind after $2"
}

ticks() {
	awk '/^voluntary/ { print $2 }' /proc/"$known_pid"/task/"$(tid_of ticker)"/status
}
has_ticked() {
	(($(ticks) > $1))
}
expect_unharmed() {
	await "the target to go on" has_ticked $(($(ticks) + 3))
}

has_lasted() {
	report 2>/dev/null && jq -e ".duration_ns > $1" report.json >/dev/null
}

start_known graph
for ending in KILL:137: HUP:129: "KILL:137:--syscalls --stacks"; do
	IFS=: read -r signal status options <<<"$ending"
	rm -f trace.bin
	# shellcheck disable=SC2086
	env --default-signal=HUP "$wlsynth" trace -p "$known_pid" $options 2>trace.err &
	tracer_pid=$!
	await "the first flush" has_lasted 0.3e9
	seen_ns=$(jq .duration_ns report.json)
	note_objects
	kill -"$signal" "$tracer_pid"
	expect_end "$status" "SIG$signal $options"
	expect_unharmed
	report 2>report.err
	grep -q "warning: trace.bin is incomplete" report.err || fail "no warning: $(cat report.err)"
	expect "what it had written is there" \
		'.duration_ns >= $seen and thread("ticker").activations > 5' --argjson seen "$seen_ns"
done
expect "and so are the captures" '(.syscalls | length) > 0 and (.blocks | length) > 0'

mkfifo pipe
for disposition in default ignore; do
	env "--$disposition-signal=PIPE" "$wlsynth" trace -p "$known_pid" --syscalls --stacks -o - \
		>pipe 2>trace.err &
	tracer_pid=$!
	exec 3<pipe
	head -c 1 <&3 >/dev/null
	note_objects
	exec 3<&-
	expect_end 141 "a closed pipe, with SIGPIPE at $disposition"
	[[ ! -s trace.err ]] || fail "a closed pipe is not quiet: $(cat trace.err)"
	expect_unharmed
done

"$wlsynth" trace -p "$known_pid" --syscalls --stacks -o other.bin 2>other.err &
other_pid=$!
await "the other tracer to attach" test -s other.bin
trace -p "$known_pid" --syscalls --stacks -d 0.4
expect "one of two tracers sees everything" \
	'.complete and thread("ticker").activations > 5 and (.blocks | length) > 0'
inner=$(jq '[.threads[].activations] | add' report.json)
kill -INT "$other_pid"
wait "$other_pid" || fail "the other tracer: $(cat other.err)"
mv other.bin trace.bin
report
expect "and so does the other" \
	'.complete and ([.threads[].activations] | add) >= $inner and (.blocks | length) > 0' \
	--argjson inner "$inner"
stop_known

mkdir small
mount -t tmpfs -o size=256k none small || skip "cannot mount a tmpfs"
at_exit "umount small"
# The command ends by itself, once it is told to.
"$wlsynth" trace -o small/trace.bin -- sh -c 'until [ -e go ]; do sleep 0.01; done; echo done' \
	>command.out 2>trace.err &
tracer_pid=$!
ln -sf small/trace.bin trace.bin
await "the first flush" has_lasted 0.3e9
seen_ns=$(jq .duration_ns report.json)
note_objects
! cat /dev/zero >small/filler 2>/dev/null || fail "the disk does not fill"
await "the tracer to notice" grep -q "command goes on.*No space left" trace.err
await "the BPF objects to go while the command runs" objects_are_gone
touch go
expect_end 1 "a full disk"
[[ $(cat command.out) == "done" ]] || fail "a full disk ended the command"
report 2>/dev/null
expect "a full disk leaves what was recorded, marked incomplete" \
	'(.complete | not) and .duration_ns >= $seen and thread("sh").activations > 5' \
	--argjson seen "$seen_ns"

cp trace.bin earlier.bin
expect_refusal 1 "No space left" "$wlsynth" trace -o small/trace.bin -- true
cmp trace.bin earlier.bin || fail "a disk that was full from the start cost the earlier trace"
