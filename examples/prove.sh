# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Sourced by the examples that set a program beside its replay. It moves to a scratch folder.
set -euo pipefail
examples=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
PATH=$PATH:$examples/../build
seconds=${SECONDS_A_ROUND:-2}
rounds=${ROUNDS:-5}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# prove COMMAND...: traces it, and puts both it and its C file through the caller's `settings`. The
# caller's `score` says how to read its output. It gets a number of seconds as a last argument.
# shellcheck disable=SC2154
prove() {
	wlsynth trace -o trace.bin -- "$@" 6 >/dev/null
	wlsynth emit trace.bin --from 2 --to 5.5 --dialect c -o app.c
	wlsynth run --repeat "$rounds" --json -o program.json "${score[@]}" "${settings[@]}" -- "$@" "$seconds"
	wlsynth run --repeat "$rounds" --json -o replay.json app.c -d "$seconds" --warm-up 0.5 "${settings[@]}"
	wlsynth compare program.json replay.json
}
