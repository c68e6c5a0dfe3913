// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/program.h"

#include <math.h>

void task_deinit(struct task *task)
{
	vec_each(phase, &task->phases)
		vec_free(&phase->steps);
	vec_free(&task->phases);
	free(task->affinity);
}

void component_deinit(struct component *component)
{
	vec_each(task, &component->tasks)
		task_deinit(task);
	vec_free(&component->tasks);
	vec_free(&component->channels);
	profile_deinit(&component->traced);
}

void program_deinit(struct program *program)
{
	vec_each(component, &program->components)
		component_deinit(component);
	vec_free(&program->components);
	vec_each(group, &program->groups) {
		vec_each(affinity, &group->affinities)
			free(*affinity);
		vec_free(&group->affinities);
	}
	vec_free(&program->groups);
	vec_free(&program->cpu_groups);
}

void program_copy_without_components(struct program *copy, const struct program *program)
{
	*copy = *program;
	copy->components = (component_vec){ 0 };
	vec_unshare(&copy->groups);
	vec_unshare(&copy->cpu_groups);
	vec_each(group, &copy->groups) {
		vec_unshare(&group->affinities);
		vec_each(affinity, &group->affinities)
			*affinity = must_strdup(*affinity);
	}
}

void component_copy(struct component *copy, const struct component *component)
{
	*copy = *component;
	profile_copy(&copy->traced, &component->traced);
	vec_unshare(&copy->channels);
	vec_unshare(&copy->tasks);
	vec_each(task, &copy->tasks) {
		task->affinity = must_strdup(task->affinity);
		vec_unshare(&task->phases);
		vec_each(phase, &task->phases)
			vec_unshare(&phase->steps);
	}
}

struct task task_for_instance(const struct task *pool)
{
	struct task task = *pool;

	task.affinity = must_strdup(pool->affinity);
	task.instances = 1;
	task.is_pool = false;
	task.waits_per_s /= pool->instances;
	task.phases = (phase_vec){ 0 };
	vec_push(&task.phases, { .repeats = 1, .plays = 1 });
	return task;
}

struct task *component_add_task(struct component *component, struct task task)
{
	vec_push(&component->channels, { .kind = CHANNEL_QUEUE, .receiver = component->tasks.len });
	return vec_push(&component->tasks, task);
}

void component_count_waits(struct component *component)
{
	vec_each(task, &component->tasks) {
		double waits = 0;

		vec_each(phase, &task->phases) {
			vec_each(step, &phase->steps)
				waits += phase->plays * (step_waits(step) && !step->is_padding);
		}
		task->waits_per_s = ratio(waits * NS_PER_S, component->pass_ns);
	}
}

double component_waits_per_s(const struct component *component)
{
	double sum = 0;

	vec_each(task, &component->tasks)
		sum += task->waits_per_s;
	return sum;
}

bool program_marks_units(const struct program *program)
{
	program_each_task(task, program) {
		task_each_step(step, task) {
			if (step->is_arrival || step->units)
				return true;
		}
	}
	return false;
}

void steps_append(step_vec *steps, struct step step)
{
	if (step.kind != STEP_RUN || !steps->len || vec_last(steps)->kind != STEP_RUN) {
		vec_push(steps, step);
		return;
	}
	vec_last(steps)->ns += step.ns;
	vec_last(steps)->units += step.units;
	vec_last(steps)->yields += step.yields;
}

bool task_has(const struct task *task, enum step_kind kind)
{
	task_each_step(step, task) {
		if (step->kind == kind)
			return true;
	}
	return false;
}

/* Returns the time of the last tick. A pool's threads take turns at their clock. */
static int64_t set_periods(struct phase *phase, const struct task *task)
{
	int64_t clock_ns = 0;

	vec_each(step, &phase->steps) {
		if (step->kind == STEP_TIMER) {
			step->period_ns = MAX(step->at_ns - clock_ns, 0);
			clock_ns += step->period_ns;
		}
	}
	vec_each(step, &phase->steps) {
		if (task->is_pool)
			step->period_ns =
				llround(step->period_ns * ratio(phase->length_ns, clock_ns) /
					task->instances);
	}
	return clock_ns;
}

/* For a phase in which the thread slept throughout. */
static void pad_absence(struct phase *phase, const struct task *task, bool has_clock)
{
	int64_t ns = phase->repeats * phase->length_ns;

	vec_push(&phase->steps, { .kind = has_clock ? STEP_TIMER : STEP_SLEEP,
				  .is_padding = true,
				  .ns = ns,
				  .period_ns = ns / task->instances });
	phase->length_ns = ns;
	phase->repeats = 1;
}

void task_pad_iterations(struct task *task, bool plays_once)
{
	bool has_clock, is_fed = task_has(task, STEP_RECEIVE);

	vec_each(phase, &task->phases)
		phase->steps.len -= phase->steps.len && vec_last(&phase->steps)->is_padding;
	has_clock = task_has(task, STEP_TIMER);
	vec_each(phase, &task->phases) {
		int64_t left_ns = phase->length_ns - set_periods(phase, task);
		struct step padding = { .is_padding = true, .ns = phase->tail_ns };

		if (!phase->steps.len) {
			if (has_clock || !is_fed)
				pad_absence(phase, task, has_clock);
			continue;
		}
		if (task->is_pool || plays_once)
			continue;
		if (has_clock) {
			padding.kind = STEP_TIMER;
			padding.period_ns = left_ns;
			if (left_ns > 0)
				vec_push(&phase->steps, padding);
		} else if (phase->steps.at[0].kind != STEP_RECEIVE && phase->tail_ns > 0) {
			padding.kind = phase->steps.at[0].kind == STEP_IO ? STEP_IO : STEP_SLEEP;
			vec_push(&phase->steps, padding);
		}
	}
}
