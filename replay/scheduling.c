// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/scheduling.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/format/trace.h"

enum {
	SETTING_RT_PRIORITY = 1,
	FLAG_RESET_ON_FORK = 1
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

bool policy_is_fair(uint32_t policy)
{
	return policy == POLICY_OTHER || policy == POLICY_BATCH || policy == POLICY_EXT;
}

void params_merge(struct thread_params *params, const struct thread_params *more)
{
	params->policy = more->has_policy ? more->policy : params->policy;
	params->nice = more->has_nice ? more->nice : params->nice;
	params->slice_ns = more->has_slice ? more->slice_ns : params->slice_ns;
	params->cpus = more->has_cpus ? more->cpus : params->cpus;
	params->has_policy |= more->has_policy;
	params->has_nice |= more->has_nice;
	params->has_slice |= more->has_slice;
	params->has_cpus |= more->has_cpus;
}

bool params_read(pid_t tid, struct thread_params *params)
{
	struct thread_scheduling now;
	bool lives = scheduling_get(tid, &now);

	*params = (struct thread_params){ true,
					  true,
					  true,
					  true,
					  (int)now.policy,
					  now.nice,
					  policy_is_fair(now.policy) ? (int64_t)now.runtime_ns : 0,
					  .priority = (int)now.priority };
	/* sched_getattr() leaves out a real-time thread's, which counts again once it is fair. */
	if (policy_is_realtime(now.policy))
		params->nice = getpriority(PRIO_PROCESS, tid);
	return lives && sched_getaffinity(tid, sizeof(params->cpus), &params->cpus) == 0;
}

struct thread_params params_missing(const struct thread_params *wanted,
				    const struct thread_params *now)
{
	struct thread_params missing = *wanted;
	bool is_fair = policy_is_fair(wanted->has_policy ? wanted->policy : now->policy);

	missing.has_policy &= wanted->policy != now->policy;
	missing.has_nice &= is_fair && wanted->nice != now->nice;
	missing.has_slice &= is_fair && wanted->slice_ns != now->slice_ns;
	missing.has_cpus &= !CPU_EQUAL(&wanted->cpus, &now->cpus);
	return missing;
}

static struct error *refusal(const struct thread_params *params, const char *name, int errnum)
{
	const char *remedy =
		params_are_realtime(params)
			? "; a real-time policy needs root, CAP_SYS_NICE or 'ulimit -r', and real-time runtime in this cgroup"
			: "; a higher priority, or another user's thread, needs root, CAP_SYS_NICE or 'ulimit -e'";

	if (errnum == ESRCH)
		return NULL;
	return error_new("the kernel refused the setting '%s': %s%s", name, strerror(errnum),
			 errnum == EPERM || errnum == EACCES ? remedy : "");
}

/* sched_setattr() sets everything at once; the older calls keep what they are not about. */
static bool change_scheduling(const struct thread_params *missing, pid_t tid)
{
	struct sched_param priority = { params_are_realtime(missing)
						? MAX(missing->priority, SETTING_RT_PRIORITY)
						: 0 };
	struct thread_scheduling now;

	if (!scheduling_get(tid, &now) ||
	    (missing->has_nice && setpriority(PRIO_PROCESS, tid, missing->nice) < 0) ||
	    (missing->has_policy &&
	     syscall(SYS_sched_setscheduler, tid,
		     missing->policy | (now.flags & FLAG_RESET_ON_FORK ? SCHED_RESET_ON_FORK : 0),
		     &priority) < 0))
		return false;
	if (!missing->has_slice)
		return true;
	if (!scheduling_get(tid, &now))
		return false;
	now.runtime_ns = missing->slice_ns;
	return scheduling_set(tid, now);
}

struct error *params_apply(const struct thread_params *params, pid_t tid, const char *name)
{
	struct thread_params now, missing;

	if (!params_read(tid, &now))
		return NULL;
	missing = params_missing(params, &now);
	if (!params_name_any(&missing))
		return NULL;
	if (missing.has_cpus && sched_setaffinity(tid, sizeof(missing.cpus), &missing.cpus) < 0)
		return errno == EINVAL
			       ? error_new("none of the CPUs of '%s' can be used here", name)
			       : refusal(&missing, name, errno);
	if (!change_scheduling(&missing, tid))
		return refusal(&missing, name, errno);
	if (missing.has_slice && missing.slice_ns && params_read(tid, &now) &&
	    policy_is_fair(now.policy) && !now.slice_ns)
		return error_new("this kernel ignores the slice of '%s'; that needs Linux 6.12",
				 name);
	return NULL;
}
