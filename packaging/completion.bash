# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Completion of wlsynth's commands and options. It falls back on file names.

_wlsynth_options() {
	case $1 in
	trace) echo --tgid --pid --tid --cgroup --duration --output --children --backend --on-signal --budget --last --until-latency --syscalls --stacks --memory ;;
	import) echo --tgid --pid --tid --comm --output ;;
	report) echo --json --dot --html --perfetto --worst --from --to --output --unit --loop ;;
	emit)
		echo --output --duration --from --to --dialect --calibration --rt-app --max-size --exact --tune
		echo --unit --loop --clients --for-cpus --scale-work --scale-rate --threads --keep-affinity --neighbours --anonymize
		;;
	run)
		echo --duration --warm-up --repeat --max-regression --json --html --output --rt-app
		echo --setting --policy --nice --slice --cpus --load --beside --before --after
		echo --max-p99 --score --lower-is-better --group --settings --quota
		;;
	advise) echo --for --time --cpus --beside --allow-rt --output --json --rt-app ;;
	apply) echo --tgid --pid --tid --children --dry-run ;;
	verify) echo --max-error --json --from --to --rt-app ;;
	compare) echo --from --to --max-error --max-regression --json --html ;;
	bench) echo --json --repeats ;;
	overhead) echo --duration --json ;;
	esac
}

# _wlsynth_values COMMAND OPTION
_wlsynth_values() {
	case $1:$2 in
	trace:--backend) echo auto tracepoint kprobe ;;
	trace:-p | trace:--pid | trace:--tgid | apply:-p | apply:--pid | apply:--tgid) ps -e -o pid= ;;
	trace:--tid) ps -eL -o tid= ;;
	emit:--dialect) echo auto 1.0 upstream c lisa scxsim ;;
	emit:--calibration) echo auto CPU0 ;;
	emit:--loop | report:--loop) echo open closed ;;
	emit:--duration) echo forever ;;
	advise:--for) echo throughput p99 ;;
	run:--policy) echo other batch idle fifo rr ;;
	esac
}

_wlsynth() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices
	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		choices="trace import report emit run advise apply verify compare bench overhead --help --version"
	elif [[ $previous == -- ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return 0
	elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
		return 0
	elif [[ $word == -* ]]; then
		choices="$(_wlsynth_options "${COMP_WORDS[1]}") --help"
	else
		choices=$(_wlsynth_values "${COMP_WORDS[1]}" "$previous")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _wlsynth wlsynth
