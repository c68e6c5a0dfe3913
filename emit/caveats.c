// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/caveats.h"

#include <math.h>
#include <stdio.h>

#include "core/machine.h"
#include "core/text.h"
#include "emit/names.h"
#include "emit/rtapp/writer.h"
#include "model/metrics/profile.h"

static void notify_policies(const struct workload *workload, const struct dialect *dialect,
			    const struct notifier *notifier)
{
	const char *privileged = NULL;

	vec_each(group, &workload->grouping.groups) {
		const struct sched_params *traced =
			&workload->trace.threads.at[group->threads.at[0]].sched;
		struct sched_params played = dialect_sched(dialect, traced),
				    at_best = dialect_sched(richest_dialect(), traced);
		enum error_code code =
			dialect->plays_elsewhere || sched_params_equal(&played, &at_best)
				? ERROR_OTHER
				: ERROR_DIALECT_LACKS;

		if (played.policy != traced->policy)
			notify_coded(notifier, NOTICE_WARNING, code,
				     "group %s runs as %s: the %s dialect lacks its %s%s",
				     group->name, policy_name(played.policy), dialect->name,
				     policy_name(traced->policy),
				     code == ERROR_DIALECT_LACKS
					     ? ", which only 'wlsynth run' restores"
					     : "");
		if (played.util_min != traced->util_min || played.util_max != traced->util_max)
			notify_coded(
				notifier, NOTICE_WARNING, code,
				"group %s runs unclamped: the %s dialect lacks its utilisation clamp",
				group->name, dialect->name);
		if (!privileged && !dialect->is_simulator &&
		    (policy_is_realtime(played.policy) || played.priority < 0))
			privileged = group->name;
	}
	if (privileged)
		notify(notifier, NOTICE_NOTE,
		       "the replay needs root (CAP_SYS_NICE) to set the policy or priority of group %s",
		       privileged);
}

/* A receiver that a signal finds busy never does that work. */
static void notify_losses(const struct emitted *emitted, const struct workload *workload,
			  const struct dialect *dialect, const struct notifier *notifier)
{
	const struct program *program = &emitted->program;
	double lossy = 0, all = 0, transient_ns = 0;

	vec_each(task, &program->tasks) {
		const struct step *first = task->phases.at[0].steps.at;
		double load = emitted->dry_run.loads.at[task - program->tasks.at];

		all += load;
		if (first->kind == STEP_RECEIVE &&
		    program->queues.at[first->target].kind == QUEUE_SIGNAL)
			lossy += fmax(task->load - load, 0);
	}
	if (lossy > NOTED_SHARE * (all + lossy))
		notify_coded(notifier, NOTICE_NOTE,
			     dialect->plays_elsewhere ? ERROR_OTHER : ERROR_DIALECT_LACKS,
			     "%.0f%% of the work will find its threads busy, and is not queued",
			     100 * lossy / (all + lossy));
	vec_each(group, &workload->grouping.groups)
		transient_ns += group->transient ? group->totals.run_ns : 0;
	if (!dialect->has_mechanisms && transient_ns > NOTED_SHARE * workload->summary.run_ns)
		notify_coded(
			notifier, NOTICE_NOTE,
			dialect->plays_elsewhere ? ERROR_OTHER : ERROR_ONLY_IN_C,
			"%.0f%% of the CPU time is in short-lived threads; lasting ones play them, and are not born anew",
			100 * transient_ns / workload->summary.run_ns);
}

static void notify_spinning(const struct workload *workload, const struct dialect *dialect,
			    const struct notifier *notifier)
{
	double spin_ns = 0;

	vec_each(lock, &workload->contention.locks)
		spin_ns += lock->totals.spin_ns;
	if (!dialect->has_mechanisms && spin_ns > NOTED_SHARE * workload->summary.run_ns)
		notify_coded(
			notifier, NOTICE_NOTE, ERROR_ONLY_IN_C,
			"%.0f%% of the CPU time is spinning; the %s dialect plays it as work, which a preempted lock holder does not lengthen",
			100 * spin_ns / workload->summary.run_ns, dialect->name);
}

static double program_load(const struct program *program, const struct dry_run *run)
{
	double sum = 0;

	vec_each(task, &program->tasks)
		sum += program->groups.at[task->group].is_neighbour
			       ? 0
			       : run->loads.at[task - program->tasks.at];
	return sum;
}

