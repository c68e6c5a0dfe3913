// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/what_ifs.h"

#include <math.h>

bool has_what_ifs(const struct what_ifs *what_ifs, size_t groups)
{
	bool any = what_ifs->work != 1 || what_ifs->rate != 1;

	for (size_t group = 0; group < groups; group++)
		any |= what_ifs->threads[group] > 0;
	return any;
}

bool shares_its_work(const struct program *program, const struct component *component,
		     const struct task *task)
{
	return component->by_messages ? task_has(task, STEP_RECEIVE)
				      : program->groups.at[task->group].is_handed_work;
}

/* Whether other tasks send most of what it waits for, and so set its pace. */
static bool is_fed_by_others(const struct component *component, const struct task *pool)
{
	uint32_t inbox = pool - component->tasks.at;
	double from_others = 0, from_itself = 0;

	vec_each(task, &component->tasks) {
		vec_each(phase, &task->phases) {
			vec_each(step, &phase->steps) {
				if (step->kind == STEP_SEND && step->target == inbox)
					*(task == pool ? &from_itself : &from_others) +=
						phase->plays;
			}
		}
	}
	return from_others > from_itself;
}

/* The sleeps stand for waits for work, of which each of more threads gets less. */
static void stretch_sleeps(struct phase *phase, double growth)
{
	double busy_ns = 0, sleep_ns = 0, factor;

	vec_each(step, &phase->steps) {
		busy_ns += step->kind == STEP_RUN || step->kind == STEP_IO ? step->ns : 0;
		sleep_ns += step->kind == STEP_SLEEP ? step->ns : 0;
	}
	factor = fmax(ratio(growth * (busy_ns + sleep_ns) - busy_ns, sleep_ns), 0);
	vec_each(step, &phase->steps) {
		if (step->kind == STEP_SLEEP)
			step->ns = llround(fmin(step->ns * factor, TRACE_MAX_NS));
	}
}

/* Its threads take turns at its clock and its inbox, so those hand out as much as before. */
static void share_among(struct task *pool, double growth, bool is_fed)
{
	bool paces_itself = !is_fed && !task_has(pool, STEP_TIMER);

	vec_each(phase, &pool->phases) {
		if (paces_itself)
			stretch_sleeps(phase, growth);
		if (pool->phases.len > 1)
			phase->repeats = MAX(llround(phase->repeats / growth), 1);
	}
}

static void task_resize(struct task *task, const struct component *component,
			const struct program *program, uint32_t instances)
{
	double growth = (double)instances / task->instances;

	if (shares_its_work(program, component, task)) {
		share_among(task, growth,
			    component->by_messages || is_fed_by_others(component, task));
	} else {
		task_each_step(step, task)
			step->period_ns = llround(step->period_ns / growth);
		task->waits_per_s *= growth;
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

void apply_what_ifs(struct component *component, const struct program *program,
		    const struct what_ifs *what_ifs)
{
	vec_each(task, &component->tasks) {
		if (what_ifs->threads[task->group])
			task_resize(task, component, program, what_ifs->threads[task->group]);
		task_scale(task, what_ifs->work, what_ifs->rate);
	}
	component->pass_ns = MAX(llround(component->pass_ns / what_ifs->rate), 1);
}
