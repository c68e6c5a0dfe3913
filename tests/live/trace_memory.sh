#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# --memory counts the calls of tests/programs/memory/allocs.c exactly, however it is started.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"
need_root
allocs=$build/tests/programs/memory/allocs

# For each function: allocs, frees, alloc_bytes and free_bytes.
definitions+='
def unit: 65536;
def truth: {
	site_malloc: [100, 100, 104950, 104950],
	site_leak: [7, 0, 2331, 0],
	site_calloc: [1, 1, 2100, 2100],
	site_realloc: [4, 4, 3150738, 3150738],
	site_reallocarray: [2, 2, 88, 88],
	site_aligned: [4, 4, 4321, 4321],
	site_pvalloc: [1, 0, 50000, 0],
	site_failures: [1, 0, 77, 0],
	site_large: [12, 12, 1258291278, 1258291278],
	site_mmap: [1, 1, 5 * unit - 100, 5 * unit - 100],
	site_partial: [1, 0, 4 * unit, unit],
	site_fixed: [2, 1, 2 * unit, unit],
	site_mremap: [2, 2, 4 * unit, 4 * unit],
	site_handed: [500, 500, 24000, 24000]
};
def site: first(.frames[].function | select(startswith("site_"))) // "";
def sites: [.memory.stacks[]
	| select(site != "" and all(.frames[].function; contains("pthread_create") | not))]
	| group_by(site)
	| map({(.[0] | site): (map([.allocs, .frees, .alloc_bytes, .free_bytes]) | transpose | map(add))})
	| add // {};
def known($times): sites == (truth | map_values(map(. * $times)));
'

# expect_sites DESCRIPTION FILTER
expect_sites() {
	jq -e "$definitions $2" report.json >/dev/null || jq -c "$definitions sites" report.json >&2
	expect "$@"
}

expect_known() {
	expect_sites "$1" ".lost == 0 and known(${2:-1})"
}

# start_waiting COMMAND...: runs it as $waiting_pid, until it waits for `proceed`.
start_waiting() {
	rm -f gate waiting.out
	mkfifo gate
	"$@" <>gate >waiting.out &
	waiting_pid=$!
	await "$1 to wait" test -s waiting.out
}

has_waited() {
	(($(grep -c waiting waiting.out) == $1))
}

# resume N: lets it run until it waits for the Nth time.
resume() {
	echo >gate
	await "wait number $1" has_waited "$1"
}

proceed() {
	echo >gate
	wait "$waiting_pid" || fail "the traced program failed"
}

# so_far FILTER: it is true of what the running tracer has written.
so_far() {
	"$wlsynth" report --json trace.bin 2>/dev/null | jq -en "input | $1" &>/dev/null
}

# finish_waiting CALLS: ends the process and the trace. A private library can be opened only
# through /proc, so the process stays until that many of its calls have their stacks.
finish_waiting() {
	await "the stacks" so_far '[.memory.stacks[]
		| select(any(.frames[]; .module | endswith("/allocs"))).allocs] | add >= '"$1"
	proceed
	finish_trace
}

definitions_of() {
	unshare --mount sh -c 'mount -t tracefs none /mnt && cat /mnt/uprobe_events' |
		grep -c "wlsynth_[0-9]*_$1/" || true
}

has_no_definitions() {
	[[ $(definitions_of "$1") == 0 ]]
}

# A breakpoint makes a private copy of its page.
patched_kb() {
	awk '/^[0-9a-f]+-/ { code = $2 ~ /x/ && /libc/ } code && /^Anonymous:/ { kb += $2 }
		END { print kb + 0 }' "/proc/$1/smaps"
}

trace --memory -- "$allocs" known pipes
expect_known "a command's calls and bytes are exact"
expect "the frames lead from the caller to main" '[.memory.stacks[] | select(site == "site_leak")]
	| length == 1 and (.[0] | .outstanding_bytes == 2331
		and ([.frames[] | select(.file | endswith("allocs.c")) | .function]
			== ["site_leak", "make_known", "run_steps", "main"]))'
expect "the ten largest are right, and no arena is among them" \
	'[.memory.largest[] | [.bytes - 104857600, site]] == [range(12; 2; -1) | [., "site_large"]]'
expect "each pipe's two files are counted" 'any(.memory.kernel_caches[];
	.allocs >= 2000 and .allocs < 2100 and (.name | startswith("kmalloc") | not))'
expect "and its buffers, with their frees" 'any(.memory.kernel_caches[];
	.name == "kmalloc-1k" and .allocs >= 1000 and .frees >= 1000
	and .alloc_bytes == .allocs * 1024)'

trace --memory -- "$allocs" contend burst
expect_sites "threads that reuse each other's addresses are told apart" \
	'sites.site_contended == [12000, 12000, 4000 * (202000 + unit), 4000 * (202000 + unit)]'
expect_sites "a burst is not lost" \
	'.lost == 0 and sites.site_burst[:2] == [100001, 100000] and sites.site_burst[3] == 2400000'
expect "the kernel's work for the probes is left out" 'all(.memory.kernel_caches[]; .allocs < 100000)'
threads_end=$("$slices" trace.bin | jq -s 'map(select(.name == "contender") | .end_ns) | max / 1e9')
"$wlsynth" report --json --from "$threads_end" trace.bin >report.json
expect "a part of the trace has its own largest" \
	'.memory.largest | length == 10 and all(site == "site_burst")'

