#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A setting changes what it names and nothing else, or is refused; and a failure loses no round.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

short=(-d 0.3 --warm-up 0.2)
# Writes each thread's name, policy, nice value, CPUs and slice, well after the setting is applied.
cat >look <<-'END'
	#!/bin/bash
	sleep 0.25
	for pid in $(pgrep -P "$1"); do
		for thread in /proc/"$pid"/task/*; do
			echo "$(<"$thread/comm") $(awk '{ print $41, $19 }' "$thread/stat")" \
				"$(awk '/^Cpus_allowed_list/ { print $2 }' "$thread/status")" \
				"$(awk '/^se.slice/ { print $3 }' "$thread/sched")"
		done
	done >seen 2>/dev/null
	exec sleep 60
END
chmod +x look

# threads_are DESCRIPTION PATTERNS ARGUMENT...: each of the patterns, between commas, matches a thread.
threads_are() {
	local pattern patterns
	"$wlsynth" run --json -o result.json --beside './look $PPID' "${@:3}" -d 0.7 2>run.err || fail "$1: $(cat run.err)"
	IFS=, read -ra patterns <<<"$2"
	for pattern in "${patterns[@]}"; do
		grep -qE "^$pattern" seen || fail "$1: no $pattern among $(cat seen)"
	done
	pass "$1"
}

# status_is STATUS ARGUMENT...
status_is() {
	local status=0
	"$wlsynth" "${@:2}" >out 2>err || status=$?
	((status == $1)) || fail "${*:2}: status $status, not $1: $(cat out err)"
}

cc -O2 -pthread -o nices "$sources/tests/cases/nices.c"
"$wlsynth" trace -d 1 -- ./nices 2>/dev/null
has_slices=$(grep -c ^se.slice /proc/self/sched || true)
for dialect in c 1.0 ${RT_APP:+upstream}; do
	play=(app "${short[@]}")
	[[ $dialect != upstream ]] || play+=(--rt-app "$RT_APP")
	"$wlsynth" emit trace.bin --dialect "$dialect" --calibration 16.5 -o app 2>/dev/null
	threads_are "$dialect: a policy keeps the traced nice values" 'nices\S* 3 -10,background\S* 3 19' "${play[@]}" --policy batch
	threads_are "$dialect: a group's parameters stay in it" 'nices\S* 0 -10 0-,background\S* 3 5 0 ' \
		"${play[@]}" --group background --policy batch --nice 5 --cpus 0
	((has_slices)) || continue
	threads_are "$dialect: so does a slice" 'nices\S* 0 -10 \S+ 7000000,background\S* 0 19 \S+ 7000000' "${play[@]}" --slice 7ms
done
expect_refusal 1 "no group 'nobody'; it has .*background" "$wlsynth" run app --group nobody --nice 1 ${RT_APP:+--rt-app "$RT_APP"}

echo '{"global": {"calibration": 20}, "tasks": {"frame": {"run": 100, "sleep": 900, "policy": "SCHED_FIFO"}}}' >fifo.json
if [[ ${RT_APP:-} ]] && ((has_slices)); then
	jq '.tasks.frame += {policy: "SCHED_OTHER", "dl-runtime": 9000, priority: 3}' fifo.json >slice.json
	threads_are "a policy keeps the file's slice" 'frame\S* 3 3 \S+ 9000000' slice.json "${short[@]}" --rt-app "$RT_APP" --policy batch
fi
expect_refusal 1 "has no effect: the threads are real-time" "$wlsynth" run fifo.json "${short[@]}" --nice 5
jq '.tasks.frame |= del(.policy) + {traced_policy: "SCHED_BATCH"}' fifo.json >batch.json
threads_are "a traced policy that rt-app 1.0 lacks is restored" 'frame 3 0' batch.json "${short[@]}"

"$wlsynth" emit trace.bin --dialect c --calibration CPU0 -o timed.c 2>/dev/null
for boot in old new; do
	"$wlsynth" run timed.c "${short[@]}" --json -o $boot.json
done
status_is 0 compare old.json new.json
XDG_STATE_HOME=$scratch/elsewhere "$wlsynth" run "$scratch/timed.c" "${short[@]}" --json | jq '.calibration *= 1.1' >new.json
expect_refusal 1 "did different work" "$wlsynth" compare old.json new.json
! grep -F "$scratch" new.json || fail "a result has a path of this machine"
pass "a file that times itself does the same work each time"

"$wlsynth" emit "$sources/examples/thumbnailer.bin" --dialect c --calibration 16 -o pool.c 2>/dev/null
sed 's/^\t\t*if (action == WORK)/\tif (now_ns() > zero_ns + 300000000 \&\& *self->task->name == 114) pause();\n&/' pool.c >stuck.c
expect_refusal 1 "it hung" "$wlsynth" run stuck.c -d 1 --warm-up 0.1
sed -i "s/1 << 14/1 << 8/" pool.c
status_is 0 run pool.c --load 1,900,2 --repeat 1 "${short[@]}" --json
jq -e '[.settings[] | .overloaded // false, .throughput > 0] == [false, true, true, false, false, true]' out >/dev/null || fail "$(cat out)"
pass "an overloaded step is marked, and the sweep goes on"
status_is 1 run batch.json "${short[@]}" --json --repeat 3 --before 'echo >>count; test "$(wc -l <count)" -lt 3'
jq -e '.settings[0] | (.rounds | length) == 2 and (.failure | test("status 1"))' out >/dev/null || fail "$(cat out)"
pass "a failed command keeps the earlier rounds"

printf '{"tasks": {"tick": {"run": 1,\n"sleep": 5,\n"r\\u0075n": 2}}}' >twice.json
expect_refusal 1 'line 3: the key "r.u0075n" is repeated' "$wlsynth" run twice.json
expect_refusal 1 'line [0-9]+: the key "(tick|run)" is repeated' "$wlsynth" run "$sources/tests/cases/repeated-keys.json"
printf '#!/bin/sh\nkill -SEGV $$\n' >crasher
chmod +x crasher
expect_refusal 1 "Segmentation fault.*crashed" "$wlsynth" run batch.json --rt-app ./crasher

are_gone() {
	[[ -e restored ]] && ! ps -o stat= -p "$(paste -sd, pids)" | grep -qv Z
}
for signal in KILL QUIT; do
	rm -f pids restored
	env --default-signal "$wlsynth" run batch.json -d 60 --after 'touch restored' \
		--beside 'sleep 60 & first=$!; setsid sleep 60 & printf "%s\n" $first $! >pids; wait' &
	await "the neighbour to start" test -s pids
	kill -$signal $!
	await "the neighbour to end after SIG$signal" are_gone
	pass "SIG$signal leaves no process, and --after runs"
done
