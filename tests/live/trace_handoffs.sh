#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The samples of hand-offs hold every message of a program whose messages are known.
# shellcheck disable=SC2016
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/live/lib.sh
. "$here/lib.sh"
# shellcheck source=tests/live/truth.sh
. "$here/truth.sh"
need_root
messages=$build/tests/programs/messages

for medium in "${media[@]}"; do
	if "$messages" "$medium" 0 || (($? != 77)); then
		trace -- "$messages" "$medium" 0.6
		check_messages "$medium"
	else
		omit "$medium, which this kernel lacks"
	fi
done

trace -- "$messages" pipe 0.6 spin
check_messages pipe
expect_slices "that was so with a reader that no message woke" \
	'all(.name != "server" or .cause != "peer" or .wait == "lock")'
expect_handoffs "a sample ends at 4,000 transfers or 100 ms" \
	'all((.transfers | length) <= 4000 and .to_ns - .from_ns <= 1e8)'

trace -- sh -c 'dd if=/dev/zero bs=300 count=20000 | dd of=/dev/null ibs=100 obs=1M'
expect_handoffs "two processes agree on a pipe, and what goes in comes out but for what it holds" '
	([.[].transfers[].key] | unique | length == 1)
	and ([.[].transfers[] | select(.is_send).bytes] | unique == [300])
	and ([.[].transfers[] | select(.is_send | not).bytes] | unique == [100])
	and all(.[].transfers | select(length > 0);
		(map(if .is_send then .bytes else -.bytes end) | add | fabs) <= .[0].capacity + 600)'

# The shell stays as the parent, and its child dies with it.
sh -c 'setpriv --pdeathsig KILL "$0" unix 60; true' "$messages" &
known_pid=$!
await "the child to start" prints server ps -o comm= -L --ppid "$known_pid"
trace -p "$known_pid" --children -d 0.6
check_messages unix
trace -p "$known_pid" -d 0.6
expect_handoffs "without --children, a child's messages stay out" 'length > 0 and all(.transfers == [])'
stop_known

"$messages" tcp 60 &
known_pid=$!
await "the server to start" prints . tid_of server
trace --tid "$(tid_of server)" -d 0.6
expect_handoffs "a server is known for one when its client is not traced" '
	all(.transfers | alternate) and any(.[].transfers[]; .reverse != 0)
	and ([.[].transfers[] | [.name, .is_send, .to_server]] | unique)
		== [["server", false, true], ["server", true, false]]'
first_keys=$(jq -sc '[.[].transfers[].key] | unique' handoffs.json)

start_trace --on-signal -p "$known_pid"
for _ in 1 2 3; do
	sleep 0.2
	kill -USR1 "$tracer_pid"
	sleep 0.3
	kill -USR2 "$tracer_pid"
done
kill -TERM "$tracer_pid"
finish_trace
stop_known
check_messages tcp
"$slices" trace.bin >slices.json
expect_handoffs "across windows, transfers keep to the times in which their threads ran" '
	[.[].transfers[:20][] | . as $transfer | any($slices[]; .name == $transfer.name
		and .start_ns <= $transfer.time_ns and $transfer.time_ns <= .end_ns)] | mostly(.)' \
	--slurpfile slices slices.json
expect_handoffs "another trace has other keys for the same connection" \
	'([.[].transfers[].key] | unique) as $keys | $keys - $first == $keys' --argjson first "$first_keys"

for step in load attach; do
	REFUSE=$step LD_PRELOAD=$build/tests/programs/librefuse_hook.so ASAN_OPTIONS=verify_asan_link_order=0 \
		trace -- "$messages" pipe 0.1
	grep -q 'tracing without hand-offs' trace.err || fail "no warning: $(cat trace.err)"
	expect "tracing goes on if the hook fails to $step" '.complete and names == ["client", "server"]'
	expect_refusal 1 'recorded without hand-offs' "$build/tests/programs/handoffs" trace.bin
done
