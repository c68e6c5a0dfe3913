# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The real programs that the corpus is recorded from, and that the fidelity benchmark replays.
# Each function runs one until it is killed. Sourced after tests/live/lib.sh.
# shellcheck disable=SC2154

bench_programs=$sources/tests/bench/programs

program_cyclictest() { exec cyclictest -q -t 4 -i 2000 -d 1300 --policy=other --default-system; }
program_sysbench-pool() { exec sysbench cpu --threads=4 --rate=800 --cpu-max-prime=8000 --time=0 run; }
program_sysbench-locks() { exec sysbench threads --threads=4 --thread-locks=2 --thread-yields=50 --time=0 run; }
program_hackbench() { exec hackbench -T -p -g 1 -f 3 -l 100000000; }
program_openmp() { OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive exec "$build/tests/bench/rounds" 100000000; }
program_python() { exec python3 "$bench_programs/batches.py"; }
program_node() { exec node "$bench_programs/compress.js"; }
program_java() { exec java -XX:+UseParallelGC -Xms300m -Xmx300m "$bench_programs/Pauses.java"; }
program_thread-per-job() { exec python3 "$bench_programs/thread_per_job.py"; }
program_make() { exec make -r -s -j 3 -f "$bench_programs/objects.mk" SOURCES="$sources"; }

fileio=(sysbench fileio --file-num=2 --file-total-size=16M)
prepare_sysbench-io() { "${fileio[@]}" prepare; }
program_sysbench-io() {
	exec "${fileio[@]}" --file-test-mode=rndwr --file-fsync-freq=2 --threads=2 --time=0 run
}

encode=(-nostdin -v error -f lavfi -i testsrc2=size=640x360:rate=30 -c:v libx264 -preset fast -threads 4 -f null -)
program_ffmpeg() { exec ffmpeg -re "${encode[@]}"; }
program_ffmpeg-flat-out() { exec ffmpeg "${encode[@]}"; }

prepare_pigz() { head -c 150M /dev/urandom | base64 >input; }
program_pigz() { exec pigz -9 -p 4 -c input input input input input input; }

program_memcached() { exec memcached -u nobody -l 127.0.0.1 -p 21211 -U 0 -t 4; }
client_memcached() { exec python3 "$bench_programs/paced_client.py" 21211; }

program_redis() { exec redis-server --bind 127.0.0.1 --port 21379 --save ""; }
client_redis() { exec redis-benchmark -p 21379 -c 1 -t get -l; }

program_nginx() {
	nginx -p . -c "$bench_programs/nginx.conf" &
	sleep 0.3
	wrk -t 2 -c 16 -d 600 http://127.0.0.1:21080/
}

postgres=(-h 127.0.0.1 -p 21433 -U postgres postgres)
as_postgres() {
	local bins=(/usr/lib/postgresql/*/bin)
	setpriv --reuid postgres --regid postgres --clear-groups "${bins[-1]}/$1" "${@:2}"
}
prepare_pgbench() {
	[[ -d db ]] || { chmod 755 . && install -d -o postgres db && as_postgres initdb -N -A trust -D db; }
}
prepare_pgbench-paced() { prepare_pgbench; }
pgbench_with_server() {
	as_postgres postgres -D db -h 127.0.0.1 -p 21433 -k "" -c fsync=off -c autovacuum=off &
	await "PostgreSQL to start" pg_isready -q -h 127.0.0.1 -p 21433
	pgbench -i -q "${postgres[@]}"
	pgbench -n -T 600 "$@" "${postgres[@]}"
}
program_pgbench() { pgbench_with_server -S -c 8 -j 2; }
program_pgbench-paced() { pgbench_with_server -N -c 4 -R 400; }

all_programs() {
	compgen -A function program_ | cut -d_ -f2-
}

# end_family PID: kills it and its descendants, some of which may have left its process group.
end_family() {
	local child
	kill -STOP "$1" 2>/dev/null || return 0
	for child in $(pgrep -P "$1"); do
		end_family "$child"
	done
	kill -KILL "$1"
}

# trace_program NAME TIME FILE: traces it once it is warm. Its client, if it has one, is not traced.
trace_program() {
	local pids=() pid status=0
	! declare -F "prepare_$1" >/dev/null || "prepare_$1" >prepare.out
	"program_$1" >/dev/null 2>program.err &
	pids+=($!)
	sleep 0.5
	if declare -F "client_$1" >/dev/null; then
		"client_$1" >/dev/null 2>client.err &
		pids+=($!)
	fi
	sleep 2
	"$wlsynth" trace --tgid "${pids[0]}" --children -d "$2" -o "$3" 2>trace.err || status=$?
	for pid in "${pids[@]}"; do
		disown "$pid"
		end_family "$pid"
	done
	((status == 0)) || fail "$1: $(cat trace.err program.err)"
}
