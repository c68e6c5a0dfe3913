// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/caveats.h"

#include <stdio.h>

#include "core/machine.h"
#include "core/text.h"
#include "emit/dialects.h"
#include "emit/names.h"

enum {
	USUAL_OPEN_FILES = 1024 - 8
};

static void notify_share(const struct notifier *notifier, double share, enum error_code code,
			 const char *what)
{
	if (share >= NOTED_SHARE)
		notify_coded(notifier, NOTICE_NOTE, code, "%.0f%% of %s", 100 * share, what);
}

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
				     "group %s runs as %s: the %s dialect lacks its %s",
				     group->name, policy_name(played.policy), dialect->name,
				     policy_name(traced->policy));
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

static void notify_compromises(const struct lowered *lowered, const struct dialect *dialect,
			       const struct notifier *notifier)
{
	notify_share(notifier, lowered->compromises.cut, ERROR_OTHER,
		     "wake-ups came from a peer but are replayed on timers");
	notify_share(notifier, lowered->compromises.ordered_locks, ERROR_OTHER,
		     "wake-ups are lock hand-overs that are replayed in their traced order");
	notify_share(notifier, lowered->compromises.unqueued,
		     dialect->has_queues || dialect->plays_elsewhere ? ERROR_OTHER
								     : ERROR_DIALECT_LACKS,
		     "wake-ups will find their thread busy, and that work is not queued");
	notify_share(notifier, lowered->shortfall.bursts, ERROR_OTHER,
		     "activations are shorter than rt-app's own cost, and will run longer");
	notify_share(notifier, lowered->shortfall.sleeps, ERROR_OTHER,
		     "waits are shorter than rt-app's timer slack, and will last longer");
	notify_share(notifier, lowered->program.left_out_share, ERROR_OTHER,
		     "the CPU time is in threads that wake too seldom to be replayed");
	notify_share(
		notifier, dialect->has_mechanisms ? 0 : lowered->program.transient_share,
		dialect->plays_elsewhere ? ERROR_OTHER : ERROR_ONLY_IN_C,
		"the CPU time is in short-lived threads; lasting ones play them, and are not born anew");
}

static void notify_size(const struct emitted *emitted, const struct emit_options *options,
			const struct notifier *notifier)
{
	const struct dialect *dialect = options->settings.dialect;
	size_t size = strlen(emitted->text), tasks = 0, threads = 0;

	program_each_task(task, &emitted->lowered.program) {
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
	/* It reads past the end of a CPU set, and so at times past the end of its heap. */
	if (!dialect->has_mechanisms && !dialect->is_simulator &&
	    threads >= (dialect->opens_logs ? CRASHING_THREADS_WITH_LOGS : CRASHING_THREADS))
		notify(notifier, NOTICE_WARNING,
		       "rt-app may die by SIGSEGV with %zu threads: run it with MALLOC_TOP_PAD_=67108864 in its environment, as 'wlsynth run' and 'verify' do",
		       threads);
}

static void notify_affinity(const struct program *program, bool keep_affinity,
			    const struct notifier *notifier)
{
	uint32_t highest = 0;
	bool pinned = false;

	program_each_task(task, program) {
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

	program_each_task(task, program) {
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
		       trace->machine.captured & CAPTURE_STAYS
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

	program_each_task(task, program)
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
	notify_affinity(&emitted->lowered.program, options->settings.keep_affinity, notifier);
	if (options->neighbours)
		notify_neighbours(&emitted->lowered.program, &workload->trace, notifier);
	notify_policies(workload, dialect, notifier);
	if (emitted->lowered.program.cpu_groups.len && dialect->has_mechanisms)
		notify(notifier, NOTICE_NOTE, "the replay makes cgroups, which usually needs root");
	else if (emitted->lowered.program.cpu_groups.len)
		notify_coded(
			notifier, NOTICE_WARNING, ERROR_ONLY_IN_C,
			"the file leaves out the cgroups that weighted or limited the threads");
	notify_compromises(&emitted->lowered, dialect, notifier);
	notify_size(emitted, options, notifier);
	notify_probes(workload->trace.machine.captured, notifier);
	notify_forecast(&emitted->forecast, &emitted->lowered.program, notifier);
	if (options->settings.anonymize)
		notify_anonymous_names(&emitted->lowered.program, &options->settings, notifier);
}
