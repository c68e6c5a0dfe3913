// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/advice.h"

#include "core/memory.h"

static const char *const remedies[ERROR_CODE_COUNT] = {
	[ERROR_NO_TRACE_FILE] = "name a file that 'wlsynth trace' wrote",
	[ERROR_NOT_A_TRACE] =
		"record one with 'wlsynth trace', or convert another tool's with 'wlsynth import'",
	[ERROR_SPAN_TOO_LATE] = "give an earlier --from",
	[ERROR_SPAN_IDLE] = "widen --from and --to",
	[ERROR_SPAN_UNUSABLE] = "try another span with --from and --to",
	[ERROR_TOO_MANY_GROUPS] = "narrow it with --from and --to, or trace fewer programs",
	[ERROR_NO_SUCH_GROUP] = "'wlsynth report' lists its groups",

	[ERROR_NO_CLIENTS] = "use --scale-rate or --threads, or --loop closed for requests",
	[ERROR_NO_KPROBES] = "use --backend tracepoint",
	[ERROR_NO_CGROUP_V2] = "mount it, or use --tgid",
	[ERROR_NOT_A_PROCESS] = "use --tid, or its process's id",
	[ERROR_NO_SIGNAL_CAME] = "send one to wlsynth, or leave out --on-signal",
	[ERROR_NO_UPROBES] = "or leave out --memory",

	[ERROR_ALREADY_A_TRACE] = "give it to 'wlsynth report' or 'wlsynth emit'",
	[ERROR_UNKNOWN_FORM] = "see 'wlsynth import --help' for the forms",
	[ERROR_WINDOW_TOO_LARGE] = "pipe it in from 'zstd -dc --long=31', and name it as -",
	[ERROR_NO_TGIDS] =
		"use --tid or --comm, not --tgid, or record again after 'echo 1 >options/record-tgid' (for perf, import perf.data itself)",
	[ERROR_NO_NAME_MATCHES] =
		"--comm sees 15 characters of a name at most, and with no selection the busiest are listed",
	[ERROR_SELECTION_INCOMPLETE] = "choose threads with --tid or --comm",
	[ERROR_SELECTION_BROAD] = "--tgid, --tid or --comm take fewer",

	[ERROR_DIALECT_LACKS] = "today's upstream rt-app can: name a build of it with --rt-app",
	[ERROR_ONLY_IN_C] = "--dialect c reproduces that",
	[ERROR_FILE_TOO_LARGE] = "raise --max-size, or narrow the trace with --from and --to",
	[ERROR_AFFINITY_DROPPED] = "--keep-affinity pins the replay too",
	[ERROR_NO_PLAYER] = "install rt-app, or name it with --rt-app",

	[ERROR_NOT_JSON] = "write an rt-app file with 'wlsynth emit'",
	[ERROR_NOT_A_RESULT] =
		"results come from 'wlsynth run --json'; traces are compared with traces, without --max-regression",
	[ERROR_WRONG_PLAYER] = "name another with --rt-app, or emit again with the same --rt-app",
	[ERROR_NO_ARRIVALS] = "leave out --load",
	[ERROR_FIXED_CLIENTS] = "emit it again with --clients",
	[ERROR_REPLAY_TOO_SHORT] = "give a shorter -d or --warm-up, or let its tasks loop",
	[ERROR_NOTHING_SCORED] = "try a longer -d",
	[ERROR_CALIBRATIONS_DIFFER] = "emit the file with --calibration N",
	[ERROR_NO_SCORE] =
		"the first group of --score must match the number, as in 'events per second: *([0-9.]+)'",
	[ERROR_NOT_OPEN_LOOP] = "emit it with --loop open, or leave out --max-p99",
	[ERROR_PROGRAM_HUNG] = "-d sets how long it may take",
};

char *with_advice(enum error_code code, const char *message)
{
	return remedies[code] ? must_printf("%s; %s", message, remedies[code])
			      : must_strdup(message);
}
