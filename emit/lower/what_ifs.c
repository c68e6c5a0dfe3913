// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/what_ifs.h"

#include <math.h>

/* Threads that are fed share the same work; those with a clock each go on as one did. */
static void task_resize(struct task *task, uint32_t instances)
{
	double growth = (double)instances / task->instances;
	bool is_fed = task_has(task, STEP_RECEIVE);

	task_each_step(step, task)
		step->period_ns = llround(step->period_ns / growth);
	vec_each(phase, &task->phases) {
		if (is_fed && task->phases.len > 1)
			phase->repeats = MAX(llround(phase->repeats / growth), 1);
	}
	task->instances = instances;
}

/* io takes as long as it did. */
static void task_scale(struct task *task, double work, double rate)
{
	task_each_step(step, task) {
		if (step->kind == STEP_RUN)
			step->ns = llround(step->ns * work);
		else if (step->kind == STEP_SLEEP || step->kind == STEP_TIMER)
			step->ns = llround(step->ns / rate);
		step->period_ns = llround(step->period_ns / rate);
		step->at_ns = llround(step->at_ns / rate);
	}
	task->delay_ns = llround(task->delay_ns / rate);
	task->waits_per_s *= rate;
}

void apply_what_ifs(struct component *component, const struct what_ifs *what_ifs)
{
	vec_each(task, &component->tasks) {
		if (what_ifs->threads[task->group])
			task_resize(task, what_ifs->threads[task->group]);
		task_scale(task, what_ifs->work, what_ifs->rate);
	}
	component->pass_ns = MAX(llround(component->pass_ns / what_ifs->rate), 1);
}
