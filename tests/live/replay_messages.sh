#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Programs that pass messages are found to, and the real rt-app plays their loops: run scores them,
# and the bare file ends by itself.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

# plays NAME TRACE UNIT LOOP
plays() {
	local program
	for program in rt-app ${RT_APP:+"$RT_APP"}; do
		"$wlsynth" emit "$2" --rt-app "$program" --calibration 20 --duration 1 -o app.json 2>err ||
			fail "$1: $(cat err)"
		timeout -s KILL 60 "$program" app.json 2>err || fail "$1, $program: status $?: $(tail -n 3 err)"
		"$wlsynth" run app.json --rt-app "$program" -d 1 --warm-up 0.2 --json >result.json 2>err ||
			fail "$1, $program: $(cat err)"
		jq -e --arg unit "$3" --arg loop "$4" '.unit == $unit and .loop == $loop and .units > 0 and (.lost // 0) == 0' \
			result.json >/dev/null || fail "$1, $program: $(cat result.json)"
		pass "$program plays $1"
	done
}

trace -- "$build/tests/programs/messages" tcp 1.5
expect "a client and its server are found" '
	(.groups | map([.name, .role]) | sort) == [["client", "client"], ["server", "server"]]
	and (.work | .unit == "requests" and .loop == "closed" and .in_flight == 1 and .inferred == false
		and .path == ["client", "server"])'
plays "a client and its server" trace.bin requests closed

trace -- sh -c 'timeout 1.5 dd if=/dev/zero bs=4k | base64 | md5sum >/dev/null'
expect "a pipeline is found" '.work | .unit == "messages" and .path == ["dd", "base64", "md5sum"]'
plays "a pipeline" trace.bin messages closed

plays "nginx under wrk" "$sources/tests/corpus/nginx-messages.bin" requests closed
plays "hackbench" "$sources/tests/corpus/hackbench-messages.bin" messages closed
plays "paced transactions" "$sources/tests/corpus/pgbench-paced-messages.bin" transactions open