static void notify_resized(const struct workload *workload, const struct thread_count *count,
			   const struct notifier *notifier)
{
	const struct station *station = workload->network.stations.at;
	const struct group *groups = workload->grouping.groups.at;

	while (strcmp(groups[station->group].name, count->group) != 0)
		station++;
	if (station->trigger == TRIGGER_NONE)
		notify(notifier, NOTICE_WARNING,
		       "group %s is idle, and so are the %u threads that it gets", count->group,
		       count->threads);
	else
		notify(notifier, NOTICE_NOTE, "group %s goes from %zu to %u threads, %s",
		       count->group, groups[station->group].threads.len, count->threads,
		       station_shares_work(station) ? "which share its work"
						    : "and each brings its own work");
}

static void notify_what_ifs(const struct emitted *emitted, const struct workload *workload,
			    const struct what_ifs *what_ifs, const struct notifier *notifier)
{
	const struct program *program = &emitted->program;
	const struct summary *summary = &workload->summary;
	CLEANUP(dry_run_deinit) struct dry_run unhindered = { 0 };
	double pace, needed;

	if (what_ifs->work == 1 && what_ifs->rate == 1 && !what_ifs_resize(what_ifs))
		return;
	dry_run(&unhindered, program, UINT32_MAX, span_length(summary->span) / what_ifs->rate);
	pace = ratio(unhindered.units_per_s, program->unit.per_s);
	needed = fmax(ceil(program_load(program, &unhindered) - NOTED_SHARE), 1);
	vec_each(count, &what_ifs->threads)
		notify_resized(workload, count, notifier);
	notify(notifier, NOTICE_NOTE,
	       "predicted load: %.1f%% of a CPU as traced, %.1f%% on %u CPU%s after the what-ifs; the file needs %.0f CPU%s",
	       100 * summary_share(summary, summary->run_ns),
	       100 * program_load(program, &emitted->dry_run), program->cpus,
	       program->cpus == 1 ? "" : "s", needed, needed == 1 ? "" : "s");
	if (what_ifs->rate == 1 || what_ifs_resize(what_ifs))
		return;
	if (program->unit.loop == LOOP_CLOSED &&
	    relative_gap(pace, what_ifs->rate) > MISSED_RATE_GAP)
		notify(notifier, NOTICE_WARNING,
		       "even with CPUs to spare, it goes at %.2f times its traced rate, not %g: the loop is closed, so new work comes only as fast as the last is done",
		       pace, what_ifs->rate);
	vec_each(task, &program->tasks) {
		if (program->unit.loop == LOOP_OPEN && task->load > task->instances &&
		    !task->is_born && task_has(task, STEP_RECEIVE) + task_has(task, STEP_TICK)) {
			notify(notifier, NOTICE_WARNING,
			       "even with CPUs to spare, group %s cannot keep up: its threads are busy all the time",
			       program->groups.at[task->group].name);
			break;
		}
	}
}

static void notify_size(const struct emitted *emitted, const struct emit_options *options,
			const struct notifier *notifier)
{
	const struct dialect *dialect = options->settings.dialect;
	size_t size = strlen(emitted->text), tasks = 0, threads = 0;

	vec_each(task, &emitted->program.tasks) {
		tasks++;
		threads += task->instances;
	}
	if (!options->exact && size > options->max_size)
		notify_coded(
			notifier, NOTICE_WARNING, ERROR_FILE_TOO_LARGE,
			"the file takes %s, more than the %s allowed: its %zu threads in %zu tasks need that much",
			text_size(size).text, text_size(options->max_size).text, threads, tasks);
	if (dialect->opens_logs && threads > USUAL_OPEN_FILES)
		notify(notifier, NOTICE_NOTE,
		       "rt-app %s opens a file for each thread: run it after 'ulimit -n %zu'",
		       dialect->name, threads + 16);
	if (rtapp_needs_cpu_lists(&emitted->program, dialect))
		notify(notifier, NOTICE_NOTE,
		       "rt-app would crash with %zu threads unless each task lists its CPUs; edit \"cpus\" for a machine with other CPUs",
		       threads);
}

