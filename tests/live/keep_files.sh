#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# No command loses a file or leaves one behind, whatever goes wrong.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

recorded=$sources/examples/thumbnailer.bin
mkdir out

# holds DESCRIPTION NAME=TEXT...: the folder out has just these files.
holds() {
	local found
	found=$(cd out && grep -aHm 1 '' -- * | cut -c 1-40 | tr -d '\0' | tr ':\n' '= ')
	[[ $found == "${*:2} " ]] || fail "$1: out has $found"
	pass "$1"
}

# No file may grow past this many KiB, as on a full disk. With "signal", trying ends the command.
limited() (
	[[ $1 == signal ]] || trap '' XFSZ
	ulimit -c 0 -f "$2"
	exec "${@:3}"
)

fails() {
	local status=0
	"${@:2}" 2> >(cat >failure.err) || status=$?
	((status == $1)) || fail "${*:2}: status $status: $(cat failure.err)"
}

cp "$recorded" same.bin
for command in report emit run; do
	# shellcheck disable=SC2094
	expect_refusal 1 "same.bin is the input itself" "$wlsynth" "$command" - -o same.bin <same.bin
done
cmp same.bin "$recorded"

for turn in {1..400}; do
	printf ' %s [000] d..2. %d.%06d: sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=S ==> next_comm=%s next_pid=%d next_prio=120\n' \
		"t-$turn" "$turn" "$((turn * turn))" t "$turn" t "$((turn + 1))"
done >x.old
echo first >x
expect_refusal 1 "x.old is the input, and the present x" "$wlsynth" import x.old -o x
expect_refusal 1 "x.old is the input, and the present x" "$wlsynth" import - -o x <x.old
mv x.old trace.txt

echo newer >out/o
echo older >out/o.old
killed_by_limit=$((128 + $(kill -l XFSZ)))
fails "$killed_by_limit" limited signal 1 "$wlsynth" report "$recorded" --html -o out/o
holds "a signal leaves no temporary file" o=newer o.old=older

if ((EUID == 0)); then
	fails 1 limited error 0 "$wlsynth" trace -o out/o -- true
	holds "a trace that cannot start its file changes nothing" o=newer o.old=older
	fails 1 "$wlsynth" trace -o out/o --on-signal -- true
	holds "nor does one that recorded nothing" o=newer o.old=older

	sleep 60 &
	first=$!
	sleep 60 &
	trace -p "$first $!" -p "$first"$'\n' -d 50ms
	expect "-p takes what pidof and pgrep print" '.threads | length == 2'

	mkdir full
	mount -t tmpfs -o size=8k none full
	at_exit "umount $scratch/full"
	cp out/* full
	fails 1 "$wlsynth" import trace.txt -o full/o
	diff -r out full || fail "an import to a full disk changed it"
else
	omit "a failed trace, and a full disk: they need root"
fi
expect_refusal 2 "--tgid was given no id" "$wlsynth" import trace.txt -p ""

"$wlsynth" import trace.txt -o out/o 2>import.err
mv out/o imported.bin
holds "a success keeps one earlier file" o.old=newer
