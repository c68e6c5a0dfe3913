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

# The stall is far longer than one that a hypervisor causes.
"$stall" frames &
frames=$!
start_trace --tgid "$frames" --last 1 --until-latency 100ms -d 60
sleep 1.5
"$stall" hog
finish_trace
"$wlsynth" report --worst 1 trace.bin >worst.txt
[[ $(head -n 1 worst.txt) == *"frames $frames waited "*" for CPU 0, behind hog "*"(untraced) at real-time priority 50" ]] ||
	fail "the hog is not named: $(cat worst.txt)"
grep -q "a thread waited .* for a CPU" trace.err || fail "it does not say why it stopped: $(cat trace.err)"
expect "the recorder stops by itself, and keeps the last second" '
	.complete and .duration_ns == 1e9 and (thread("frames").activations | . > 43 and . < 56)'
traced=$(longest_delay trace.bin)
((traced > 145000000)) || fail "the stall lasted $traced ns"
kill "$frames"

# How fast the replay works is the host's doing, so the file gives the length, and its play the cause.
read -ra window < <(grep -m 1 -e --from worst.txt)
"$wlsynth" emit trace.bin --exact --neighbours "${window[@]}" --dialect 1.0 --calibration CPU0 -o app.json 2>err ||
	fail "$(cat err)"
jq -e --argjson ns "$traced" '[.tasks | to_entries[] | select(.key | startswith("hog")) | .. | objects
	| to_entries[] | select(.key | test("^run[0-9]*$")).value] | add * 1000 / $ns | . > 0.9 and . < 1.1' app.json \
	>/dev/null || fail "the hog does not work for $traced ns: $(cat app.json)"
"$wlsynth" emit trace.bin --exact --neighbours "${window[@]}" --rt-app "${RT_APP:-rt-app}" -o app.json 2>err ||
	fail "$(cat err)"
"$wlsynth" trace -o replay.bin -- "${RT_APP:-rt-app}" app.json >/dev/null 2>err || fail "$(cat err)"
hog_ns=$("$wlsynth" report --json replay.bin | jq '.threads[] | select(.name | startswith("hog")).run_ns')
replayed=$(longest_delay replay.bin)
((5 * replayed >= 4 * hog_ns && 5 * replayed <= 6 * hog_ns && 2 * replayed > traced)) ||
	fail "a stall of $traced ns is replayed as one of $replayed ns, behind $hog_ns ns of the hog"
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
