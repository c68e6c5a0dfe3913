#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# -DWLSYNTH_STATIC=ON, in a guest that has only busybox.
# shellcheck source=tests/vm/lib.sh
. "$(dirname "$0")/lib.sh"

build_copy -DWLSYNTH_STATIC=ON
make_initramfs static clone-build/wlsynth "$known" "$build"/tests/programs/{calls,limited} \
	"$sources/tests/live/limited_scenario"
boot 6.1 "${steady[@]}"
collect 6.1
[[ -s 6.1/graph/app.json && -s 6.1/extras/trace.bin ]] || fail "nothing was recorded: $(cat 6.1/console)"
[[ ! -s 6.1/libraries ]] || fail "the guest has libraries: $(cat 6.1/libraries)"

[[ $(<6.1/utf16.status) == 1 && $(<6.1/utf16.err) == *"lacks the C library's gconv module"* ]] ||
	fail "UTF-16 without gconv: status $(cat 6.1/utf16.{status,err})"
pass "it refuses UTF-16, and says why"

cd 6.1/graph
report
check_graph
"$wlsynth" emit trace.bin --dialect 1.0 --calibration 20 2>/dev/null | cmp - app.json
pass "it emits the same bytes as the usual build"
cd ../extras
report
check_extras
cd ../limited
check_limited
