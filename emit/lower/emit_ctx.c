// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/emit_ctx.h"

#include <math.h>

#include "emit/lower/adjust.h"

enum {
	BYTES_PER_ACTIVATION = 56
};

size_t activations_in(size_t bytes)
{
	return MAX(bytes / BYTES_PER_ACTIVATION, 1);
}

struct shortfall script_for_rtapp(struct script *copy, const struct script *script,
				  const struct emit_ctx *ctx, int32_t duration_s)
{
	struct shortfall total = { 0 };
	double waits = 0;

	script_copy(copy, script);
	if (duration_s > 0)
		script_wake_at(copy, duration_s * NS_PER_S + 50 * NS_PER_MS);
	vec_each(task, &copy->tasks)
		waits += task->waits_per_s;
	vec_each(task, &copy->tasks) {
		struct sched_params sched = dialect_sched(
			ctx->settings.dialect, &ctx->machine.threads[task->thread].sched);
		struct shortfall own = task_deduct_costs(task, &sched, &ctx->machine.costs);

		total.bursts += own.bursts * ratio(task->waits_per_s, waits);
		total.sleeps += own.sleeps * ratio(task->waits_per_s, waits);
	}
	return total;
}

void apply_what_ifs(struct script *script, const struct emit_ctx *ctx)
{
	const struct what_ifs *what_ifs = &ctx->what_ifs;

	vec_each(task, &script->tasks) {
		uint32_t threads =
			what_ifs->threads[ctx->workload->grouping.group_of[task->thread]];

		if (threads)
			task_resize(task, threads);
		task_scale_work(task, what_ifs->work);
		task_scale_waits(task, 1 / what_ifs->rate);
		task->waits_per_s *= what_ifs->rate;
	}
	script->pass_ns = MAX(llround(script->pass_ns / what_ifs->rate), 1);
}
