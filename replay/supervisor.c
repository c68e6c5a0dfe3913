// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/supervisor.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "core/file.h"
#include "core/table.h"
#include "core/text.h"

#define PROGRESS_NS (500 * NS_PER_MS)
#define START_POLL_NS (5 * NS_PER_MS)
#define APPLY_POLL_NS (20 * NS_PER_MS)
#define SETTLING_NS (100 * NS_PER_MS)
/* Before the span's end, when the threads are last looked at. */
#define LAST_LOOK_NS (50 * NS_PER_MS)
/* Of the CPU time of the threads that it names: a nice value that reaches less has no effect. */
#define LEAST_FAIR_SHARE 0.1

enum {
	PAUSE_PER_LOOK = 100 /* times as long as a look at a program's threads took */
};

struct watched_thread {
	struct live_thread thread;
	double first[USAGE_COUNT], last[USAGE_COUNT];
	bool is_fair, is_in_own_cgroup;
	UT_hash_handle hh;
};

struct supervisor {
	struct process *player;
	const struct supervision *supervision;
	bool is_program;
	int64_t started_ns;
	index_vec bystanders; /* the children that were there before the player */
	struct watched_thread *watched;
	int64_t looks_ns[2];	/* the first and the last */
	double neighbour_ns[2]; /* its CPU time then */
};

static bool is_last_thread(const struct supervisor *supervisor, const struct live_thread *thread)
{
	const char *name = supervisor->supervision->last_thread;

	return name && text_starts_with(thread->name, name);
}

/* A file's main thread only starts the others. A program's orphans come to this process. */
static live_thread_vec list_threads(const struct supervisor *supervisor)
{
	AUTO_VEC index_vec children = { 0 };
	live_thread_vec threads = { 0 };
	pid_t pid = supervisor->player->pid;

	threads_list(&threads, pid, true);
	if (!supervisor->is_program && threads.len)
		memmove(threads.at, threads.at + 1, --threads.len * sizeof(*threads.at));
	if (supervisor->is_program)
		process_list_children(&children);
	vec_each(child, &children) {
		if ((pid_t)*child != pid && !indices_hold(&supervisor->bystanders, *child) &&
		    getpgid((pid_t)*child) != supervisor->supervision->beside)
			threads_list(&threads, (pid_t)*child, true);
	}
	return threads;
}

/* Returns early if the player ends. */
static struct error *sleep_until(struct supervisor *supervisor, int64_t until_ns)
{
	const struct supervision *supervision = supervisor->supervision;
	int64_t end_ns =
			supervisor->started_ns + supervision->warm_up_ns + supervision->duration_ns,
		now_ns;

	while (!*supervision->stop && !supervisor->player->ended &&
	       (now_ns = monotonic_ns()) < until_ns) {
		notify(supervision->notifier, NOTICE_PROGRESS,
		       supervisor->is_program ? "%s" : "%s, %.0f s left", supervision->activity,
		       round((double)(MAX(end_ns - now_ns, 0) + supervision->later_ns) / NS_PER_S));
		process_wait(supervisor->player, MIN(until_ns - now_ns, PROGRESS_NS));
	}
	return *supervision->stop ? error_new("interrupted") : NULL;
}

/* A program's thread has the parameters of its creator, which may be of another group. */
static void undo_inheritance(const struct setting *setting, const struct live_thread *thread,
			     struct thread_params *wanted)
{
	struct thread_params now, own;

	if (!setting->groups.len || !params_read(thread->tid, &now) || !params_read(0, &own))
		return;
	own.policy = SCHED_OTHER;
	own.slice_ns = 0;
	vec_each(group, &setting->groups) {
		struct thread_params other = params_missing(&group->params, &now), restored = own;

		restored.has_policy = group->params.has_policy && !other.has_policy;
		restored.has_nice = group->params.has_nice && !other.has_nice;
		restored.has_slice = group->params.has_slice && !other.has_slice;
		restored.has_cpus = group->params.has_cpus && !other.has_cpus;
		params_merge(&restored, wanted);
		*wanted = restored;
	}
}

