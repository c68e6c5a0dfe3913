#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# report --perfetto, decoded by protoc and played back as Perfetto would, agrees with report --json.
# shellcheck disable=SC2016
recorded=$(realpath "$(dirname "$0")/../../examples/thumbnailer.bin")
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

# Turns protoc's output into JSON: a message is a list of [field number, value].
to_json='
BEGIN { print "[" }
$1 == "}" { print "null]],"; next }
$2 == "{" { print "[" $1 ", ["; next }
{ print "[" $1 + 0 ", " ($2 ~ /^[0-9]+$/ ? $2 : "\"" (match($2, /[[:alnum:]]+/) ? \
	substr($2, RSTART, RLENGTH) : "") "\"") "]," }
END { print "null]" }'

# Follows the scheduler's events in time order, and notes each that could not have happened.
play='
def each($field): .[] | select(.[0] == $field) | .[1];
def get($field): first(each($field)) // null;
def become($tid; $state; $time; $allowed): if $tid == 0 then . else
	.threads["\($tid)"] as $was
	| if $was and (($was.state | IN($allowed[]) | not) or $was.since >= $time)
	  then .faults += [{$tid, $state, $time, $was}] else . end
	| if $was then .spent["\($tid)"][$was.state] += $time - $was.since else . end
	| .threads["\($tid)"] = {$state, since: $time} end;
[each(1)] as $packets
| [$packets[] | each(1) | get(1) as $cpu | each(2) | {$cpu, time: get(1), tid: get(2),
	switch: get(4), waking: get(20), birth: get(235)}] | sort_by(.time) | . as $events
| reduce .[] as $e ({faults: [], cpus: {}};
	if $e.switch then
		($e.switch | [get(2), get(4), get(6)]) as [$prev, $state, $next]
		| if (.cpus["\($e.cpu)"] // 0) != $prev then .faults += [$e] else . end
		| .cpus["\($e.cpu)"] = $next
		| become($prev; {"0": "R", "1": "S", "2": "D", "16": "X", "2048": "R"}["\($state)"];
			$e.time; ["on"])
		| become($next; "on"; $e.time; ["R"])
	elif $e.waking then become($e.waking | get(2); "R"; $e.time; ["S", "D"])
	else become($e.birth | get(1); "R"; $e.time; ["X"]) end)
| .times = [$events[0, -1].time]
| .births = [$events[] | select(.birth)]
| .wakes = [$events[] | select(.waking and .tid > 0) | [.tid, (.waking | get(2))]]
| .names = [$packets[] | each(2) | each(2) | [get(1), get(3), get(2)]]
| .processes = [$packets[] | each(2) | each(1) | [get(1), get(3)]]
| ([$packets[] | each(60) | {key: "\(get(1))", value: (get(4) | get(2))}] | from_entries) as $tids
| .arrows = ([$packets[] | each(11) | {id: (get(47) // get(48)), last: (get(48) != null),
	tid: $tids["\(get(11))"]}] | group_by(.id) | map(sort_by(.last) | map(.tid)))'

definitions+='
def edge_list: (.threads | map({key: "\(.id)", value: .tid}) | from_entries) as $tids
	| [.edges[] | [$tids["\(.waker)", "\(.wakee)"]] as $pair | range(.count) | $pair] | sort;'

# export_trace [OPTION...]: trace.bin in both forms.
export_trace() {
	"$wlsynth" report trace.bin --json "$@" >report.json
	"$wlsynth" report trace.bin --perfetto "$@" | protoc --decode_raw | awk "$to_json" |
		jq "$play" >played.json
}

expect_played() {
	expect "$1" "\$played[0] as \$p | $2" --slurpfile played played.json
}

expect_sound() {
	# No trace holds the wake-ups of untraced tasks.
	expect_played "$1: each event can follow the one before" '[.threads[].tid] as $traced | $p.spent != null
		and all($p.faults[]; .was.state == "S" and .state == "on" and .was.since < .time and (.tid | IN($traced[]) | not))'
	expect_played "$1: each edge has its wake-ups" '($p.wakes | sort) == edge_list'
}

cp "$recorded" trace.bin
export_trace
expect_sound "a recording"
expect_played "threads and processes are named" '$p.processes == [[.threads[0].tgid, "thumbnailer"]]
	and $p.names == [.threads[] | [.tid, .tgid, .name]]'
expect_played "each wake-up has an arrow" '($p.arrows | sort) == edge_list and (.edges | length) > 0'
expect_played "each thread waits for a CPU for as long" 'all(.threads[1:][];
	$p.spent["\(.tid)"].R - .preempt_ns + (.stolen_ns // 0) - .runqueue_ns | fabs < 10000)'

export_trace --from 1 --to 1.5
expect_sound "a span"
expect_played "the span's events lie within it" '$p.times[0] >= 1e9 and $p.times[1] <= 1.5e9 + 10
	and $p.times[1] - $p.times[0] > 0.48e9'

script -qec "'$wlsynth' report trace.bin --perfetto" /dev/null >terminal.out && fail "it was printed"
grep -q 'not text; name a file with -o' terminal.out || fail "$(cat -v terminal.out)"
pass "it is refused on a terminal"

need_root
trace -- sh -c 'for i in 1 2 3; do echo | cat; done; timeout 0.7 sh -c "while :; do :; done"; true'
export_trace
expect_sound "forks, exits and a long slice"
expect_played "processes are born and die" '($p.births | length) == ([.threads[] | select(.born)] | length)
	and ($p.births | length) >= 8 and all(.threads[] | select(.exited); $p.threads["\(.tid)"].state == "X")'
