#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# verify, compare and --tune, with the real kernel and rt-app.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

# verdict STATUS ARGUMENT...: runs wlsynth with --json, for `expect` to look at.
verdict() {
	local expected=$1 status=0
	shift
	"$wlsynth" "$@" --json >report.json 2>verdict.err || status=$?
	((status == expected)) || fail "$*: status $status: $(cat verdict.err report.json)"
}

# How near a replay comes depends on the host's timing, so tests/bench/fidelity measures that.
cp "$sources/examples/thumbnailer.bin" pool.bin
corpus=$sources/tests/corpus

verdict 0 verify pool.bin --to 1.5
expect "verify pairs every group with its replay" '.groups | map(.name) ==
	["thumbnailer", "accept", "render", "store", "heartbeat"] and all(.a.threads == .b.threads)'
expect "it gives rates and latencies" '.groups[] | select(.name == "heartbeat") | [.a, .b]
	| all(.activations_per_s > 0 and .latency_ns.max >= .latency_ns.p50)'

"$wlsynth" emit "$corpus/openmp.bin" -o other.json --calibration 20 --duration 1 2>emit.err
verdict 3 verify pool.bin other.json --max-error 25
expect "another program's replay is shown to be wrong" '.error_percent > 25 and any(.groups[]; .b == null)'

for program in rt-app ${RT_APP:+"$RT_APP"}; do
	"$wlsynth" emit pool.bin --exact --anonymize --from 0.5 --to 1.5 --calibration 20 \
		--rt-app "$program" -o exact.json 2>emit.err
	verdict 0 verify pool.bin exact.json --from 0.5 --to 1.5 --rt-app "$program"
	expect "$program: an exact and anonymous replay has each of its threads" \
		'[.groups[].b | values] | all(.name | startswith("anon.")) and (map(.threads) | add) == 7'
done

# At this calibration, rt-app does a small part of the work.
"$wlsynth" emit pool.bin --calibration 1000 -o wrong.json 2>emit.err
"$wlsynth" emit pool.bin --calibration 1000 -o tuned.json --tune 2>emit.err
grep -q "tuned for" emit.err || fail "--tune does not say what it did: $(cat emit.err)"
render='[.tasks | to_entries[] | select(.key | startswith("render")) | .value.phases[].run // 0] | add / length'
jq -es "map($render) | .[1] > 2 * .[0]" wrong.json tuned.json >/dev/null || fail "--tune: $(cat emit.err)"
pass "--tune corrects the amount of work"
expect_refusal 1 "fixed amount of work" "$wlsynth" emit pool.bin --calibration CPU0 --tune

verdict 0 compare pool.bin pool.bin --max-error 0
expect "a trace equals itself" '.error_percent == 0 and all(.groups[]; .a == .b)'
prints "^ffmpeg.c got less done in B" "$wlsynth" compare "$corpus/ffmpeg-flat-out.bin" "$corpus/ffmpeg.bin" ||
	fail "compare does not say which group got less done"
verdict 3 compare pool.bin "$corpus/openmp.bin" --max-error 25

echo '{"tasks": {"a": {"policy": "SCHED_NONE", "run": 1}}, "global": {"calibration": 9}}' >bad.json
expect_refusal 1 "exited with status 2.*SCHED_NONE" "$wlsynth" verify pool.bin bad.json
{ printf '\357\273\277' && cat wrong.json; } >marked.json
expect_refusal 1 "byte-order mark" "$wlsynth" verify pool.bin marked.json
expect_refusal 1 "pool.bin is not an rt-app file" "$wlsynth" verify pool.bin pool.bin
expect_refusal 1 "cannot run ./nothing" "$wlsynth" verify pool.bin --rt-app ./nothing
expect_refusal 1 "CAP_BPF" setpriv --bounding-set=-all --inh-caps=-all "$wlsynth" verify pool.bin
