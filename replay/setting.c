// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/setting.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	SETTING_RT_PRIORITY = 1
};

bool scheduling_get(pid_t tid, struct thread_scheduling *scheduling)
{
	*scheduling = (struct thread_scheduling){ 0 };
	return syscall(SYS_sched_getattr, tid, scheduling, sizeof(*scheduling), 0) == 0;
}

bool scheduling_set(pid_t tid, struct thread_scheduling scheduling)
{
	scheduling.size = sizeof(scheduling);
	return syscall(SYS_sched_setattr, tid, &scheduling, 0) == 0;
}

void scheduling_outrank_settings(pid_t tid)
{
	scheduling_set(tid, (struct thread_scheduling){ .policy = SCHED_FIFO,
							.priority = SETTING_RT_PRIORITY + 1 });
}

static bool has_nice_and_slice(uint32_t policy)
{
	return policy == SCHED_OTHER || policy == SCHED_BATCH;
}

static bool matches(const struct setting *setting, const struct thread_scheduling *now)
{
	if (setting->has_policy && now->policy != (uint32_t)setting->policy)
		return false;
	if (!has_nice_and_slice(now->policy))
		return true;
	return (!setting->has_nice || now->nice == setting->nice) &&
	       (!setting->slice_ns || now->runtime_ns == (uint64_t)setting->slice_ns);
}

bool setting_holds(const struct setting *setting, pid_t tid)
{
	struct thread_scheduling now;

	return !scheduling_get(tid, &now) || matches(setting, &now);
}

static struct error *refusal(const struct setting *setting, int errnum)
{
	const char *remedy =
		setting_is_realtime(setting)
			? "; a real-time policy needs root, CAP_SYS_NICE or 'ulimit -r', and real-time runtime in this cgroup"
			: "; a higher priority needs root, CAP_SYS_NICE or 'ulimit -e'";

	if (errnum == ESRCH)
		return NULL;
	return error_new("the kernel refused the setting '%s': %s%s", setting->name,
			 strerror(errnum), errnum == EPERM || errnum == EACCES ? remedy : "");
}

struct error *setting_apply(const struct setting *setting, pid_t tid)
{
	struct thread_scheduling now, wanted;

	if (!scheduling_get(tid, &now))
		return refusal(setting, errno);
	if (matches(setting, &now))
		return NULL;
	/* Unlike sched_setattr(), this keeps a slice that the file asked for. */
	if (!setting->has_policy && !setting->slice_ns)
		return setpriority(PRIO_PROCESS, tid, setting->nice) ? refusal(setting, errno)
								     : NULL;
	wanted = (struct thread_scheduling){
		.policy = setting->has_policy ? (uint32_t)setting->policy : now.policy,
		.nice = setting->has_nice ? setting->nice : now.nice,
		.priority = setting_is_realtime(setting) ? SETTING_RT_PRIORITY : 0,
		.runtime_ns = setting->slice_ns,
	};
	if (!scheduling_set(tid, wanted))
		return refusal(setting, errno);
	if (setting->slice_ns && scheduling_get(tid, &now) && !now.runtime_ns)
		return error_new("this kernel ignores the slice of '%s'; that needs Linux 6.12",
				 setting->name);
	return NULL;
}
