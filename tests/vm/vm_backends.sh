#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# vm_backends.sh BUILD_DIR [SERIES...]: holds both back ends, on older kernels, to the known truth.
# shellcheck source=tests/vm/lib.sh
. "$(dirname "$0")/lib.sh"
shift
(($#)) || set -- 6.1 6.12

make_initramfs backends "$wlsynth" "$known" "$build/tests/programs/"{calls,messages}
for series; do
	boot "$series" "${two_cpus[@]}"
done
collect "$@"
for series; do
	check_backends "$series"
done

make_initramfs graph "$wlsynth" "$known"
for series; do
	boot "$series" "${steady[@]}"
done
collect "$@"
for series; do
	check_scenarios "$series" graph
done
