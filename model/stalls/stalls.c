// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/stalls/stalls.h"

#include "model/analysis/slice_work.h"

enum {
	LOOK_BACK = 1 << 12 /* slices, from one that waited to the one that it waited behind */
};

/* A group's waiting is probed at instants that are equally far apart in the sum of its waits. */
struct group_scan {
	int64_t step_ns; /* 0 for a group that is not probed */
	int64_t until_probe_ns;
	int64_t longest_work_ns;
};

struct open_activation {
	int64_t ready_ns, work_ns;
};

struct scan {
	struct stalls *stalls;
	struct workload *workload;
	struct stall_wishes wishes;
	struct group_scan *groups;
	struct open_activation *activations; /* by thread */
	VEC(struct cpu_wait) probes;
	batch_spans batches;
	struct request_follower *requests; /* or NULL */
};

static int compare_totals(const void *left, const void *right)
{
	const struct group_waiting *a = *(struct group_waiting *const *)left,
				   *b = *(struct group_waiting *const *)right;

	return COMPARE(b->total_ns, a->total_ns) ?: COMPARE(a, b);
}

static void choose_probed_groups(struct scan *scan)
{
	const struct workload *workload = scan->workload;
	AUTO_VEC VEC(struct group_waiting *) ranked = { 0 };

	vec_extend(&scan->stalls->groups, workload->grouping.groups.len);
	vec_each(waiting, &scan->stalls->groups) {
		vec_each(id, &workload->grouping.groups.at[ranked.len].threads) {
			const struct thread_summary *thread = &workload->summary.threads.at[*id];

			waiting->total_ns = add_times(waiting->total_ns,
						      thread->runqueue_ns + thread->preempt_ns -
							      thread->stolen_ns);
		}
		vec_push(&ranked, waiting);
	}
	vec_sort(&ranked, compare_totals);
	for (size_t i = 0; i < MIN(ranked.len, MOST_PROBED_GROUPS); i++) {
		int64_t step_ns = ranked.at[i]->total_ns / WAITING_PROBES;

		scan->groups[ranked.at[i] - scan->stalls->groups.at] =
			(struct group_scan){ step_ns, step_ns / 2, 0 };
	}
}

/* A CPU's slices are in order, so what ran there is mostly at hand, and need not be read again. */
static struct cpu_wait probe_at(int64_t at_ns, const struct slice *batch, const struct slice *slice)
{
	struct cpu_wait probe = { .slice = *slice, .span = { at_ns, at_ns + 1 } };

	for (ptrdiff_t back = 1; back <= MIN(slice - batch, LOOK_BACK); back++) {
		const struct slice *earlier = slice - back;

		if (earlier->cpu != slice->cpu || earlier->start_ns > at_ns)
			continue;
		probe.runner_is_known = true;
		probe.runner = earlier->end_ns > at_ns ? earlier->thread : NONE;
		break;
	}
	return probe;
}

static void add_probes(struct scan *scan, struct group_scan *group, const struct slice *batch,
		       const struct slice *slice, struct span wait)
{
	int64_t at_ns = wait.from_ns + group->until_probe_ns;

	for (; at_ns < wait.to_ns && scan->probes.len < 2 * MOST_PROBED_GROUPS * WAITING_PROBES;
	     at_ns += group->step_ns)
		vec_push(&scan->probes, probe_at(at_ns, batch, slice));
	group->until_probe_ns = MAX(at_ns - wait.to_ns, 0);
}

static void consider_delay(struct scan *scan, const struct cpu_wait *wait)
{
	struct stalls *stalls = scan->stalls;
	size_t at = stalls->delays.len;

	if (at == scan->wishes.worst &&
	    span_length(wait->span) <= span_length(stalls->delays.at[--at].wait.span))
		return;
	vec_extend(&stalls->delays, at + 1);
	for (; at && span_length(stalls->delays.at[at - 1].wait.span) < span_length(wait->span);
	     at--)
		stalls->delays.at[at] = stalls->delays.at[at - 1];
	stalls->delays.at[at] = (struct delay){ .wait = *wait };
}

