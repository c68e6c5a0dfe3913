// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/arrivals.h"

void deal_out_arrivals(struct component *component)
{
	CLEANUP(task_deinit) struct task pool = component->tasks.at[0];

	for (uint32_t i = 0; i < pool.instances; i++) {
		struct task *task = i ? vec_push(&component->tasks, pool) : &component->tasks.at[0];
		struct phase *phase;
		size_t arrivals = 0;

		*task = task_for_instance(&pool);
		phase = &task->phases.at[0];
		task_each_step(step, &pool) {
			arrivals += step->is_arrival;
			if ((arrivals - 1) % pool.instances == i)
				vec_push(&phase->steps, *step);
		}
	}
}

void set_own_clocks(struct component *component, int64_t pass_ns)
{
	int64_t earliest_ns = 0;

	vec_each(task, &component->tasks) {
		int64_t last_ns = pass_ns;

		task_each_step(step, task)
			last_ns = step->is_arrival ? step->at_ns : last_ns;
		/* A first period reaches back to the last arrival of the pass before. */
		task->delay_ns = last_ns -= pass_ns;
		earliest_ns = MIN(earliest_ns, last_ns);
		task_each_step(step, task) {
			if (step->is_arrival) {
				step->period_ns = step->at_ns - last_ns;
				last_ns = step->at_ns;
			}
		}
	}
	vec_each(task, &component->tasks)
		task->delay_ns = task_has(task, STEP_TIMER) ? task->delay_ns - earliest_ns : 0;
}
