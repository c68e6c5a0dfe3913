#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# vm_backends.sh BUILD_DIR [SERIES...]: holds both back ends, on older kernels, to the known truth.
# shellcheck source=tests/vm/lib.sh
. "$(dirname "$0")/lib.sh"
shift
(($#)) || set -- 6.1 6.12

# NAME:SECONDS. The guest adds the graph scenario, the opt-in captures and the whole machine.
scenarios=(mechanisms:1 timers:1 locks:0.5 rally:0.5 storm:0.5 awake:1 crowd:0.5 rename:0.5 exec:10)

# check SERIES BACKEND
check() {
	local scenario
	echo "Linux $1, $2:"
	for scenario in graph "${scenarios[@]%:*}" extras machine; do
		[[ -s $1/$2/$scenario/trace.bin ]] || fail "no trace of $scenario: $(cat "$1/console")"
		cd "$1/$2/$scenario"
		report
		[[ $(jq -r .machine.source report.json) == "$2" ]] || fail "it was not traced by $2"
		"check_$scenario"
		cd "$scratch"
	done
}

make_initramfs backends "$wlsynth" "$known" "$build/tests/programs/calls"
for series; do
	boot "$series" "scenarios=$(IFS=, && echo "${scenarios[*]}")"
done
collect "$@"
for series; do
	check "$series" tracepoint
	check "$series" kprobe
	jq -e '.results | length == 16 and all(.available)' "$series/bench.json" >/dev/null ||
		fail "bench on Linux $series: $(cat "$series/bench.json")"
	pass "bench can attach every probe"
done
