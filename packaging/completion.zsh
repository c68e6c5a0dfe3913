#compdef wlsynth
# SPDX-License-Identifier: GPL-2.0-or-later

local context state state_descr line
local -A opt_args
local -a commands=(
	"trace:record a program's threads"
	"import:read a trace from ftrace, trace-cmd, perf or Android"
	"report:show a trace's threads, groups and wake-ups"
	"emit:write an rt-app file that behaves like a trace"
	"run:play an rt-app file, and score its throughput and latency"
	"advise:search for the setting under which a replay does best"
	"apply:give a running program the advised setting"
	"verify:replay a trace, and show how near the replay comes"
	"compare:show how two traces, or two results of run, differ"
	"bench:time what a probe costs on this machine"
	"overhead:show who is paying for BPF programs right now"
)
local -a output=('(-o --output)'{-o+,--output=}'[write this file]:file:_files')
local -a span=('--from=[leave out what came before]:time' '--to=[leave out what came after]:time')
local json='--json[print JSON]' max_error='--max-error=[exit with status 3 above this error]:percent'
local rt_app='--rt-app=[use this rt-app]:program:_files' trace='1:trace:_files'
local html='--html[write a page for a browser]'
local max_regression='--max-regression=[exit with status 3 above this regression]:percent'
local help='(- *)--help[describe the options]'

_arguments -C $help '(- *)--version[print the version]' '1: :->command' '*:: :->arguments' && return
if [[ $state == command ]]; then
	_describe command commands
	return
fi

case $words[1] in
trace)
	_arguments -S $help $output \
		'*'{-p+,--tgid=,--pid=}'[trace these processes]:process:_sequence _pids' \
		'*--tid=[trace these threads]:thread ids' \
		'--cgroup=[trace a cgroup and those below it]:cgroup:_directories' \
		'(-d --duration)'{-d+,--duration=}'[stop after this long]:time' \
		'--children[also trace descendant processes]' \
		'--backend=[choose the probes]:back end:(auto tracepoint kprobe)' \
		'--on-signal[record only from SIGUSR1 to SIGUSR2]' \
		'--budget=[record in windows, at no more than this cost]:percent' \
		'--last=[keep only the end of the recording]:time' \
		'--until-latency=[stop after so long a wait for a CPU]:time' \
		'--syscalls[count and time system calls]' \
		'--stacks[record where threads block and wake others]' \
		'--memory[record allocations]' \
		'*::: :_normal'
	;;
import)
	_arguments $help $output '1:file:_files' \
		'*'{-p+,--tgid=,--pid=}'[take these processes]:process ids' \
		'*--tid=[take these threads]:thread ids' \
		'*--comm=[take threads by name]:regular expression'
	;;
report)
	_arguments $help $output $span $trace '--worst=[list so many of the longest delays]:count' \
		"--unit=[count this group's messages or activations]:group" \
		'--loop=[whether units keep their times]:loop:(open closed)' \
		+ '(form)' $json '--dot[print a graph for Graphviz]' \
		'--html[write a page for a browser]' "--perfetto[write a file for Perfetto's UI]"
	;;
emit)
	_arguments $help $output $span $rt_app $trace \
		'--duration=[how long the replay lasts]:time:(forever)' \
		'--dialect=[the rt-app to write for]:dialect:(auto 1.0 upstream c lisa scxsim)' \
		'--calibration=[nanoseconds a loop]:calibration:(auto CPU0)' \
		'--max-size=[keep the file within this size]:bytes' \
		'--exact[follow the trace event for event]' \
		'--tune[time rt-app here and correct the work]' \
		"--unit=[count this group's messages or activations]:group" \
		'--loop=[whether units keep their times]:loop:(open closed)' \
		'--clients=[requests in flight]:count' \
		'--for-cpus=[load so many CPUs as the traced ones were]:count' \
		'--scale-work=[multiply CPU work]:factor' \
		'--scale-rate=[multiply the rate of timers and arrivals]:factor' \
		"*--threads=[set a group's size]:GROUP=N" \
		'--keep-affinity[pin tasks as their threads were]' \
		'--neighbours[add the untraced tasks that delayed it]' \
		"--anonymize[leave out the threads' names]"
	;;
run)
	_arguments $help $output $rt_app $max_regression '1:rt-app file:_files' \
		'(-d --duration)'{-d+,--duration=}'[score this long]:time' \
		'--warm-up=[play this long first]:time' \
		'--repeat=[rounds of each setting]:count' \
		'--max-p99=[find the highest load that keeps this p99]:time' \
		"--score=[read a command's score from its output]:regular expression" \
		'--lower-is-better[that score is a latency or a time]' \
		'*--group=[hold what follows to this group]:group' \
		'*--settings=[take a settings file]:file:_files' \
		'*--quota=[limit the CPU time, in a cgroup]:percent' \
		'*--setting=[open a setting]:name' \
		'*--policy=[scheduling policy]:policy:(other batch idle fifo rr)' \
		'*--nice=[nice value]:nice' \
		'*--slice=[time slice]:time' \
		'*--cpus=[keep the replay on these CPUs]:list' \
		'*--load=[multiply the rate of arrivals]:factors' \
		'*--beside=[keep this running during each round]:command:_cmdstring' \
		'*--before=[run this before each round]:command:_cmdstring' \
		'*--after=[run this after each round]:command:_cmdstring' \
		+ '(form)' $json $html
	;;
advise)
	_arguments $help $output $rt_app $json '1:rt-app file:_files' \
		'--for=[what to improve]:score:(throughput p99)' \
		'--time=[search for about this long]:time' \
		'--cpus=[the CPUs that the program may use]:list' \
		'--beside=[the neighbour that it shares them with]:command:_cmdstring' \
		'--allow-rt[try SCHED_FIFO too]'
	;;
apply)
	_arguments $help '1:settings file:_files' \
		'*'{-p+,--tgid=,--pid=}'[set these processes]:process:_sequence _pids' \
		'*--tid=[set these threads]:thread ids' \
		'--children[and their descendants]' \
		'--dry-run[only say what it would do]'
	;;
verify) _arguments $help $span $json $max_error $rt_app $trace '2::rt-app file:_files' ;;
compare) _arguments $help $span $json $html $max_error $max_regression '1:trace or result:_files' '2:trace or result:_files' ;;
bench) _arguments $help $json '--repeats=[how often it all is repeated]:count' ;;
overhead) _arguments $help $json '(-d --duration)'{-d+,--duration=}'[how long to sample]:time' ;;
esac
