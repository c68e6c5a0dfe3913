#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The HTML report, in headless Chromium and Firefox. $CHROMIUM names the first if it is not `chromium`.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/live/lib.sh
. "$here/lib.sh"

for program in node "${CHROMIUM:-chromium}" firefox-esr; do
	command -v "$program" >/dev/null || skip "${0##*/} needs $program"
done

cp "$here/../../examples/thumbnailer.bin" real.bin
for kind in pipeline hostile empty tangle; do
	"$build/tests/html/html_sample" $kind.bin $kind
done

"$build/tests/bench/synthetic" long.bin 10000000 1008
"$build/tests/bench/synthetic" brief.bin 100000 20000 brief
for name in long brief tangle; do
	command time -f %M -o peak_kb "$wlsynth" report --html $name.bin -o $name.html
	size_kb=$(($(wc -c <$name.html) / 1024))
	((size_kb < 6 * 1024 && $(<peak_kb) < 64 * 1024)) ||
		fail "$name.html has $size_kb KB, and took $(<peak_kb) KB of memory"
	pass "$name.html has $size_kb KB, and took $(<peak_kb) KB of memory"
done

# in_browser NAME
in_browser() {
	mkdir "$1"
	cd "$1"
	ln -s ../*.bin ../*.html .
	for checks in small widths large; do
		BROWSER=$1 NODE_PATH=/usr/share/nodejs node "$here/../html/$checks.js" "$wlsynth" | sed "s/^ok:/ok: $1:/"
	done
}
in_browser firefox &
firefox=$!
(in_browser chromium)
wait "$firefox"
