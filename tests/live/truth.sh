# shellcheck shell=bash disable=SC2016
# SPDX-License-Identifier: GPL-2.0-or-later
# What is true of each scenario of tests/programs/known, under any kernel and back end. Each
# check_SCENARIO looks at trace.bin, report.json and command.out from `trace -- known SCENARIO`.

check_graph_shape() {
	expect "the edges are the true ones" 'edges == [
		"client>server:socket", "filter>sink:pipe", "producer>worker:futex",
		"server>client:socket", "source>filter:pipe"]'
	expect "the groups are the true ones" 'roles | map(select(startswith("known:") | not)) == [
		"client:producer:1", "filter:stage:1", "idle:idle:1", "producer:producer:1",
		"server:consumer:1", "sink:consumer:1", "source:producer:1", "ticker:periodic:1",
		"worker:consumer:3"]'
}

check_graph() {
	check_graph_shape
	expect "nothing is lost, but for the odd kprobe that an interrupt hit within another" \
		'.complete and .lost <= (if .machine.source == "kprobe" then 50 else 0 end)'
	expect "run times are within 3% of the threads' own clocks" '
		.threads as $threads | [$clocks[] | select(.tid and .name != "idle")]
		| length == 10 and all(. as $own | $threads[] | select(.tid == $own.tid)
			| .name == $own.name and (.run_ns / $own.clock_ns - 1 | fabs) < 0.03)' \
		--slurpfile clocks command.out
	expect "the command's threads are born and exit" \
		'(.threads | length == 12 and all(.exited)) and (.threads[1:] | all(.born))'
	expect "policies are recorded" 'thread("server").policy == "SCHED_BATCH" and
		(thread("ticker") | .policy == "SCHED_FIFO" and .priority == 7)'
	expect_slices "the pool waits on one futex" '
		[.[] | select(.waker == "producer" and .name == "worker" and .wait != "lock") | .object]
		| unique | length == 1 and .[0] > 0'
	expect_slices "a birth names the parent" '[.[] | select(.cause == "birth") | .waker]
		| length == 11 and all(. == "known")'
}

check_mechanisms() {
	expect "each mechanism is told apart" 'edges == [
		"event-out>event-in:poll", "pipe-out>pipe-in:pipe", "signal-out>signal-in:signal",
		"tcp-out>tcp-in:socket", "unix-out>unix-in:socket", "waitv-out>waitv-in:futex"]'
	expect_slices "futex_waitv has its futex" 'map(select(.waker == "waitv-out")) | mostly(.object > 0)'
}

check_timers() {
	expect "an interrupt's wake-up is not blamed on the thread it landed on" \
		'[named_edges | select(.waker == "bystander" and .count > 1)] == []'
	expect_slices "sleeps and time-outs are timers, each of its kind" '
		map(select(.cause == "timer" and .name != "known") | "\(.name):\(.wait)")
		| group_by(.) | all(length > 5) and map(.[0]) == ["absolute:deadline", "epoll:duration",
			"futex:duration", "relative:duration", "timerfd:deadline"]'
}

check_locks() {
	expect_slices "a mutex's hand-over is a lock wait" \
		'map(select(.waker == "locker")) | length > 5 and all(.wait == "lock")'
}

check_rally() {
	expect_slices "a wake-up that comes before the switch-out is kept" '
		map(select(.name == "pong" and .cause != "resumed"))
		| length > 20 and (map(select(.waker == "ping")) | length) >= 0.97 * length - 3'
}

check_storm() {
	expect "a thread that is preempted on its way to sleep has not slept" '
		[thread("ping", "pong")] | (map(.activations) | add) as $all
		| $all > 20 and (map(.woken_by.peer) | add) >= 0.99 * $all - 6'
}

check_awake() {
	expect "waking a running thread makes no edge" \
		'thread("nudger").activations > 5 and edges == []'
}

check_pending() {
	expect "a signal that is merely pending is not taken for the mechanism" 'edges == [
		"event-out>event-in:poll", "futex-out>futex-in:futex", "pipe-out>pipe-in:pipe",
		"unix-out>unix-in:socket"]'
}

check_crowd() {
	expect "a hundred sleepers hide no futex call" 'edges == ["giver>taker:futex"]'
}

check_rename() {
	expect "a thread has its last name and nice value" \
		'names == ["after", "known"] and thread("after").priority == 5'
}

