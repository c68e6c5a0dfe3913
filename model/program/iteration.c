// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/iteration.h"

#include <math.h>

enum {
	MOST_MUTEXES = 64
};

struct writer {
	struct cast *cast;
	op_vec *ops;
	bool self_timed, own_clock;
	int64_t clock_ns, late_ns;
	const struct burst *burst;
	double position; /* in the burst */
	uint32_t held;	 /* a mutex, or NONE: sections do not nest, so they cannot deadlock */
	double hold_ns;	 /* the length of the last section whose end was seen */
};

static bool is_dependency(const struct encoding *encoding, bool lock, bool birth)
{
	return lock ? encoding->approximations & ORDERED_LOCKS
		    : !(birth && encoding->approximations & TIMED_BIRTHS);
}

bool waits_for_peer(const struct encoding *encoding, const struct burst *burst)
{
	return (burst->trigger == TRIGGER_PEER || burst->trigger == TRIGGER_LOCK) &&
	       is_dependency(encoding, burst->trigger == TRIGGER_LOCK, burst->birth);
}

bool wakes_peer(const struct encoding *encoding, const struct post *post)
{
	return is_dependency(encoding, post->unlocks, post->births);
}

bool waits_for_clock(const struct encoding *encoding, const struct burst *burst)
{
	return burst->trigger == TRIGGER_CLOCK ||
	       (burst->trigger == TRIGGER_PEER && !waits_for_peer(encoding, burst));
}

static uint32_t mutex_of(struct cast *cast, uint64_t object)
{
	vec_each(known, &cast->lock_objects) {
		if (*known == object)
			return known - cast->lock_objects.at;
	}
	if (cast->lock_objects.len == MOST_MUTEXES)
		return object / sizeof(int) % MOST_MUTEXES;
	vec_push(&cast->lock_objects, object);
	return cast->lock_objects.len - 1;
}

static void run_to(struct writer *writer, double position)
{
	double work_ns = writer->burst->work_ns;
	int64_t ns = llround(position * work_ns) - llround(writer->position * work_ns);

	if (ns <= 0)
		return;
	writer->position = position;
	if (writer->ops->len && vec_last(writer->ops)->kind == OP_RUN)
		vec_last(writer->ops)->ns += ns;
	else
		vec_push(writer->ops, { .kind = OP_RUN, .ns = ns });
}

static void release(struct writer *writer)
{
	if (writer->held != NONE)
		vec_push(writer->ops, { .kind = OP_UNLOCK, .target = writer->held });
	writer->held = NONE;
}

static void acquire(struct writer *writer, uint32_t mutex)
{
	if (writer->held == mutex)
		return;
	release(writer);
	vec_push(writer->ops, { .kind = OP_LOCK, .target = mutex });
	writer->held = mutex;
}

static void wait_until(struct writer *writer, int64_t time_ns)
{
	if (time_ns > writer->clock_ns)
		vec_push(writer->ops, { .kind = OP_CLOCK, .ns = time_ns - writer->clock_ns });
	writer->clock_ns = MAX(time_ns, writer->clock_ns);
}

static void wait_for(struct writer *writer, enum trigger trigger, int64_t ns)
{
	if (ns > 0)
		vec_push(writer->ops,
			 { .kind = trigger == TRIGGER_IO ? OP_IO : OP_SLEEP, .ns = ns });
}

/*
 * A timer that is due before the replay gets to it does not block, and two bursts become one. A
 * sleep always blocks; the time that it overruns by is made up at the next long gap.
 */
static void wait_for_arrival(struct writer *writer, const struct burst *burst)
{
	const struct encoding *encoding = writer->cast->encoding;
	int64_t gap_ns = burst->blocked_ns - writer->late_ns;

	writer->late_ns = 0;
	if (!(encoding->approximations & FORCED_GAPS) ||
	    gap_ns > encoding->shortest_block_ns * 3 / 2) {
		wait_until(writer, burst->ready_ns);
		return;
	}
	writer->late_ns = MAX(encoding->shortest_block_ns - gap_ns, 0);
	wait_for(writer, TRIGGER_SLEEP, MAX(gap_ns, burst->ready_ns > 0));
}

