// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/cycles.h"

#include "model/analysis/graph.h"

/* In one pass. */
struct task_counts {
	double waits, receives, sends;
	double receive_ns;
};

static void count_steps(const struct task *task, uint32_t number, struct task_counts *counts,
			arc_vec *sends)
{
	vec_each(phase, &task->phases) {
		vec_each(step, &phase->steps) {
			counts->waits += phase->plays * (step_waits(step) && !step->is_padding);
			if (step->kind == STEP_RECEIVE) {
				counts->receives += phase->plays;
				counts->receive_ns += phase->plays * step->ns;
			} else if (step->kind == STEP_SEND) {
				counts->sends += phase->plays;
				vec_push(sends, { number, step->target });
			}
		}
	}
}

/* A task that is nearly always runnable would lose much by one lost signal. */
static bool rarely_receives(const struct task_counts *counts, double instances, double all_waits,
			    int64_t pass_ns)
{
	return counts->receives < RARE_RECEIVE_SHARE * instances * all_waits &&
	       counts->receives < RARE_RECEIVES_SHARE * all_waits &&
	       counts->receive_ns < RARE_RECEIVE_TIME_SHARE * instances * pass_ns &&
	       counts->sends > counts->receives;
}

/* In each cycle that nothing feeds, it is the task that receives least for what it sends. */
struct error *choose_self_timed_tasks(const struct component *component, bool *self_timed)
{
	size_t tasks = component->tasks.len;
	AUTO_FREE struct task_counts *counts = NEW(struct task_counts, tasks);
	AUTO_FREE uint32_t *cycle_of = NEW(uint32_t, tasks);
	AUTO_FREE uint32_t *choice = NEW(uint32_t, tasks); /* by cycle, from 1 */
	AUTO_FREE bool *fed = NEW(bool, tasks);
	AUTO_VEC arc_vec sends = { 0 };
	AUTO_VEC arc_vec kept = { 0 };
	double all_waits = 0;
	uint32_t cycles;

	for (size_t task = 0; task < tasks; task++) {
		count_steps(&component->tasks.at[task], task, &counts[task], &sends);
		all_waits += counts[task].waits;
	}
	for (size_t task = 0; task < tasks; task++)
		self_timed[task] =
			rarely_receives(&counts[task], component->tasks.at[task].instances,
					all_waits, component->pass_ns);
	vec_each(send, &sends) {
		if (!self_timed[send->to])
			vec_push(&kept, *send);
	}
	TRY(graph_components(tasks, &kept, CONNECTED_STRONGLY, cycle_of, &cycles));
	vec_each(send, &kept)
		fed[cycle_of[send->to]] |= cycle_of[send->from] != cycle_of[send->to];
	for (size_t task = 0; task < tasks; task++) {
		uint32_t *chosen = &choice[cycle_of[task]];

		if (!*chosen || counts[task].receives * counts[*chosen - 1].sends <
					counts[*chosen - 1].receives * counts[task].sends)
			*chosen = task + 1;
	}
	for (uint32_t cycle = 0; cycle < cycles; cycle++)
		self_timed[choice[cycle] - 1] |= !fed[cycle];
	return NULL;
}