static struct error *apply_to_all(const struct supervisor *supervisor,
				  const live_thread_vec *threads)
{
	const struct setting *setting = supervisor->supervision->setting;

	vec_each(thread, threads) {
		struct thread_params wanted =
			params_for_thread(setting, supervisor->supervision->tasks, thread->name);

		if (supervisor->is_program)
			undo_inheritance(setting, thread, &wanted);
		if (!is_last_thread(supervisor, thread))
			TRY(params_apply(&wanted, thread->tid, setting->name));
		else if (setting_is_realtime(setting))
			scheduling_outrank_settings(thread->tid);
	}
	return NULL;
}

/* A cpuset may narrow the CPUs, and the default slice has no one value. */
static bool holds(const struct supervision *supervision, const struct live_thread *thread)
{
	struct thread_params wanted = params_for_thread(supervision->setting, supervision->tasks,
							thread->name),
			     now;
	cpu_set_t allowed;

	if (!params_read(thread->tid, &now))
		return true;
	CPU_AND(&allowed, &now.cpus, &wanted.cpus);
	wanted.has_cpus &= !CPU_EQUAL(&allowed, &now.cpus);
	wanted.has_slice &= wanted.slice_ns > 0;
	wanted = params_missing(&wanted, &now);
	return !params_name_any(&wanted);
}

static struct error *check_all(struct supervisor *supervisor, const live_thread_vec *threads)
{
	vec_each(thread, threads) {
		if (is_last_thread(supervisor, thread) || holds(supervisor->supervision, thread))
			continue;
		/* A thread that has played all its loops resets its policy just before it ends. */
		TRY(sleep_until(supervisor, monotonic_ns() + APPLY_POLL_NS));
		if (!holds(supervisor->supervision, thread))
			return error_new(
				"the setting '%s' did not hold: something changed the thread %s",
				supervisor->supervision->setting->name, thread->name);
	}
	return NULL;
}

static double neighbour_ns(pid_t beside)
{
	AUTO_VEC live_thread_vec threads = { 0 };
	double totals[USAGE_COUNT], sum_ns = 0;

	if (beside)
		threads_list(&threads, beside, true);
	vec_each(thread, &threads)
		sum_ns += thread_read_usage(thread, totals) ? totals[USAGE_RUN] : 0;
	return sum_ns;
}

/* A thread that is new after the first look counts from its birth. */
static void look_at(struct supervisor *supervisor, const live_thread_vec *threads)
{
	const struct setting *setting = supervisor->supervision->setting;
	bool is_later = supervisor->looks_ns[0],
	     weighs_cgroups = setting->beside &&
			      (setting->all.has_nice || setting->all.policy == SCHED_IDLE);
	AUTO_FREE char *own_cgroup = weighs_cgroups ? file_read_text("/proc/self/cgroup") : NULL;

	supervisor->looks_ns[is_later] = monotonic_ns();
	supervisor->neighbour_ns[is_later] = neighbour_ns(supervisor->supervision->beside);
	vec_each(thread, threads) {
		AUTO_FREE char *cgroup = own_cgroup ? thread_read_file(thread, "cgroup") : NULL;
		struct watched_thread *watched;
		struct thread_scheduling now;
		double totals[USAGE_COUNT];

		if (is_last_thread(supervisor, thread) || !thread_read_usage(thread, totals) ||
		    !scheduling_get(thread->tid, &now))
			continue;
		HASH_FIND_INT(supervisor->watched, &thread->tid, watched);
		if (!watched) {
			watched = NEW(struct watched_thread, 1);
			watched->thread = *thread;
			HASH_ADD_INT(supervisor->watched, thread.tid, watched);
		}
		watched->thread = *thread;
		watched->is_fair = policy_is_fair(now.policy);
		watched->is_in_own_cgroup = cgroup && strcmp(cgroup, own_cgroup) != 0;
		memcpy(watched->last, totals, sizeof(totals));
		if (!is_later)
			memcpy(watched->first, totals, sizeof(totals));
	}
}

