// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/excerpt.h"

#include <math.h>

/* Beyond this a sleep might as well be a deadline, which tells when it will end. */
static const int64_t LONG_SLEEP_NS = 250 * NS_PER_MS;

/*
 * Many programs keep a deadline by working out how long to sleep. Then the lengths of the sleeps
 * vary no less than the intervals between wake-ups do.
 */
static bool keeps_a_clock(const struct thread_summary *thread)
{
	return thread->sleep_change_ns > 0.9 * thread->interval_change_ns &&
	       thread->sleep_change_ns > thread->interval_ns / 200;
}

static enum trigger timed_trigger(const struct activation *activation,
				  const struct thread_summary *thread, int64_t blocked_ns)
{
	if (blocked_ns > LONG_SLEEP_NS)
		return TRIGGER_CLOCK;
	if (activation->cause == CAUSE_IO)
		return TRIGGER_IO;
	if (activation->cause == CAUSE_TIMER && activation->wait != WAIT_DEADLINE &&
	    !keeps_a_clock(thread))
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

static void cut_part(struct thread_excerpt *part, const struct timeline *timeline,
		     struct span window)
{
	const struct track *track = &timeline->tracks.at[part->thread];
	size_t end = track_count_before(track, window.to_ns);
	int64_t blocked_since_ns = window.from_ns;

	for (size_t i = first_within(track, window); i < end; i++) {
		const struct activation *activation = &track->activations.at[i];
		int64_t ready_ns = MAX(activation->ready_ns, window.from_ns),
			end_ns = MIN(activation->end_ns, window.to_ns);
		struct burst *burst =
			vec_push(&part->bursts, {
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
			burst->trigger = timed_trigger(
				activation, &timeline->workload->summary.threads.at[part->thread],
				burst->blocked_ns);
		blocked_since_ns = end_ns;
	}
}

struct thread_excerpt *excerpt_find(const struct excerpt *excerpt, uint32_t thread)
{
	size_t index = vec_count_below(&excerpt->parts, thread, thread);

	return index < excerpt->parts.len && excerpt->parts.at[index].thread == thread
		       ? &excerpt->parts.at[index]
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
					       burst->ready_ns + (waker->thread < wakee))
			     : 0;
	/* Each hand-off at the very start must still find the bursts that were under way. */
	struct burst *source = begun ? &waker->bursts.at[begun - 1]
			       : waker && waker->bursts.at[0].trigger == TRIGGER_NONE
				       ? waker->bursts.at
				       : NULL;

	/* Far from any of the waker's bursts, the one that sent the wake-up was lost. */
	if (!source || burst->ready_ns > source->end_ns + 100 * NS_PER_US)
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

static void link_parts(struct excerpt *excerpt, const struct timeline *timeline, struct span window)
{
	vec_each(part, &excerpt->parts) {
		const struct track *track = &timeline->tracks.at[part->thread];
		const struct activation *activation =
			&track->activations.at[first_within(track, window)];

		for (size_t i = 0; i < part->bursts.len; i++, activation++) {
			struct burst *burst = &part->bursts.at[i];

			if (burst->trigger != TRIGGER_NONE && activation->waker != NONE)
				burst->foreign = !link_burst(excerpt, timeline, window,
							     part->thread, burst, activation);
		}
	}
	vec_each(part, &excerpt->parts) {
		vec_each(burst, &part->bursts)
			vec_sort(&burst->posts, compare_posts);
	}
}

void excerpt_init(struct excerpt *excerpt, const struct timeline *timeline,
		  const struct component *component, struct span window)
{
	*excerpt = (struct excerpt){ .length_ns = span_length(window) };
	vec_each(id, &component->threads) {
		struct thread_excerpt part = { .thread = *id, .instances = 1, .coverage = 1 };

		cut_part(&part, timeline, window);
		if (part.bursts.len)
			vec_push(&excerpt->parts, part);
	}
	link_parts(excerpt, timeline, window);
}

static void part_deinit(struct thread_excerpt *part)
{
	vec_each(burst, &part->bursts)
		vec_free(&burst->posts);
	vec_free(&part->bursts);
}

void excerpt_deinit(struct excerpt *excerpt)
{
	vec_each(part, &excerpt->parts)
		part_deinit(part);
	vec_free(&excerpt->parts);
}

static int compare_parts(const void *left, const void *right)
{
	return COMPARE(((const struct thread_excerpt *)left)->thread,
		       ((const struct thread_excerpt *)right)->thread);
}

/* Moves bursts from a member to the pool, which plays its members one after another. */
static void take_bursts(struct thread_excerpt *pool, struct thread_excerpt *member, size_t wanted,
			int64_t length_ns)
{
	int64_t offset_ns = pool->bursts.len ? vec_last(&pool->bursts)->end_ns : 0;
	int64_t trailing_ns = length_ns - vec_last(&member->bursts)->end_ns;

	vec_each(burst, &member->bursts) {
		struct burst *taken;

		if (pool->bursts.len == wanted)
			return;
		if (burst->trigger == TRIGGER_NONE && member->bursts.len > 1)
			continue;
		taken = vec_push(&pool->bursts, *burst);
		memset(&burst->posts, 0, sizeof(burst->posts));
		taken->blocked_ns += burst == member->bursts.at ? trailing_ns : 0;
		taken->ready_ns += offset_ns + trailing_ns;
		taken->end_ns += offset_ns + trailing_ns;
	}
}

void excerpt_pool(struct excerpt *excerpt, const index_vec *threads, uint32_t instances,
		  size_t least_bursts)
{
	AUTO_VEC VEC(struct thread_excerpt *) members = { 0 };
	struct thread_excerpt pool = { .thread = threads->at[0],
				       .pooled = true,
				       .instances = instances };
	size_t total = 0, typical = 0, wanted, kept = 0;
	double mean;

	vec_each(id, threads) {
		struct thread_excerpt *part = excerpt_find(excerpt, *id);

		if (part) {
			vec_push(&members, part);
			total += part->bursts.len - (part->bursts.len > 1 &&
						     part->bursts.at[0].trigger == TRIGGER_NONE);
		}
	}
	if (!members.len)
		return;
	mean = (double)total / instances;
	wanted = MAX((size_t)lround(mean), CLAMP(least_bursts, 1, total));
	for (size_t i = 0; i < members.len; i++) {
		if (fabs(members.at[i]->bursts.len - mean) <
		    fabs(members.at[typical]->bursts.len - mean))
			typical = i;
	}
	for (size_t i = 0; i < members.len; i++) {
		struct thread_excerpt *member = members.at[(typical + i) % members.len];

		take_bursts(&pool, member, wanted, excerpt->length_ns);
		part_deinit(member);
	}
	pool.coverage = pool.bursts.len / mean;
	*members.at[0] = pool;
	vec_each(part, &excerpt->parts) {
		if (part->bursts.len)
			excerpt->parts.at[kept++] = *part;
	}
	excerpt->parts.len = kept;
	vec_sort(&excerpt->parts, compare_parts);
}
