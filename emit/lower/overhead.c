// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/overhead.h"

#include <math.h>

#include "sim/costs.h"

struct deduction {
	const struct host *host;
	int64_t slack_ns;
	double run_carry_ns, timer_carry_ns, sleep_carry_ns;
	double waits, short_bursts, short_sleeps;
};

static int64_t cost_of(const struct step *step, const struct host *host)
{
	if (step->is_inferred)
		return 0;
	if (step_waits(step))
		return block_cost_ns(host, step->ns);
	return step->kind == STEP_SEND && !step->is_redundant ? wake_cost_ns(host) : 0;
}

/* Rounds to a microsecond, carrying the difference over to the next value so that sums hold. */
static int64_t round_with_carry(double ns, int64_t least_ns, double *carry_ns)
{
	int64_t rounded_ns = MAX(llround((ns + *carry_ns) / NS_PER_US) * NS_PER_US, least_ns);

	*carry_ns += ns - rounded_ns;
	return rounded_ns;
}

/* A pass that ends with a wait begins with the rest of that activation: `cost_ns` is for that. */
static void deduct_from_activation(struct deduction *deduction, struct step *first,
				   const struct step *end, double cost_ns, double plays)
{
	double work_ns = 0, kept;

	for (const struct step *step = first; step < end; step++) {
		work_ns += step->kind == STEP_RUN ? step->ns : 0;
		cost_ns += cost_of(step, deduction->host);
	}
	kept = ratio(fmax(work_ns - cost_ns, 0), work_ns);
	deduction->waits += plays;
	deduction->short_bursts += plays * (work_ns > 0 && cost_ns > NOTED_EXCESS * work_ns);
	for (struct step *step = first; step < end; step++) {
		if (step->is_drawn)
			continue;
		if (step->kind == STEP_RUN) {
			step->ns = round_with_carry(step->ns * kept, 0, &deduction->run_carry_ns);
		} else if (step->kind == STEP_TIMER) {
			step->period_ns =
				round_with_carry(step->period_ns, 0, &deduction->timer_carry_ns);
		} else if (step_is_timed(step)) {
			deduction->short_sleeps +=
				plays * (deduction->slack_ns > NOTED_EXCESS * step->ns);
			step->ns = round_with_carry(step->ns - deduction->slack_ns,
						    SHORTEST_SLEEP_NS, &deduction->sleep_carry_ns);
		}
	}
}

/* A phase keeps one step at least: rt-app refuses an empty one. */
static void drop_empty_runs(struct phase *phase)
{
	size_t kept = 0;

	vec_each(step, &phase->steps) {
		if (step->kind != STEP_RUN || step->ns || step->units || step->yields)
			phase->steps.at[kept++] = *step;
	}
	if (!kept)
		phase->steps.at[kept++].ns = NS_PER_US;
	phase->steps.len = kept;
}

static void deduct_from_phase(struct deduction *deduction, struct phase *phase)
{
	struct step *first = phase->steps.at, *end = first + phase->steps.len;
	double leading_ns =
		step_waits(end - 1) && !step_waits(first) ? cost_of(end - 1, deduction->host) : 0;

	/* Longer sleeps make up for those that the slack lengthens, but only as often repeated. */
	deduction->sleep_carry_ns = 0;
	for (struct step *step = first + 1; step <= end; step++) {
		if (step == end || step_waits(step)) {
			deduct_from_activation(deduction, first, step, leading_ns, phase->repeats);
			leading_ns = 0;
			first = step;
		}
	}
	drop_empty_runs(phase);
}

void deduct_overhead(struct component *component, const struct host *host, bool has_slack,
		     struct shortfall *shortfall)
{
	struct host costs = *host;

	/* Which messages wake anybody is not known beforehand: see lower_message_loop(). */
	costs.cost_scale *= !component->by_messages;
	vec_each(task, &component->tasks) {
		struct deduction deduction = { .host = &costs,
					       .slack_ns = has_slack ? timer_slack_ns(&task->sched)
								     : 0 };

		vec_each(phase, &task->phases)
			deduct_from_phase(&deduction, phase);
		shortfall->bursts +=
			task->waits_per_s * ratio(deduction.short_bursts, deduction.waits);
		shortfall->sleeps +=
			task->waits_per_s * ratio(deduction.short_sleeps, deduction.waits);
	}
}
