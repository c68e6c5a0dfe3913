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
	verdict 0 verify pool.bin <(cat exact.json) --rt-app "$program"
	expect "$program: an exact and anonymous replay has each of its threads" \
		'[.groups[].b | values] | all(.name | startswith("anon.")) and (map(.threads) | add) == 7'
	grep -q "window .* from 0.500 s to 1.500 s" verdict.err || fail "not the file's window: $(cat verdict.err)"
	expect "it says how the machine was" '.machine | .loop_ns.file == 20 and .loop_ns.before > 0 and
		.loop_ns.after > 0 and .foreign_cpus >= 0 and .state != "unknown"'
done
"$wlsynth" run exact.json --rt-app "$program" --json >report.json 2>run.err || fail "$(cat run.err)"
expect "run fits its span to a file that plays once" '.warm_up_ns == 1e8 and .duration_ns == 8e8'

# Each task behaves as another group does, so only the record can pair them. The crowd is one that
# rt-app 1.0 needs help with.
jq '.global += {duration: 600} | .wlsynth.made += {cpus: null, what_ifs: {scale_work: 2},
		tasks: {"anon.c": {group: 2}, "anon.e": {group: 4}, "anon.e-1": {}}}
	| def ticking($us): {run: 1, timer: {ref: "unique", period: $us, mode: "absolute"}};
	.tasks = {"anon.c": ({instance: 900} + ticking(200000)), "anon.e": ticking(1000), "anon.e-1": ticking(1000)}
	| .global.default_policy = "SCHED_OTHER"' exact.json >herd.json
verdict 0 verify pool.bin - <herd.json
expect "the record pairs the groups, and a neighbour is left out" \
	'[.groups[] | select(.b) | [.a.name, .b.name, .b.threads]] == [["render", "anon.c", 900], ["heartbeat", "anon.e", 1]]'
expect "a herd shows" '.herds | map(.group) == ["render"] and .[0].a <= 4'
grep -q "made with --scale-work 2" verdict.err || fail "no word of the what-if: $(cat verdict.err)"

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
sed '4s/"//' wrong.json >typo.json
expect_refusal 1 "typo.json, line 4: not valid JSON" "$wlsynth" verify pool.bin typo.json
expect_refusal 1 "pool.bin is not a text file" "$wlsynth" verify pool.bin pool.bin
expect_refusal 2 "only one of" "$wlsynth" verify - -
expect_refusal 1 "cannot run ./nothing" "$wlsynth" verify pool.bin --rt-app ./nothing
expect_refusal 1 "CAP_BPF" setpriv --bounding-set=-all --inh-caps=-all "$wlsynth" verify pool.bin
