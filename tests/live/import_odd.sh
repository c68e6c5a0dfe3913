#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Each odd file in tests/odd_traces reads as its clean twin does.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
odd=$sources/tests/odd_traces

import "$odd/perf-clean.txt"
expect "miller runs 8 ms and baker 12, with 4 wake-ups between them" '
	[.threads[] | [.name, .run_ns]] == [["miller", 8e6], ["baker", 12e6]] and [.edges[].count] == [4]'
grep -q 'warning: .*no irq or timer events' import.err || fail "no word on the flags: $(cat import.err)"
mv report.json clean.json
for file in perf-in-container perf-event-modifier; do
	import "$odd/$file.txt"
	cmp report.json clean.json || fail "$file differs from its twin"
done
import "$odd/perf-in-container.txt" --tid 12
expect "a container's own ids choose threads too" 'names == ["baker"]'

for file in ftrace-clean ftrace-clock-skew; do
	import "$odd/$file.txt"
	expect "$file has 4 activations and 20 ms" '
		thread("hopper") | .activations == 4 and (.run_ns - 20e6 | fabs) < 1e5'
	[[ $(grep -c 'clock skew' import.err) == $(grep -c skew <<<"$file") ]] || fail "$(cat import.err)"
done
