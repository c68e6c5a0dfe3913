#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Installs from a clone, under a prefix and as a Debian package, and uses both without any source.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
need_root

build_copy -DCMAKE_INSTALL_PREFIX=/nonexistent
cmake --install clone-build --prefix "$scratch/a prefix" >/dev/null
(cd clone-build && cpack -B .. >../cpack.log 2>&1) || fail "cpack: $(cat cpack.log)"
rm -rf clone clone-build _CPack_Packages
lintian --allow-root --fail-on error,warning wlsynth_*.deb || fail "lintian finds fault with the package"
dpkg-deb -x wlsynth_*.deb package

# check_tree PREFIX MAN_PAGE ZSH_FOLDER
check_tree() {
	local file
	for file in "man/man1/$2" bash-completion/completions/wlsynth "zsh/$3/_wlsynth" doc/wlsynth/docs/tracing.md; do
		[[ -s $1/share/$file ]] || fail "$1 lacks share/$file"
	done
	"$1/bin/wlsynth" trace -- "$known" graph 1 >/dev/null
	"$1/bin/wlsynth" emit trace.bin --calibration 20 >app.json
	jq -e '.tasks | keys | any(startswith("worker"))' app.json >/dev/null || fail "no workers: $(head -c 1000 app.json)"
	timeout -s KILL 30 rt-app app.json 2>rt-app.err || fail "rt-app: $(cat rt-app.err)"
	prints '<script' "$1/bin/wlsynth" report --html trace.bin || fail "no page"
	pass "trace, emit and rt-app work from $1"
}
check_tree "a prefix" wlsynth.1 site-functions
check_tree package/usr wlsynth.1.gz vendor-completions

depends=" $(dpkg-deb -f wlsynth_*.deb Depends | tr -d ,) "
[[ $depends == *" rt-app "* ]] || fail "it does not depend on rt-app:$depends"
for library in $(readelf -d package/usr/bin/wlsynth | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
	owner=$(dpkg -S "*/$(gcc -print-multiarch)/$library" | sed -n '1s/:.*//p')
	[[ $depends == *" $owner "* ]] || fail "$library is in $owner, which is not among:$depends"
done
pass "the package depends on every library that it loads:$depends"
