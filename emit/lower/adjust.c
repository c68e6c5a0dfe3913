// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/adjust.h"

#include <math.h>

void task_scale_work(struct task *task, double factor)
{
	task_each_op(op, task) {
		if (op->kind == OP_RUN)
			op->ns = llround(op->ns * factor);
	}
}

void task_add_work(struct task *task, int64_t ns)
{
	bool starting = true;

	task_each_op(op, task) {
		if (op->kind == OP_RUN && starting)
			op->ns = MAX(op->ns + ns, 1);
		starting = op_waits(op) || (starting && op->kind != OP_RUN);
	}
}

void task_scale_durations(struct task *task, double factor)
{
	task_each_op(op, task) {
		if (op->kind == OP_SLEEP || op->kind == OP_IO)
			op->ns = llround(op->ns * factor);
	}
}

void task_scale_waits(struct task *task, double factor)
{
	task->delay_ns = llround(task->delay_ns * factor);
	task_each_op(op, task) {
		if (op->kind == OP_SLEEP || op->kind == OP_CLOCK)
			op->ns = llround(op->ns * factor);
	}
}

void task_resize(struct task *task, uint32_t instances)
{
	double growth = (double)instances / task->instances;
	bool fed = task_has(task, OP_AWAIT);

	task_each_op(op, task) {
		if (op->kind == OP_CLOCK)
			op->ns = llround(op->ns / growth);
	}
	vec_each(phase, &task->phases) {
		if (fed && task->phases.len > 1)
			phase->repeats = MAX(llround(phase->repeats / growth), 1);
	}
	task->instances = instances;
}

void task_steady_clock(struct task *task)
{
	/* Timer slack and interrupt latency move each wake-up by about this much. */
	const double jitter_ns = 100 * NS_PER_US;
	double ticks = 0, sum_ns = 0, strays = 0;

	task_each_op(op, task) {
		ticks += op->kind == OP_CLOCK;
		sum_ns += op->kind == OP_CLOCK ? op->ns : 0;
	}
	task_each_op(op, task)
		strays += op->kind == OP_CLOCK &&
			  fabs(op->ns - sum_ns / ticks) > fmin(jitter_ns, sum_ns / ticks / 8);
	if (strays > ticks / 8 || task->phases.len > 1)
		return;
	task_each_op(op, task) {
		if (op->kind == OP_CLOCK)
			op->ns = llround(sum_ns / ticks);
	}
}

static int64_t clock_per_iteration(const struct phase *phase)
{
	int64_t sum_ns = 0;

	vec_each(op, &phase->ops)
		sum_ns += op->kind == OP_CLOCK ? op->ns : 0;
	return sum_ns;
}

static void split_tick(struct phase *phase, int64_t at_ns, int64_t tolerated_ns)
{
	for (size_t i = 0; i < phase->ops.len; i++) {
		struct op op = phase->ops.at[i];

		if (op.kind != OP_CLOCK || (at_ns -= op.ns) > 0)
			continue;
		if (-at_ns > tolerated_ns) {
			vec_push(&phase->ops, op);
			memmove(&phase->ops.at[i + 1], &phase->ops.at[i],
				(phase->ops.len - i - 1) * sizeof(op));
			phase->ops.at[i].ns = op.ns + at_ns;
			phase->ops.at[i + 1].ns = -at_ns;
		}
		return;
	}
}

/* Where a duration will fall is not known beforehand. */
static void split_long_sleeps(struct phase *phase)
{
	const int64_t longest_ns = 500 * NS_PER_MS;
	op_vec ops = { 0 };

	vec_each(op, &phase->ops) {
		int64_t pieces = op->kind == OP_SLEEP || op->kind == OP_IO
					 ? MIN(op->ns / longest_ns + 1, 64)
					 : 1;

		for (int64_t i = 0; i < pieces; i++)
			vec_push(&ops, *op)->ns /= pieces;
	}
	vec_free(&phase->ops);
	phase->ops = ops;
}

static int64_t clock_per_pass(const struct task *task)
{
	int64_t sum_ns = 0;

	vec_each(phase, &task->phases)
		sum_ns += phase->repeats * clock_per_iteration(phase);
	return sum_ns;
}

static void task_wake_at(struct task *task, int64_t end_ns, int64_t tolerated_ns)
{
	int64_t pass_ns = clock_per_pass(task);

	task->delay_ns = MIN(task->delay_ns, end_ns);
	vec_each(phase, &task->phases)
		split_long_sleeps(phase);
	if (!pass_ns || task->instances > 1)
		return;
	end_ns = (end_ns - task->delay_ns) % pass_ns;
	vec_each(phase, &task->phases) {
		int64_t iteration_ns = clock_per_iteration(phase);

		if (end_ns > 0 && end_ns <= (int64_t)phase->repeats * iteration_ns)
			split_tick(phase, (end_ns - 1) % iteration_ns + 1, tolerated_ns);
		end_ns -= phase->repeats * iteration_ns;
	}
}

/* A split wakes its task once more in every pass. Where that would show, the end may be later. */
void script_wake_at(struct script *script, int64_t end_ns)
{
	const int64_t prompt_ns = 100 * NS_PER_MS;
	double splits_per_s = 0, waits_per_s = 0;

	vec_each(task, &script->tasks) {
		int64_t pass_ns = clock_per_pass(task);

		waits_per_s += task->waits_per_s;
		if (task->waits_per_s * prompt_ns < NS_PER_S)
			splits_per_s += ratio(NS_PER_S, pass_ns);
	}
	vec_each(task, &script->tasks)
		task_wake_at(task, end_ns,
			     splits_per_s < 2 + waits_per_s / 50 ? prompt_ns : NS_PER_S);
}
