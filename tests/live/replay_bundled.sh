#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The real rt-app plays what emit writes from a recorded trace. None of this needs root.
examples=$(realpath "$(dirname "$0")/../../examples")
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
recorded=$examples/thumbnailer.bin

# check DESCRIPTION FILTER: the jq filter must be true of app.json.
check() {
	jq -e "$2" app.json >/dev/null || fail "$1: $(head -c 1000 app.json)"
	pass "$1"
}

for program in rt-app ${RT_APP:+"$RT_APP"}; do
	"$wlsynth" emit "$recorded" --rt-app "$program" --calibration 20 --duration 1 >app.json
	mkdir empty
	(cd empty && timeout -s KILL 30 "$program" ../app.json 2>../rt-app.err) || fail "$(cat rt-app.err)"
	rmdir empty || fail "$program left files behind"
	[[ -z $(find /dev -maxdepth 1 -name 'null?*' -type f) ]] || fail "$program left files in /dev"
	pass "$program ends by itself, exits 0 and leaves nothing behind"
done

if [[ ${RT_APP:-} ]]; then
	"$wlsynth" emit "$recorded" --dialect 1.0 --exact --to 1 --calibration 20 >app.json
	timeout -s KILL 30 "$RT_APP" app.json 2>rt-app.err || fail "$(cat rt-app.err)"
	pass "a 1.0 file without a pool ends cleanly on $RT_APP"
	"$wlsynth" emit "$recorded" --dialect 1.0 --calibration 20 >app.json
	status=0
	timeout -s KILL 30 "$RT_APP" app.json 2>rt-app.err || status=$?
	((status > 0 && status < 128)) || fail "a 1.0 file with a pool gave status $status"
	pass "and one with a pool is refused"
fi

"$wlsynth" emit "$recorded" --calibration 20 >app.json
check "Debian's rt-app gets the 1.0 dialect" '.wlsynth.dialect == "1.0"'
check "a replay lasts as long as its trace" '.global.duration == 3 and .global.calibration == 20'
check "a pool is one task" '.tasks.render.instance == 3'
(($(grep -E '^\s+"[0-9]+": ' app.json | wc -L) <= 170)) || fail "a phase's line is too long to read"
"$wlsynth" emit - --calibration 20 < <(cat "$recorded") | cmp - app.json || fail "a pipe reads differently"

"$wlsynth" emit "$recorded" --dialect upstream --calibration CPU1 --duration forever >app.json
check "options reach the file" '.wlsynth.dialect == "upstream" and .global.duration == -1 and
	.global.calibration == "CPU1" and (.tasks.render.phases["0"] | has("sem_wait"))'
status=0
timeout -s KILL 30 rt-app app.json 2>/dev/null || status=$?
((status == 2)) || fail "1.0 did not refuse an upstream file: status $status"
pass "1.0 refuses an upstream file"

PATH=/nowhere "$wlsynth" emit "$recorded" >app.json 2>emit.err
check "without rt-app, it times itself later" '.wlsynth.dialect == "1.0" and .global.calibration == "CPU0"'
grep -q "calibrated where it is played" emit.err || fail "no note on the calibration"

"$wlsynth" report --dot "$recorded" | prints '>render<' dot -Tsvg || fail "dot shows no group"
prints '^accept +render +work +futex' "$wlsynth" report "$recorded" || fail "the report has no edge"

"$examples/demo" "$build" >demo.out 2>&1 || fail "demo: $(cat demo.out)"
grep -qE '^render +stage +3 ' demo.out || fail "demo: $(cat demo.out)"
pass "the demo runs"
if ((EUID == 0)); then
	setpriv --bounding-set=-all --inh-caps=-all "$examples/demo" "$build" >demo.out 2>&1 ||
		fail "demo: $(cat demo.out)"
fi
grep -q 'bundled trace' demo.out || fail "demo: $(cat demo.out)"
pass "without the right to trace, the demo says that it uses a bundled trace"
