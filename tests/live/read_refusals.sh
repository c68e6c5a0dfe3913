#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Bad input to the commands that read a trace. None of this needs root.
recorded=$(realpath "$(dirname "$0")/../../examples/thumbnailer.bin")
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

echo "not a trace at all" >text
: >empty
head -c 20 "$recorded" >stub
{ head -c 8 "$recorded" && printf '\143' && tail -c +10 "$recorded"; } >newer
cp "$recorded" trace.bin
echo precious >kept

for command in report emit; do
	expect_refusal 1 "cannot open missing.*wlsynth trace" "$wlsynth" "$command" missing -o kept
	expect_refusal 1 "text is not a wlsynth trace; record" "$wlsynth" "$command" text -o kept
	expect_refusal 1 "empty is empty" "$wlsynth" "$command" empty -o kept
	expect_refusal 1 "stub is damaged or cut off" "$wlsynth" "$command" stub -o kept
	expect_refusal 1 "version 99.*upgrade" "$wlsynth" "$command" newer -o kept
	expect_refusal 1 "Is a directory" "$wlsynth" "$command" . -o kept
	expect_refusal 1 "lasts only.*--from" "$wlsynth" "$command" trace.bin --from 2m -o kept
	expect_refusal 1 "cannot write no/such.*-o" "$wlsynth" "$command" trace.bin -o no/such
	expect_refusal 1 "is the input itself" "$wlsynth" "$command" trace.bin -o ./trace.bin
	expect_refusal 2 "name a trace" "$wlsynth" "$command"
	expect_refusal 2 "unknown option --fast" "$wlsynth" "$command" trace.bin --fast
	expect_refusal 2 "--to must be later" "$wlsynth" "$command" trace.bin --from 2 --to 1
	expect_refusal 2 "--from takes a time" "$wlsynth" "$command" trace.bin --from soon
	prints "^Usage: wlsynth $command" "$wlsynth" "$command" --help || fail "$command --help"
done
expect_refusal 1 "No space left" "$wlsynth" report trace.bin -o /dev/full
expect_refusal 1 "no activity" "$wlsynth" emit trace.bin --to 1ns -o kept
expect_refusal 1 "cannot run ./nothing.*--rt-app" "$wlsynth" emit trace.bin --rt-app ./nothing -o kept
expect_refusal 1 "false does not run" "$wlsynth" emit trace.bin --rt-app false -o kept
expect_refusal 2 "--dialect takes" "$wlsynth" emit trace.bin --dialect 2.0
expect_refusal 2 "--calibration takes" "$wlsynth" emit trace.bin --calibration 0
expect_refusal 2 "--duration takes" "$wlsynth" emit trace.bin --duration 0
expect_refusal 1 "no group 'nobody'.*report" "$wlsynth" emit trace.bin --threads nobody=2 --calibration 9 -o kept
expect_refusal 2 "GROUP=N" "$wlsynth" emit trace.bin --threads 4
expect_refusal 2 "--scale-work takes" "$wlsynth" emit trace.bin --scale-work nan
expect_refusal 2 "--scale-rate takes" "$wlsynth" emit trace.bin --scale-rate 0
expect_refusal 2 "--max-size takes" "$wlsynth" emit trace.bin --max-size 12Q
expect_refusal 2 "--exact writes every event" "$wlsynth" emit trace.bin --exact --max-size 64K
expect_refusal 2 "name two traces" "$wlsynth" compare trace.bin
expect_refusal 2 "--max-error takes" "$wlsynth" compare trace.bin trace.bin --max-error much
expect_refusal 1 "text is not a wlsynth trace" "$wlsynth" compare trace.bin text
expect_refusal 1 "text is not a wlsynth trace" "$wlsynth" verify text
expect_refusal 2 "only one of" "$wlsynth" report trace.bin --json --dot
expect_refusal 2 "unknown command" "$wlsynth" replay
[[ $(cat kept) == precious && -z $(compgen -G 'kept.*') ]] || fail "a failure touched the output"
cmp trace.bin "$recorded" || fail "a failure touched the trace"
prints '^wlsynth [0-9]+\.[0-9]+' "$wlsynth" --version || fail "--version"

head -c "$(($(wc -c <"$recorded") * 2 / 3))" "$recorded" >trace.bin
report 2>report.err
expect "a cut-off trace opens, marked incomplete" '.complete == false and .duration_ns > 1e9'
grep -q "incomplete" report.err || fail "no warning of a cut-off trace"

# A zstd frame of one raw block, which takes no zstd command.
zstd_frame() {
	local header=$(($(wc -c <"$1") << 3 | 1))
	printf '\050\265\057\375\0\120%b' "$(printf '\\x%x' $((header & 255)) $((header >> 8 & 255)) $((header >> 16)))"
	cat "$1"
}

gzip_member() {
	gzip -c "$1"
}

"$wlsynth" report --json "$recorded" >plain.json
for packer in gzip_member zstd_frame; do
	"$packer" "$recorded" >packed
	"$wlsynth" report --json packed | cmp - plain.json || fail "$packer: another report"
	"$wlsynth" report --json <(cat packed) | cmp - plain.json || fail "$packer: another report from a pipe"
	expect_refusal 1 "packed is a wlsynth trace already" "$wlsynth" import packed
	"$packer" text >packed
	expect_refusal 1 "packed is not a wlsynth trace" "$wlsynth" report packed
done
gzip -c <"$recorded" >packed
truncate -s "$(($(wc -c <packed) * 2 / 3))" packed
"$wlsynth" report --json packed >report.json 2>report.err
expect "a compressed trace that is cut off opens too" '.complete == false and .duration_ns > 1e9'
printf '\3757zXZ\0' >packed
expect_refusal 1 "unpack it with 'xz -d'" "$wlsynth" report packed
# The header of a frame with a window of 512 MiB.
printf '\050\265\057\375\0\230\1\0\0\0\0\0\0\0\0\0' >packed
for command in report import; do
	expect_refusal 1 "window of more than 128 MiB.*--long=31" "$wlsynth" "$command" packed
done
