// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/arrivals.h"

struct arrival {
	int64_t from_ns, to_ns;
	uint32_t group;
	uint32_t forwards;
};

struct thread_chain {
	uint32_t arrival;	  /* from 1: the one that it is working for */
	bool began_it;		  /* and has not waited for a peer since */
	int64_t ready_ns, end_ns; /* of its last activation; 0 before the first */
};

struct follower {
	struct thread_chain *threads;
	VEC(struct arrival) arrivals;
};

static int compare_wakeups(const void *left, const void *right)
{
	const struct slice *a = *(const struct slice *const *)left,
			   *b = *(const struct slice *const *)right;

	return COMPARE(a->ready_ns, b->ready_ns) ?: COMPARE(a, b);
}

static void begin_activation(struct follower *follower, const struct slice *slice, uint32_t group,
			     struct group_arrivals *counts)
{
	struct thread_chain *thread = &follower->threads[slice->thread];

	counts->activations++;
	if (thread->end_ns)
		histogram_add(&counts->intervals, slice->ready_ns - thread->ready_ns);
	if (thread->end_ns && slice->cause == CAUSE_OUTSIDE) {
		counts->outside_waits++;
		counts->outside_wait_ns += slice->ready_ns - thread->end_ns;
	}
	thread->ready_ns = slice->ready_ns;
	if (slice->cause == CAUSE_TIMER || slice->cause == CAUSE_OUTSIDE) {
		vec_push(&follower->arrivals, { slice->ready_ns, slice->ready_ns, group, 0 });
		thread->arrival = follower->arrivals.len;
		thread->began_it = true;
	} else if (slice->waker != NONE) {
		const struct thread_chain *waker = &follower->threads[slice->waker];

		if (waker->began_it)
			follower->arrivals.at[waker->arrival - 1].forwards++;
		thread->arrival = waker->arrival;
		thread->began_it = false;
	}
}

void follow_arrivals(arrivals_vec *by_group, const struct grouping *grouping)
{
	const struct summary *summary = grouping->summary;
	AUTO_FREE struct thread_chain *threads = NEW(struct thread_chain, summary->threads.len);
	AUTO_VEC VEC(const struct slice *) sorted = { 0 };
	struct follower follower = { .threads = threads };

	vec_extend(by_group, grouping->groups.len);
	vec_reserve(&follower.arrivals, 1);
	vec_each(slice, &summary->kept_slices) {
		if (grouping->group_of[slice->thread] != NONE)
			vec_push(&sorted, slice);
	}
	vec_sort(&sorted, compare_wakeups);
	vec_each(each, &sorted) {
		const struct slice *slice = *each;
		uint32_t group = grouping->group_of[slice->thread];
		struct thread_chain *thread = &threads[slice->thread];

		if (slice->cause != CAUSE_RESUMED && slice->wait != WAIT_LOCK)
			begin_activation(&follower, slice, group, &by_group->at[group]);
		thread->end_ns = slice->end_ns;
		if (thread->arrival) {
			struct arrival *arrival = &follower.arrivals.at[thread->arrival - 1];

			arrival->to_ns = MAX(arrival->to_ns, slice->end_ns);
		}
	}
	vec_each(arrival, &follower.arrivals) {
		struct group_arrivals *counts = &by_group->at[arrival->group];

		histogram_add(&counts->latencies, arrival->to_ns - arrival->from_ns);
		counts->forwards += arrival->forwards;
		if (arrival->forwards)
			histogram_add(&counts->forwarded_latencies,
				      arrival->to_ns - arrival->from_ns);
	}
	vec_free(&follower.arrivals);
}

void arrivals_deinit(arrivals_vec *by_group)
{
	vec_each(group, by_group) {
		histogram_deinit(&group->latencies);
		histogram_deinit(&group->forwarded_latencies);
		histogram_deinit(&group->intervals);
	}
	vec_free(by_group);
}