static void notify_affinity(const struct program *program, bool keep_affinity,
			    const struct notifier *notifier)
{
	uint32_t highest = 0;
	bool pinned = false;

	vec_each(task, &program->tasks) {
		AUTO_VEC index_vec cpus = { 0 };

		cpu_list_parse(task->affinity, &cpus);
		pinned |= cpus.len > 0;
		highest = MAX(highest, cpus.len ? *vec_last(&cpus) : 0);
	}
	if (pinned && keep_affinity)
		notify(notifier, NOTICE_NOTE,
		       "the replay is pinned, and needs a machine with a CPU %u", highest);
	else if (pinned)
		notify_coded(notifier, NOTICE_NOTE, ERROR_AFFINITY_DROPPED,
			     "some threads were pinned to CPUs");
}

static void notify_neighbours(const struct program *program, const struct trace *trace,
			      const struct notifier *notifier)
{
	size_t count = 0;
	bool needs_root = false;

	vec_each(task, &program->tasks) {
		if (!program->groups.at[task->group].is_neighbour)
			continue;
		count++;
		needs_root |= policy_is_realtime(task->sched.policy) || task->sched.priority < 0;
	}
	if (count)
		notify(notifier, NOTICE_NOTE, "%zu neighbour%s added%s", count,
		       count == 1 ? " was" : "s were",
		       needs_root ? ", at priorities that need root (CAP_SYS_NICE)" : "");
	else
		notify(notifier, NOTICE_WARNING, "no neighbour was added: %s",
		       trace->machine.captured & CAPTURE_INTERVALS
			       ? "no untraced task delayed the program"
			       : "the trace is from an earlier wlsynth, which did not record them");
}

static void notify_probes(uint32_t captured, const struct notifier *notifier)
{
	static const struct {
		enum capture capture;
		const char *name;
	} probes[] = { { CAPTURE_SYSCALLS, "system calls" },
		       { CAPTURE_STACKS, "stacks" },
		       { CAPTURE_MEMORY, "memory" } };
	char names[64] = "";

	for (size_t i = 0, length = 0; i < ARRAY_SIZE(probes); i++) {
		if (captured & probes[i].capture)
			length += snprintf(names + length, sizeof(names) - length, "%s%s",
					   length ? " and " : "", probes[i].name);
	}
	if (*names)
		notify(notifier, NOTICE_WARNING,
		       "the time of the probes for %s is replayed as the program's work; for a true load, trace again without them",
		       names);
}

/* For the sender, who will be asked about the file's names. */
static void notify_anonymous_names(const struct program *program,
				   const struct file_settings *settings,
				   const struct notifier *notifier)
{
	AUTO_FREE bool *has_task = NEW(bool, program->groups.len);

	vec_each(task, &program->tasks)
		has_task[task->group] = true;
	for (uint32_t group = 0; group < program->groups.len; group++) {
		if (has_task[group])
			notify(notifier, NOTICE_NOTE, "%s stands for %s",
			       label_group(program, settings, group).text,
			       program->groups.at[group].name);
	}
}

void notify_caveats(const struct emitted *emitted, const struct workload *workload,
		    const struct emit_options *options, const struct notifier *notifier)
{
	const struct dialect *dialect = options->settings.dialect;

	if (dialect->drops)
		notify(notifier, NOTICE_NOTE, "the %s dialect drops %s", dialect->name,
		       dialect->drops);
	notify_affinity(&emitted->program, options->settings.keep_affinity, notifier);
	if (options->neighbours)
		notify_neighbours(&emitted->program, &workload->trace, notifier);
	notify_policies(workload, dialect, notifier);
	if (emitted->program.cpu_groups.len && dialect->has_mechanisms)
		notify(notifier, NOTICE_NOTE, "the replay makes cgroups, which usually needs root");
	else if (emitted->program.cpu_groups.len)
		notify_coded(
			notifier, NOTICE_WARNING, ERROR_ONLY_IN_C,
			"the file leaves out the cgroups that weighted or limited the threads");
	notify_losses(emitted, workload, dialect, notifier);
	notify_spinning(workload, dialect, notifier);
	if (workload->unit.kind == UNIT_WORK)
		notify(notifier, NOTICE_NOTE,
		       "no unit of work shows in the trace, so the replay counts the CPU time of its busiest group");
	notify_size(emitted, options, notifier);
	notify_probes(workload->trace.machine.captured, notifier);
	notify_what_ifs(emitted, workload, &options->what_ifs, notifier);
	if (options->settings.anonymize)
		notify_anonymous_names(&emitted->program, &options->settings, notifier);
}
