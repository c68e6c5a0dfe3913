#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A C file builds anywhere, scores itself, and is taken by run and verify.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

corpus=$sources/tests/corpus
emit_c() { "$wlsynth" emit --dialect c "$@" -o app.c 2>err || fail "emit $*: $(cat err)"; }

for name in cyclictest hackbench-messages make pgbench-paced-messages sysbench-locks sysbench-pool; do
	emit_c "$corpus/$name.bin"
	CC="cc -Wall -Wextra -Werror" "$wlsynth" run app.c -d 1 --warm-up 0.1 --json >"$name.json" 2>err ||
		fail "$name: $(cat err)"
	jq -e '.units > 0' "$name.json" >/dev/null || fail "$name: $(cat "$name.json")"
done
jq -e '.unit == "transactions" and .loop == "open" and .latency_ns.p50 > 0' pgbench-paced-messages.json >/dev/null ||
	fail "the unit is lost: $(cat pgbench-paced-messages.json)"
pass "run scores C files"

emit_c "$sources/examples/thumbnailer.bin"
(($(wc -l <app.c) <= 500 && $(wc -L <app.c) <= 120)) || fail "the example's file is too large: $(wc -lL <app.c)"
pass "the example's file is short"
clang -O1 -pthread -fsanitize=thread app.c
setarch -R ./a.out -d 0.3 >out 2>&1 || fail "ThreadSanitizer: $(cat out)"
pass "it has no data race"

emit_c "$corpus/nginx-messages.bin" --duration 1
for compiler in "gcc -static" "clang -std=c11" "musl-gcc -static"; do
	$compiler -O2 -Wall -Werror -pthread app.c || fail "$compiler does not build it"
	prints '^[0-9.]+ requests/s .* p99 [0-9]+ us' ./a.out -d 0.2 || fail "$compiler: it gives no score"
done
pass "it builds with gcc and clang, on glibc and musl"
expect_refusal 2 "takes a number" ./a.out -d soon

trace -- ./a.out -d 0.5
# shellcheck disable=SC2016
expect "it has the program's processes and mechanisms" '
	([.threads[] | select(.name | test("^nginx.b")) | .tgid] | length == 2 and (unique | length) == 2)
	and ([.threads[] | select(.name | test("^wrk")) | .tgid] | unique | length) == 1
	and ([named_edges | select(.count > 100 and (.wakee | startswith("nginx"))) | .via] | unique) == ["socket"]'
"$wlsynth" verify "$corpus/nginx-messages.bin" app.c --json >verdict.json 2>err || fail "verify: $(cat err)"
jq -e 'any(.groups[]; .name == "nginx.b" and .b.activations_per_s > 0)' verdict.json >/dev/null ||
	fail "verify does not find the replay's threads: $(cat verdict.json)"
pass "verify takes it"

cp app.c nginx.c
for name in thread-per-job make; do
	emit_c "$corpus/$name.bin"
	cc -O2 -pthread app.c -o "$name"
	trace -- "./$name" -d 3
	# shellcheck disable=SC2016
	expect "$name's short-lived threads are born anew" '
		[.threads[] | select(.name | test("^(python3.b|as)"))]
		| length > ([.[].name] | unique | length)
		and (map(.tid == .tgid) | mostly(. == ($name == "make")))' --arg name "$name"
done
./make -d 30 &
await "processes to be born" eval "(( \$(pgrep -fc '^./make -d 30') > 4 ))"
kill -KILL $!
await "them to end with it" eval "! pgrep -f '^./make -d 30' >/dev/null"
pass "a killed file leaves no process that was born"
cp nginx.c app.c

