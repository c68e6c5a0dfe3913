#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Whatever a program calls its threads, functions and files, they stay plain text in every output.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"

export LC_ALL=C
# In UTF-8: C0 but the newline, DEL, C1, the direction controls, and the two non-characters.
active='[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xd8\x9c|\xe2\x80[\x8e\x8f\xa8-\xae]'
active+='|\xe2\x81[\xa6-\xa9]|\xef\xbf[\xbe\xbf]'

# expect_inert FILE SHOWN: it is UTF-8 that a terminal only prints, and SHOWN is in it.
expect_inert() {
	iconv -f UTF-8 -t UTF-16 "$1" >/dev/null || fail "$1 is not UTF-8"
	sed -E 's/^\t+([]"}])/\1/; s/^\t//' "$1" >unindented
	! grep -aP "$active" unindented >found || fail "$1 has a control character: $(head -3 found | cat -v)"
	grep -qF -- "$2" "$1" || fail "$1 lacks $2: $(head -30 "$1")"
}

# expect_json FILE SHOWN FILTER: the same of its decoded strings; each that FILTER gives is SHOWN.
expect_json() {
	expect_inert "$1" '"'
	jq -r '.. | strings, (objects | keys[])' "$1" >strings.txt
	expect_inert strings.txt "$2"
	jq -e --arg shown "$2" "[$3] | length > 0 and all(. == \$shown)" "$1" >/dev/null ||
		fail "$1: $(jq -c "[$3]" "$1") are not all $2"
}

# check NAME SHOWN [EDGE]: EDGE is for a NAME that looks like C++ or a path, and so is shortened.
check() {
	local name=$1 shown=$2 edge=${3:-$2 → $2}

	"$build/tests/unit/odd_names" "$name" >trace.bin
	"$wlsynth" report trace.bin >report.txt
	expect_inert report.txt "$shown"
	wc -l <report.txt >>lengths

	report
	expect_json report.json "$shown" '.machine.kernel, (.threads[] | .name, .cgroup, .affinity),
		.syscalls[].name, .memory.kernel_caches[].name, .edges[].waker_function,
		(.blocks[].frames[0] | .function, .file, .module)'

	"$wlsynth" report trace.bin --dot >graph.dot
	expect_inert graph.dot digraph
	dot -Tjson graph.dot >drawn.json 2>dot.err
	[[ ! -s dot.err ]] || fail "dot: $(cat dot.err)"
	jq -e --arg shown "$shown" --arg edge "$edge+0x1002" '[.objects[], .edges[] | [._ldraw_[].text // empty]]
		| map(length) == [3, 3, 2] and .[0][0] == "\($shown).a" and .[2][1] == $edge' \
		drawn.json >/dev/null ||
		fail "dot draws $(jq -c '[.. | .text? // empty]' drawn.json)"

	"$wlsynth" report trace.bin --perfetto | protoc --decode_raw |
		sed -nE 's/^ *[0-9]+: "(.*)"$/\1/p' | sed -E 's/\\(.)/\1/g' |
		grep -vxE 'swapper|wake: futex|woken' | sort -u >decoded.txt
	[[ $(<decoded.txt) == "$shown" ]] || fail "Perfetto is given $(<decoded.txt)"

	"$wlsynth" emit trace.bin --dialect 1.0 --calibration 10 --keep-affinity >app.json 2>emit.err
	expect_json app.json "${shown//\//_}" '.tasks | keys[] | rtrimstr(".a") | rtrimstr(".b")'
	"$wlsynth" compare trace.bin trace.bin >compared.txt
	expect_inert compared.txt "$shown"
	"$wlsynth" compare trace.bin trace.bin --json >compared.json
	expect_json compared.json "$shown" '.groups[].name[:-2]'

	! "$wlsynth" report "./$name" 2>message.txt || fail "$shown exists"
	expect_inert message.txt "$shown"
	pass "$shown"
}

check plain plain
check $'a"];b->c;\\' $'a"];b->c;\\'
check '\N\l&lt;%n%s' '\N\l&lt;%n%s'
check "<b>'x'</b>" "<b>'x'</b>" "<>'x'<> → b>"
check $'\e[2J\e]0;x\a' '?[2J?]0;x?'
check $'a\nb\tc\rd\x7f' 'a?b?c?d?'
check $'a\xc2\x9b2J\x9bm' 'a??2J?m'
check $'a\xe2\x80\xaeb\xe2\x81\xa6c\xd8\x9c' 'a???b???c??'
check $'a\xff\xc0\x80\xed\xa0\x80\xef\xbf\xbf\xc3' 'a??????????'
(($(sort -u lengths | wc -l) == 1)) || fail "a name added lines to the report: $(xargs <lengths)"
pass "every table has the same shape"
