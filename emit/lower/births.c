// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/births.h"

static size_t count_births(const struct task *task)
{
	size_t births = 0;

	task_each_step(step, task)
		births += step->kind == STEP_RECEIVE && step->is_birth;
	return births;
}

bool task_has_birth(const struct task *task)
{
	return count_births(task) > 0;
}

static bool is_one_life(const struct task *task)
{
	return !task->is_pool && task->phases.len == 1 && count_births(task) == 1 &&
	       task->phases.at[0].steps.at[0].kind == STEP_RECEIVE &&
	       task->phases.at[0].steps.at[0].is_birth;
}

void separate_births(struct component *component)
{
	AUTO_FREE uint32_t *birth_channel = NEW(uint32_t, component->tasks.len); /* or 0 */

	for (uint32_t i = 0; i < component->tasks.len; i++) {
		if (!is_one_life(&component->tasks.at[i]))
			continue;
		birth_channel[i] = component->channels.len;
		vec_push(&component->channels, { .kind = CHANNEL_BIRTH, .receiver = i });
		component->tasks.at[i].is_born = true;
		component->tasks.at[i].phases.at[0].repeats = 1;
	}
	vec_each(task, &component->tasks) {
		task_each_step(step, task) {
			if (step->is_birth &&
			    (step->kind == STEP_SEND || step->kind == STEP_RECEIVE))
				step->target = birth_channel[step->target] ?: step->target;
		}
	}
}
