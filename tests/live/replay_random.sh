#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The real rt-app plays random workloads to their end, and none of them stalls on the way. None of
# this needs root.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

# emit_seed PROGRAM NAME SEED [OPTION...]. At this calibration the work is a tenth of the trace's.
emit_seed() {
	"$build/tests/unit/random_trace" "$3" >"$2.bin"
	"$wlsynth" emit "$2.bin" --rt-app "$1" --calibration 200 "${@:4}" >"$2.json" 2>"$2.err" ||
		fail "$2: $(cat "$2.err")"
}

play_to_the_end() {
	emit_seed "$@"
	(cd empty && timeout -s KILL 60 "$1" "../$2.json" 2>"../$2.err") ||
		fail "$1, $2: status $?: $(tail -n 5 "$2.err")"
}

# rt-app logs each phase that ends. Idle tasks have no work, and are not asked to go on.
has_played_thrice() {
	local task phases
	while read -r phases task; do
		(($(cat "logs/log-$task-"[0-9]*.log 2>/dev/null | wc -l) > 3 * phases + 2)) || return 1
	done < <(jq -r '.tasks | to_entries[] | select(any(.value.phases[]; has("run"))) |
		"\(([.value.phases[] | .loop // 1] | add) * (.value.instance // 1)) \(.key)"' "$1")
}

play_without_stalling() {
	local player
	emit_seed "$@" --duration forever --max-size 16000 --scale-rate 8
	rm -rf logs && mkdir logs
	jq '.global |= del(.log_size) + {logdir: "logs", log_basename: "log"}' "$2.json" >logged.json
	"$1" logged.json 2>"$2.err" &
	player=$!
	await "$1 to play seed $2 three times over" has_played_thrice logged.json
	kill -KILL "$player"
	wait "$player" 2>/dev/null || true
}

mkdir empty
for program in rt-app ${RT_APP:+"$RT_APP"}; do
	# Seeds 1 to 6 are each length with each resolution of time.
	players=()
	for seed in {1..6}; do
		play_to_the_end "$program" "$seed" "$seed" &
		players+=($!)
		play_to_the_end "$program" "$seed-exact" "$seed" --exact &
		players+=($!)
	done
	for player in "${players[@]}"; do
		wait "$player"
	done
	[[ -z $(ls -A empty) ]] || fail "$program left files behind"
	pass "$program plays ${#players[@]} files to their end"

	# 19 and 20 have pools that can stall late if they are resized.
	for seed in {13..20}; do
		play_without_stalling "$program" "$seed" "$seed"
		group=$("$wlsynth" report "$seed.bin" --json 2>/dev/null | jq -r '.groups[0].name')
		play_without_stalling "$program" "$seed-resized" "$seed" --threads "$group=5"
	done
	pass "$program plays on through seeds 13 to 20, resized or not"
done
