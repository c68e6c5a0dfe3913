// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/workload.h"

#include "core/text.h"
#include "model/analysis/futexes.h"
#include "model/analysis/roles.h"

/* Encoding and pairing them takes time that grows with their square. */
enum {
	MOST_GROUPS = 1 << 13
};

static struct error *find_groups(struct workload *workload, struct span span)
{
	CLEANUP(summary_deinit) struct summary whole = { 0 };
	struct summary *summary = &workload->summary;
	bool is_part = span_length(span) < workload->trace.duration_ns;

	TRY(summary_init(summary, &workload->trace, span, is_part ? &whole : NULL));
	if (find_misread_futexes(summary, &workload->trace.misread_futexes)) {
		summary_deinit(summary);
		summary_deinit(&whole);
		TRY(summary_init(summary, &workload->trace, span, is_part ? &whole : NULL));
	}
	grouping_init(&workload->grouping, summary, is_part ? &whole : summary);
	return NULL;
}

struct error *workload_find_network(struct workload *workload)
{
	const char *name = workload->hints.unit_group;
	uint32_t group = NONE;

	if (name)
		TRY(find_group(&workload->grouping, name, &group));
	if (name && workload->grouping.groups.at[group].idle)
		return error_new("group %s is idle, so it has nothing to count", name);
	unit_deinit(&workload->unit);
	network_deinit(&workload->network);
	network_init(&workload->network, &workload->grouping, &workload->contention,
		     &workload->hints);
	find_unit(&workload->unit, &workload->network, group);
	return NULL;
}

struct error *workload_analyse(struct workload *workload, struct span wanted,
			       const struct notifier *notifier)
{
	struct trace *trace = &workload->trace;

	if (wanted.from_ns && wanted.from_ns >= trace->duration_ns)
		return error_coded(ERROR_SPAN_TOO_LATE, "%s lasts only %s", trace->name,
				   text_duration(trace->duration_ns).text);
	wanted.to_ns = MIN(wanted.to_ns, trace->duration_ns);
	if (!wanted.from_ns && wanted.to_ns > trace->start_up_ns)
		wanted.from_ns = trace->start_up_ns;
	TRY(find_groups(workload, wanted));
	trace_focus(trace, wanted);
	TRY(assign_roles(&workload->grouping));
	contention_init(&workload->contention, trace, &workload->grouping);
	TRY(workload_find_network(workload));
	stack_profile_init(&workload->stack_profile, trace, &workload->grouping);
	trace_check(trace);
	trace_warn(trace, notifier);
	if (workload->stack_profile.partial)
		notify(notifier, NOTICE_WARNING,
		       "%s has more distinct stacks than wlsynth holds; some are left out",
		       trace->name);
	return NULL;
}

struct error *workload_open(struct workload *workload, const char *path, struct span wanted,
			    const struct notifier *notifier)
{
	TRY(trace_open(&workload->trace, path));
	return workload_analyse(workload, wanted, notifier);
}

struct error *workload_expect_activity(const struct workload *workload)
{
	bool whole = span_length(workload->summary.span) >=
		     workload->trace.duration_ns - workload->trace.start_up_ns;

	if (workload->grouping.groups.len > MOST_GROUPS)
		return error_coded(
			ERROR_TOO_MANY_GROUPS,
			"%s has %zu groups of threads, and %d is the most that can be replayed or compared",
			workload->trace.name, workload->grouping.groups.len, MOST_GROUPS);
	vec_each(group, &workload->grouping.groups) {
		if (group->role != ROLE_IDLE && group->totals.run_ns)
			return NULL;
	}
	return error_coded(whole ? ERROR_OTHER : ERROR_SPAN_IDLE,
			   "%s has no activity: its threads only waited%s", workload->trace.name,
			   whole ? "; trace the program while it is working" : "");
}

void workload_deinit(struct workload *workload)
{
	stack_profile_deinit(&workload->stack_profile);
	unit_deinit(&workload->unit);
	network_deinit(&workload->network);
	contention_deinit(&workload->contention);
	grouping_deinit(&workload->grouping);
	summary_deinit(&workload->summary);
	trace_deinit(&workload->trace);
}
