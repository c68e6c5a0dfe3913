#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# bench, overhead, and the cost that trace estimates. How fast anything is belongs in tests/bench.
# A stall adds time but no samples, so only counts, sums and lower bounds on time are checked.
# shellcheck disable=SC2016 source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

"$build/tests/programs/taxed" >taxed.out &
taxed_pid=$!
await "the taxed program to start" test -s taxed.out
start_known rally
start_trace --tgid "$known_pid"
"$wlsynth" overhead -d 2 --json >report.json
expect "a program's time is charged to the process that runs it, and not to others" '
	(.programs[] | select(.name == "tax")) as $tax
	| def share($pid): .processes[] | select(.pid == $pid)
		| .programs[] | select(.id == $tax.id) | .share_percent;
	$tax.type == "raw_tracepoint" and $tax.runs > 0 and share($payer) > 5 * share($other)' \
	--argjson payer "$taxed_pid" --argjson other "$known_pid"
expect "the shares add up to the kernel's total for it" '
	(.programs[] | select(.name == "tax")) as $tax
	| [.processes[] | {cpu_ns, share: (.programs[] | select(.id == $tax.id) | .share_percent / 100)}]
	| (map(.cpu_ns * .share) | add / $tax.total_ns) as $charged
	| $charged < 1.001 and ($charged > 0.95 or any(.share == 1))'
expect "the statistics are over the processes" '
	(.programs[] | select(.name == "tax")) as $tax
	| [.processes[].programs[] | select(.id == $tax.id) | .share_percent]
	| max == $tax.share_percent.max and min == $tax.share_percent.min and
		(add / length - $tax.share_percent.mean | fabs) < 0.001 and $tax.share_percent.stddev > 0'
expect "what cpu-clock cannot see has a total, and a split that is unavailable" '
	.sampled_by as $by | [.processes[].programs[] | select(.name == "on_switch") | .share_percent] as $split
	| any(.programs[]; .name == "on_switch" and .total_ns > 0 and
		if $by == "cycles" then .share_percent.max > 0
		else .share_percent == null and ($split | unique == [null]) end)'
"$wlsynth" overhead -d 0.5 >overhead.out
grep -qE '^ *[0-9]+ +tax +raw_tracepoint .*%' overhead.out || fail "overhead: $(cat overhead.out)"
kill -KILL "$taxed_pid"
kill -INT "$tracer_pid"
finish_trace
stop_known
counts=$(jq -r '"\(.threads | length) threads for .*: [1-9][0-9]* activations, \(.lost) records lost"' report.json)
grep -qE "traced $counts, .*B in trace.bin; it cost them about [1-9][0-9.]* [mu]?s" trace.err ||
	fail "the summary: $(cat trace.err)"
pass "trace ends with its summary and its cost"

"$wlsynth" bench --json --repeats 1 >report.json
expect "bench times each operation with nothing, an empty program, and wlsynth" '
	.results | group_by(.operation) | length == 4 and all(map(select(.available))
		| .[0].probe == "nothing" and .[0].extra_ns == 0 and (.[1].probe | startswith("empty")) and
		(.[2].probe | startswith("wlsynth")) and all((.total_ns / .count - .operation_ns | fabs) < 1))'
# The call alone takes a few nanoseconds, and no CPU takes a uprobe's trap in 50.
expect "a thousand sleeps are timed, and a uprobe is hit" '
	any(.results[]; .operation == "usleep(1000)" and .count == 1000 and .total_ns > 1e9) and
	(.results | map(select(.operation == "libc call")) | .[1].count == 50000 and .[1].operation_ns > 50)'
expect "kprobes are timed if the kernel has them, and otherwise named as unavailable" '
	.results | map(select(.probe | contains("kprobe"))) | length == 3 and
	all(.available == $has and (.available or (.reason | contains("no kprobes"))))' \
	--argjson has "$([[ -d /sys/bus/event_source/devices/kprobe ]] && echo true || echo false)"

for command in bench overhead; do
	expect_refusal 1 "needs root" setpriv --bounding-set=-all --inh-caps=-all "$wlsynth" "$command"
	expect_refusal 2 "unexpected argument" "$wlsynth" "$command" now
done
