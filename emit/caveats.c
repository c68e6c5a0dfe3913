// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/caveats.h"

#include "core/machine.h"
#include "core/text.h"

static const double WORTH_SAYING = 0.01;

enum {
	USUAL_OPEN_FILES = 1024 - 8
};

static void notify_share(const struct notifier *notifier, double share, const char *what)
{
	if (share >= WORTH_SAYING)
		notify(notifier, NOTICE_NOTE, "%.0f%% of %s", 100 * share, what);
}

static void notify_policies(const struct plan *plan, const struct notifier *notifier)
{
	const struct workload *workload = plan->ctx.workload;
	enum dialect dialect = plan->options->settings.dialect;
	const char *privileged = NULL;

	vec_each(group, &workload->grouping.groups) {
		const struct sched_params *traced =
			&workload->trace.threads.at[group->threads.at[0]].sched;
		struct sched_params played = dialect_sched(dialect, traced),
				    at_best = dialect_sched(DIALECT_UPSTREAM, traced);
		const char *remedy =
			sched_params_equal(&played, &at_best) ? "" : "; --dialect upstream has it";

		if (played.policy != traced->policy)
			notify(notifier, NOTICE_WARNING,
			       "group %s runs as %s: the %s dialect lacks its %s%s", group->name,
			       policy_name(played.policy), dialect_name(dialect),
			       policy_name(traced->policy), remedy);
		if (played.util_min != traced->util_min || played.util_max != traced->util_max)
			notify(notifier, NOTICE_WARNING,
			       "group %s runs unclamped: the %s dialect lacks its utilisation clamp%s",
			       group->name, dialect_name(dialect), remedy);
		if (!privileged && sched_needs_root(&played))
			privileged = group->name;
	}
	if (privileged)
		notify(notifier, NOTICE_NOTE,
		       "the replay needs root (CAP_SYS_NICE) to set the policy or priority of group %s",
		       privileged);
}

/* The share of the work done by lasting threads that are in no window, and so have no task. */
static double left_out_share(const struct plan *plan, const struct script *script)
{
	const struct workload *workload = plan->ctx.workload;
	const struct grouping *grouping = &workload->grouping;
	AUTO_FREE bool *plays = NEW(bool, workload->trace.threads.len);
	AUTO_FREE bool *group_plays = NEW(bool, grouping->groups.len);
	double left_ns = 0;

	vec_each(task, &script->tasks) {
		uint32_t group = grouping->group_of[task->thread];

		plays[task->thread] = task->waits_per_s || task_has(task, OP_RUN);
		group_plays[group] |= plays[task->thread] &&
				      (task->pooled || grouping->groups.at[group].transient);
	}
	vec_each(group, &grouping->groups) {

		vec_each(id, &group->threads)
			left_ns += plays[*id] || group_plays[group - grouping->groups.at]
					   ? 0
					   : workload->summary.threads.at[*id].run_ns;
	}
	return ratio(left_ns, workload->summary.run_ns);
}

static double transient_share(const struct workload *workload)
{
	double run_ns = 0;

	vec_each(group, &workload->grouping.groups)
		run_ns += group->transient ? group->totals.run_ns : 0;
	return ratio(run_ns, workload->summary.run_ns);
}

static void notify_encodings(const struct plan *plan, const struct notifier *notifier)
{
	double cut = 0, ordered = 0, unqueued = 0;

	vec_each(act, &plan->plans) {
		const struct draft *draft = &act->drafts.at[0];
		double share =
			ratio(act->component.activations, plan->ctx.workload->summary.activations);

		cut += share * draft->script.compromises.cut;
		ordered += share * draft->script.compromises.ordered_locks;
		unqueued += share * draft->unqueued;
	}
	notify_share(notifier, cut, "wake-ups came from a peer but are replayed on timers");
	notify_share(notifier, ordered,
		     "wake-ups are lock hand-overs that are replayed in their traced order");
	if (plan->options->settings.dialect == DIALECT_1_0)
		notify_share(
			notifier, unqueued,
			"wake-ups will find their thread busy, and the 1.0 dialect cannot queue that work as the program did; use --dialect upstream if you can");
	else
		notify_share(notifier, unqueued,
			     "wake-ups will find their thread busy, and that work is not queued");
}

static void notify_size(const struct plan *plan, const struct script *script,
			const struct notifier *notifier)
{
	const struct plan_options *options = plan->options;
	size_t size = options->exact ? 0
				     : rtapp_file_size(script, &plan->ctx.workload->grouping,
						       &options->settings);
	size_t threads = 0;

	vec_each(task, &script->tasks)
		threads += task->instances;
	if (size > options->max_size)
		notify(notifier, NOTICE_WARNING,
		       "the file takes %s, more than --max-size %s: its %zu threads in %zu tasks need that much",
		       text_size(size).text, text_size(options->max_size).text, threads,
		       script->tasks.len);
	if (options->settings.dialect == DIALECT_1_0 && threads > USUAL_OPEN_FILES)
		notify(notifier, NOTICE_NOTE,
		       "rt-app 1.0 opens a file for each thread: run it after 'ulimit -n %zu'",
		       threads + 16);
}

static void notify_affinity(const struct plan *plan, const struct script *script,
			    const struct notifier *notifier)
{
	uint32_t highest = 0;
	bool pinned = false;

	vec_each(task, &script->tasks) {
		AUTO_VEC index_vec cpus = { 0 };

		cpu_list_parse(plan->ctx.workload->trace.threads.at[task->thread].affinity, &cpus);
		pinned |= cpus.len > 0;
		highest = MAX(highest, cpus.len ? *vec_last(&cpus) : 0);
	}
	if (pinned && plan->options->settings.keep_affinity)
		notify(notifier, NOTICE_NOTE,
		       "the replay is pinned, and needs a machine with a CPU %u", highest);
	else if (pinned)
		notify(notifier, NOTICE_NOTE,
		       "some threads were pinned to CPUs; --keep-affinity pins the replay too");
}

void finish_plan(const struct plan *plan, struct script *script, const struct notifier *notifier)
{
	struct shortfall shortfall = plan_assemble(plan, script);

	notify_affinity(plan, script, notifier);
	notify_policies(plan, notifier);
	notify_encodings(plan, notifier);
	notify_share(notifier, shortfall.bursts,
		     "activations are shorter than rt-app's own cost, and will run longer");
	notify_share(notifier, shortfall.sleeps,
		     "waits are shorter than rt-app's timer slack, and will last longer");
	notify_share(notifier, left_out_share(plan, script),
		     "the CPU time is in threads that wake too seldom to be replayed");
	notify_share(
		notifier, transient_share(plan->ctx.workload),
		"the CPU time is in short-lived threads; lasting ones play them, and are not born anew");
	notify_size(plan, script, notifier);
}
