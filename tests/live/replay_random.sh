#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The real rt-app plays random workloads to their end. None of this needs root.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

# Seeds 1 to 6 are each length with each resolution of time.
play() {
	local program=$1 seed=$2 name=$2${3:-}
	shift 2
	"$build/tests/unit/random_trace" "$seed" >"$name.bin"
	"$wlsynth" emit "$name.bin" --rt-app "$program" --calibration 200 "$@" >"$name.json" \
		2>"$name.err" || fail "seed $seed $*: $(cat "$name.err")"
	(cd empty && timeout -s KILL 60 "$program" "../$name.json" 2>"../$name.err") ||
		fail "$program, seed $seed $*: status $?: $(tail -n 5 "$name.err")"
}

mkdir empty
for program in rt-app ${RT_APP:+"$RT_APP"}; do
	players=()
	for seed in {1..6}; do
		play "$program" "$seed" &
		players+=($!)
		play "$program" "$seed" --exact &
		players+=($!)
	done
	for player in "${players[@]}"; do
		wait "$player"
	done
	[[ -z $(ls -A empty) ]] || fail "$program left files behind"
	pass "$program plays ${#players[@]} files to their end"
done