"$wlsynth" run app.c -d 30 --policy batch --nice 7 --cpus 0 2>err &
runner=$!
threads_are_set() {
	local player
	player=$(pgrep -P "$runner" -x app) &&
		[[ $(ps -L -o cls=,psr= --ppid "$player" | tr -s ' ' | sort | uniq -c | xargs) == "7 B 0" ]]
}
await "the setting to reach every thread" threads_are_set
workers=$(pgrep -d, -P "$(pgrep -P "$runner" -x app)")
kill -TERM "$runner"
wait "$runner" && fail "an interrupted run gave a score"
! ps -p "$workers" >/dev/null || fail "processes are left behind"
pass "a setting holds, and an interrupted run leaves nothing"

# A made-up workload, whose score is known: two of a unit's parts sleep for 20 and 40 ms.
{
	printf '#define USES_%s 1\n' ARRIVALS ARRIVES DESCRIPTORS EPOLL EVENTFDS IO PIPES QUEUES YIELDS
	cat <<-'END'
		#define UNIT "jobs"
		#define TRACED_PER_S 5.0
		#define LOAD 1.0
		#define WORK_FACTOR 1.0
		#define PATIENCE_US 500000
		enum { SECONDS = 1, TURN_NS = 0, IS_OPEN_LOOP = 1, IS_PERIODIC = 0, HAS_LATENCY = 1, HAS_PROCESSES = 0 };
		#include "reproducer/libc.h"
		#include "reproducer/workload.h"
		static const struct queue queues[] = { { PIPE, .carries_units = true }, { EVENTFD, .carries_units = true } };
		static const struct step source[] = { {TICK, 200000}, {ARRIVE, 0}, {SEND, 0}, {SEND, 1}, {END, 0} };
		static const struct step quick[] = { {RECEIVE, 0}, {IO, 20000}, {WORK, 10}, {END, 0} };
		static const struct step slow[] = { {RECEIVE, 1}, {IO, 40000}, {END, 0} };
		static const struct task tasks[] = { { "a", source, 1 }, { "b", quick, 1 }, { "c", slow, 2 } };
		#include "reproducer/runtime.h"
	END
} >known.c
export CC="cc -I$sources"
"$wlsynth" run known.c -d 1.19 --warm-up 0 --json >result.json 2>err || fail "$(cat err)"
jq -e '.units + .unfinished == 5 and .latency_ns.p50 > 39.5e6' result.json >/dev/null || fail "$(cat result.json)"
pass "a unit lasts until its last part ends"

sed 's/{ PIPE, /&.by_epoll = true, /; s/{WORK, 10}, /&{YIELD, 0}, {WORK, 100}, /; s/"b", quick, 1/"b", quick, 2/
	s/{IO, 20000}/{WORK, 20000}/; s/{SEND, 0}, /&&/' known.c >polling.c
$CC -O2 -pthread polling.c
trace -- taskset -c 0 ./a.out -d 1.1
expect_slices "its yields are traced" 'any(.name == "b" and .yielded == 1) and all(.name == "b" or .yielded == 0)'
expect_slices "and its waits in epoll" 'map(select(.waker == "a")) | length > 0 and all(.polled == (if .name == "b" then 1 else 0 end))'
emit_c trace.bin
[[ $(grep -F '.by_epoll = true' app.c) == *'_b'* ]] || fail "epoll is lost: $(grep -F .mechanism app.c)"

sed 's/{SEND, 1},/{SEND, 1}/' known.c >broken.c
expect_refusal 1 "compiling broken.c .*error: expected" "$wlsynth" run broken.c
sed 's/{ {TICK/{ {RECEIVE, 0}, {TICK/' known.c >hung.c
expect_refusal 1 "too few jobs" "$wlsynth" run hung.c -d 0.3 --warm-up 0

cp "$(command -v sh)" '*"\??'
# shellcheck disable=SC2016
trace -- './*"\??' -c 'i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done'
emit_c trace.bin
cc -trigraphs -Wall -Werror -pthread app.c || fail "a thread's name breaks the file"
grep -qF '"\052\042\134\077\077' app.c || fail "the name is lost"
pass "a thread's name stays text"
