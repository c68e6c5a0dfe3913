#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# -DWLSYNTH_BPF=OFF, where clang, bpftool and libbpf cannot be found.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
recorded=$sources/examples/thumbnailer.bin

mkdir hidden packages
for tool in clang bpftool; do
	ln -s /bin/false "hidden/$tool"
done
for package in json-c libprotobuf-c libzstd zlib igraph libxml-2.0; do
	ln -s "$(pkg-config --path "$package")" packages/
done
PATH=$scratch/hidden:$PATH PKG_CONFIG_LIBDIR=$scratch/packages build_copy -DWLSYNTH_BPF=OFF
plain=$scratch/clone-build/wlsynth
! grep -rE --include='*.o.d' '/usr/include/(bpf|elfutils|libelf|seccomp)' clone-build ||
	fail "it includes the tracer's headers"
! ldd "$plain" | grep -E 'bpf|libdw|libelf' || fail "it loads the tracer's libraries"
pass "it builds without them"

"$sources/examples/pretend-atrace" >atrace.txt
for command in "import atrace.txt -o -" "report --json $recorded" "compare $recorded $recorded" \
	"emit $recorded --dialect upstream --calibration 20"; do
	# shellcheck disable=SC2086
	for program in "$plain" "$wlsynth"; do
		"$program" $command 2>program.err | cksum || fail "$program $command: $(cat program.err)"
	done >sums
	(($(uniq sums | wc -l) == 1)) || fail "$command differs"
	pass "${command%% *} does what the full build does"
done
for command in "trace -- true" "verify $recorded" bench overhead; do
	# shellcheck disable=SC2086
	expect_refusal 1 'WLSYNTH_BPF=OFF' "$plain" $command
done