check_exec() {
	expect "a second thread that execs takes the leader's tid, and keeps its own id" '
		names == ["known", "sleep"] and thread("sleep").tid == thread("known").tid and
		(thread("sleep") | .woken_by.timer == 2 and .end_ns - .start_ns > 120e6) and
		(.threads | all(.exited))'
}

# Also true of a replay, whose threads' names may go on.
check_policy_settings() {
	expect "each policy and clamp is recorded" '
		def like($name): first(.threads[] | select(.name | startswith($name)));
		like("batch").policy == "SCHED_BATCH" and like("lowly").policy == "SCHED_IDLE"
		and (like("clamped") | [.policy, .util_min, .util_max] == ["SCHED_OTHER", 200, 600])
		and (like("deadline") | [.policy, .dl_runtime_ns, .dl_deadline_ns, .dl_period_ns]
			== ["SCHED_DEADLINE", 4e6, 10e6, 20e6])'
	expect "each wakes 50 times a second for 4 s, but for ticks that it is too late for" '[.threads[] | select(.name | test("^(batch|lowly|clamped|deadline)"))]
		| length == 4 and all(.woken_by.timer | . > 160 and . < 210)'
}

check_policies() {
	check_policy_settings
	expect "each works a twentieth of the time" \
		'[.threads[] | select(.name != "known") | .run_ns / .activations] | all(. > 0.95e6 and . < 1.2e6)'
}

check_spinlock() {
	expect_slices "the reader waits for the lock, which counts as preemption" \
		'map(select(.name == "reader" and .ending == "preempted")) | length > 40'
	expect "that is no wake-up: the reader has one for each write" '
		edges == [] and (thread("reader").woken_by.peer - thread("writer").woken_by.timer | fabs) <= 2'
}

check_relay() {
	expect "nothing is lost, and each runner wakes the next as often as it is woken" '
		.complete and .lost == 0 and .machine.cpus == 64 and
		([.threads[] | select(.name == "runner") | .id] as $runners
		| [.edges[] | select(.via == "futex" and (.waker | IN($runners[])) and (.wakee | IN($runners[])))]
		| length == 64 and all((.wakee - .waker + 64) % 64 == 1)
		and (map(.count) | min > 10 and max - min <= 2 + max / 20))'
	expect_slices "no CPU has two slices at once, and the visitor is on every CPU and one at a time" '
		def are_apart: . as $all | all(range(1; length); $all[.].start_ns >= $all[. - 1].end_ns);
		all(.after_hole | not) and (group_by(.cpu) | all(are_apart))
		and (map(select(.name == "visitor")) | are_apart and (map(.cpu) | unique | length) == 64)'
}

# These two are for a trace of the whole machine.
check_irq_thread() {
	expect "a threaded interrupt is no peer" '
		any(.threads[]; (.name | test("^irq/.*ttyS")) and .activations > 10)
		and thread("dd").woken_by.outside > 3 and all(named_edges; .waker | startswith("irq") | not)'
}

check_machine() {
	expect "the tracer leaves itself out" '.threads | length > 10 and all(.name != "wlsynth")'
	expect "TASK_IDLE is sleep, not io" '[.threads[] | select(.name | startswith("kworker"))]
		| mostly(.io_ns < .sleep_ns)'
}

# This one is for `trace --on-signal --syscalls --stacks --memory -- calls brief`.
check_extras() {
	expect "calls, stacks and allocations are exact within a window" '
		([.syscalls[] | select(.name == "getppid") | .count, (.stacks[] | .count, .function)]
			== [100, 100, "repeat"])
		and ([.syscalls[].name] - ["brk", "getrandom"] | sort) == ["clock_nanosleep", "getppid", "kill"]
		and any(.blocks[]; .function == "brief" and .count == 1)
		and [.memory.stacks[] | select(.function == "brief") | .allocs, .alloc_bytes, .frees]
			== [10, 12340, 10]'
}

# Sets trace.bin aside as own.bin, for check_import, and sets $tgid and $tids from it.
# shellcheck disable=SC2034
keep_as_own() {
	report
	cp report.json own.json
	cp trace.bin own.bin
	tgid=$(jq '.threads[0].tgid' own.json)
	tids=$(jq -r '[.threads[].tid] | join(",")' own.json)
}

