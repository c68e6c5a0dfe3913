// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/excerpt.h"

#include <math.h>

#include "model/params.h"

static enum trigger timed_trigger(const struct activation *activation,
				  const struct workload *workload, uint32_t id)
{
	const struct thread_summary *thread = &workload->summary.threads.at[id];

	/* A client that waits for its reply is as late as the server was. */
	if (activation->cause == CAUSE_OUTSIDE && unit_has_outside_client(&workload->unit) &&
	    workload->grouping.group_of[id] == workload->unit.sources.at[0])
		return TRIGGER_SLEEP;
	if (activation->cause == CAUSE_IO)
		return TRIGGER_IO;
	if (activation->cause == CAUSE_TIMER && activation->wait != WAIT_DEADLINE &&
	    !thread_keeps_a_clock(thread))
		return TRIGGER_SLEEP;
	return activation->cause == CAUSE_PEER && activation->wait == WAIT_LOCK ? TRIGGER_SLEEP
										: TRIGGER_CLOCK;
}

/* The first activation that reaches into the window. */
static size_t first_within(const struct track *track, struct span window)
{
	size_t first = track_count_before(track, window.from_ns);

	return first - (first && track->activations.at[first - 1].end_ns > window.from_ns);
}

static void find_yields(struct burst *burst, const struct track *track, struct span span)
{
	int64_t before_ns = track_work_at(track, span.from_ns);

	for (size_t i = vec_count_below(&track->runs, end_ns, span.from_ns + 1);
	     i < track->runs.len && track->runs.at[i].end_ns < span.to_ns; i++) {
		if (track->runs.at[i].yielded)
			vec_push(&burst->yields, ratio(track->runs.at[i].total_work_ns - before_ns,
						       burst->work_ns));
	}
}

static void cut_thread(struct thread_excerpt *own, const struct timeline *timeline,
		       struct span window)
{
	const struct track *track = &timeline->tracks.at[own->id];
	size_t end = track_count_before(track, window.to_ns);
	int64_t blocked_since_ns = window.from_ns;

	for (size_t i = first_within(track, window); i < end; i++) {
		const struct activation *activation = &track->activations.at[i];
		int64_t ready_ns = MAX(activation->ready_ns, window.from_ns),
			end_ns = MIN(activation->end_ns, window.to_ns);
		struct burst *burst =
			vec_push(&own->bursts, {
						       .ready_ns = ready_ns - window.from_ns,
						       .end_ns = end_ns - window.from_ns,
						       .blocked_ns = ready_ns - blocked_since_ns,
						       .work_ns = track_work_at(track, end_ns) -
								  track_work_at(track, ready_ns),
						       .whole = activation->whole &&
								ready_ns == activation->ready_ns &&
								end_ns == activation->end_ns,
						       .birth = activation->cause == CAUSE_BIRTH,
						       .object = activation->object,
					       });

		if (ready_ns == activation->ready_ns &&
		    (activation->cause != CAUSE_UNKNOWN || burst->blocked_ns))
			burst->trigger = timed_trigger(activation, timeline->workload, own->id);
		find_yields(burst, track, (struct span){ ready_ns, end_ns });
		blocked_since_ns = end_ns;
	}
}

struct thread_excerpt *excerpt_find(const struct excerpt *excerpt, uint32_t thread)
{
	size_t index = vec_count_below(&excerpt->threads, id, thread);

	return index < excerpt->threads.len && excerpt->threads.at[index].id == thread
		       ? &excerpt->threads.at[index]
		       : NULL;
}

static double position_in(const struct burst *burst, const struct track *track, struct span window,
			  int64_t time_ns)
{
	double done_ns = track_work_at(track, window.from_ns + time_ns) -
			 track_work_at(track, window.from_ns + burst->ready_ns);

	return CLAMP(ratio(done_ns, burst->work_ns), 0, 1);
}

/*
 * Every hand-off is given one place in a total order, by time and then by wakee, in which both of
 * its threads come to it. That is why a replay that follows them all cannot deadlock.
 */
static bool link_burst(struct excerpt *excerpt, const struct timeline *timeline, struct span window,
		       uint32_t wakee, struct burst *burst, const struct activation *activation)
{
	struct thread_excerpt *waker = excerpt_find(excerpt, activation->waker);
	const struct track *track = &timeline->tracks.at[activation->waker];
	size_t begun = waker ? vec_count_below(&waker->bursts, ready_ns,
					       burst->ready_ns + (waker->id < wakee))
			     : 0;
	/* Each hand-off at the very start must still find the bursts that were under way. */
	struct burst *source = begun ? &waker->bursts.at[begun - 1]
			       : waker && waker->bursts.at[0].trigger == TRIGGER_NONE
				       ? waker->bursts.at
				       : NULL;

	/* Far from any of the waker's bursts, the one that sent the wake-up was lost. */
	if (!source || burst->ready_ns > source->end_ns + LOST_WAKER_NS)
		return false;
	burst->trigger = activation->wait == WAIT_LOCK ? TRIGGER_LOCK : TRIGGER_PEER;
	burst->handoff = excerpt->handoffs++;
	vec_push(&source->posts,
		 {
			 .time_ns = burst->ready_ns,
			 .position = position_in(source, track, window, burst->ready_ns),
			 .wakee = wakee,
			 .handoff = burst->handoff,
			 .unlocks = burst->trigger == TRIGGER_LOCK,
			 .births = burst->birth,
			 .object = burst->object,
			 .held_from = position_in(source, track, window,
						  burst->ready_ns - burst->blocked_ns),
		 });
	return true;
}

static int compare_posts(const void *left, const void *right)
{
	const struct post *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->handoff, b->handoff);
}

static void link_threads(struct excerpt *excerpt, const struct timeline *timeline,
			 struct span window)
{
	vec_each(own, &excerpt->threads) {
		const struct track *track = &timeline->tracks.at[own->id];
		const struct activation *activation =
			&track->activations.at[first_within(track, window)];

		for (size_t i = 0; i < own->bursts.len; i++, activation++) {
			struct burst *burst = &own->bursts.at[i];

			if (burst->trigger != TRIGGER_NONE && activation->waker != NONE)
				burst->foreign = !link_burst(excerpt, timeline, window, own->id,
							     burst, activation);
		}
	}
	vec_each(own, &excerpt->threads) {
		vec_each(burst, &own->bursts)
			vec_sort(&burst->posts, compare_posts);
	}
}

void excerpt_init(struct excerpt *excerpt, const struct timeline *timeline,
		  const struct wake_component *component, struct span window)
{
	*excerpt = (struct excerpt){ .length_ns = span_length(window) };
	vec_each(id, &component->threads) {
		struct thread_excerpt own = { .id = *id };

		cut_thread(&own, timeline, window);
		if (own.bursts.len)
			vec_push(&excerpt->threads, own);
	}
	link_threads(excerpt, timeline, window);
}

void excerpt_deinit(struct excerpt *excerpt)
{
	vec_each(thread, &excerpt->threads) {
		vec_each(burst, &thread->bursts) {
			vec_free(&burst->posts);
			vec_free(&burst->yields);
		}
		vec_free(&thread->bursts);
	}
	vec_free(&excerpt->threads);
}
