// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/shared_work.h"

#include <math.h>

#include "emit/lower/overhead.h"
#include "sim/load.h"

struct loads {
	double pool, others;
};

static struct loads traced_loads(const struct component *traced, uint32_t group)
{
	struct loads loads = { 0 };

	vec_each(task, &traced->tasks) {
		vec_each(phase, &task->phases) {
			vec_each(step, &phase->steps) {
				if (step->kind == STEP_RUN)
					*(task->group == group ? &loads.pool : &loads.others) +=
						ratio(phase->plays * step->ns, traced->pass_ns);
			}
		}
	}
	return loads;
}

/* With that group alone resized. */
static struct loads resized_loads(const struct component *encoded, uint32_t group,
				  const struct lowering *lowering)
{
	const struct program *program = lowering->program;
	AUTO_FREE uint32_t *threads = NEW(uint32_t, program->groups.len);
	CLEANUP(component_deinit) struct component played;
	struct loads loads = { 0 };

	threads[group] = lowering->what_ifs.threads[group];
	component_copy(&played, encoded);
	apply_what_ifs(&played, program, &(struct what_ifs){ 1, 1, threads });
	deduct_overhead(&played, &program->host, true, &(struct shortfall){ 0 });
	predict_component_loads(&played, program, program->host.cpus);
	vec_each(task, &played.tasks)
		*(task->group == group ? &loads.pool : &loads.others) += task->load;
	return loads;
}

static void divide_work_of(struct task *pool, struct component *encoded, struct loads traced,
			   const struct lowering *lowering)
{
	for (int round = 0; round < DIVIDING_ROUNDS; round++) {
		struct loads resized = resized_loads(encoded, pool->group, lowering);
		/* In a closed loop all may go faster, and the pool then has more to do. */
		double pace = lowering->program->unit.loop == LOOP_CLOSED
				      ? fmax(ratio(resized.others, traced.others), 1)
				      : 1;
		double excess = ratio(resized.pool, pace * traced.pool);

		if (excess < TOLERATED_POOL_GROWTH)
			return;
		task_each_step(step, pool) {
			if (step->kind == STEP_RUN)
				step->ns = llround(step->ns / excess);
		}
	}
}

void divide_shared_work(struct component *encoded, const struct component *traced,
			const struct lowering *lowering)
{
	vec_each(task, &encoded->tasks) {
		if (lowering->what_ifs.threads[task->group] > task->instances &&
		    shares_its_work(lowering->program, encoded, task))
			divide_work_of(task, encoded, traced_loads(traced, task->group), lowering);
	}
}
