#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A real server, traced without its clients, is reported and replayed in the clients' own unit.
# shellcheck disable=SC2016 source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

redis-server --port 0 --unixsocket redis.sock --save "" >redis.out &
server=$!
await "Redis to start" test -S redis.sock

# A paced client's rate does not depend on the machine's speed.
cat >paced.py <<-'END'
	import socket, time
	connections = [socket.socket(socket.AF_UNIX) for _ in range(4)]
	for connection in connections:
	    connection.connect("redis.sock")
	due = time.monotonic()
	for request in range(10**9):
	    due += 1 / 500
	    time.sleep(max(due - time.monotonic(), 0))
	    connections[request % 4].sendall(b"PING\r\n")
	    connections[request % 4].recv(100)
END
python3 paced.py &
client=$!
sleep 0.5
trace --tgid "$server" -d 3
kill "$client"
expect "the paced client's requests are counted" \
	'.work | .unit == "requests" and .loop == "open" and .per_s > 425 and .per_s < 575'
for dialect in c 1.0 ${RT_APP:+upstream}; do
	player=rt-app
	[[ $dialect != upstream ]] || player=$RT_APP
	"$wlsynth" emit trace.bin --dialect "$dialect" --rt-app "$player" -o "open.$dialect" 2>err || fail "$(cat err)"
	"$wlsynth" run "open.$dialect" --rt-app "$player" -d 2 --warm-up 0.2 --json >report.json 2>err || fail "$(cat err)"
	expect "$dialect: the replay has their rate" '.unit == "requests" and .throughput > 425 and .throughput < 575'
done

jq '.wlsynth.load = 2' open.1.0 >doubled.json
"$wlsynth" run doubled.json -d 2 --warm-up 0.2 --json >report.json 2>err || fail "$(cat err)"
expect "an edited load is obeyed" '.throughput > 850 and .throughput < 1150'
status=0
"$wlsynth" verify trace.bin doubled.json --max-error 20 --json >report.json 2>err || status=$?
((status == 3)) || fail "verify passes a replay at twice the rate: $(cat err)"
expect "verify shows both rates" '.work | .a.unit == .b.unit and .b.per_s > 1.7 * .a.per_s and .b.latency_ns.p99 > 0'

redis-benchmark -s redis.sock -c 12 -t get -l >/dev/null &
sleep 0.5
trace --tgid "$server" -d 2
kill $!
expect "a closed loop's clients are counted" '.work | .unit == "requests" and .loop == "closed" and .in_flight == 12'
expect "a new connection is not taken for an old one at the same address" 'all(.messages[]; .sender != .receiver)'
