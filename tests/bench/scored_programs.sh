# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The programs of the prediction benchmark. Each function runs one for about $1 seconds, and prints
# its own score: throughput_* in units a second, p99_* in nanoseconds. Sourced after programs.sh.
# shellcheck disable=SC2154

# rate_of UNITS COMMAND...
rate_of() {
	local start=$EPOCHREALTIME
	"${@:2}" >/dev/null
	jq -n "$1 / ($EPOCHREALTIME - $start)"
}

# number_after TEXT [FACTOR]: the last one in standard input.
number_after() {
	grep -oP "$1\s*\K[\d.]+" | jq -s "last * ${2:-1}"
}

# with_server PORT COMMAND... -- CLIENT...
with_server() {
	local port=$1 server=() pid
	while shift && [[ $1 != -- ]]; do
		server+=("$1")
	done
	"${server[@]}" >/dev/null 2>&1 &
	pid=$!
	await "${server[0]} to listen" bash -c ": </dev/tcp/127.0.0.1/$port" 2>/dev/null
	"${@:2}"
	end_family "$pid"
	wait "$pid" 2>/dev/null || true
}

wrk_against() {
	with_server 21080 "${@:3}" -- wrk -t "$2" -c 16 -d "$1" http://127.0.0.1:21080/ | number_after Requests/sec:
}
throughput_nginx() { wrk_against "$1" 2 nginx -p . -c "$bench_programs/nginx.conf"; }
throughput_asyncio() { wrk_against "$1" 1 python3 "$bench_programs/hello_server.py" 21080; }

# write_rate SECONDS COMMAND...: its writes a second, for a program that may slow down a hundredfold.
write_rate() {
	local start=$EPOCHREALTIME writes
	"${@:2}" >/dev/null 2>&1 &
	sleep "$1"
	writes=$(number_after syscw: <"/proc/$!/io")
	jq -n "$writes / ($EPOCHREALTIME - $start)"
	disown
	end_family $!
}

throughput_redis() { with_server 21379 program_redis -- redis_rate "$1"; }
redis_rate() {
	timeout --foreground "$1" redis-benchmark -p 21379 -c 8 -t get -n 100000000 >/dev/null || true
	redis-cli -p 21379 info stats | number_after total_commands_processed: "1 / $1"
}

throughput_ping-pong() { write_rate "$1" perf bench sched pipe -T -l 1000000000 | jq '. / 2'; }
throughput_hackbench() { rate_of $((9 * 60000 * $1)) hackbench -T -p -g 1 -f 3 -l $((60000 * $1)); }
throughput_hackbench-sockets() { rate_of $((32 * 15000 * $1)) hackbench -g 2 -f 4 -l $((15000 * $1)); }
throughput_pipeline() { write_rate "$1" fill_pipeline; }
fill_pipeline() { exec dd if=/dev/zero bs=4k > >(base64 | md5sum); }

throughput_ffmpeg() { rate_of $((200 * $1)) ffmpeg "${encode[@]:0:7}" -frames $((200 * $1)) "${encode[@]:7}"; }
throughput_openmp() {
	OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive rate_of $((600 * $1)) "$build/tests/bench/rounds" $((600 * $1))
}

throughput_sysbench-locks() {
	sysbench threads --threads=4 --thread-locks=2 --thread-yields=50 --time="$1" run |
		number_after "total number of events:" "1 / $1"
}
throughput_sysbench-io() {
	"${fileio[@]}" --file-test-mode=rndwr --file-fsync-freq=2 --threads=2 --time="$1" run | number_after writes/s:
}

sysbench_p99() { sysbench cpu --percentile=99 --time="$1" "${@:2}" run | number_after "99th percentile:" 1e6; }
p99_sysbench-pool() { sysbench_p99 "$1" --threads=4 --rate=800 --cpu-max-prime=8000; }
p99_sysbench-long-jobs() { sysbench_p99 "$1" --threads=2 --rate=300 --cpu-max-prime=25000; }
p99_frames() { python3 "$bench_programs/frames.py" "$1"; }

# A clean shutdown spares the next start its recovery.
pgbench_for() {
	as_postgres postgres -D db -h 127.0.0.1 -p 21433 -k "" -c fsync=off -c autovacuum=off 2>/dev/null &
	await "PostgreSQL to start" pg_isready -q -h 127.0.0.1 -p 21433
	[[ -e db/has_tables ]] || { pgbench -i -q "${postgres[@]}" 2>/dev/null && touch db/has_tables; }
	pgbench -n -T "$@" "${postgres[@]}"
	kill -INT "$(head -n 1 db/postmaster.pid)"
	wait
}
pgbench_p99() {
	rm -f pgbench_log.*
	pgbench_for "$@" --log >/dev/null
	cut -d' ' -f3 pgbench_log.* | jq -s 'sort[0.99 * length | floor] * 1000'
}
prepare_pgbench-writes() { prepare_pgbench; }
prepare_pgbench-reads() { prepare_pgbench; }
throughput_pgbench() { pgbench_for "$1" -S -c 8 -j 2 | number_after "tps ="; }
throughput_pgbench-writes() { pgbench_for "$1" -N -c 4 | number_after "tps ="; }
p99_pgbench-paced() { pgbench_p99 "$1" -N -c 4 -R 400; }
p99_pgbench-reads() { pgbench_p99 "$1" -S -c 4 -R 2000; }
