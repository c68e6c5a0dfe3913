#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The man page and the completions know just the commands and options that --help does.
# shellcheck disable=SC2016
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=packaging/completion.bash
. "$sources/packaging/completion.bash"

options_in() {
	{ grep -oE -- '--[a-z][a-z-]+' && echo --help; } | sort -u | xargs
}

in_bash() {
	COMP_WORDS=(wlsynth "$@")
	COMP_CWORD=$#
	_wlsynth
	echo "${COMPREPLY[*]}"
}

# Types a line and a tab into a real zsh, and prints the matches that it finds.
in_zsh() {
	rm -f matches
	zsh -f -c '
		zmodload zsh/zpty
		zpty shell zsh -f -i
		zpty -w shell "source zshrc"
		zpty -wn shell "wlsynth $1"$'"'\t'"'
		zpty -r shell screen "*FINISHED*"
		zpty -d shell' - "$1"
	cat matches
}
mkdir functions
cp "$sources/packaging/completion.zsh" functions/_wlsynth
cat >zshrc <<'END'
fpath=($PWD/functions $fpath)
autoload -U compinit && compinit -D -u
compadd() {
	local -a found
	(($@[(I)-[OAD]])) || builtin compadd -O found "$@"
	print -l -- $found >>matches
	builtin compadd "$@"
}
finish() { _main_complete; print FINISHED }
zle -C finish complete-word finish
bindkey '^I' finish
END

man --warnings=w -l "$build/packaging/wlsynth.1" 2>man.err >/dev/null
[[ ! -s man.err ]] || fail "the man page: $(cat man.err)"

commands=$("$wlsynth" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | xargs)
[[ $(in_bash "") == "$commands --help --version" ]] || fail "bash offers $(in_bash "")"
[[ $(in_zsh "" | sort -u | xargs) == $(xargs -n 1 <<<"$commands" | sort | xargs) ]] || fail "zsh offers $(xargs <matches)"
for command in $commands; do
	expected=$("$wlsynth" "$command" --help | options_in)
	for found in "bash:$(in_bash "$command" -- | options_in)" "zsh:$(in_zsh "$command --" | options_in)" \
		"man:$(sed -n "/^\.SS $command/,/^\.S[SH]/s/\\\\-/-/gp" "$build/packaging/wlsynth.1" | options_in)"; do
		[[ ${found#*:} == "$expected" ]] || fail "$command: --help has $expected, but $found"
	done
	cmp <("$wlsynth" help "$command") <("$wlsynth" "$command" --help)
	pass "$command has the same options in all four"
done
[[ $(in_bash emit --dialect u) == upstream && $(in_zsh "emit --dialect u") == *upstream* ]] ||
	fail "values are not completed"