# check_import WHAT: another tool recorded the same run of the graph scenario.
check_import() {
	expect "$1 gives the same groups" '
		def shape: roles | map(select(startswith("known:") | not));
		shape == ($own[0] | shape) and (shape | length) == 9' --slurpfile own own.json
	expect "$1 gives run times within 3%" '
		.threads as $imported | [$own[0].threads[] | select(.name != "known" and .name != "idle")]
		| length == 10 and all(. as $own | $imported[] | select(.tid == $own.tid)
			| (.run_ns / $own.run_ns - 1 | fabs) < 0.03)' --slurpfile own own.json
}

# Those of tests/programs/messages.
# shellcheck disable=SC2034
media=(pipe eventfd pair unix tcp tcp6 mapped)

# expect_handoffs DESCRIPTION FILTER [JQ_OPTION...]: it is true of the array of trace.bin's samples.
# shellcheck disable=SC2154
expect_handoffs() {
	"$build/tests/programs/handoffs" trace.bin >handoffs.json
	if ! jq -es "${@:3}" "$definitions"'
		def steps: [.[:-1], .[1:]] | transpose;
		def alternate: all(steps[]; .[0].is_send != .[1].is_send);'"$2" handoffs.json >/dev/null; then
		jq -c '.transfers |= [length, .[:8]]' handoffs.json >&2
		fail "$1"
	fi
	pass "$1"
}

# check_messages MEDIUM: for a trace of `messages MEDIUM`.
check_messages() {
	expect_handoffs "$1: each thread sends and receives in turn, and no message is missing" '
		any(.transfers | length > 8) and all(.probe_ns > 0) and all(.[].transfers | group_by(.name)[];
			alternate and all(group_by(.is_send)[] | map(.bytes) | steps[];
				if $medium == "eventfd" then . == [8, 8] else (.[0] + 1 - .[1]) % 100 == 0 end))
		and all(.[].transfers | (map(select(.name == "client")) | length) * 2 - length; fabs <= 3)' \
		--arg medium "$1"
	expect_handoffs "$1: both ends agree on two channels, and describe them truly" '
		({pipe: ["pipe", 131072], eventfd: ["eventfd", 0], pair: ["unix", 100000],
			unix: ["unix", 100000]}[$medium] // ["tcp", 100000]) as $kind
		| [.[].transfers | select(length > 8)[]] | group_by((.name == "client") == .is_send)
		| map(map([.key, .reverse, .to_server, .medium, .capacity]) | unique)
		| (.[0][0][0]) as $replies | (.[1][0][0]) as $requests | ($kind[1] == 100000) as $is_socket
		| $replies != $requests and . == [
			[[$replies, if $is_socket then $requests else 0 end, false] + $kind],
			[[$requests, if $is_socket then $replies else 0 end, $is_socket and $medium != "pair"] + $kind]]' \
		--arg medium "$1"
}

# What limited_scenario leaves: the C file's runtime made the cgroups, and the tracer read them.
# shellcheck disable=SC2154
check_limited() {
	local cgroups
	report
	# shellcheck disable=SC2016
	expect "a cgroup's limit holds" 'thread("hog") | (.run_ns / (.run_ns + .preempt_ns)) as $share
		| $share > 0.05 and $share < 0.25'
	prints "hog [0-9]+ waited .* behind its cgroup's quota" "$wlsynth" report --worst 3 trace.bin ||
		fail "throttling is not named: $("$wlsynth" report --worst 3 trace.bin)"
	"$wlsynth" emit trace.bin --dialect c -o limited.c 2>err || fail "$(cat err)"
	cgroups=$(grep -F '{ .parent' limited.c | grep -oE '[0-9]+' | xargs)
	if [[ $cgroups != "0 2048 0 0 1 512 10000 50000" ]] ||
		[[ $(tr -d '\n' <limited.c | grep -oE '"hog"[^}]*cgroup = 2|"ticker"[^}]*cgroup = 1' | wc -l) != 2 ]]; then
		fail "the cgroups are not as they were: $(grep -E '\.(parent|cgroup) =' limited.c)"
	fi
	[[ $(wc -l <while-running) == 2 && ! -s left-after-end && ! -s left-after-kill ]] ||
		fail "cgroups are left: $(head while-running left-*)"
	pass "cgroups are made, traced, emitted and removed"
}
