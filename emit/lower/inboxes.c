// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/inboxes.h"

#include "emit/lower/lanes.h"

struct splitter {
	struct component pools;
	uint32_t *first_thread; /* by pool */
	uint32_t requests;	/* in flight; 0 for a stream */
};

static uint32_t instances_of(const struct splitter *splitter, uint32_t pool)
{
	return splitter->pools.tasks.at[pool].instances;
}

static uint32_t instance_for(const struct splitter *splitter, uint32_t pool, uint32_t request)
{
	return request % instances_of(splitter, pool);
}

/* Every thread must be reached in one pass of the pool that sends to it. */
static bool can_split(const struct component *component)
{
	size_t all_turns = 0;

	vec_each(pool, &component->tasks) {
		AUTO_FREE size_t *sends = NEW(size_t, component->tasks.len);

		task_each_step(step, pool) {
			if (step->kind == STEP_SEND)
				sends[step->target] += pool->instances;
			all_turns += step->kind == STEP_RUN ? pool->instances : 0;
		}
		for (size_t i = 0; i < component->tasks.len; i++) {
			if (sends[i] && sends[i] < component->tasks.at[i].instances)
				return false;
		}
	}
	/* Passes are rounded up to whole units, so they can overrun the budget. */
	return all_turns <= 2 * (size_t)component->handoffs;
}

/* Moves on to the thread's next request, or to a stream's next reader, and returns its receiver. */
static uint32_t next_receiver(const struct splitter *splitter, uint32_t pool, uint32_t instance,
			      uint32_t to_pool, uint32_t *turn)
{
	uint32_t receivers = instances_of(splitter, to_pool);

	if (!splitter->requests)
		return ((uint64_t)instance * receivers / instances_of(splitter, pool) + (*turn)++) %
		       receivers;
	for (uint32_t tried = 0;
	     tried < splitter->requests &&
	     instance_for(splitter, pool, *turn % splitter->requests) != instance;
	     tried++)
		(*turn)++;
	return instance_for(splitter, to_pool, (*turn)++ % splitter->requests);
}

static void add_thread(struct component *threads, const struct splitter *splitter, uint32_t pool,
		       uint32_t instance)
{
	const struct task *source = &splitter->pools.tasks.at[pool];
	const step_vec *steps = &source->phases.at[0].steps;
	AUTO_FREE uint32_t *turns = NEW(uint32_t, splitter->pools.tasks.len);
	struct task *task = component_add_task(threads, task_for_instance(source));
	struct program_channel *inbox = vec_last(&threads->channels);
	size_t first = pool ? first_step_of_instance(source, instance) : 0;

	for (size_t i = 0; i < steps->len; i++) {
		struct step step = steps->at[(first + i) % steps->len];

		if (step.kind == STEP_RECEIVE)
			step.target = threads->tasks.len - 1;
		else if (step.kind == STEP_SEND)
			step.target = splitter->first_thread[step.target] +
				      next_receiver(splitter, pool, instance, step.target,
						    &turns[step.target]);
		vec_push(&task->phases.at[0].steps, step);
	}
	inbox->capacity = (splitter->pools.channels.at[pool].capacity + source->instances - 1) /
			  source->instances;
	for (uint32_t request = 0; !pool && request < splitter->requests; request++)
		inbox->initial += instance_for(splitter, pool, request) == instance;
}

void split_inboxes(struct component *component)
{
	struct splitter splitter = { .pools = { .tasks = component->tasks,
						.channels = component->channels },
				     .requests = component->channels.at[0].initial };
	uint32_t threads = 0;

	if (!can_split(component))
		return;
	splitter.first_thread = NEW(uint32_t, splitter.pools.tasks.len);
	for (uint32_t pool = 0; pool < splitter.pools.tasks.len; pool++) {
		splitter.first_thread[pool] = threads;
		threads += instances_of(&splitter, pool);
	}
	memset(&component->tasks, 0, sizeof(component->tasks));
	memset(&component->channels, 0, sizeof(component->channels));
	for (uint32_t pool = 0; pool < splitter.pools.tasks.len; pool++) {
		for (uint32_t i = 0; i < instances_of(&splitter, pool); i++)
			add_thread(component, &splitter, pool, i);
	}
	component_deinit(&splitter.pools);
	free(splitter.first_thread);
}
