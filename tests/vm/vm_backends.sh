#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# vm_backends.sh BUILD_DIR [KERNEL]: holds both back ends, on an older kernel, to the known truth.
# shellcheck source=tests/vm/lib.sh
. "$(dirname "$0")/lib.sh"
kernel=${2:-6.1}

# boot_both NAME MACHINE...: a guest for each back end, side by side.
boot_both() {
	local backend
	for backend in tracepoint kprobe; do
		backends=("$backend")
		boot "$kernel/$1-$backend" "${@:2}"
	done
	collect "$kernel/$1"-{tracepoint,kprobe}
}

make_initramfs backends "$wlsynth" "$known" "$build/tests/programs/"{calls,messages}
boot_both all "${two_cpus[@]}"
make_initramfs graph "$wlsynth" "$known"
boot_both steady "${steady[@]}"
for backend in tracepoint kprobe; do
	backends=("$backend")
	check_backends "$kernel/all-$backend"
	check_scenarios "$kernel/steady-$backend" graph
done
