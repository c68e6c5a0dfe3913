// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/dialect.h"

#include <math.h>

const struct costs typical_costs = { .timer_ns = 5000, .wait_ns = 4000, .wake_ns = 2500 };

const char *dialect_name(enum dialect dialect)
{
	return dialect == DIALECT_UPSTREAM ? "upstream" : "1.0";
}

int64_t timer_slack_ns(const struct sched_params *sched)
{
	return policy_is_realtime(sched->policy) ? 0 : 50 * NS_PER_US;
}

struct sched_params dialect_sched(enum dialect dialect, const struct sched_params *traced)
{
	struct sched_params sched = *traced;
	bool newer = sched.policy == POLICY_BATCH || sched.policy == POLICY_IDLE;
	bool valid_deadline = sched.runtime_ns >= 2 * NS_PER_US &&
			      sched.runtime_ns <= sched.deadline_ns &&
			      sched.deadline_ns <= sched.period_ns && sched.period_ns <= INT32_MAX;

	if (sched.policy == POLICY_DEADLINE ? !valid_deadline
					    : !policy_is_realtime(sched.policy) &&
						      !(newer && dialect == DIALECT_UPSTREAM)) {
		sched.policy = POLICY_OTHER;
		sched.priority = traced->policy == POLICY_IDLE ? 19 : traced->priority;
		sched.deadline_ns = sched.period_ns = 0;
		sched.runtime_ns = traced->policy == POLICY_DEADLINE ? 0 : sched.runtime_ns;
	}
	if (sched.policy == POLICY_FIFO || sched.policy == POLICY_RR)
		sched.priority = CLAMP(sched.priority, 1, 99);
	else
		sched.priority = CLAMP(sched.priority, -20, 19);
	if (dialect == DIALECT_1_0 || sched.util_min > sched.util_max ||
	    sched.util_max > CAPACITY_FULL) {
		sched.util_min = 0;
		sched.util_max = CAPACITY_FULL;
	}
	return sched;
}

bool sched_needs_root(const struct sched_params *sched)
{
	return policy_is_realtime(sched->policy) || sched->priority < 0;
}

static int64_t cost_of(const struct op *op, const struct costs *costs)
{
	if (op->kind == OP_POST || (op->kind == OP_MEET && op->waking))
		return op->spare ? 0 : costs->wake_ns;
	if (op->kind == OP_AWAIT || op->kind == OP_MEET)
		return costs->wait_ns;
	return op_waits(op) ? costs->timer_ns : 0;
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
	double run_carry_ns, clock_carry_ns, sleep_carry_ns;
	double waits, short_bursts, short_sleeps;
};

static void deduct_from_activation(struct deduction *deduction, struct op *first,
				   const struct op *end, double plays)
{
	double work_ns = 0, cost_ns = 0;

	for (const struct op *op = first; op < end; op++) {
		work_ns += op->kind == OP_RUN ? op->ns : 0;
		cost_ns += cost_of(op, deduction->costs);
	}
	deduction->waits += plays;
	deduction->short_bursts += plays * (work_ns > 0 && cost_ns > 1.25 * work_ns);
	for (struct op *op = first; op < end; op++) {
		if (op->kind == OP_RUN) {
			op->ns = round_with_carry(
				op->ns * ratio(fmax(work_ns - cost_ns, 0), work_ns),
				&deduction->run_carry_ns);
		} else if (op->kind == OP_CLOCK) {
			op->ns = round_with_carry(op->ns, &deduction->clock_carry_ns);
		} else if (op->kind == OP_SLEEP || op->kind == OP_IO) {
			deduction->short_sleeps += plays * (deduction->slack_ns > 1.25 * op->ns);
			op->ns = round_with_carry(MAX(op->ns - deduction->slack_ns, NS_PER_US),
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

		/* A looping phase that ends with a wait begins with the rest of that activation. */
		if (op_waits(end - 1) && first->kind == OP_RUN)
			first->ns = MAX(first->ns - cost_of(end - 1, costs), 0);
		for (struct op *op = first + 1; op <= end; op++) {
			if (op == end || op_waits(op)) {
				deduct_from_activation(&deduction, first, op, phase->repeats);
				first = op;
			}
		}
		drop_empty_runs(phase);
	}
	return (struct shortfall){ ratio(deduction.short_bursts, deduction.waits),
				   ratio(deduction.short_sleeps, deduction.waits) };
}
