// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/message_loops.h"

#include <math.h>

#include "emit/lower/arrivals.h"
#include "emit/lower/inboxes.h"
#include "emit/lower/mutex_rings.h"
#include "sim/costs.h"

/* The replay pays for the blocks and wake-ups that its own scheduling brings about. */
static void deduct_traced_switches(struct task *task, const struct host *host)
{
	double cost_ns = switches_cost_ns(host, &task->traced_switches), work_ns = 0;

	task_each_step(step, task) {
		work_ns += step->kind == STEP_RUN ? step->ns : 0;
		cost_ns += PLAYER_STEP_NS;
	}
	task_each_step(step, task) {
		if (step->kind == STEP_RUN)
			step->ns = llround(step->ns * fmax(1 - ratio(cost_ns, work_ns), 0));
	}
}

/* A few quantiles in a fixed order have no tail; a player that draws at random can have it. */
static void draw_work(struct task *task)
{
	double work_ns = 0, runs = 0;

	task_each_step(step, task) {
		work_ns += step->kind == STEP_RUN ? step->ns : 0;
		runs += step->kind == STEP_RUN;
	}
	task_each_step(step, task) {
		step->is_drawn = step->kind == STEP_RUN && task->work_factors[WORK_STRATA - 1];
		if (step->is_drawn)
			step->ns = llround(work_ns / runs);
	}
}

/* A stream's messages can cost less than the player's hand-offs do. One then stands for several. */
static void join_stream_messages(struct component *component)
{
	const step_vec *source = &component->tasks.at[0].phases.at[0].steps;
	double work_ns = 0, messages = 0, joined;
	uint32_t smallest = UINT32_MAX;

	vec_each(step, source) {
		work_ns += step->kind == STEP_RUN ? step->ns : 0;
		messages += step->kind == STEP_SEND;
	}
	vec_each(channel, &component->channels)
		smallest = MIN(smallest, channel->capacity ?: UINT32_MAX);
	if (smallest == UINT32_MAX)
		return;
	joined = round(CLAMP(ratio(LEAST_MESSAGE_NS * messages, work_ns), 1, smallest));
	vec_each(channel, &component->channels)
		channel->capacity = (uint32_t)ceil(channel->capacity / joined);
	vec_each(task, &component->tasks) {
		task_each_step(step, task) {
			step->ns = llround(step->ns * joined);
			step->units *= (uint32_t)joined;
		}
		switches_add(&task->traced_switches, &task->traced_switches, joined - 1);
	}
	component->pass_ns = llround(component->pass_ns * joined);
}

/* A queue's room goes back from receiver to sender as messages of a second queue. */
static void limit_by_credits(struct component *component, uint32_t channel)
{
	uint32_t credits = component->channels.len;

	vec_push(&component->channels, { .kind = CHANNEL_QUEUE,
					 .receiver = NONE,
					 .initial = component->channels.at[channel].capacity });
	component->channels.at[channel].capacity = 0;
	vec_each(task, &component->tasks) {
		step_vec *steps = &task->phases.at[0].steps;
		AUTO_VEC step_vec old = *steps;

		*steps = (step_vec){ 0 };
		vec_each(step, &old) {
			if (step->kind == STEP_SEND && step->target == channel)
				vec_push(steps, { .kind = STEP_RECEIVE, .target = credits });
			vec_push(steps, *step);
			if (step->kind == STEP_RECEIVE && step->target == channel)
				vec_push(steps, { .kind = STEP_SEND, .target = credits });
		}
	}
}

/* rt-app's queues start empty, so one more thread fills them and ends. */
static void add_starter(struct component *component)
{
	struct task starter = task_for_instance(&component->tasks.at[0]);

	starter.phases.len = 0;
	starter.plays_once = true;
	starter.waits_per_s = 0;
	for (uint32_t i = 0; i < component->channels.len; i++) {
		struct program_channel *channel = &component->channels.at[i];

		if (channel->initial) {
			struct phase *phase =
				vec_push(&starter.phases, { .repeats = channel->initial });

			vec_push(&phase->steps, { .kind = STEP_SEND, .target = i });
		}
		channel->initial = 0;
	}
	vec_push(&component->tasks, starter);
}

static void use_queues(struct component *component, const struct dialect *dialect)
{
	if (task_has(&component->tasks.at[0], STEP_TIMER)) {
		deal_out_arrivals(component);
		return;
	}
	split_inboxes(component);
	if (dialect->has_mechanisms)
		return;
	for (uint32_t i = 0; i < component->tasks.len; i++) {
		if (component->channels.at[i].capacity)
			limit_by_credits(component, i);
	}
	add_starter(component);
}

void lower_message_loop(struct component *component, const struct lowering *lowering)
{
	const struct dialect *dialect = lowering->settings->dialect;

	if (!dialect->has_mechanisms)
		join_stream_messages(component);
	apply_what_ifs(component, lowering->program, &lowering->what_ifs);
	vec_each(task, &component->tasks) {
		deduct_traced_switches(task, &lowering->program->host);
		if (dialect->has_mechanisms)
			draw_work(task);
	}
	if (dialect->has_queues)
		use_queues(component, dialect);
	else
		use_mutex_rings(component);
	if (lowering->program->unit.loop == LOOP_OPEN)
		set_own_clocks(component, component->pass_ns);
}