/* By the rules of the distributions in metrics/observation.c. */
static void consider_extremes(struct scan *scan, uint32_t group, const struct slice *slice)
{
	struct group_waiting *waiting = &scan->stalls->groups.at[group];
	struct open_activation *activation = &scan->activations[slice->thread];
	struct span span = scan->workload->summary.span,
		    wait = { slice->ready_ns, slice->start_ns };

	if (slice->cause != CAUSE_RESUMED)
		*activation = (struct open_activation){ .ready_ns = slice->ready_ns };
	if (slice->cause != CAUSE_RESUMED && slice->cause != CAUSE_UNKNOWN &&
	    span_holds(span, wait.from_ns) &&
	    span_length(wait) > span_length(waiting->longest_latency.span))
		waiting->longest_latency = (struct cpu_wait){ .slice = *slice, .span = wait };
	activation->work_ns += slice_work(&scan->workload->trace.machine, slice);
	if (ending_blocks(slice->ending) && span_holds(span, slice->end_ns) &&
	    activation->work_ns > scan->groups[group].longest_work_ns) {
		scan->groups[group].longest_work_ns = activation->work_ns;
		waiting->longest_burst = (struct span){ activation->ready_ns, slice->end_ns };
		waiting->longest_burst_thread = slice->thread;
	}
}

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	struct scan *scan = context;
	struct span span = scan->workload->summary.span, runs = { TRACE_MAX_NS, 0 };

	if (scan->requests)
		request_follower_add(scan->requests, slices, count);
	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		uint32_t group = scan->workload->grouping.group_of[slice->thread];
		struct span wait =
			span_intersection((struct span){ slice->ready_ns, slice->start_ns }, span);

		runs = (struct span){ MIN(runs.from_ns, slice->start_ns),
				      MAX(runs.to_ns, slice->end_ns) };
		if (group != NONE && scan->wishes.extremes && scan->wishes.extremes[group] != NONE)
			consider_extremes(scan, group, slice);
		if (group == NONE || span_length(wait) <= 0)
			continue;
		if (scan->groups[group].step_ns &&
		    scan->groups[group].until_probe_ns < span_length(wait))
			add_probes(scan, &scan->groups[group], slices, slice, wait);
		else
			scan->groups[group].until_probe_ns -= span_length(wait);
		if (scan->wishes.worst)
			consider_delay(scan, &(struct cpu_wait){ .slice = *slice, .span = wait });
	}
	vec_push(&scan->batches, runs);
}

/* With room for the threads to get going before it, and to recover after. */
static struct span cut_around(const struct trace *trace, struct span span, const chain_vec *chain)
{
	int64_t margin_ns = MAX(span_length(span), CUT_MARGIN_NS);
	int64_t from_ns = span.from_ns;

	vec_each(link, chain) {
		if (link->waited_ns > CHAIN_WAIT_SHARE * span_length(span))
			from_ns = MIN(from_ns, link->longest_wait.span.from_ns);
	}
	return (struct span){ MAX(from_ns - margin_ns, 0) / NS_PER_MS * NS_PER_MS,
			      MIN(span.to_ns + margin_ns, trace->duration_ns + NS_PER_MS) /
				      NS_PER_MS * NS_PER_MS };
}

static void follow_chains(struct stalls *stalls, struct workload *workload)
{
	CLEANUP(surroundings_deinit) struct surroundings near = { 0 };
	AUTO_VEC VEC(struct span) spans = { 0 };

	vec_each(delay, &stalls->delays)
		vec_push(&spans, { delay->wait.slice.ready_ns, delay->wait.slice.ready_ns });
	vec_each(request, &stalls->requests)
		vec_push(&spans, request->span);
	surroundings_load(&near, workload, spans.at, spans.len);
	vec_each(delay, &stalls->delays) {
		const struct slice *slice = &delay->wait.slice;

		follow_chain(&delay->chain, &near, slice->waker,
			     (struct span){ 0, slice->ready_ns });
		delay->cut = cut_around(&workload->trace, delay->wait.span, &delay->chain);
	}
	vec_each(request, &stalls->requests) {
		follow_chain(&request->chain, &near, request->last_thread, request->span);
		request->cut = cut_around(&workload->trace, request->span, &request->chain);
	}
}

