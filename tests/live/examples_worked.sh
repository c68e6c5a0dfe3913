#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs the sh blocks of each worked example, as they stand, and checks what its text promises.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root
PATH=$build:$build/examples:$PATH

# follow NAME: in a folder of its own, with its output in `out`.
follow() {
	mkdir "$scratch/$1"
	cd "$scratch/$1"
	ln -s "$sources/examples" examples
	{
		echo 'trap '\''kill $(jobs -p) 2>/dev/null || true'\'' EXIT'
		sed -n '/^```sh$/,/^```$/{/^```/!p}' "examples/$1.md"
	} >commands
	bash -euo pipefail commands >out 2>err || fail "$1: $(cat out err)"
}

follow reproducer
grep -qE '^redis-server .* epoll_wait' out || fail "the report does not name the wait: $(cat out)"
grep -qE '^error [0-9.]+%' out || fail "there is no verdict: $(cat out)"
jq -e '.tasks | length > 0' reproducer.json >/dev/null
! grep "time of the probes" err || fail "the file is made from a trace with probes"
! grep redis reproducer.json || fail "a name has leaked"
(($(wc -c <reproducer.json) <= 32000)) || fail "it is too large"
pass "a server becomes a reproducer"

follow two-settings
grep -qE '^  p99 +worse' out || fail "nice 10 makes no difference: $(cat out)"
pass "one replay tells two settings apart"

cd "$scratch"
wlsynth emit "$sources/examples/thumbnailer.bin" --dialect c -o app.c
check_replays() {
	"$sources/examples/check-replays" baselines app.c -- -d 0.3 --warm-up 0.1 --repeat 3 --setting same "$@" >out 2>err
}
check_replays || fail "$(cat out err)"
grep -q "kept as the baseline" out || fail "there is no baseline: $(cat out)"
status=0
check_replays --cpus 0 --policy idle --beside 'taskset -c 0 sh -c "while :; do :; done"' || status=$?
((status == 1 || status == 125)) || fail "a starved replay passes the check: $(cat out err)"
pass "stored replays are checked with one status"

follow android
grep -qE '^RenderThread +stage' out || fail "the pipeline is not found: $(cat out)"
"$wlsynth" report --json replay.bin >report.json
expect "an Android trace is replayed, with its wake-ups" \
	'any(named_edges; (.waker | startswith("RenderThread")) and (.wakee | startswith("surfacefl")) and .count > 60)'
