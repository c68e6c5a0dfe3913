// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/handoffs.h"

/* May change the step. Returns whether it stays. */
typedef bool step_filter(struct step *step, const void *context);

static void filter_steps(struct component *component, step_filter *filter, const void *context)
{
	vec_each(task, &component->tasks) {
		vec_each(phase, &task->phases) {
			AUTO_VEC step_vec old = phase->steps;

			phase->steps = (step_vec){ 0 };
			vec_each(step, &old) {
				if (filter(step, context))
					steps_append(&phase->steps, *step);
			}
		}
	}
}

static bool lock_to_message(struct step *step, const void *next_holders)
{
	if (step->kind != STEP_LOCK && step->kind != STEP_UNLOCK)
		return true;
	step->kind = step->kind == STEP_LOCK ? STEP_RECEIVE : STEP_SEND;
	step->target = ((const uint32_t *)next_holders)[step->handoff];
	return step->handoff;
}

void order_locks(struct component *component)
{
	AUTO_FREE uint32_t *next_holders = NEW(uint32_t, component->handoffs + 1);

	vec_each(task, &component->tasks) {
		task_each_step(step, task) {
			if (step->kind == STEP_LOCK)
				next_holders[step->handoff] = task - component->tasks.at;
		}
	}
	filter_steps(component, lock_to_message, next_holders);
	component->mutexes = 0;
}

/* Returns false for the sending end, which has no place any more. */
static bool cut_handoff(struct step *step, enum step_kind wait)
{
	if (step->kind == STEP_SEND)
		return false;
	step->kind = wait;
	step->lost_its_peer = true;
	return true;
}

static bool birth_to_timer(struct step *step, const void *unused)
{
	(void)unused;
	return !step->is_birth || cut_handoff(step, STEP_TIMER);
}

void time_births(struct component *component)
{
	filter_steps(component, birth_to_timer, NULL);
}

static bool receive_to_sleep(struct step *step, const void *by_task)
{
	bool is_message = step->kind == STEP_SEND || step->kind == STEP_RECEIVE;

	return !is_message || !((const bool *)by_task)[step->target] ||
	       cut_handoff(step, STEP_SLEEP);
}

void replace_receives_with_sleeps(struct component *component, const bool *by_task)
{
	filter_steps(component, receive_to_sleep, by_task);
}

static bool was_seen(struct step *step, const void *unused)
{
	(void)unused;
	return !step->is_inferred;
}

void drop_inferred_handoffs(struct component *component)
{
	filter_steps(component, was_seen, NULL);
}

/* A sender lets go of its mutex meanwhile: the receiver may need that to reach the barrier. */
static void use_barriers_in(struct phase *phase, uint32_t first_barrier)
{
	AUTO_VEC step_vec old = phase->steps;
	uint32_t held = NONE;

	phase->steps = (step_vec){ 0 };
	vec_each(step, &old) {
		bool yields_mutex = step->kind == STEP_SEND && held != NONE;

		if (step->kind == STEP_LOCK || step->kind == STEP_UNLOCK)
			held = step->kind == STEP_LOCK ? step->target : NONE;
		if (step->kind == STEP_SEND || step->kind == STEP_RECEIVE)
			step->target = first_barrier + step->handoff - 1;
		if (yields_mutex)
			vec_push(&phase->steps, { .kind = STEP_UNLOCK, .target = held });
		vec_push(&phase->steps, *step);
		if (yields_mutex)
			vec_push(&phase->steps, { .kind = STEP_LOCK, .target = held });
	}
}

void use_barriers(struct component *component)
{
	uint32_t first_barrier = component->channels.len;

	for (uint32_t i = 0; i < component->handoffs; i++)
		vec_push(&component->channels, { .kind = CHANNEL_BARRIER, .receiver = NONE });
	vec_each(task, &component->tasks) {
		vec_each(phase, &task->phases)
			use_barriers_in(phase, first_barrier);
	}
}
