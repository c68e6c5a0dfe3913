#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# `run` on a real program, its explanations and its search for a load; `advise` and `apply`.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

short=(-d 0.3 --warm-up 0.15)
hog='exec taskset -c 0 sh -c "while :; do :; done"'

# holds DESCRIPTION FILTER FILE
holds() {
	jq -e "$2" "$3" >/dev/null || fail "$1: $(cat "$3")"
	pass "$1"
}

# It prints its own nice value and a child's, plus one, after a number that is not the last.
cat >program <<-'END'
	#!/bin/bash
	echo "score: 99"
	sleep 0.3 &
	sleep 0.2
	echo "score: $((1 + $(nice) + 100 * $(ps -o ni= -p $!)))"
END
chmod +x program
"$wlsynth" run --json -o program.json --repeat 2 --score 'score: (\d+)' --setting base --setting all --nice 2 \
	--setting child --group sleep --nice 3 -- ./program
holds "a command's threads and children get the setting, or its group's" '[.settings[].throughput | round] == [1, 203, 301]' program.json
"$wlsynth" run --json -o time.json --lower-is-better --score 'took ([0-9.]+)' -- echo took 1.25 ms
holds "a lower score stands as the p99" '.latency_ns.p99 == 1.25 and .throughput == null' time.json
expect_refusal 1 "printed no score; its last line was 'hello'" "$wlsynth" run --score 'x=(.*)' -- echo hello
expect_refusal 1 "exited with status 7: broken" "$wlsynth" run --score '(1)' -- sh -c 'echo 1; echo broken; exit 7'
expect_refusal 1 "not a plain number" "$wlsynth" run --score '([0-9,]+)' -- echo 1,234
expect_refusal 1 "hung" "$wlsynth" run -d 1ms --score '(1)' -- sleep 60
expect_refusal 1 "no lasting thread is of that group" "$wlsynth" run --score '(1)' --group nobody --nice 1 -- ./program
expect_refusal 2 "with --score" "$wlsynth" run -- ./program --fast

echo '{"wlsynth": {"unit": "jobs"}, "global": {"calibration": 20}, "tasks": {"busy": {"instance": 2, "run": 500, "done": 1},
	"tick": {"run": 10, "sleep": 10000}}}' >busy.json
"$wlsynth" run busy.json "${short[@]}" --repeat 3 --setting base --setting all --cpus 0 --setting child --quota 20 \
	--setting crowded --cpus 0 --beside "$hog" --json -o replay.json
holds "a unit's time is broken down by group" '.settings[1] | .throughput as $per_s | .groups[] | select(.name == "busy")
	| .run_ns * $per_s > 0.5e9 and .run_ns * $per_s < 1.1e9 and .runqueue_ns > 0.7 * .run_ns and .preemptions > 0' replay.json
holds "a quota throttles" '.settings[2] | .throttled_share > 0.5 and .throughput * .groups[0].run_ns < 0.3e9' replay.json
[[ -z $(find /sys/fs/cgroup -maxdepth 4 -name 'wlsynth.*') ]] || fail "a cgroup was left"
for cause in '1:it has 1 CPU instead' '2:the quota throttles it' '3:the neighbour beside it takes'; do
	jq ".settings = [.settings[${cause%%:*} == 3 | if . then 1 else 0 end] | .name = \"x\"]" replay.json >before.json
	jq ".settings = [.settings[${cause%%:*}] | .name = \"x\"]" replay.json >after.json
	prints "each job waits .* longer for a CPU in .busy.*${cause#*:}" "$wlsynth" compare before.json after.json ||
		fail "$("$wlsynth" compare before.json after.json)"
done
pass "the explanation names the cause"
"$wlsynth" compare program.json replay.json --json >proof.json 2>err
holds "a replay that does not answer as the program does is found out" '[.settings[].agreement.verdict // empty] == ["differs", "differs"]' proof.json
grep -q "only replay.json has the setting 'crowded'" err || fail "a setting was skipped in silence"

# Each unit sleeps for 4 ms, so the thread can serve 2.5 times the load.
echo '{"wlsynth": {"unit": "frames"}, "global": {"calibration": 20}, "tasks": {"frame":
	{"timer_arrival": {"ref": "unique", "period": 10000, "mode": "absolute"}, "sleep_io": 4000}}}' >open.json
"$wlsynth" run open.json "${short[@]}" --max-p99 30ms --json -o capacity.json
holds "the highest load is found" '.load > 2 and .load < 2.7 and .latency_ns.p99 <= 30e6' capacity.json
expect_refusal 1 "no open loop" "$wlsynth" run busy.json --max-p99 1ms

"$wlsynth" advise busy.json --time 10 --cpus 0 --beside "$hog" -o advice.json >advice.txt
holds "beside a busy loop, a higher priority is advised" '(.nice // .groups[0].nice) < 0 and .policy != "fifo"' advice.json
grep -q "The neighbour then gets" advice.txt || fail "the neighbour's loss is not told: $(cat advice.txt)"
"$wlsynth" run busy.json "${short[@]}" --settings advice.json >/dev/null
jq '.tasks |= {busy: (.busy | .instance = 1)}' busy.json >alone.json
prints "keep the default" "$wlsynth" advise alone.json --time 10 || fail "one busy thread is given advice"
pass "one busy thread keeps the default"

start_known graph
describe() {
	cat /proc/"$known_pid"/task/*/{stat,status,sched} | awk 'NF > 50 { print $2, $19, $41 } /^(Cpus_allowed_list|se.slice)/'
}
await "its threads" prints . tid_of idle
describe >untouched
slice=$(if grep -q se.slice untouched; then echo ', "slice_ns": 5000000'; fi)
echo "{\"policy\": \"batch\"$slice, \"groups\": [{\"name\": \"worker\", \"nice\": 4, \"cpus\": \"0\"}]}" >settings.json
"$wlsynth" apply settings.json --tgid "$known_pid" --dry-run >/dev/null
describe | cmp - untouched || fail "a dry run changed threads"
"$wlsynth" apply settings.json --tgid "$known_pid" >undo
describe >changed
{ grep -q '^(worker) 4 3' changed && grep -q '^(known) 0 3' changed; } || fail "apply left: $(cat changed)"
sh -e undo >/dev/null
describe | cmp - untouched || fail "the undoing left: $(describe)"
pass "apply sets each group, and its output undoes that"
echo '{"nice": 3, "policy": "batch", "groups": [{"name": "worker", "nice": -5}]}' >higher.json
expect_refusal 1 "nothing was changed" setpriv --bounding-set -sys_nice "$wlsynth" apply higher.json --tgid "$known_pid"
describe | cmp - untouched || fail "a refusal left: $(describe)"
echo '{"nicety": 3}' >typo.json
expect_refusal 1 'typo.json: "nicety" is none' "$wlsynth" apply typo.json --tgid "$known_pid"
