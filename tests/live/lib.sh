# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Sourced by each live test, whose first argument is the build directory. It moves to a scratch
# directory, and at exit ends the test's background jobs and removes that directory.
set -Eeuo pipefail

sources=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath "${1:?usage: $0 BUILD_DIR}")
wlsynth=$build/wlsynth
known=$build/tests/programs/known
slices=$build/tests/programs/slices
scratch=$(mktemp -d)
cleanups=()
cd "$scratch"
export XDG_STATE_HOME=$scratch/state

clean_up() {
	local job step
	for job in $(jobs -p); do
		kill -KILL "$job" 2>/dev/null || true
	done
	wait 2>/dev/null
	for step in "${cleanups[@]}"; do
		eval "$step" || true
	done
	rm -rf "$scratch"
}
trap clean_up EXIT

# Names the command that `set -e` ends the test for. A subshell's failure is its caller's to judge.
explain_death() {
	((BASH_SUBSHELL)) || echo "FAILED: status $1 at ${BASH_SOURCE[1]##*/}:${BASH_LINENO[0]}: $2" >&2
}
trap 'explain_death $? "$BASH_COMMAND"' ERR

# at_exit COMMAND: runs after the background jobs have ended.
at_exit() {
	cleanups+=("$1")
}

pass() {
	echo "ok: $*"
}

fail() {
	echo "FAILED: $*" >&2
	exit 1
}

# Ends the whole test as skipped, which CI does not allow.
skip() {
	[[ -z ${CI:-} ]] || fail "cannot skip in CI: $*"
	echo "SKIPPED: $*" >&2
	exit 77
}

# Passes over one check that this machine cannot set up.
omit() {
	echo "NOT CHECKED: $*" >&2
}

need_root() {
	((EUID == 0)) || skip "${0##*/} needs root"
}

# await DESCRIPTION COMMAND...: polls for up to 20 seconds.
await() {
	local description=$1 deadline=$((SECONDS + 20))
	shift
	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for $description"
		sleep 0.02
	done
}

# prints PATTERN COMMAND...: it succeeds, and a line of its output matches. A pipe into `grep -q`
# or `head` would not do: they leave early, and the writer may then fail.
prints() {
	local output
	output=$("${@:2}") && grep -qE -- "$1" <<<"$output"
}

# start_known SCENARIO [SECONDS [PERIOD_MS]]: runs it in the background as $known_pid, with output
# in known.out.
start_known() {
	rm -f known.out
	"$known" "$1" "${2:-60}" "${@:3}" >known.out &
	known_pid=$!
	await "known $1 to start" test -s known.out
}

stop_known() {
	kill -KILL "$known_pid"
	wait "$known_pid" 2>/dev/null || true
}

# build_copy CMAKE_OPTION...: builds a clone of the sources, with any changes not yet committed, in
# the folders clone and clone-build. The copies share the objects that come out the same.
build_copy() {
	local -x CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_DIR=$build/ccache CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=1
	git -C "$sources" rev-parse 2>/dev/null || skip "the sources are not a git checkout"
	git -c advice.detachedHead=false clone -q "file://$sources" clone
	git -C "$sources" diff --binary HEAD | git -C clone apply --allow-empty
	{ cmake -S clone -B clone-build -DWLSYNTH_WERROR=ON "$@" && cmake --build clone-build -j "$(nproc)"; } \
		>build.log 2>&1 || fail "the build failed: $(tail -n 30 build.log)"
}

# Makes $instance an ftrace buffer of the test's own.
make_instance() {
	local tracefs=/sys/kernel/tracing
	mountpoint -q "$tracefs" || mount -t tracefs nodev "$tracefs" || skip "there is no tracefs"
	instance=$tracefs/instances/wlsynth-$$
	mkdir "$instance"
	at_exit "rmdir $instance"
}

# tid_of NAME: a thread of $known_pid.
tid_of() {
	grep -lxF "$1" /proc/"$known_pid"/task/*/comm | cut -d/ -f5
}

# Makes trace.bin the trace that `expect` looks at.
report() {
	"$wlsynth" report --json trace.bin >report.json
}

# trace ARGUMENT...: records trace.bin and reports it. A command's output goes to command.out.
trace() {
	"$wlsynth" trace "$@" >command.out 2>trace.err || fail "trace $*: $(cat trace.err)"
	report
}

# import ARGUMENT...: the same from another tool's trace.
import() {
	"$wlsynth" import "$@" 2>import.err || fail "import $*: $(cat import.err)"
	report
}

# start_trace ARGUMENT...: the same in the background, as $tracer_pid; returns once it is attached.
start_trace() {
	rm -f trace.bin
	"$wlsynth" trace "$@" >command.out 2>trace.err &
	tracer_pid=$!
	await "the tracer to attach" test -s trace.bin
}

finish_trace() {
	wait "$tracer_pid" || fail "trace: $(cat trace.err)"
	report
}

# shellcheck disable=SC2016
definitions='
def thread($name): first(.threads[] | select(.name == $name)) // error("no thread \($name)");
def names: [.threads[].name] | unique;
# Only hand-offs tell a client from a producer, and imports and replays have none.
def direction: {client: "producer", server: "consumer"}[.role] // .role;
def roles: [.groups[] | "\(.name):\(direction):\(.threads | length)"] | sort;
def named_edges: .threads as $threads
	| .edges[] | .waker |= $threads[.].name | .wakee |= $threads[.].name;
# Without the hand-overs of locks within the kernel, and the signals that end a program.
def edges: [named_edges | select(.via != "other" and (.via != "signal" or .waker != "known"))
	| "\(.waker)>\(.wakee):\(.via)"] | unique;
def mostly(condition): length > 0 and (map(select(condition)) | length) >= 0.9 * length;
'

# expect DESCRIPTION FILTER [JQ_OPTION...]: the jq filter must be true of the report.
expect() {
	if ! jq -e "${@:3}" "$definitions $2" report.json >/dev/null; then
		jq -c "$definitions"'{duration_ns, complete, lost}, roles, edges, .threads[:20][]' \
			report.json >&2
		fail "$1"
	fi
	pass "$1"
}

# expect_slices DESCRIPTION FILTER: the same for the array of trace.bin's slices.
expect_slices() {
	"$slices" trace.bin >slices.json
	if ! jq -es "$definitions $2" slices.json >/dev/null; then
		jq -c '{name, waker, cause, wait, ending, after_hole}' slices.json | sort | uniq -c >&2
		fail "$1"
	fi
	pass "$1"
}

# expect_refusal STATUS PATTERN COMMAND...: it fails with one matching line and no output.
expect_refusal() {
	local expected=$1 pattern=$2 status=0
	shift 2
	"$@" >refusal.out 2>refusal.err || status=$?
	if ((status != expected)) || [[ -s refusal.out || $(wc -l <refusal.err) != 1 ]] ||
		! grep -qE -- "$pattern" refusal.err; then
		fail "$*: status $status, expected $expected and /$pattern/: $(cat refusal.out refusal.err)"
	fi
	pass "refused: $(cat refusal.err)"
}
