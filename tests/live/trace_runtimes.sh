#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Each C library's and runtime's conditions are read as conditions, and its mutexes as locks.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

cases=$sources/tests/cases
for compiler in gcc musl-gcc; do
	$compiler -O2 -pthread -o $compiler-condition "$cases/condvar.c"
	$compiler -O2 -pthread -o $compiler-lock "$cases/mutex.c"
done
gcc -O2 -pthread -o state-word "$cases/state_word.c"
rustc -O -o rust "$cases/waits.rs"
GOCACHE=$build/go-cache go build -o go-condition "$cases/condition.go"
javac -d . "$cases/Condition.java"

lock_share='[.group_edges[] | select(.via == "futex")] | (map(.lock_count) | add) / (map(.count) | add)'
for program in ./gcc-condition ./musl-gcc-condition ./state-word './rust condition' ./go-condition 'java Condition'; do
	read -ra words <<<"$program"
	trace -d 1.2 -- "${words[@]}"
	expect "$program waits on a condition" "($lock_share) < 0.1"
	[[ $program == @(*go*|java*) ]] ||
		expect "at its rate" '.work.loop == "open" and .work.per_s > 950 and .work.per_s < 1050'
done
for program in ./gcc-lock ./musl-gcc-lock './rust lock'; do
	read -ra words <<<"$program"
	trace -d 0.4 -- "${words[@]}"
	expect "$program waits for a lock" "($lock_share) > 0.9"
done