static struct error *await_last_thread(struct supervisor *supervisor)
{
	while (supervisor->supervision->last_thread && !supervisor->player->ended) {
		AUTO_VEC live_thread_vec threads = list_threads(supervisor);

		if (threads.len && is_last_thread(supervisor, vec_last(&threads)))
			break;
		TRY(sleep_until(supervisor,
				monotonic_ns() + START_POLL_NS * (1 + (int64_t)threads.len / 100)));
	}
	supervisor->started_ns = monotonic_ns();
	return NULL;
}

/* A file's threads set their own parameters as they start, so a setting is applied again and again.
 */
static struct error *watch_file(struct supervisor *supervisor)
{
	const struct supervision *supervision = supervisor->supervision;
	int64_t from_ns, to_ns, settled_ns;
	AUTO_VEC live_thread_vec threads = { 0 };

	TRY(await_last_thread(supervisor));
	from_ns = supervisor->started_ns + supervision->warm_up_ns;
	to_ns = from_ns + supervision->duration_ns - LAST_LOOK_NS;
	settled_ns = supervisor->started_ns + supervision->settling_ns + SETTLING_NS;
	do {
		int64_t now_ns = monotonic_ns();

		free(threads.at);
		threads = list_threads(supervisor);
		TRY(apply_to_all(supervisor, &threads));
		if (now_ns >= from_ns && !supervisor->looks_ns[0])
			look_at(supervisor, &threads);
		TRY(sleep_until(supervisor, now_ns < settled_ns
						    ? monotonic_ns() + APPLY_POLL_NS
						    : MIN(monotonic_ns() + PROGRESS_NS, from_ns)));
	} while (!supervisor->player->ended &&
		 monotonic_ns() < MIN(MAX(from_ns, settled_ns), to_ns));
	if (!supervisor->looks_ns[0])
		look_at(supervisor, &threads);
	/* With many threads, a look takes long. */
	TRY(sleep_until(supervisor, to_ns - (int64_t)threads.len * 100 * NS_PER_US));
	free(threads.at);
	threads = list_threads(supervisor);
	look_at(supervisor, &threads);
	return check_all(supervisor, &threads);
}

/* Most threads appear early, so it looks less and less often. */
static struct error *watch_program(struct supervisor *supervisor)
{
	look_at(supervisor, &(live_thread_vec){ 0 });
	for (int64_t pause_ns = NS_PER_MS; !supervisor->player->ended;) {
		int64_t start_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
		AUTO_VEC live_thread_vec threads = list_threads(supervisor);

		if (monotonic_ns() > supervisor->started_ns + supervisor->supervision->timeout_ns)
			return error_coded(
				ERROR_PROGRAM_HUNG,
				"the command hung, or is slow: it had not ended after %s",
				text_duration((double)supervisor->supervision->timeout_ns).text);
		if (process_wants_terminal(supervisor->player))
			return error_new("the command wants the terminal, which it cannot have");
		TRY(apply_to_all(supervisor, &threads));
		look_at(supervisor, &threads);
		pause_ns = MIN(
			2 * pause_ns,
			MAX(APPLY_POLL_NS,
			    PAUSE_PER_LOOK * (read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns)));
		TRY(sleep_until(supervisor, monotonic_ns() + pause_ns));
	}
	return NULL;
}

/* `group` is NULL for what the setting names for every thread. */
static struct error *check_effect(const struct supervisor *supervisor, const char *group,
				  const struct thread_params *params)
{
	const struct supervision *supervision = supervisor->supervision;
	double run_ns = 0, fair_ns = 0, apart_ns = 0;
	bool is_found = !group;

	for (const struct watched_thread *each = supervisor->watched; each; each = each->hh.next) {
		double own_ns = each->last[USAGE_RUN] - each->first[USAGE_RUN];

		if (group && !group_has_thread(group, supervision->tasks, each->thread.name))
			continue;
		is_found = true;
		run_ns += own_ns;
		fair_ns += each->is_fair ? own_ns : 0;
		apart_ns += each->is_in_own_cgroup ? own_ns : 0;
	}
	if (!is_found && supervisor->watched)
		return error_coded(
			ERROR_NO_EFFECT,
			"the setting '%s' has no effect on '%s': no lasting thread is of that group",
			supervision->setting->name, group);
	if ((params->has_nice || params->has_slice) && fair_ns < LEAST_FAIR_SHARE * run_ns)
		return error_coded(
			ERROR_NO_EFFECT,
			"the setting '%s' has no effect: the threads are real-time (SCHED_FIFO, SCHED_RR or SCHED_DEADLINE) or SCHED_IDLE, and so have no nice value or slice; name a policy or a group too",
			supervision->setting->name);
	if (!group && apart_ns > (1 - LEAST_FAIR_SHARE) * run_ns)
		return error_coded(
			ERROR_NO_EFFECT,
			"the setting '%s' has no effect against the command beside it: the threads are in another cgroup, and only that cgroup's weight counts",
			supervision->setting->name);
	return NULL;
}

