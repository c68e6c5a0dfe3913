# SPDX-License-Identifier: GPL-2.0-or-later
# Judges a result of `wlsynth run` against the program's own scores, $own[0]: for each setting, a
# list with one for each round. A setting is named ARENA/NAME, and each arena has a default.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def arena: split("/")[0];
def reference: if endswith("/default") then "alone/default" else arena + "/default" end;

$own[0] as $rounds
| ($rounds | map_values(median)) as $program
| [.settings[].name] as $settings
| ([.settings[] | {(.name): (.rounds | map(if $kind == "p99" then .latency_ns.p99 else .throughput end) | median)}]
	| add) as $replay
| {throughput: 1.08, p99: 1.3}[$kind] as $least_ratio
| [$settings[] as $high | $settings[] as $low
	| select(($high | arena) == ($low | arena) and $program[$high] > $least_ratio * $program[$low])
	| select([$rounds[$high][] > $rounds[$low][]] | (map(select(.)) | length) >= 0.9 * length)
	| $replay[$high] > ($least_ratio | sqrt) * $replay[$low]] as $pairs
| [$settings[1:][] | [$program[.] / $program[reference], $replay[.] / $replay[reference]] | 1 - min / max] as $gaps
| {
	name: $name,
	kind: $kind,
	program: [$program[$settings[]] / $program[$settings[0]]],
	replay: [$replay[$settings[]] / $replay[$settings[0]]],
	level: ($replay[$settings[0]] / $program[$settings[0]]),
	clear: ($pairs | length),
	in_order: ($pairs | map(select(.)) | length),
	error: (100 * ($gaps | add / length))
}
