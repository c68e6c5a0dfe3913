#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# vm_backends.sh BUILD_DIR [KERNEL]: holds both back ends, on an older kernel, to the known truth.
# shellcheck source=tests/vm/lib.sh
. "$(dirname "$0")/lib.sh"
kernel=${2:-6.1}

# boot_both MACHINE...: a guest for each back end, side by side.
boot_both() {
	local backend
	for backend in tracepoint kprobe; do
		backends=("$backend")
		boot "$kernel/$backend" "$@"
	done
	collect "$kernel"/{tracepoint,kprobe}
}

make_initramfs backends "$wlsynth" "$known" "$build/tests/programs/"{calls,messages}
boot_both "${two_cpus[@]}"
make_initramfs graph "$wlsynth" "$known"
boot_both "${steady[@]}"
for backend in tracepoint kprobe; do
	backends=("$backend")
	check_backends "$kernel/$backend"
	check_scenarios "$kernel/$backend" graph
done
