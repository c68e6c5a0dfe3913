// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/costs.h"

#include <math.h>

/* Measured on the reference machine; docs/fidelity.md has the method. */
static const double HOT_BLOCK_NS = 4300, COOLING_NS = 500e3, COLD_NS = 8e6;
static const double BUSY_WAKE_NS = 1500, IDLE_WAKE_NS = 5500;

/* A shorter one can be over before the thread has blocked. */
static const int64_t SHORTEST_SLEEP_NS = 3000;

/* Within this many times its cost, an activation's length is mostly the kernel's own jitter. */
static const double JITTERY = 3;

/* Caches cool while the thread waits, and more so while its CPU idles. */
int64_t block_cost_ns(const struct costs *costs, int64_t waited_ns)
{
	double gap_ns = fmin(sqrt(waited_ns * fmin(costs->idle_ns, waited_ns)), COLD_NS);

	return llround(costs->scale * HOT_BLOCK_NS * (1 + sqrt(gap_ns / COOLING_NS)));
}

int64_t wake_cost_ns(const struct costs *costs)
{
	return llround(costs->scale *
		       (BUSY_WAKE_NS + costs->idle_share * (IDLE_WAKE_NS - BUSY_WAKE_NS)));
}

int64_t timer_slack_ns(const struct sched_params *sched)
{
	return policy_is_realtime(sched->policy) ? 0 : 50 * NS_PER_US;
}

static int64_t cost_of(const struct op *op, const struct costs *costs)
{
	if (op_waits(op))
		return block_cost_ns(costs, op->ns);
	return op->kind == OP_MEET || (op->kind == OP_POST && !op->spare) ? wake_cost_ns(costs) : 0;
}

/* Rounds to a microsecond, carrying the difference over to the next value so that sums hold. */
static int64_t round_with_carry(double ns, double *carry_ns)
{
	int64_t rounded_ns = MAX(llround((ns + *carry_ns) / NS_PER_US), 0) * NS_PER_US;

	*carry_ns += ns - rounded_ns;
	return rounded_ns;
}

struct deduction {
	const struct costs *costs;
	int64_t slack_ns;
	double debt_ns; /* costs that short activations could not cover */
	double run_carry_ns, clock_carry_ns, sleep_carry_ns;
	double waits, short_bursts, short_sleeps;
};

/* The replay has jitter of its own, so short activations cover each other's costs. */
static double net_work(struct deduction *deduction, double work_ns, double cost_ns)
{
	double net_ns = work_ns - cost_ns - deduction->debt_ns;

	if (work_ns > JITTERY * cost_ns)
		return work_ns - cost_ns;
	deduction->debt_ns = CLAMP(-net_ns, 0, JITTERY * cost_ns);
	return fmax(net_ns, 0);
}

/* A pass that ends with a wait begins with the rest of that activation: `cost_ns` is for that. */
static void deduct_from_activation(struct deduction *deduction, struct op *first,
				   const struct op *end, double cost_ns, double plays)
{
	double work_ns = 0, kept;

	for (const struct op *op = first; op < end; op++) {
		work_ns += op->kind == OP_RUN ? op->ns : 0;
		cost_ns += cost_of(op, deduction->costs);
	}
	kept = work_ns ? net_work(deduction, work_ns, cost_ns) / work_ns : 0;
	deduction->waits += plays;
	deduction->short_bursts += plays * (work_ns > 0 && cost_ns > 1.5 * work_ns);
	for (struct op *op = first; op < end; op++) {
		if (op->kind == OP_RUN) {
			op->ns = round_with_carry(op->ns * kept, &deduction->run_carry_ns);
		} else if (op->kind == OP_CLOCK) {
			op->ns = round_with_carry(op->ns, &deduction->clock_carry_ns);
		} else if (op->kind == OP_SLEEP || op->kind == OP_IO) {
			deduction->short_sleeps += plays * (deduction->slack_ns > 1.5 * op->ns);
			op->ns = round_with_carry(
				MAX(op->ns - deduction->slack_ns, SHORTEST_SLEEP_NS),
				&deduction->sleep_carry_ns);
		}
	}
}

/* A phase keeps one op at least: rt-app refuses an empty one. */
static void drop_empty_runs(struct phase *phase)
{
	size_t kept = 0;

	vec_each(op, &phase->ops) {
		if (op->kind != OP_RUN || op->ns)
			phase->ops.at[kept++] = *op;
	}
	if (!kept)
		phase->ops.at[kept++].ns = NS_PER_US;
	phase->ops.len = kept;
}

struct shortfall task_deduct_costs(struct task *task, const struct sched_params *sched,
				   const struct costs *costs)
{
	struct deduction deduction = { .costs = costs, .slack_ns = timer_slack_ns(sched) };

	vec_each(phase, &task->phases) {
		struct op *first = phase->ops.at, *end = first + phase->ops.len;
		double leading_ns =
			op_waits(end - 1) && !op_waits(first) ? cost_of(end - 1, costs) : 0;

		for (struct op *op = first + 1; op <= end; op++) {
			if (op == end || op_waits(op)) {
				deduct_from_activation(&deduction, first, op, leading_ns,
						       phase->repeats);
				leading_ns = 0;
				first = op;
			}
		}
		drop_empty_runs(phase);
	}
	return (struct shortfall){ ratio(deduction.short_bursts, deduction.waits),
				   ratio(deduction.short_sleeps, deduction.waits) };
}
