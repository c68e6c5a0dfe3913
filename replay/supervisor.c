// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/supervisor.h"

#include <math.h>

#define PROGRESS_NS (500 * NS_PER_MS)
#define START_POLL_NS (5 * NS_PER_MS)
#define APPLY_POLL_NS (20 * NS_PER_MS)
#define SETTLING_NS (100 * NS_PER_MS)

struct supervisor {
	struct process *rtapp;
	const struct plan_file *file;
	const struct supervision *supervision;
	int64_t started_ns;
	pid_t stop_tid;
};

/* The stop task is created last, so every other thread exists by the time it has its name. */
static pid_t find_stop_thread(pid_t pid)
{
	AUTO_VEC index_vec tids = { 0 };
	AUTO_FREE char *name = NULL;

	process_list_threads(pid, &tids);
	if (!tids.len)
		return 0;
	name = thread_name(pid, (pid_t)*vec_last(&tids));
	return name && strncmp(name, STOP_TASK_NAME, strlen(STOP_TASK_NAME)) == 0
		       ? (pid_t)*vec_last(&tids)
		       : 0;
}

/* Returns early if rt-app ends. */
static struct error *sleep_until(struct supervisor *supervisor, int64_t until_ns)
{
	const struct supervision *supervision = supervisor->supervision;
	int64_t now_ns;

	while (!*supervision->stop && !supervisor->rtapp->ended &&
	       (now_ns = monotonic_ns()) < until_ns) {
		int64_t left_ns = supervisor->started_ns + supervisor->file->length_ns - now_ns;

		notify(supervision->notifier, NOTICE_PROGRESS, "%s, %.0f s left",
		       supervision->activity,
		       round((double)(MAX(left_ns, 0) + supervision->later_ns) / NS_PER_S));
		process_wait(supervisor->rtapp, MIN(until_ns - now_ns, PROGRESS_NS));
	}
	return *supervision->stop ? error_new("interrupted") : NULL;
}

static struct error *apply_to_all(const struct supervisor *supervisor)
{
	AUTO_VEC index_vec tids = { 0 };

	if (setting_is_realtime(supervisor->file->setting))
		scheduling_outrank_settings(supervisor->stop_tid);
	process_list_threads(supervisor->rtapp->pid, &tids);
	vec_each(tid, &tids) {
		if ((pid_t)*tid != supervisor->stop_tid)
			TRY(setting_apply(supervisor->file->setting, (pid_t)*tid));
	}
	return NULL;
}

static struct error *check_all(struct supervisor *supervisor)
{
	const struct setting *setting = supervisor->file->setting;
	AUTO_VEC index_vec tids = { 0 };

	process_list_threads(supervisor->rtapp->pid, &tids);
	vec_each(tid, &tids) {
		if ((pid_t)*tid == supervisor->stop_tid || setting_holds(setting, (pid_t)*tid))
			continue;
		/* A thread that has played all its loops resets its policy just before it ends. */
		TRY(sleep_until(supervisor, monotonic_ns() + APPLY_POLL_NS));
		if (!setting_holds(setting, (pid_t)*tid))
			return error_new(
				"the setting '%s' did not hold: something changed thread %u",
				setting->name, *tid);
	}
	return NULL;
}

/* rt-app sets each thread's policy as that starts, upstream only after the thread's "delay". */
static struct error *hold_to_setting(struct supervisor *supervisor)
{
	struct process *rtapp = supervisor->rtapp;
	int64_t settled_ns = supervisor->supervision->warm_up_ns, check_ns;

	vec_each(task, &supervisor->file->plan->app->tasks)
		settled_ns = MAX(settled_ns, task->delay_us * NS_PER_US + SETTLING_NS);
	while (!rtapp->ended && !(supervisor->stop_tid = find_stop_thread(rtapp->pid)))
		TRY(sleep_until(supervisor, monotonic_ns() + START_POLL_NS));
	supervisor->started_ns = monotonic_ns();
	while (!rtapp->ended && monotonic_ns() < supervisor->started_ns + settled_ns) {
		TRY(apply_to_all(supervisor));
		TRY(sleep_until(supervisor, monotonic_ns() + APPLY_POLL_NS));
	}
	check_ns = supervisor->started_ns + supervisor->file->length_ns - SETTLING_NS;
	TRY(sleep_until(supervisor, check_ns));
	return rtapp->ended ? NULL : check_all(supervisor);
}

struct error *supervise(struct process *rtapp, const struct plan_file *file,
			const struct supervision *supervision)
{
	struct supervisor supervisor = { rtapp, file, supervision, .started_ns = monotonic_ns() };
	struct thread_scheduling own;
	bool raised = setting_is_realtime(file->setting) && scheduling_get(0, &own);
	struct error *error = NULL;

	if (raised)
		scheduling_outrank_settings(0);
	if (setting_changes_threads(file->setting))
		error = hold_to_setting(&supervisor);
	error = error ?: sleep_until(&supervisor, INT64_MAX);
	if (error)
		process_end(rtapp, 0);
	if (raised) {
		/* The slice that was read is the default; setting it would pin it for children. */
		own.runtime_ns = own.policy == SCHED_DEADLINE ? own.runtime_ns : 0;
		scheduling_set(0, own);
	}
	return error;
}
