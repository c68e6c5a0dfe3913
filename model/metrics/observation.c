// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/metrics/observation.h"

#include <stdio.h>

#include "model/analysis/slice_work.h"

struct open_burst {
	int64_t work_ns;
	enum cause cause;
};

struct observer {
	struct observation *observation;
	const struct machine *machine;
	const uint32_t *group_of;
	struct open_burst *bursts; /* by thread */
};

static void add_slice(struct observer *observer, struct group_outcome *group,
		      const struct slice *slice)
{
	struct open_burst *burst = &observer->bursts[slice->thread];
	struct profile *profile = &observer->observation->profile;
	int64_t work_ns = slice_work(observer->machine, slice);
	struct span span = profile->span;

	if (slice->cause != CAUSE_RESUMED) {
		*burst = (struct open_burst){ .cause = slice->cause };
		group->activations += span_holds(span, slice->ready_ns);
		if (span_holds(span, slice->ready_ns) && slice->cause != CAUSE_UNKNOWN)
			histogram_add(&group->latencies, slice->start_ns - slice->ready_ns);
	}
	burst->work_ns += work_ns;
	group->run_ns += at_top_frequency(slice, slice->clock_ns) *
			 ratio(span_overlap(span, slice->start_ns, slice->end_ns),
			       slice->end_ns - slice->start_ns);
	group->waiting_ns += span_overlap(span, slice->ready_ns, slice->start_ns);
	profile_add_runnable(profile, slice->ready_ns, slice->end_ns);
	profile_add_work(profile, slice->thread, slice->start_ns, slice->end_ns, work_ns);
	if (ending_blocks(slice->ending) && span_holds(span, slice->end_ns)) {
		profile_add_burst(profile, slice->end_ns, burst->work_ns,
				  burst->cause == CAUSE_PEER);
		histogram_add(&group->bursts, burst->work_ns);
	}
}

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	struct observer *observer = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		uint32_t group = observer->group_of[slice->thread];

		if (group != NONE)
			add_slice(observer, &observer->observation->groups.at[group], slice);
	}
}

static void add_groups(struct observation *observation, const struct grouping *grouping)
{
	vec_each(group, &grouping->groups)
		memcpy(vec_push(&observation->groups, { 0 })->name, group->name,
		       sizeof(group->name));
}

static void observe(struct observation *observation, struct workload *workload, struct span span,
		    const uint32_t *group_of)
{
	AUTO_FREE struct open_burst *bursts = NEW(struct open_burst, workload->trace.threads.len);
	struct observer observer = { observation, &workload->trace.machine, group_of, bursts };
	size_t kept = 0;

	observation->span = span;
	profile_init(&observation->profile, observation->span);
	trace_scan(&workload->trace, add_slices, &observer);
	profile_close(&observation->profile);
	for (size_t id = 0; id < workload->trace.threads.len; id++) {
		if (group_of[id] != NONE)
			observation->groups.at[group_of[id]].threads++;
	}
	vec_each(group, &observation->groups) {
		if (group->threads)
			observation->groups.at[kept++] = *group;
	}
	observation->groups.len = kept;
}

static struct group_traits traits_of(const struct group *group, const struct summary *summary)
{
	const struct thread_summary *totals = &group->totals;
	struct group_traits traits = {
		.has_namesakes = group->has_namesakes,
		.burst_ns = ratio(totals->run_ns, thread_bursts(totals)),
		.work_share = ratio(totals->run_ns, summary->run_ns),
		.wakeup_share = ratio(totals->activations, summary->activations),
		.main_peer = { NONE, NONE },
	};

	memcpy(traits.stem, group->stem, sizeof(traits.stem));
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		traits.cause_shares[cause] = ratio(totals->by_cause[cause], totals->activations);
	return traits;
}

static void find_main_peers(struct observation *observation, const struct grouping *grouping,
			    enum direction direction)
{
	AUTO_FREE uint64_t *most = NEW(uint64_t, grouping->groups.len);

	vec_each(link, &grouping->links) {
		uint32_t own = direction == UPSTREAM ? link->to : link->from;
		uint32_t peer = direction == UPSTREAM ? link->from : link->to;
		uint64_t count = link->count - link->lock_count;

		if (own == peer || link->kind == LINK_RARE || link->kind == LINK_LOCK ||
		    count <= most[own])
			continue;
		most[own] = count;
		observation->groups.at[own].traits.main_peer[direction] = peer;
	}
}

void observe_workload(struct observation *observation, struct workload *workload, struct span span)
{
	const struct grouping *grouping = &workload->grouping;
	const struct unit_of_work *unit = &workload->unit;

	*observation = (struct observation){
		.has_own_names = true,
		.work = { "", unit->per_s, (int64_t)histogram_quantile(&unit->latencies, 0.5),
			  (int64_t)histogram_quantile(&unit->latencies, 0.99), unit->latencies.max }
	};
	snprintf(observation->work.unit, sizeof(observation->work.unit), "%s", unit->name ?: "");
	add_groups(observation, grouping);
	for (size_t i = 0; i < grouping->groups.len; i++)
		observation->groups.at[i].traits =
			traits_of(&grouping->groups.at[i], &workload->summary);
	find_main_peers(observation, grouping, UPSTREAM);
	find_main_peers(observation, grouping, DOWNSTREAM);
	observe(observation, workload, span, workload->grouping.group_of);
}

void observe_some_groups(struct observation *observation, struct workload *workload,
			 const uint32_t *position)
{
	AUTO_FREE uint32_t *group_of = NEW(uint32_t, workload->trace.threads.len);

	*observation = (struct observation){ 0 };
	for (size_t id = 0; id < workload->trace.threads.len; id++) {
		uint32_t group = workload->grouping.group_of[id];

		group_of[id] = group == NONE ? NONE : position[group];
		if (group_of[id] != NONE)
			vec_extend(&observation->groups, group_of[id] + 1);
	}
	observe(observation, workload, workload->summary.span, group_of);
}

void observe_replay(struct observation *observation, struct workload *replay,
		    const struct grouping *original, group_finder *played_group)
{
	AUTO_FREE uint32_t *group_of = NEW(uint32_t, replay->trace.threads.len);

	*observation = (struct observation){ 0 };
	add_groups(observation, original);
	add_groups(observation, &replay->grouping);
	vec_each(thread, &replay->trace.threads) {
		uint32_t own = replay->grouping.group_of[thread->id],
			 named = played_group(original, thread->name);

		group_of[thread->id] = thread->id == 0 || own == NONE ? NONE
				       : named != NONE		      ? named
								      : original->groups.len + own;
	}
	observe(observation, replay, replay->summary.span, group_of);
}

void observation_deinit(struct observation *observation)
{
	profile_deinit(&observation->profile);
	vec_each(group, &observation->groups) {
		histogram_deinit(&group->bursts);
		histogram_deinit(&group->latencies);
	}
	vec_free(&observation->groups);
}