static void list_chain(cpu_wait_list *waits, const chain_vec *chain)
{
	vec_each(link, chain) {
		if (link->waited_ns)
			vec_push(waits, &link->longest_wait);
	}
}

static void explain_all(struct scan *scan)
{
	AUTO_VEC cpu_wait_list waits = { 0 };

	vec_each(probe, &scan->probes)
		vec_push(&waits, probe);
	vec_each(waiting, &scan->stalls->groups) {
		if (span_length(waiting->longest_latency.span))
			vec_push(&waits, &waiting->longest_latency);
	}
	vec_each(delay, &scan->stalls->delays) {
		vec_push(&waits, &delay->wait);
		list_chain(&waits, &delay->chain);
	}
	vec_each(request, &scan->stalls->requests)
		list_chain(&waits, &request->chain);
	find_culprits(&scan->workload->trace, &scan->batches, &waits);
}

/* Traced threads are summed by group, and neighbours by name. */
static void sum_up_probes(struct scan *scan)
{
	const uint32_t *group_of = scan->workload->grouping.group_of;

	vec_each(probe, &scan->probes) {
		uint32_t group = group_of[probe->slice.thread];
		struct culprit culprit = probe->culprits.at[0];

		if (culprit.kind == CULPRIT_THREAD && group_of[culprit.id] == NONE)
			culprit = (struct culprit){ .kind = CULPRIT_UNKNOWN };
		else if (culprit.kind == CULPRIT_THREAD)
			culprit = (struct culprit){ .id = group_of[culprit.id],
						    .kind = CULPRIT_THREAD };
		else
			culprit.id = 0;
		culprit.ns = scan->groups[group].step_ns;
		culprits_add(&scan->stalls->groups.at[group].culprits, culprit);
		cpu_wait_deinit(probe);
	}
	vec_each(waiting, &scan->stalls->groups)
		culprits_sort(&waiting->culprits);
}

void stalls_init(struct stalls *stalls, struct workload *workload, struct stall_wishes wishes)
{
	AUTO_FREE struct group_scan *groups = NEW(struct group_scan, workload->grouping.groups.len);
	AUTO_FREE struct open_activation *activations =
		NEW(struct open_activation, wishes.extremes ? workload->trace.threads.len : 0);
	struct scan scan = { .stalls = stalls,
			     .workload = workload,
			     .wishes = wishes,
			     .groups = groups,
			     .activations = activations };

	*stalls = (struct stalls){ 0 };
	choose_probed_groups(&scan);
	scan.requests = request_follower_new(workload, wishes.worst, &stalls->requests);
	(wishes.worst || wishes.extremes ? trace_scan : trace_scan_times)(&workload->trace,
									  add_slices, &scan);
	request_follower_finish(scan.requests);
	if (wishes.worst)
		follow_chains(stalls, workload);
	explain_all(&scan);
	sum_up_probes(&scan);
	vec_free(&scan.probes);
	vec_free(&scan.batches);
}

void stalls_deinit(struct stalls *stalls)
{
	vec_each(waiting, &stalls->groups) {
		vec_free(&waiting->culprits);
		cpu_wait_deinit(&waiting->longest_latency);
	}
	vec_each(delay, &stalls->delays) {
		cpu_wait_deinit(&delay->wait);
		chain_deinit(&delay->chain);
	}
	vec_each(request, &stalls->requests)
		chain_deinit(&request->chain);
	vec_free(&stalls->groups);
	vec_free(&stalls->delays);
	vec_free(&stalls->requests);
}
