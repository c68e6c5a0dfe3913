// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/stalls/slow_requests.h"

/* The unit that a thread works on. */
struct origin {
	int64_t time_ns;
	uint32_t thread;
	bool is_known;
};

struct request_follower {
	const struct workload *workload;
	size_t most;
	slow_request_vec *slowest;
	struct origin *origins; /* by thread */
	slice_vec batch;	/* slices come by their ends, and are followed by their wake-ups */
};

struct request_follower *request_follower_new(const struct workload *workload, size_t most,
					      slow_request_vec *slowest)
{
	struct request_follower *follower;

	if (!most || !workload->unit.latencies.count)
		return NULL;
	follower = NEW(struct request_follower, 1);
	*follower = (struct request_follower){ .workload = workload,
					       .most = most,
					       .slowest = slowest,
					       .origins = NEW(struct origin,
							      workload->trace.threads.len) };
	return follower;
}

static void note_progress(struct request_follower *follower, struct origin origin, uint32_t thread,
			  int64_t time_ns)
{
	slow_request_vec *slowest = follower->slowest;
	struct slow_request request = { .first_thread = origin.thread,
					.last_thread = thread,
					.span = { origin.time_ns, time_ns } };
	struct span span = follower->workload->summary.span;
	size_t at = 0;

	if (!origin.is_known || !span_holds(span, origin.time_ns) || time_ns > span.to_ns ||
	    span_length(request.span) <=
		    (slowest->len == follower->most ? span_length(vec_last(slowest)->span) : 0))
		return;
	while (at < slowest->len && (slowest->at[at].span.from_ns != origin.time_ns ||
				     slowest->at[at].first_thread != origin.thread))
		at++;
	if (at < slowest->len && slowest->at[at].span.to_ns >= time_ns)
		return;
	at = MIN(at, follower->most - 1);
	vec_extend(slowest, at + 1);
	for (; at && span_length(slowest->at[at - 1].span) < span_length(request.span); at--)
		slowest->at[at] = slowest->at[at - 1];
	slowest->at[at] = request;
}

static void begin_activation(struct request_follower *follower, const struct slice *slice)
{
	const struct workload *workload = follower->workload;
	const struct unit_of_work *unit = &workload->unit;
	struct origin *origin = &follower->origins[slice->thread];
	bool is_source = unit_begins_in(unit, &workload->network, slice->thread);
	bool arrives = slice->cause == CAUSE_TIMER || slice->cause == CAUSE_OUTSIDE;

	if (slice->waker != NONE)
		*origin = follower->origins[slice->waker];
	else if (slice->cause != CAUSE_IO)
		origin->is_known = false;
	/* A closed loop's source is woken by the end of one unit, and begins the next. */
	if (is_source && slice->waker != NONE && unit->loop == LOOP_CLOSED) {
		note_progress(follower, *origin, slice->thread, slice->start_ns);
		*origin = (struct origin){ slice->start_ns, slice->thread, true };
	} else if (is_source && arrives) {
		*origin = (struct origin){ slice->ready_ns, slice->thread, true };
	}
}

static int compare_wakeups(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return COMPARE(a->ready_ns, b->ready_ns) ?: COMPARE(a->end_ns, b->end_ns) ?: COMPARE(a->thread, b->thread);
}

static void follow_batch(struct request_follower *follower)
{
	const struct workload *workload = follower->workload;

	vec_sort(&follower->batch, compare_wakeups);
	vec_each(slice, &follower->batch) {
		const struct origin *origin = &follower->origins[slice->thread];

		if (slice->cause != CAUSE_RESUMED && slice->wait != WAIT_LOCK)
			begin_activation(follower, slice);
		if (origin->thread != slice->thread || !workload->unit.is_forwarded)
			note_progress(follower, *origin, slice->thread, slice->end_ns);
	}
	follower->batch.len = 0;
}

void request_follower_add(struct request_follower *follower, const struct slice *slices,
			  size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (follower->workload->grouping.group_of[slices[i].thread] != NONE)
			vec_push(&follower->batch, slices[i]);
		if (follower->batch.len == REQUEST_BATCH)
			follow_batch(follower);
	}
}

void request_follower_finish(struct request_follower *follower)
{
	if (!follower)
		return;
	follow_batch(follower);
	vec_free(&follower->batch);
	free(follower->origins);
	free(follower);
}
