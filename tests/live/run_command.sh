#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# `run` and `compare` with the real rt-app: counts that timers fix, settings, endings and refusals.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

export TMPDIR=$scratch/tmp
mkdir tmp
# No arrival is due on the span's edge, where rounding would decide.
short=(-d 0.502 --warm-up 0.2)
cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)

# app FILE SECTION TASKS
app() {
	echo "{\"wlsynth\": {$2}, \"global\": {\"calibration\": 20}, \"tasks\": {$3}}" >"$1"
}

# scores DESCRIPTION FILTER ARGUMENT...: the jq filter must be true of the result.
scores() {
	"$wlsynth" run --json -o result.json "${short[@]}" "${@:3}" 2>run.err || fail "$1: $(cat run.err)"
	jq -e "$2" result.json >/dev/null || fail "$1: $(cat result.json)"
	pass "$1"
}

arrival='"timer_arrival": {"ref": "unique", "period": 10000, "mode": "absolute"}'
app open.json '"unit": "frames", "periodic": true' "\"tick\": {$arrival, \"sleep_io\": 1000}"
app pool.json '"unit": "requests"' "\"source\": {$arrival, \"sem_post\": \"queue\"},
	\"pool\": {\"instance\": 3, \"sem_wait\": \"queue\", \"sleep_io\": 2000}"
app paced.json '"unit": "jobs"' '"source": {"sleep_arrival": 50000, "sleep_io": 3000}'
app late.json '"unit": "frames", "periodic": true' "\"tick\": {$arrival, \"sleep_io\": 15000}"
app busy.json '' '"busy": {"instance": 2, "run": 200}'
app hung.json '' '"stuck": {"run": 10, "suspend": "stuck"}'
# Two threads that take turns, and always hold a mutex: rt-app cannot shut them down.
app turns.json '"unit": "rounds", "latency": true' '
	"a": {"phases": {"start": {"lock": "x", "barrier": "ready"}, "turn": {"loop": -1,
		"lock_wait": "y", "sleep_io": 30000, "unlock_post": "x", "lock_wait1": "z",
		"unlock_post1": "y", "lock_wait2": "x", "unlock_post2": "z", "done": 1}}},
	"b": {"phases": {"start": {"lock": "y", "lock1": "z", "barrier": "ready", "unlock": "y"},
		"turn": {"loop": -1, "lock_wait": "x", "unlock_post": "z", "lock_wait1": "y",
		"unlock_post1": "x", "lock_wait2": "z", "unlock_post2": "y"}}}'
cat >edited.json <<'END'
{ /* No calibration, phases or unit. */
	"tasks": {"t": {"instance": 2, "run": 100, "Sleep": 5,
		"timer": {"ref": "unique", "period": 20000, "mode": "absolute"},},},
}
END

# A stall can carry units from one side of the span's edges to the other, but makes and loses none.
for program in rt-app ${RT_APP:+"$RT_APP"}; do
	scores "$program: every arrival is counted, from its due time" \
		'.unit == "frames" and .units + .unfinished == 50 and .latency_ns.p50 >= 1e6
		and (.throughput * 0.502 | round) == .units and .settings[0].change == null' \
		open.json --warm-up 0 --rt-app "$program"
	scores "$program: a sleep's end begins a unit" \
		'.unit == "jobs" and .loop == "open" and .units <= 9 and .latency_ns.p50 >= 3e6' \
		paced.json --warm-up 0 --rt-app "$program"
	scores "$program: work longer than its period misses every deadline in the span" \
		'.missed_deadlines == 49 and .unfinished >= 17' late.json --warm-up 0 --rt-app "$program"
	scores "$program: a loop that holds mutexes is scored" \
		'.unit == "rounds" and .units <= 17 and .latency_ns.p50 >= 30e6' turns.json --rt-app "$program"
	scores "$program: an edited file is calibrated and scored" \
		'.unit == "arrivals" and .units + .unfinished == 50 and .calibration > 0' \
		edited.json --warm-up 0 --rt-app "$program"
	grep -q 'knows no "Sleep"' run.err || fail "a misspelt event drew no warning"
	grep -q 'marks no unit' run.err || fail "nothing says what was counted"
	jq '.global.duration = 1 | .tasks.source.done = 1' paced.json >bare.json
	"$program" bare.json 2>bare.err || fail "$program refuses the marks: $(cat bare.err)"
	# No line is shorter than the two sleeps, so neither was skipped.
	awk '!/^#/ { lines++; short += $4 < 53000 } END { exit !lines || short > 1 }' rt-app-source-*.log ||
		fail "$program misplays the marks: $(cat rt-app-source-*.log)"
	rm rt-app-source-*.log
	expect_refusal 1 "hung" "$wlsynth" run hung.json "${short[@]}" --rt-app "$program"

	rm -f seen
	scores "$program: a setting is applied" '.unit == "bursts" and .latency_ns == null' \
		busy.json --rt-app "$program" --policy batch --nice 19 --cpus "$cpu" --beside '
		grep Cpus_allowed_list /proc/self/status >beside
		while sleep 0.05; do ps -Lo comm=,cls=,ni=,psr= --ppid $PPID >>seen; done'
	grep -qE "^busy\S* +B +19 +$cpu$" seen || fail "the threads were: $(sort -u seen)"
	[[ $(cat beside) == $(grep Cpus_allowed_list /proc/self/status) ]] || fail "--cpus reached --beside"
done
if [[ ${RT_APP:-} ]]; then
	scores "a pool's units are followed" '.units + .unfinished == 50 and .latency_ns.p50 >= 2e6' \
		pool.json --warm-up 0 --rt-app "$RT_APP"
