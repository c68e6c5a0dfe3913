#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# --stacks finds the right frames, and exact counts, in programs without frame pointers.
# shellcheck disable=SC2016
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/live/lib.sh
. "$here/lib.sh"
need_root

programs=$build/tests/programs/stacks
source=$(realpath "$here/../programs/stacks/sites.c")

definitions+='
# The functions that are not the C library'\''s, innermost first.
def own: map(select(.module | test("/(libc|ld-linux)[^/]*$|vdso") | not) | .function)
	| map(select(. != "_start")) | join(" ");
def calls($name): [.syscalls[] | select(.name == $name) | .stacks[]
	| select(any(.frames[]; .module | endswith("/bash")) | not)];
def counts: group_by(.frames | own) | map({(.[0].frames | own): map(.count) | add}) | add;
def marks: calls("getppid") | counts;
def blocks_of($name): .threads as $threads | [.blocks[] | select($threads[.thread].name == $name)];
def lines: map(select(.file | test("^/.*/programs/stacks/sites.c$")) | .line);
'

line_of() {
	grep -n "at: $1 " "$source" | cut -d: -f1
}

# check DESCRIPTION FILTER [JQ_OPTION...]: as `expect`, and nothing may have been lost.
check() {
	jq -e "${@:3}" "$definitions .lost == 0 and ($2)" report.json \
		>/dev/null || fail "$1: $(jq -c "$definitions"'{lost},
			(.syscalls // [] | .[] | select(.name == "getppid").stacks[]), .blocks[]
			| if .frames then [.count, (.frames | map(.function))] else . end' report.json)"
	pass "$1"
}

trace_calls() {
	trace --stacks --syscalls "$@"
}

# The same for a command that has come and gone before the tracer reads a single sample.
trace_stopped() {
	rm -f trace.bin
	trace_calls -- bash -c 'until [[ -s trace.bin ]]; do sleep 0.01; done
		kill -STOP $PPID; "$@"; kill -CONT $PPID' - "$@"
}

# start_sites COMMAND...: runs it as $sites_pid, and returns once its main thread sleeps.
start_sites() {
	rm -f sites.out
	"$@" >sites.out &
	sites_pid=$!
	await "$* to start" test -s sites.out
	await "$* to sleep" grep -q '^[0-9]' "/proc/$sites_pid/syscall"
}

stop_sites() {
	kill -KILL "$sites_pid"
	wait "$sites_pid" 2>/dev/null || true
}

id=$(readelf -n "$programs/sites" | sed -n 's/.*Build ID: //p')
by_id=.build-id/${id:0:2}/${id:2}.debug
mkdir -p "debug/${by_id%/*}" bin
objcopy --only-keep-debug "$programs/sites" "debug/$by_id"
objcopy --strip-all "$programs/sites" bin/sites
export WLSYNTH_DEBUG_DIR=$scratch/debug

trace_calls -- bin/sites loop
loop='marks == {"mark probe often loop main": 75000, "mark probe seldom loop main": 25000}'
check "a tight loop's calls are counted exactly, by stack" "$loop"
check "the C library's functions have their public names" \
	'calls("mprotect") | map(.frames[0].function) | unique == ["mprotect"]'
check "frames have files and lines, inlined ones too" \
	'calls("getppid") | max_by(.count).frames | lines[:3] == $lines' \
	--argjson lines "[$(line_of mark), $(line_of probe), $(line_of often)]"

trace_stopped bin/sites loop
check "the loop needs no rules to be counted, nor its process to be named" "$loop"
trace_stopped bin/sites flood 2>report.err
expect "a stack that finds no room is counted as lost, and its call is still counted" '
	.lost as $lost | calls("getppid") | (map(select(.frames == []).count) | add) as $bare
	| $bare > 0 and $lost >= $bare and (map(.count) | add) == 1000'
trace_calls -- bin/sites flood
expect "the kernel learns rules, and then passes frames of any size" \
	'marks["mark probe variable_frame flood main"] > 0'

trace --stacks -- bin/sites rally
check "blocks are counted where they happen" \
	'blocks_of("server") | counts["take_request serve"] == 50'
check "a wake-up has the stacks of both its ends" '[.wakeups[] | select(.via == "pipe")
	| [.count, (.waker_frames, .wakee_frames | own, lines[0])]]
	== [[50, "send_request rally main", $send, "take_request serve", $take]]' \
	--argjson send "$(line_of send_request)" --argjson take "$(line_of take_request)"
