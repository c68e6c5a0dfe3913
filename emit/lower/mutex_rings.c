// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/mutex_rings.h"

#include "emit/lower/lanes.h"

struct ring {
	const struct lane *lane;
	uint32_t first_mutex; /* for the first message of a pass; the others follow it */
	uint32_t size;
	uint32_t sent, received;
};

/* Where two threads begin a pass together. */
struct rendezvous {
	uint32_t tasks[2];
	bool drains; /* its lanes have so few messages that the last pass's first may be unread */
};

typedef VEC(struct ring) ring_vec;
typedef VEC(struct rendezvous) rendezvous_vec;

static uint32_t mutex_for(const struct ring *ring, uint32_t message)
{
	return ring->first_mutex + (message ? 1 + (message - 1) % ring->size : 0);
}

static void add(step_vec *steps, enum step_kind kind, uint32_t target)
{
	vec_push(steps, { .kind = kind, .target = target });
}

static void write_send(step_vec *steps, struct ring *ring)
{
	if (ring->sent + 1 < ring->lane->messages)
		add(steps, STEP_LOCK, mutex_for(ring, ring->sent + 1));
	add(steps, STEP_UNLOCK, mutex_for(ring, ring->sent++));
}

static void write_receive(step_vec *steps, struct ring *ring, uint32_t units)
{
	uint32_t mutex = mutex_for(ring, ring->received++);

	add(steps, STEP_LOCK, mutex);
	vec_last(steps)->units = units;
	add(steps, STEP_UNLOCK, mutex);
}

static void write_barriers(step_vec *steps, const rendezvous_vec *all, uint32_t first_barrier,
			   uint32_t task, bool drains)
{
	for (uint32_t i = 0; i < all->len; i++) {
		const struct rendezvous *rendezvous = &all->at[i];

		if ((rendezvous->tasks[0] == task || rendezvous->tasks[1] == task) &&
		    (rendezvous->drains || !drains))
			add(steps, STEP_RECEIVE, first_barrier + 2 * i + drains);
	}
}

static void write_pass(struct component *component, uint32_t task, ring_vec *rings,
		       const rendezvous_vec *all)
{
	step_vec *steps = &component->tasks.at[task].phases.at[0].steps;
	AUTO_VEC step_vec old = *steps;

	*steps = (step_vec){ 0 };
	write_barriers(steps, all, component->tasks.len, task, true);
	vec_each(ring, rings) {
		if (ring->lane->sender == task)
			add(steps, STEP_LOCK, mutex_for(ring, 0));
	}
	write_barriers(steps, all, component->tasks.len, task, false);
	vec_each(step, &old) {
		if (step->kind == STEP_SEND)
			write_send(steps, &rings->at[step->target]);
		else if (step->kind == STEP_RECEIVE)
			write_receive(steps, &rings->at[step->target], step->units);
		else
			vec_push(steps, *step);
	}
	/* A thread that no request reaches waits for good. */
	if (!steps->len) {
		component->channels.at[task].kind = CHANNEL_SIGNAL;
		component->tasks.at[task].waits_per_s = 0;
		add(steps, STEP_RECEIVE, task);
	}
}

static void add_rendezvous(rendezvous_vec *all, const struct ring *ring)
{
	struct rendezvous own = { { MIN(ring->lane->sender, ring->lane->receiver),
				    MAX(ring->lane->sender, ring->lane->receiver) },
				  .drains = ring->lane->messages <= ring->size + 1 };

	vec_each(other, all) {
		if (other->tasks[0] == own.tasks[0] && other->tasks[1] == own.tasks[1]) {
			other->drains |= own.drains;
			return;
		}
	}
	vec_push(all, own);
}

void use_mutex_rings(struct component *component)
{
	AUTO_VEC lane_vec lanes = { 0 };
	AUTO_VEC ring_vec rings = { 0 };
	AUTO_VEC rendezvous_vec all = { 0 };

	split_into_lanes(component, component->handoffs, &lanes);
	vec_reserve(&rings, lanes.len + 1);
	vec_each(lane, &lanes) {
		/* Sender and receiver each hold one mutex that carries no message. */
		struct ring *ring =
			vec_push(&rings, { .lane = lane,
					   .first_mutex = component->mutexes,
					   .size = MIN(lane->depth, lane->messages) + 2 });

		component->mutexes += ring->size + 1;
		add_rendezvous(&all, ring);
	}
	for (size_t i = 0; i < 2 * all.len; i++)
		vec_push(&component->channels, { .kind = CHANNEL_BARRIER, .receiver = NONE });
	for (uint32_t task = 0; task < component->tasks.len; task++)
		write_pass(component, task, &rings, &all);
}
