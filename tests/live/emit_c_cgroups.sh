#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A C file has its program's cgroups, in this machine's version of them. vm_static.sh tries v2.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/live/truth.sh
. "$sources/tests/live/truth.sh"
need_root

if [[ -w /sys/fs/cgroup/cpu/tasks ]] || grep -qw cpu /sys/fs/cgroup/cgroup.subtree_control; then
	PATH=$build:$build/tests/programs:$PATH sh "$sources/tests/live/limited_scenario"
	check_limited
	"$wlsynth" emit trace.bin --dialect 1.0 --calibration 16 >/dev/null 2>err
	grep -q "leaves out the cgroups.*--dialect c" err || fail "rt-app's file is silent: $(cat err)"
	pass "another dialect says that it leaves them out"
else
	omit "this machine's CPU controller cannot be used"
fi

install -m 755 "$build/tests/programs/limited" .
chmod 755 .
expect_refusal 1 "cannot make cgroups .*-i g" setpriv --reuid nobody --clear-groups ./limited -d 0.2
prints "bursts/s" setpriv --reuid nobody --clear-groups ./limited -d 0.2 -i g || fail "it gave no score"
pass "without the right, it plays only if told to leave them out"