start_waiting "$allocs" wait burst burst wait
start_trace --memory -p "$waiting_pid"
kill -STOP "$tracer_pid"
resume 2
kill -CONT "$tracer_pid"
finish_waiting 100000
expect_sites "calls that find no room are counted as lost" \
	'.lost > 0 and .lost + sites.site_burst[0] + sites.site_burst[1] >= 400000'

start_waiting "$allocs" wait known wait known wait known
start_trace --memory --on-signal -p "$waiting_pid"
resume 2
kill -USR1 "$tracer_pid"
resume 3
kill -USR2 "$tracer_pid"
finish_waiting 638
expect_known "only what falls in a window is counted"

trace --memory -- "${allocs%/*}/throws"
expect_sites "operator new is counted, and can throw" 'sites == {site_new: [5, 5, 615, 615]}'

trace --memory -- sh -c '"$0" fork known exec known; "$0" hand-over known' "$allocs"
expect_known "children, forks, execs and a first thread that exits" 5

# The kernel would swap the probes of a process with those of its child, if it were let.
trace --memory -- bash -c 'for _ in {1..20}; do (sh -c "$0 known; true"; true); done' "$allocs"
if printf '%s\n' 6.12 "$(uname -r)" | sort -CV; then
	expect_known "short-lived grandchildren" 20
else
	expect_sites "short-lived grandchildren" '.lost > 0 or known(20)'
fi

trace --memory -- "$allocs"_static known
expect_known "malloc in the executable itself"

trace --memory -- "$allocs"_stripped known
grep -q 'found no malloc in process' trace.err || fail "no warning: $(cat trace.err)"
pass "a program without a visible allocator gets a warning"

jemalloc=$(ldconfig -p | awk '/libjemalloc\.so\.2/ && !found++ { print $NF }')
if [[ $jemalloc ]]; then
	LD_PRELOAD=$jemalloc trace --memory -- "$allocs" known
	expect_known "a command that uses jemalloc"

	LD_PRELOAD=$jemalloc trace --memory -- "${allocs%/*}/throws"
	expect_sites "jemalloc's own operator new is counted, and can throw" \
		'sites == {site_new: [5, 5, 615, 615]}'

	start_waiting env LD_PRELOAD="$jemalloc" "$allocs" wait known wait
	start_trace --memory -p "$waiting_pid"
	resume 2
	finish_waiting 638
	expect_known "a running process that uses jemalloc"

	start_waiting "$wlsynth" trace --memory -- \
		env LD_PRELOAD="$jemalloc" "$allocs" wait known 2>trace.err
	await "a warning" grep -q 'before its allocator was probed' trace.err
	proceed
	report
	expect_sites "an allocator that comes unforeseen is probed, and the gap counted" \
		'.lost == 1 and known(1)'
else
	omit "another allocator needs libjemalloc2"
fi

start_waiting "$allocs" wait known
start_trace --memory -p "$waiting_pid"
proceed
finish_trace
expect_known "a running process that exits at once"

# Its libc is a file that no path outside its namespace leads to.
mkdir private
start_waiting unshare --mount sh -c 'mount -t tmpfs none private && cp "$1" private &&
	LD_LIBRARY_PATH=private exec "$0" wait known wait' \
	"$allocs" "$(ldd "$allocs" | grep -o '/.*/libc\.so\.6')"
start_trace --memory --tid "$waiting_pid"
resume 2
finish_waiting 638
expect_known "one thread, in another mount namespace, with frees by an untraced one"

cgroup=$(findmnt -nft cgroup2 -o TARGET)/wlsynth-memory-$$
if mkdir "$cgroup" 2>/dev/null; then
	at_exit "rmdir $cgroup"
	start_waiting "$allocs" wait fork known wait
	echo "$waiting_pid" >"$cgroup/cgroup.procs"
	start_trace --memory --cgroup "$cgroup"
	resume 2
	resume 3
	finish_waiting 1276
	expect_known "a cgroup" 2
else
	omit "--cgroup needs a writable cgroup v2"
fi

sleep 60 &
bystander=$!
start_waiting "$allocs" wait fork known
start_trace --memory -p "$waiting_pid"
(($(patched_kb "$waiting_pid") > 0 && $(definitions_of "$tracer_pid") > 0)) || fail "no probes"
(($(patched_kb "$bystander") == 0)) || fail "an untraced process has breakpoints"
pass "only the traced process has breakpoints"
kill -KILL "$tracer_pid"
wait "$tracer_pid" 2>/dev/null || true
await "the definitions to go" has_no_definitions "$tracer_pid"
(($(patched_kb "$waiting_pid") == 0)) || fail "breakpoints stayed behind"
proceed
pass "nothing stays behind after kill -9, and the process goes on"

expect_refusal 1 'uprobes in tracefs.*as root' unshare --mount sh -c \
	'mount -t tmpfs none /sys/kernel/tracing && exec "$@"' - \
	setpriv --bounding-set -all,+bpf,+perfmon "$wlsynth" trace --memory -- true
