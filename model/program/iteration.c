// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/iteration.h"

#include <math.h>

#include "model/params.h"

struct writer {
	struct numbering *numbering;
	step_vec *steps;
	const struct burst *burst;
	double position; /* in the burst */
	size_t yields;	 /* of the burst's, that are written */
	int64_t spin_ns; /* that the last burst ended with */
	uint32_t held;	 /* a mutex, or NONE: sections do not nest, so they cannot deadlock */
	double hold_ns;	 /* the length of the last section whose end was seen */
	bool begins_units;
};

static uint32_t mutex_of(struct numbering *numbering, uint64_t object)
{
	vec_each(known, &numbering->lock_objects) {
		if (*known == object)
			return known - numbering->lock_objects.at;
	}
	if (numbering->lock_objects.len == MOST_MUTEXES)
		return object / sizeof(int) % MOST_MUTEXES;
	vec_push(&numbering->lock_objects, object);
	return numbering->lock_objects.len - 1;
}

static uint32_t handoff_number(const struct writer *writer, uint32_t in_excerpt)
{
	return writer->numbering->handoffs_before + in_excerpt + 1;
}

/* A closed loop's units that go with `part` of all its source's waits, or of all its work. */
static uint32_t units_in(struct writer *writer, double part, double all)
{
	const struct workload *workload = writer->numbering->workload;
	double *carried = &writer->numbering->units_carried, units;

	*carried += workload->unit.per_s * span_length(workload->summary.span) / NS_PER_S *
		    ratio(part, all);
	units = CLAMP(round(*carried), 0, INT32_MAX);
	*carried -= units;
	return (uint32_t)units;
}

/* A stream's writer need never wait, so its units go with its work. */
static void run_to(struct writer *writer, double position)
{
	const struct workload *workload = writer->numbering->workload;
	double work_ns = writer->burst->work_ns;
	struct step step = { .kind = STEP_RUN,
			     .ns = llround(position * work_ns) -
				   llround(writer->position * work_ns) };

	if (step.ns <= 0)
		return;
	for (; writer->numbering->has_yields && writer->yields < writer->burst->yields.len &&
	       writer->burst->yields.at[writer->yields] <= position;
	     writer->yields++)
		step.yields++;
	if (writer->begins_units && workload->unit.evidence == UNIT_BY_STREAM)
		step.units =
			units_in(writer, step.ns,
				 unit_source_totals(&workload->unit, &workload->grouping)->run_ns);
	writer->position = position;
	steps_append(writer->steps, step);
}

static void release(struct writer *writer, uint32_t handoff)
{
	if (writer->held != NONE)
		vec_push(writer->steps,
			 { .kind = STEP_UNLOCK, .target = writer->held, .handoff = handoff });
	writer->held = NONE;
}

static void acquire(struct writer *writer, uint32_t mutex)
{
	if (writer->held == mutex)
		return;
	release(writer, 0);
	vec_push(writer->steps, { .kind = STEP_LOCK, .target = mutex });
	writer->held = mutex;
}

static void mark_units(struct writer *writer, struct step *wait)
{
	const struct workload *workload = writer->numbering->workload;
	const struct unit_of_work *unit = &workload->unit;

	if (unit->loop == LOOP_OPEN)
		wait->is_arrival = !unit->is_generated && step_is_timed(wait) &&
				   wait->kind != STEP_IO && !wait->lost_its_peer &&
				   (writer->burst->posts.len || !unit->is_forwarded);
	else if (unit->evidence != UNIT_BY_STREAM)
		wait->units = units_in(writer, 1,
				       unit_source_totals(unit, &workload->grouping)->activations);
}