fi

app sleeps.json '' '"frame": {"run": 100, "sleep": 12000, "timer": {"ref": "unique", "period": 10000}}'
app no-period.json '' '"busy": {"run": 1000, "timer": {"ref": "unique", "period": 0}}'
app stall.json '' '"server": {"phases": {"steady": {"loop": 100, "timer": {"ref": "t", "period": 1000}},
	"stall": {"timer": {"ref": "t", "period": 1000}, "runtime": 300000}}}'
for file in sleeps no-period stall; do
	jq 'del(.wlsynth)' $file.json >unmarked.json && mv unmarked.json $file.json
done
scores "a sleep is a part of its period's work" '.missed_deadlines > 0.9 * .units' sleeps.json
scores "a period of 0 sets no deadline" '.units > 0 and (.missed_deadlines // 0) == 0' no-period.json
scores "arrivals that a relative timer skips were due all the same" '.latency_ns.p99 > 250e6' stall.json --warm-up 0

scores "a sweep scales the arrivals" \
	'[.settings[] | .name, .units + .unfinished] == ["load 1", 100, "load 2", 200]
	and (.settings[1].change.throughput | .low < .ratio and .ratio < .high)' \
	open.json --warm-up 0 --repeat 2 --load 1,2 --before 'echo before >>order' --after 'echo after >>order'
[[ $(xargs <order) == "$(printf "before after %.0s" 1 2 3 4 | xargs)" ]] || fail "the commands ran as $(xargs <order)"

jq '.settings[].rounds[] |= (.throughput = 100 | .latency_ns.p99 = 1000)' result.json >old.json
jq '.settings[].rounds[].throughput = 50' old.json >new.json
prints "<svg" "$wlsynth" compare old.json new.json --html || fail "the page has no sweep"
prints "better: \+100" "$wlsynth" compare new.json old.json --max-regression 10 || fail "a gain is a regression"
status=0
"$wlsynth" compare old.json new.json --max-regression 10 >/dev/null 2>&1 || status=$?
((status == 3)) || fail "a regression gave status $status"
pass "two results are compared"

script -qec "'$wlsynth' run open.json ${short[*]} --repeat 2" /dev/null >screen
grep -qE "round 1 of 2: default, [0-9] s left.*round 2 of 2: default, [0-9] s left" screen ||
	fail "the progress was: $(cat -v screen)"
pass "a terminal shows progress"

if chrt -f 2 true 2>/dev/null; then
	scores "a real-time setting ends" '.units > 0' busy.json --policy fifo --cpus "$cpu"
	chrt -f 1 taskset -c "$cpu" "$wlsynth" run busy.json "${short[@]}" >/dev/null 2>run.err ||
		fail "starved: $(cat run.err)"
	pass "a replay that starves run itself ends"
else
	omit "real-time policies are not permitted"
fi
unprivileged=(prlimit --rtprio=0)
((EUID)) || unprivileged+=(setpriv --bounding-set -sys_nice)
expect_refusal 1 "refused the setting 'rt'" "${unprivileged[@]}" "$wlsynth" run open.json --setting rt --policy fifo

"$wlsynth" run open.json -d 60 --after 'touch restored' >stopped.out 2>run.err \
	--beside 'sleep 60 & echo $! >pids; setsid sleep 60 & echo $! >>pids; wait' &
run_pid=$!
has_started() {
	[[ -s pids && $(wc -l <pids) == 2 ]] && pgrep -P "$run_pid" -x rt-app >>pids
}
await "the replay to start" has_started
kill -INT "$run_pid"
wait "$run_pid" && fail "an interrupted run succeeded"
[[ -e restored && ! -s stopped.out ]] || fail "after SIGINT: $(cat stopped.out run.err)"
ps -o pid=,args= -p "$(paste -sd, pids)" && fail "processes were left behind"
pass "SIGINT runs --after, and leaves no process"

expect_refusal 1 "cannot run .*--rt-app" "$wlsynth" run open.json --rt-app ./missing
expect_refusal 1 "wrote no logs" "$wlsynth" run open.json --rt-app true
printf '#!/bin/sh\nsleep 60 &\necho $! >%q\nwait\n' "$scratch/orphan" >stuck
chmod +x stuck
expect_refusal 1 "hung before it logged" "$wlsynth" run open.json "${short[@]}" --rt-app ./stuck
ps -o pid=,args= -p "$(cat orphan)" && fail "a wrapper's child was left behind"
expect_refusal 1 "needs upstream rt-app" "$wlsynth" run pool.json "${short[@]}"
expect_refusal 1 "no timers or sleeps.*--load" "$wlsynth" run busy.json --load 2
expect_refusal 1 "'exit 4' exited with status 4" "$wlsynth" run open.json --before 'exit 4'
expect_refusal 1 "beside the replay" "$wlsynth" run open.json "${short[@]}" --beside true
expect_refusal 1 "is the input itself" "$wlsynth" run open.json -o open.json
expect_refusal 1 "no result" "$wlsynth" compare open.json old.json
expect_refusal 2 "needs two settings" "$wlsynth" run open.json --max-regression 5
expect_refusal 2 "given twice" "$wlsynth" run open.json --nice 1 --nice 2
expect_refusal 2 "takes a list" "$wlsynth" run open.json --cpus 0,
expect_refusal 2 "two settings are named" "$wlsynth" run open.json --setting a --setting a
[[ -z $(ls tmp) ]] || fail "temporary files were left: $(ls tmp)"
printf '#include <stdio.h>\n\0int main(void) {}\n' >cut.c
expect_refusal 1 "cut.c is not a text file" "$wlsynth" run cut.c
