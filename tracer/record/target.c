// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/target.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Signal 0 only asks. Unlike /proc, it always speaks of the caller's own PID namespace. */
static bool thread_exists(pid_t tid)
{
	return kill(tid, 0) == 0 || errno != ESRCH;
}

static bool leads_process(pid_t tid)
{
	return syscall(SYS_tgkill, tid, tid, 0) == 0 || errno != ESRCH;
}

struct error *target_check_ids(const struct target *target)
{
	bool threads = target->kind == TARGET_THREADS;

	vec_each(id, &target->ids) {
		if (!thread_exists(*id))
			return error_new("no such %s: %u; find its id with '%s'",
					 threads ? "thread" : "process", *id,
					 threads ? "ps -eL" : "ps -e");
		if (!threads && !leads_process(*id))
			return error_coded(ERROR_NOT_A_PROCESS, "%u is a thread, not a process",
					   *id);
	}
	return NULL;
}
