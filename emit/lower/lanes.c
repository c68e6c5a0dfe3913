// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/lanes.h"

/* A message on its way to a pool. */
struct delivery {
	uint32_t pool, request;
	uint32_t lane; /* NONE at the start of a pass */
};

struct splitter {
	struct component pools;
	struct component *threads;
	index_vec first_thread; /* by pool */
	VEC(size_t) next_step;	/* by thread, in its pool's phase */
	VEC(struct delivery) deliveries;
	lane_vec *lanes;
	uint32_t requests;
};

static uint32_t thread_for(const struct splitter *splitter, uint32_t pool, uint32_t request)
{
	return splitter->first_thread.at[pool] + request % splitter->pools.tasks.at[pool].instances;
}

static uint32_t use_lane(struct splitter *splitter, uint32_t sender, uint32_t pool,
			 uint32_t request)
{
	uint32_t receiver = thread_for(splitter, pool, request), number = 0;
	lane_vec *lanes = splitter->lanes;

	while (number < lanes->len &&
	       (lanes->at[number].sender != sender || lanes->at[number].receiver != receiver))
		number++;
	if (number == lanes->len)
		vec_push(lanes,
			 { .sender = sender, .receiver = receiver, .depth = splitter->requests });
	lanes->at[number].messages++;
	return number;
}

/* Plays a thread up to its next receive or arrival. */
static void deliver(struct splitter *splitter, struct delivery delivery, bool is_last)
{
	const step_vec *source = &splitter->pools.tasks.at[delivery.pool].phases.at[0].steps;
	uint32_t thread = thread_for(splitter, delivery.pool, delivery.request);
	step_vec *steps = &splitter->threads->tasks.at[thread].phases.at[0].steps;
	/* Threads that share a clock take turns at one list of arrivals. */
	size_t *next = &splitter->next_step.at[source->at[0].is_arrival ? 0 : thread];
	struct step step;

	do {
		step = source->at[*next];
		*next = (*next + 1) % source->len;
		if (step.kind == STEP_RECEIVE ? delivery.lane == NONE : is_last)
			continue;
		if (step.kind == STEP_RECEIVE) {
			step.target = delivery.lane;
		} else if (step.kind == STEP_SEND) {
			uint32_t pool = step.target;

			step.target = use_lane(splitter, thread, pool, delivery.request);
			vec_push(&splitter->deliveries, { pool, delivery.request, step.target });
		}
		vec_push(steps, step);
	} while (source->at[*next].kind != STEP_RECEIVE && !source->at[*next].is_arrival);
}

/* Each request goes round equally often, and ends the pass at its client. */
static void circulate_requests(struct splitter *splitter, size_t messages)
{
	AUTO_FREE uint32_t *returns = NEW(uint32_t, splitter->requests);
	const step_vec *client = &splitter->pools.tasks.at[0].phases.at[0].steps;
	size_t turns = 0, units = 0, round_trips, rounds;

	vec_each(step, client) {
		turns += step->kind == STEP_RECEIVE;
		units += step->units;
	}
	round_trips = MAX(turns / MAX(units, 1), 1);
	rounds = MAX(messages / splitter->pools.tasks.len / splitter->requests / round_trips, 1) *
		 round_trips;
	for (uint32_t request = 0; request < splitter->requests; request++)
		vec_push(&splitter->deliveries, { 0, request, NONE });
	for (size_t i = 0; i < splitter->deliveries.len; i++) {
		struct delivery delivery = splitter->deliveries.at[i];

		deliver(splitter, delivery,
			!delivery.pool && returns[delivery.request]++ == rounds);
	}
}

/* Follows one unit after another to its end, until the client's pass starts over. */
static void follow_arrivals(struct splitter *splitter)
{
	for (size_t done = 0, turn = 0; !turn || splitter->next_step.at[0]; turn++) {
		vec_push(&splitter->deliveries, { 0, turn % splitter->requests, NONE });
		for (; done < splitter->deliveries.len; done++)
			deliver(splitter, splitter->deliveries.at[done], false);
	}
}

size_t first_step_of_instance(const struct task *pool, uint32_t instance)
{
	const step_vec *steps = &pool->phases.at[0].steps;
	size_t first = instance * steps->len / pool->instances;

	while (first && steps->at[first].kind != STEP_RECEIVE)
		first--;
	return first;
}

static void add_threads(struct splitter *splitter, const struct task *pool, bool has_marks)
{
	vec_push(&splitter->first_thread, splitter->threads->tasks.len);
	for (uint32_t i = 0; i < pool->instances; i++) {
		component_add_task(splitter->threads, task_for_instance(pool));
		vec_push(&splitter->next_step, has_marks ? 0 : first_step_of_instance(pool, i));
	}
}

void split_into_lanes(struct component *component, size_t messages, lane_vec *lanes)
{
	struct splitter splitter = { .pools = { .tasks = component->tasks,
						.channels = component->channels },
				     .threads = component,
				     .lanes = lanes,
				     .requests = component->channels.at[0].initial };
	bool is_open = !splitter.requests;

	memset(&component->tasks, 0, sizeof(component->tasks));
	memset(&component->channels, 0, sizeof(component->channels));
	splitter.requests = MAX(MIN(splitter.requests, messages / splitter.pools.tasks.len), 1);
	vec_each(pool, &splitter.pools.tasks) {
		add_threads(&splitter, pool, pool == splitter.pools.tasks.at);
		if (is_open)
			splitter.requests = MAX(splitter.requests, pool->instances);
	}
	if (is_open)
		follow_arrivals(&splitter);
	else
		circulate_requests(&splitter, messages);
	component_deinit(&splitter.pools);
	vec_free(&splitter.first_thread);
	vec_free(&splitter.next_step);
	vec_free(&splitter.deliveries);
}