static void write_wait(struct writer *writer, const struct burst *burst, uint32_t inbox)
{
	static const enum step_kind kinds[] = {
		[TRIGGER_CLOCK] = STEP_TIMER,  [TRIGGER_SLEEP] = STEP_SLEEP, [TRIGGER_IO] = STEP_IO,
		[TRIGGER_PEER] = STEP_RECEIVE, [TRIGGER_LOCK] = STEP_LOCK,
	};
	struct step step = { .kind = kinds[burst->trigger],
			     .lost_its_peer = burst->foreign,
			     .ns = burst->blocked_ns,
			     .at_ns = burst->ready_ns };

	if (burst->trigger == TRIGGER_NONE)
		return;
	if (!step_is_timed(&step)) {
		step.handoff = handoff_number(writer, burst->handoff);
		step.is_birth = burst->birth;
		step.is_inferred = burst->is_inferred;
		step.target = inbox;
		step.spin_ns = writer->spin_ns;
	}
	if (step.kind == STEP_LOCK)
		step.target = writer->held = mutex_of(writer->numbering, burst->object);
	if (writer->begins_units)
		mark_units(writer, &step);
	vec_push(writer->steps, step);
}

static const struct post *next_unlock(const struct writer *writer, const struct post *from)
{
	for (; from && from <= vec_last(&writer->burst->posts); from++) {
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
		run_to(writer, fmin(ratio(writer->hold_ns, burst->work_ns),
				    burst->posts.len ? burst->posts.at[0].position : 1));
		release(writer, 0);
	}
	vec_each(post, &burst->posts) {
		uint32_t handoff = handoff_number(writer, post->handoff);

		/* A wake-up just before an unlock was sent under that lock, as to a condition
		 * variable. */
		if (unlock &&
		    (post == unlock || post->position >= unlock->held_from || post + 1 == unlock)) {
			if (writer->held == NONE)
				run_to(writer, fmin(unlock->held_from, post->position));
			acquire(writer, mutex_of(writer->numbering, unlock->object));
		}
		run_to(writer, post->position);
		if (post != unlock) {
			vec_push(writer->steps,
				 { .kind = STEP_SEND,
				   .target = writer->numbering->task_of[post->wakee],
				   .handoff = handoff,
				   .is_birth = post->births,
				   .is_inferred = post->is_inferred,
				   .is_arrival = writer->begins_units &&
						 writer->numbering->workload->unit.is_generated });
			continue;
		}
		release(writer, handoff);
		writer->hold_ns = (post->position - post->held_from) * burst->work_ns;
		unlock = next_unlock(writer, post + 1);
	}
}

/* Where a burst's work ends. Yields in quick succession up to a wait for a peer are that wait. */
static double start_of_spin(const struct burst *burst)
{
	double position = 1, earliest = burst->posts.len ? vec_last(&burst->posts)->position : 0;
	size_t yields = 0;

	for (; yields < burst->yields.len; yields++) {
		double before = burst->yields.at[burst->yields.len - 1 - yields];

		if (before < earliest || (position - before) * burst->work_ns > SPIN_TURN_NS)
			break;
		position = before;
	}
	return yields >= LEAST_SPIN_YIELDS ? position : 1;
}

void write_iteration(struct numbering *numbering, const struct thread_excerpt *thread,
		     step_vec *steps)
{
	const struct workload *workload = numbering->workload;
	struct writer writer = { .numbering = numbering,
				 .steps = steps,
				 .held = NONE,
				 .begins_units = unit_begins_in(&workload->unit,
								&workload->grouping, thread->id) };

	vec_each(burst, &thread->bursts) {
		/* A pass that begins with such a wait also ends before one. */
		const struct burst *next =
			burst < vec_last(&thread->bursts) ? burst + 1 : thread->bursts.at;
		double end = numbering->has_yields && next->trigger == TRIGGER_PEER && !next->birth
				     ? start_of_spin(burst)
				     : 1;

		writer.burst = burst;
		writer.position = 0;
		writer.yields = 0;
		write_wait(&writer, burst, numbering->task_of[thread->id]);
		write_posts(&writer, burst);
		run_to(&writer, end);
		writer.spin_ns = llround((1 - end) * burst->work_ns);
	}
	if (writer.spin_ns)
		steps->at[0].spin_ns = writer.spin_ns;
}
