# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Boots Debian's kernels in qemu, for what this machine's kernel cannot show. It needs no root.
# Kernels are kept in BUILD_DIR/kernels.
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=tests/live/lib.sh
. "$here/../live/lib.sh"
# shellcheck source=tests/live/truth.sh
. "$here/../live/truth.sh"

for tool in qemu-system-x86_64 busybox cpio jq apt-get dpkg-deb; do
	command -v "$tool" >/dev/null || skip "tests/vm needs $tool"
done
[[ $(uname -m) == x86_64 ]] || skip "tests/vm needs an x86-64 build"

# NAME:SECONDS, for guests/backends. It adds the opt-in captures and the machine.
scenarios=(mechanisms:1 timers:1 locks:0.5 rally:0.5 storm:0.5 awake:1 pending:0 crowd:0.5
	rename:0.5 exec:10)

backends=(tracepoint kprobe)

# CPUs share one thread, because qemu's parallel emulation can run stale code while the kernel
# patches a probe in, which panics the guest.
qemu_options=(-accel "tcg,thread=single" -m 1024 -nodefaults -display none -no-reboot)

# For `boot`. Times are checked only on the steady machine, whose clock counts instructions: on the
# other, a thread is charged for qemu's translating and the host's stalls. With such a clock, qemu
# 7.2 never starts a second CPU.
# shellcheck disable=SC2034
two_cpus=(-smp 2) steady=(-smp 1 -icount "shift=2,sleep=off")

kernel_options="quiet panic=-1 mitigations=off TERM=dumb scenarios=$(IFS=, && echo "${scenarios[*]}")"
kernel_options+=" media=$(IFS=, && echo "${media[*]}")"

# Points $apt at lists of its own for trixie-backports, from this machine's Debian mirror.
use_backports() {
	local mirror
	# shellcheck disable=SC2016
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	mkdir -p lists/partial
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie-backports main" \
		>backports.list
	apt=(-o "Dir::Etc::SourceList=$PWD/backports.list" -o Dir::Etc::SourceParts=/dev/null
		-o "Dir::State::Lists=$PWD/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=
		-o "APT::Sandbox::User=$(id -un)")
	apt-get "${apt[@]}" update -qq 2>apt.err || skip "cannot list trixie-backports: $(cat apt.err)"
}

# fetch_kernel KERNEL FILE: KERNEL is a series that apt knows, such as 6.1, or `newest` for that of
# trixie-backports; with -rt after it, it is the PREEMPT_RT build.
fetch_kernel() {
	local series=${1%-rt} flavour=cloud apt=() pattern package
	[[ $1 != *-rt ]] || flavour=rt
	pattern="image-${series//./\\.}\\.[0-9]"
	if [[ $series == newest ]]; then
		use_backports
		pattern='binary-[0-9]'
	fi
	package=$(apt-cache "${apt[@]}" search --names-only "^linux-$pattern.*-$flavour-amd64\$" |
		cut -d' ' -f1 | sort -V | tail -n 1)
	[[ $package ]] || skip "apt knows no $series $flavour kernel; run apt-get update"
	apt-get "${apt[@]}" download -qq "$package" 2>apt.err || skip "cannot download $package: $(cat apt.err)"
	mkdir -p "${2%/*}"
	dpkg-deb --fsys-tarfile "$package"_*.deb | tar -xO --wildcards '*/vmlinuz*' >"$2.part"
	mv "$2.part" "$2"
}

# make_initramfs SCRIPT PROGRAM...: the guest will run tests/vm/guests/SCRIPT in /results. $busybox
# may name another architecture's.
make_initramfs() {
	local program library
	mkdir -p root/{bin,dev,proc,sys,results,tmp}
	cp "$here/init" root/
	cp "$here/guests/$1" root/script
	for program in "${busybox:-$(command -v busybox)}" "${@:2}"; do
		cp "$program" root/bin/
		for library in $(ldd "$program" 2>/dev/null | grep -o '/[^ ]*'); do
			cp --parents "$library" root/
		done
	done
	ln -sf busybox root/bin/sh
	(cd root && find . | cpio --quiet -o -H newc -R 0:0) >initramfs
}

# boot KERNEL[/NAME] MACHINE...: starts a guest in the background, from the latest initramfs. It
# is told of $backends. Its third serial port leads nowhere.
boot() {
	local kernel=$build/kernels/vmlinuz-${1%/*}
	[[ -s $kernel ]] || fetch_kernel "${1%/*}" "$kernel"
	mkdir -p "$1"
	cp initramfs "$1/"
	qemu-system-x86_64 "${qemu_options[@]}" "${@:2}" -kernel "$kernel" -initrd "$1/initramfs" \
		-serial "file:$1/console" -serial "file:$1/results" -serial null \
		-append "console=ttyS0 backends=$(IFS=, && echo "${backends[*]}") $kernel_options" &
}

# collect GUEST...: waits for the guests, and unpacks each one's /results in the folder of its name.
collect() {
	local series deadline=$((SECONDS + 600))
	while [[ $(jobs -rp) ]]; do
		((SECONDS < deadline)) || fail "a guest hangs: $(find . -name console -exec tail {} +)"
		sleep 0.5
	done
	for series; do
		tr -d '\r' <"$series/results" | base64 -d | tar -xzmC "$series" ||
			fail "no results from Linux $series: $(cat "$series/console")"
	done
}

# check_scenarios GUEST SCENARIO...: what each of $backends recorded of them is true.
check_scenarios() {
	local backend scenario
	for backend in "${backends[@]}"; do
		echo "Linux $1, $backend:"
		for scenario in "${@:2}"; do
			[[ -s $1/$backend/$scenario/trace.bin ]] || fail "no trace of $scenario: $(cat "$1/console")"
			cd "$1/$backend/$scenario" || exit
			report
			[[ $(jq -r .machine.source report.json) == "$backend" ]] || fail "it was not traced by $backend"
			"check_$scenario"
			cd "$scratch" || exit
		done
	done
}

# check_backends SERIES: the same for all that guests/backends records.
check_backends() {
	local backend medium
	check_scenarios "$1" "${scenarios[@]%:*}" extras machine
	for backend in "${backends[@]}"; do
		for medium in "${media[@]}"; do
			(cd "$1/$backend/messages-$medium" && check_messages "$medium")
		done
	done
	[[ ${backends[0]} == tracepoint ]] || return 0
	jq -e '.results | length == 16 and all(.available)' "$1/bench.json" >/dev/null ||
		fail "bench on Linux $1: $(cat "$1/bench.json")"
	pass "bench can attach every probe"
}