static bool is_timed(const struct writer *writer, const struct burst *burst)
{
	if (waits_for_peer(writer->cast->encoding, burst))
		return writer->self_timed;
	return burst->trigger != TRIGGER_LOCK;
}

/* A block of no length is still a block, unless the lap begins with its end. */
static void write_trigger(struct writer *writer, const struct burst *burst)
{
	const struct encoding *encoding = writer->cast->encoding;

	if (waits_for_clock(encoding, burst) && writer->own_clock)
		wait_for_arrival(writer, burst);
	else if (is_timed(writer, burst))
		wait_for(writer, burst->trigger, MAX(burst->blocked_ns, burst->ready_ns > 0));
	else if (!waits_for_peer(encoding, burst))
		acquire(writer, mutex_of(writer->cast, burst->object));
	else if (encoding->coupling == COUPLING_LOCKSTEP)
		vec_push(writer->ops, { .kind = OP_MEET,
					.target = writer->cast->first_meeting + burst->handoff,
					.ns = burst->blocked_ns });
	else
		vec_push(writer->ops, { .kind = OP_AWAIT, .ns = burst->blocked_ns });
}

static void write_post(struct writer *writer, const struct post *post)
{
	struct cast *cast = writer->cast;
	uint32_t task = cast->task_of[post->wakee];

	if (!wakes_peer(cast->encoding, post))
		return;
	if (cast->encoding->coupling == COUPLING_LOCKSTEP) {
		run_to(writer, post->position);
		release(writer);
		vec_push(writer->ops, { .kind = OP_MEET,
					.target = cast->first_meeting + post->handoff,
					.waking = true });
	} else if (task != NONE && !cast->self_timed[task]) {
		run_to(writer, post->position);
		vec_push(writer->ops, { .kind = OP_POST, .target = task });
	}
}

static const struct post *next_unlock(const struct writer *writer, const struct post *from)
{
	if (!from || writer->cast->encoding->approximations & ORDERED_LOCKS)
		return NULL;
	for (; from <= vec_last(&writer->burst->posts); from++) {
		if (from->unlocks)
			return from;
	}
	return NULL;
}

/*
 * A trace shows only the hand-overs of a lock. A section is known to have begun by the time that
 * the next holder began to wait, and one that nobody waited for is taken to be like the last.
 */
static void write_posts(struct writer *writer, const struct burst *burst)
{
	const struct post *unlock = next_unlock(writer, burst->posts.at);

	if (writer->held != NONE && (!unlock || unlock->object != burst->object)) {
		double end = fmin(ratio(writer->hold_ns, burst->work_ns),
				  burst->posts.len ? burst->posts.at[0].position : 1);

		run_to(writer, end);
		release(writer);
	}
	vec_each(post, &burst->posts) {
		/* A post is never quite the first thing in a section, but the wait for the lock is
		 * later. */
		if (unlock &&
		    (post == unlock || post->position >= unlock->held_from || post + 1 == unlock)) {
			if (writer->held == NONE)
				run_to(writer, fmin(unlock->held_from, post->position));
			acquire(writer, mutex_of(writer->cast, unlock->object));
		}
		if (post != unlock) {
			write_post(writer, post);
			continue;
		}
		run_to(writer, post->position);
		release(writer);
		writer->hold_ns = (post->position - post->held_from) * burst->work_ns;
		unlock = next_unlock(writer, post + 1);
	}
}

void write_iteration(struct cast *cast, const struct thread_excerpt *part, int64_t length_ns,
		     bool own_clock, op_vec *ops)
{
	struct writer writer = { .cast = cast,
				 .ops = ops,
				 .self_timed = cast->self_timed[cast->task_of[part->thread]],
				 .own_clock = own_clock,
				 .held = NONE };
	const struct burst *first = part->bursts.at;

	vec_each(burst, &part->bursts) {
		writer.burst = burst;
		writer.position = 0;
		write_trigger(&writer, burst);
		write_posts(&writer, burst);
		run_to(&writer, 1);
	}
	if (part->pooled || cast->encoding->once)
		return;
	if (own_clock)
		wait_until(&writer, length_ns);
	else if (writer.self_timed || !waits_for_peer(cast->encoding, first))
		wait_for(&writer, first->trigger, length_ns - vec_last(&part->bursts)->end_ns);
}
