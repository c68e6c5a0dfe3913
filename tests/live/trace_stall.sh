#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The flight recorder catches a stall, report names its cause, and a replay stalls likewise.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root
stall=$build/tests/programs/stall

longest_delay() {
	"$wlsynth" report --json --worst 100 "$1" |
		jq '.threads as $threads | first(.worst[] | select($threads[.thread].name | startswith("frames"))).delay_ns'
}

# A hypervisor may stall the thread first, or slow the replay's work, so each step has a few tries.
catch_stall() {
	start_trace --tgid "$frames" --last 1 --until-latency 20ms -d 60
	sleep 1.5
	"$stall" hog
	finish_trace
	"$wlsynth" report --worst 1 trace.bin >worst.txt
	[[ $(head -n 1 worst.txt) == *"frames $frames waited "*" for CPU 0, behind hog "*"(untraced) at real-time priority 50" ]]
}
replay_stalls() {
	local replayed
	# shellcheck disable=SC2046
	"$wlsynth" emit trace.bin --exact --neighbours --rt-app "${RT_APP:-rt-app}" -o app.json \
		$(grep -m 1 -e --from worst.txt) 2>err || fail "$(cat err)"
	"$wlsynth" trace -o replay.bin -- "${RT_APP:-rt-app}" app.json >/dev/null 2>err || fail "$(cat err)"
	replayed=$(longest_delay replay.bin)
	echo "a stall of $traced ns is replayed as one of $replayed ns"
	((5 * replayed >= 4 * traced && 5 * replayed <= 6 * traced))
}

"$stall" frames &
frames=$!
catch_stall || catch_stall || catch_stall || fail "the hog is not named: $(cat worst.txt)"
grep -q "a thread waited .* for a CPU" trace.err || fail "it does not say why it stopped: $(cat trace.err)"
expect "the recorder stops by itself, and keeps the last second" '
	.complete and .duration_ns == 1e9 and (thread("frames").activations | . > 50 and . < 63)'
traced=$(longest_delay trace.bin)
((traced > 25000000)) || fail "the stall lasted $traced ns"
kill "$frames"
replay_stalls || replay_stalls || replay_stalls || replay_stalls || fail "the replay does not stall as long"
pass "the replay stalls as the program did"

"$wlsynth" emit trace.bin --neighbours --anonymize --dialect 1.0 --calibration 16 -o app.json 2>err
if grep -qE "hog|frames" app.json || ! grep -q '"priority": 50' app.json; then
	fail "--anonymize does not cover the neighbours: $(cat app.json)"
fi
pass "--anonymize covers the neighbours"

trace --last 300ms --until-latency 1h -d 2 -- sh -c 'while sleep 0.01; do :; done'
grep -q "no thread waited" trace.err || fail "it does not say that no stall came: $(cat trace.err)"
expect "of a program that keeps starting threads, it keeps those of the last part" '
	.complete and .duration_ns == 3e8 and (.threads | length < 35 and all(.end_ns > 0))
	and (.threads | map(select(.born and .exited)) | length > 5 and all(.activations > 0))'
expect_refusal 2 "--last cannot keep" "$wlsynth" trace --last 1 --stacks -- true
