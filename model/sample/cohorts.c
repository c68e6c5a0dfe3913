// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/cohorts.h"

#include <math.h>

struct member {
	uint32_t id;
	double period_ns;
	const struct thread_summary *totals;
};

static int compare_periods(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return COMPARE(a->period_ns, b->period_ns) ?: COMPARE(a->id, b->id);
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Whether half of the threads have their next tick at about one time. */
static bool wakes_together(const struct workload *workload, const struct group *group,
			   double period_ns)
{
	const struct grouping *grouping = &workload->grouping;
	AUTO_FREE bool *is_seen = NEW(bool, workload->trace.threads.len);
	AUTO_VEC time_vec ticks_ns = { 0 };
	size_t half = (group->threads.len + 1) / 2;

	vec_each(slice, &workload->summary.kept_slices) {
		if (slice->cause != CAUSE_TIMER || is_seen[slice->thread] ||
		    grouping->group_of[slice->thread] != group - grouping->groups.at)
			continue;
		is_seen[slice->thread] = true;
		vec_push(&ticks_ns, slice->ready_ns);
	}
	vec_sort(&ticks_ns, compare_times);
	for (size_t last = half - 1; last < ticks_ns.len; last++) {
		if (ticks_ns.at[last] - ticks_ns.at[last + 1 - half] <
		    HERD_PERIOD_SHARE * period_ns)
			return true;
	}
	return false;
}

/* Its model is the thread whose rate is nearest to the mean, and of those the median. */
static struct cohort cohort_of(const struct member *members, size_t count)
{
	const struct member *model = &members[count / 2];
	double activations = 0, run_ns = 0;

	for (size_t i = 0; i < count; i++) {
		activations += ratio(members[i].totals->activations, count);
		run_ns += ratio(members[i].totals->run_ns, count);
	}
	for (size_t i = 0; i < count; i++) {
		if (fabs(members[i].totals->activations - activations) + 1 <
		    fabs(model->totals->activations - activations))
			model = &members[i];
	}
	return (struct cohort){ .model = model->id,
				.threads = count,
				.work_factor = ratio(run_ns, model->totals->run_ns) };
}

void find_cohorts(const struct workload *workload, const struct group *group, size_t most,
		  cohort_vec *cohorts)
{
	const struct thread *threads = workload->trace.threads.at;
	AUTO_VEC VEC(struct member) members = { 0 };
	size_t size = group->threads.len, count;
	bool together;

	vec_each(id, &group->threads) {
		const struct thread_summary *totals = &workload->summary.threads.at[*id];

		if (strcmp(threads[*id].affinity, threads[group->threads.at[0]].affinity) != 0)
			return;
		vec_push(&members,
			 { *id, ratio(totals->interval_ns, totals->by_cause[CAUSE_TIMER] - 1.0),
			   totals });
	}
	vec_sort(&members, compare_periods);
	if (!members.len)
		return;
	together = wakes_together(workload, group, members.at[size / 2].period_ns);
	count = MIN(together ? 1 : most, size);
	for (size_t i = 0; i < count; i++) {
		size_t first = i * size / count, end = (i + 1) * size / count;

		vec_push(cohorts, cohort_of(members.at + first, end - first))->wakes_together =
			together;
	}
}
