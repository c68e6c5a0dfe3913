#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Tracing the known program's replay gives its groups, edges and policies again.
# shellcheck disable=SC2016 source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

# Start-up and the end wake every thread a few times; upstream numbers its threads' names.
shape='def plain: sub("-[0-9]+$"; "");
	[.groups[] | select(.name != $main) | "\(.name | plain):\(direction):\(.threads | length)"],
	[.group_edges[] | select(.kind == "work" or .kind == "reply") | "\(.waker | plain)>\(.wakee | plain)"],
	[.threads[] | select(.name != $main and .policy == "SCHED_FIFO") | "\(.name | plain):\(.priority)"]
	| sort'

# The period outlasts a busy host's stalls. After a longer one, a replay catches up in a burst, and
# on 1.0 its wakers then wait for their wakees, which makes edges of its own.
start_known graph 60 50
trace --tgid "$known_pid" -d 5
stop_known
mv trace.bin original.bin
expect "the original has the edges to look for" "[$shape][1]"' ==
	["client>server", "filter>sink", "producer>worker", "server>client", "source>filter"]' --arg main ""
jq -c --arg main "" "$definitions [$shape]" report.json >original.json

for program in rt-app ${RT_APP:+"$RT_APP"}; do
	"$wlsynth" emit original.bin --rt-app "$program" -o app.json 2>emit.err
	grep -q 'needs root.*ticker' emit.err || fail "no word of root: $(cat emit.err)"
	trace -- timeout -s KILL 30 "$program" app.json
	jq '.threads[0].name as $timeout | .groups |= map(select(.name != $timeout))' report.json >replay.json
	mv replay.json report.json
	expect "$program: the replay has the same groups, edges and policies" \
		"[$shape]"' == $original[0]' --arg main "${program##*/}" --slurpfile original original.json
done