/* A program's threads are grouped by their names, without the numbers at the end. */
static void sum_usage(const struct supervisor *supervisor, struct outcome *outcome)
{
	double seconds = (double)(supervisor->looks_ns[1] - supervisor->looks_ns[0]) / NS_PER_S;

	if (seconds * NS_PER_S < LAST_LOOK_NS)
		return;
	outcome->score.neighbour_cpus =
		fmax(supervisor->neighbour_ns[1] - supervisor->neighbour_ns[0], 0) / NS_PER_S /
		seconds;
	for (struct watched_thread *each = supervisor->watched; each; each = each->hh.next) {
		const struct played_task *task =
			find_played_task(supervisor->supervision->tasks, each->thread.name);
		char *name = each->thread.name;
		struct group_usage *usage;

		if (!task && each->last[USAGE_RUN] == each->first[USAGE_RUN])
			continue;
		for (size_t end = strlen(name); end > 1 && (isdigit((unsigned char)name[end - 1]) ||
							    strchr(" -_#:/.", name[end - 1]));)
			name[--end] = '\0';
		usage = usage_find(&outcome->groups, task ? task->group : name);
		for (enum usage_kind kind = 0; kind < USAGE_COUNT; kind++)
			usage->amounts[kind] += (each->last[kind] - each->first[kind]) / seconds;
	}
}

static struct error *watch(struct supervisor *supervisor, struct outcome *outcome)
{
	const struct setting *setting = supervisor->supervision->setting;

	TRY(supervisor->is_program ? watch_program(supervisor) : watch_file(supervisor));
	TRY(check_effect(supervisor, NULL, &setting->all));
	vec_each(group, &setting->groups)
		TRY(check_effect(supervisor, group->name, &group->params));
	sum_usage(supervisor, outcome);
	return sleep_until(supervisor, INT64_MAX);
}

struct error *supervise(struct process *player, const struct supervision *supervision,
			struct outcome *outcome)
{
	struct supervisor supervisor = { player, supervision, !supervision->duration_ns,
					 monotonic_ns() };
	struct thread_scheduling own;
	bool is_raised = setting_is_realtime(supervision->setting) && scheduling_get(0, &own);
	struct error *error;

	process_list_children(&supervisor.bystanders);
	if (is_raised)
		scheduling_outrank_settings(0);
	error = watch(&supervisor, outcome);
	if (error)
		process_end(player, 0);
	if (is_raised) {
		/* The slice that was read is the default; setting it would pin it for children. */
		own.runtime_ns = own.policy == SCHED_DEADLINE ? own.runtime_ns : 0;
		scheduling_set(0, own);
	}
	table_take_each(each, supervisor.watched)
		free(each);
	vec_free(&supervisor.bystanders);
	return error;
}

struct error *supervised_start(struct process *player, struct process_options options,
			       const struct supervision *supervision)
{
	const struct setting *setting = supervision->setting;
	struct error *error;

	options.resets_policy = true;
	options.cpus = setting->all.has_cpus ? &setting->all.cpus : NULL;
	options.cgroup_fd = supervision->cgroup_fd;
	options.watchdog_fd = supervision->watchdog_fd;
	error = process_start(player, &options);
	if (!error || error->errnum != EINVAL || !options.cpus)
		return error;
	error_free(error);
	return error_new("none of the CPUs of '%s' can be used here", setting->name);
}
