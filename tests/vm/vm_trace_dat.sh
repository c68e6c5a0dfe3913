#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Imports a real trace.dat, and trace-cmd's text of it. Not every kernel lets trace-cmd record.
# shellcheck source=tests/vm/lib.sh
. "$(dirname "$0")/lib.sh"

make_initramfs trace_dat "$wlsynth" "$known" "$(command -v trace-cmd)"
boot 6.1 "${steady[@]}"
collect 6.1
cd 6.1
[[ -s trace.dat && -s trace.bin ]] || fail "nothing was recorded: $(cat console)"
keep_as_own

import trace.dat --tid "$tids"
check_import "trace.dat"
cp report.json whole.json
gzip <trace.dat | import - --tid "$tids"
cmp report.json whole.json
pass "and the same, compressed, from a pipe"

for options in "" -R "-l -t"; do
	# shellcheck disable=SC2086
	trace-cmd report $options | import - --tid "$tids"
	check_import "trace-cmd report $options"
done

head -c 300 trace.dat >cut.dat
expect_refusal 1 'trace-cmd (finds no events in|cannot read) cut.dat' "$wlsynth" import cut.dat
head -c -5000 trace.dat >cut.dat
expect_refusal 1 'trace-cmd (finds no events in|cannot read) cut.dat' "$wlsynth" import cut.dat
