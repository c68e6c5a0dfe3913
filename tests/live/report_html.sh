#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The HTML report, in headless Chromium. $CHROMIUM names the browser if it is not `chromium`.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/live/lib.sh
. "$here/lib.sh"

for program in node "${CHROMIUM:-chromium}"; do
	command -v "$program" >/dev/null || skip "${0##*/} needs $program"
done

cp "$here/../../examples/thumbnailer.bin" real.bin
for kind in pipeline hostile empty tangle; do
	"$build/tests/html/html_sample" $kind.bin $kind
done
node "$here/../html/small.js" "$wlsynth"
node "$here/../html/widths.js" "$wlsynth"

"$build/tests/bench/synthetic" long.bin 10000000 1008
"$build/tests/bench/synthetic" brief.bin 100000 20000 brief
for name in long brief tangle; do
	command time -f %M -o peak_kb "$wlsynth" report --html $name.bin -o $name.html
	size_kb=$(($(wc -c <$name.html) / 1024))
	((size_kb < 6 * 1024 && $(<peak_kb) < 64 * 1024)) ||
		fail "$name.html has $size_kb KB, and took $(<peak_kb) KB of memory"
	pass "$name.html has $size_kb KB, and took $(<peak_kb) KB of memory"
done
node "$here/../html/large.js" "$wlsynth"