# shellcheck disable=SC2016
check "the blocks add up to the time that a thread was blocked" \
	'(blocks_of("server") | map(.total_ns) | add)
	== (thread("server") | .sleep_ns + .io_ns + .run_ns + (.stolen_ns // 0) - $on_cpu)' \
	--argjson on_cpu "$("$slices" trace.bin | jq -s 'map(select(.name == "server") | .end_ns - .start_ns) | add')"

for program in bin/sites "$programs/sites_fixed"; do
	trace_calls -- "$program" shapes
	check "${program##*/}: signal frames, alloca and recursion are unwound" 'marks == {
		"mark probe handle interrupted shapes main": 20,
		"mark probe variable_frame shapes main": 20,
		("mark probe" + " recurse" * 126): 20}'
done
check "the vDSO is unwound" 'calls("clock_gettime") | map(select(.frames[0].module == "[vdso]"))
	| counts == {"read_clock shapes main": 20}'

trace_calls -- bin/sites plugins "$programs"/lib{red,tan}.so
[[ $(sort -u command.out | wc -l) == 1 ]] || omit "reused addresses, since the libraries moved"
plugins='marks == {"red_work run plugins main": 20, "tan_work run plugins main": 20}'
check "libraries that take turns at one address are told apart" "$plugins"

trace_stopped bin/sites plugins "$programs"/lib{red,tan}.so
check "also when they have been closed before the tracer looks" "$plugins"

trace_calls -- bin/sites family
check "short-lived children have frames, after fork and after exec" \
	'marks == {"mark probe forked family main": 20, "mark probe main": 20}'
check "a parent that waits in clone has its callers" \
	'[.blocks[] | select(.frames[0].function | test("clone"))] | counts | has("spawn family main")'

trace_calls -- "$programs/mangled"
check "C++ names are demangled" 'calls("getppid")[0].frames | map(.function)[1:5] == [
	"shop::Queue<int>::poll(int)", "shop::Queue<int>::take(int const&)", "shop::serve(int)", "main"]'

start_sites bin/sites huge
trace --stacks -p "$sites_pid" -d 0.1
stop_sites
check "a frame of any size is unwound" '.blocks | counts == {"huge_frame main": 1}'

idle='.blocks | counts == {"take_request serve": 1, "idle main": 1}'
cp bin/sites bin/doomed
start_sites bin/doomed idle
rm bin/doomed
trace --stacks -p "$sites_pid" -d 0.2
check "threads that sleep throughout, in a deleted binary, have frames" "$idle"
check "they are blocked for all of their time" \
	'blocks_of("server")[0].total_ns == thread("server").sleep_ns'
stop_sites

cp bin/sites bin/doomed
start_sites setpriv --bounding-set -all,+bpf,+perfmon bin/doomed idle
rm bin/doomed
setpriv --bounding-set -all,+bpf,+perfmon "$wlsynth" trace --stacks -p "$sites_pid" -d 0.1 \
	2>trace.err || fail "with only CAP_BPF and CAP_PERFMON: $(cat trace.err)"
stop_sites
report
if grep -qs '[1-9]' /proc/sys/kernel/yama/ptrace_scope; then
	omit "sleepers' stacks without CAP_SYS_PTRACE, which Yama forbids"
else
	check "CAP_BPF and CAP_PERFMON are enough" "$idle"
fi

unset WLSYNTH_DEBUG_DIR
trace_calls -- bin/sites once
check "without its debug file, a frame has a module and an offset" \
	'calls("getppid")[0].frames[1] | .function == "" and .module == $path' \
	--arg path "$(realpath bin/sites)"
offset=$(jq '.syscalls[] | select(.name == "getppid") | .stacks[0].frames[1].offset' report.json)
[[ $(addr2line -e "$programs/sites" "$(printf %x "$offset")") == *"/sites.c:$(line_of mark)" ]] ||
	fail "addr2line does not take the offset $offset"
pass "addr2line takes the offset"

objcopy --only-keep-debug "$programs/sites" bin/sites.dbg
objcopy --add-gnu-debuglink=bin/sites.dbg bin/sites bin/linked
objcopy --remove-section .note.gnu.build-id bin/linked bin/anonymous
for program in linked anonymous; do
	trace_calls -- "bin/$program" once
	check "$program: a debug file is found by its link" 'marks == {"mark probe main": 1}'
done
mv trace.bin kept.bin
mv report.json kept.json
objcopy --only-keep-debug "$programs/sites_fixed" bin/sites.dbg
for program in linked anonymous; do
	trace_calls -- "bin/$program" once
	check "$program: another program's debug file is not used" \
		'calls("getppid")[0].frames[1].function == ""'
done

# The binary and its debug file exist only in the target's mounts.
mkdir private
start_sites unshare --mount bash -ec 'mount -t tmpfs none private
	cp bin/sites private/
	mount --bind debug /usr/lib/debug
	exec private/sites idle'
trace --stacks -p "$sites_pid" -d 0.1
stop_sites
check "files are found in another mount namespace" "$idle"

rm -r bin debug
"$wlsynth" report --json kept.bin | cmp - kept.json || fail "the report depends on the binaries"
pass "the report is the same once the binaries are gone"

command -v node >/dev/null || skip "${0##*/} needs node"
trace --stacks -- node --perf-basic-prof --interpreted-frames-native-stack -e '
	function nap() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20); }
	for (let i = 0; i < 10; i++) nap();'
rm "/tmp/perf-$(jq '.threads[0].tgid' report.json).map"
check "generated code is named from the perf map" \
	'any(.blocks[].frames[]; .module == "[anon]" and (.function | test("nap")))'

command -v redis-server >/dev/null || skip "${0##*/} needs redis-server"
redis-server --port 0 --unixsocket "$scratch/redis.sock" --save '' >redis.log &
redis_pid=$!
await "redis to listen" redis-cli -s redis.sock ping >/dev/null 2>&1
start_trace --stacks -p "$redis_pid"
redis-cli -s redis.sock -r 20 -i 0.005 ping >/dev/null
kill -INT "$tracer_pid"
finish_trace
check "redis waits in its event loop" \
	'blocks_of("redis-server") | max_by(.count).frames | own | test("aeMain main$")'
check "redis's idle workers wait for jobs" \
	'blocks_of("bio_close_file") | map(.function) == ["bioProcessBackgroundJobs"]'
