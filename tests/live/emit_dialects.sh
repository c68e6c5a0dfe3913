#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Files for other tools, and for other builds of rt-app, use only what those can read.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

for trace in "$sources"/tests/corpus/*.bin; do
	"$wlsynth" emit "$trace" --dialect scxsim -o app.json 2>err || fail "$(cat err)"
	grep -q 'the scxsim dialect drops' err || fail "$trace: nothing is said to be dropped"
	jq -e '.tasks as $tasks | [$tasks[].phases[] | to_entries[]]
		| all(.key | test("^(loop|done|run|sleep|timer|suspend|resume)"))
		and all(.[] | select(.key | startswith("resume")); $tasks[.value] | . and (.instance // 1) == 1)
		and all($tasks[] | keys[]; IN("about", "why", "instance", "priority", "loop", "phases"))' app.json >/dev/null ||
		fail "$trace: scxsim would skip or misread a key"
	# A task that starts or wakes goes to its next run, past any wait; without one it spins for good.
	jq -e 'all(.tasks[]; [.phases[] | [to_entries[] | select(.key | test("^(run|sleep|suspend|resume)"))
		| if .key | startswith("run") then (if .value > 0 then "R" else "" end) else .key[:1] end] | add // ""]
		| (.[0] | startswith("R")) and all(.[]; test("s([^R]|$)") | not))' app.json >/dev/null ||
		fail "$trace: scxsim would skip a wait"

	"$wlsynth" emit "$trace" --dialect lisa -o template 2>err || fail "$(cat err)"
	sed 's|__PVALUE__|20|; s|__LOGDIR__|"/data"|' template | jq -e '
		(.global | .calibration == 20 and .logdir == "/data" and .log_size == "file" and (has("ftrace") | not))
		and all(.tasks[].phases[] | keys[]; startswith("sem_") | not)
		and all(.tasks[] | select(.instance) | .phases[] | keys[]; startswith("suspend") | not)' >/dev/null ||
		fail "$trace: LISA's rt-app would not play it to its end"
done
pass "the corpus is written for scxsim and LISA"

for duration in 1.5 2; do
	"$wlsynth" emit "$sources/tests/corpus/cyclictest.bin" --dialect 1.0 --calibration 20 \
		--duration $duration 2>"notes-$duration" | jq -e '.global.duration == 2' >/dev/null
done
grep -q "1.5 becomes 2" notes-1.5 || fail "the rounding is not told of: $(cat notes-1.5)"
! grep becomes notes-2 || fail "a whole duration is told of"
pass "a rounded duration is told of"

# Debian's rt-app, but for one capability.
cat >with-batch <<-'END'
	#!/bin/bash
	sed s/SCHED_BATCH/SCHED_OTHER/ "$1" >"$0.json"
	exec rt-app "$0.json"
END
chmod +x with-batch
for player in rt-app:1.0 ./with-batch:intermediate ${RT_APP:+"$RT_APP:upstream"}; do
	"$wlsynth" emit "$sources/tests/corpus/sysbench-pool.bin" --rt-app "${player%:*}" --calibration 20 -o app.json 2>err ||
		fail "$(cat err)"
	jq -e --arg dialect "${player##*:}" '.wlsynth.dialect == $dialect
		and any(.tasks[].phases[]; has("sem_wait")) == ($dialect == "upstream")' app.json >/dev/null ||
		fail "${player%:*} is taken for $(jq .wlsynth.dialect app.json)"
	pass "${player%:*} is found to be ${player##*:}"
done
