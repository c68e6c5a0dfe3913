// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/stagger.h"

#include <math.h>

/* Loops do not nest, so this is how a task comes not to repeat its first phase. */
static const uint64_t ENDLESS_REPEATS = 1000000000;

static int64_t share_of_period(double period_ns, uint32_t threads)
{
	return llround(period_ns / threads / NS_PER_US) * NS_PER_US;
}

static double mean_sleep_ns(const struct task *task)
{
	double sum_ns = 0, sleeps = 0;

	vec_each(phase, &task->phases) {
		vec_each(step, &phase->steps) {
			sum_ns += step_is_timed(step) ? (double)phase->repeats * step->ns : 0;
			sleeps += step_is_timed(step) && !step->is_padding ? phase->repeats : 0;
		}
	}
	return ratio(sum_ns, sleeps);
}

/*
 * The threads each take one tick of a shared clock, and so start in turn over the length of a
 * sleep. In later passes that clock is behind them, and holds nobody up.
 */
static void start_in_turn(struct task *task)
{
	struct phase start = { .repeats = 1 };
	int64_t period_ns = share_of_period(floor(mean_sleep_ns(task)), task->instances);

	if (!period_ns)
		return;
	vec_push(&start.steps, { .kind = STEP_TIMER, .is_padding = true, .period_ns = period_ns });
	vec_push(&task->phases, start);
	memmove(task->phases.at + 1, task->phases.at, (task->phases.len - 1) * sizeof(start));
	task->phases.at[0] = start;
}

void stagger_pools(struct component *component, const struct dialect *dialect)
{
	if (dialect->is_simulator || component->by_messages)
		return;
	vec_each(task, &component->tasks) {
		if (task->instances > 1 && !task->is_born && !task_has(task, STEP_RECEIVE) &&
		    !task_has(task, STEP_TIMER))
			start_in_turn(task);
	}
}

/* The threads take turns at one clock, which they must look at before they first work. */
static void share_clock(struct task *task)
{
	step_vec *steps = &task->phases.at[0].steps;
	struct step last;

	task_each_step(step, task)
		step->period_ns = share_of_period(step->period_ns, task->instances);
	if (step_is_timed(steps->at) || vec_last(steps)->kind != STEP_TIMER)
		return;
	last = *vec_last(steps);
	memmove(steps->at + 1, steps->at, (steps->len - 1) * sizeof(last));
	steps->at[0] = last;
}

static void multiply(struct task *task, const struct cohort *cohort, const struct dialect *dialect)
{
	task->instances = cohort->threads;
	task->waits_per_s *= cohort->threads;
	task->has_own_clocks = cohort->wakes_together;
	task_each_step(step, task) {
		if (step->kind == STEP_RUN && step->ns)
			step->ns = MAX(llround(step->ns * cohort->work_factor), NS_PER_US);
	}
	if (cohort->threads == 1 || cohort->wakes_together || dialect->is_simulator)
		return;
	task->delay_ns /= cohort->threads;
	if (task_has(task, STEP_TIMER)) {
		share_clock(task);
		return;
	}
	/* The first tick would cut short the unit that arrived at the end of the pass before. */
	if (task->phases.len == 1)
		task->phases.at[0].repeats = ENDLESS_REPEATS;
	start_in_turn(task);
}

void multiply_cohorts(struct program *program, const struct dialect *dialect)
{
	vec_each(component, &program->components) {
		if (component->cohort.threads && component->tasks.len)
			multiply(component->tasks.at, &component->cohort, dialect);
	}
}
