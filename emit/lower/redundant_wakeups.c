// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/redundant_wakeups.h"

#include <math.h>

/* From this many spares on, a run is written as a loop. */
enum {
	LOOPED_SPARES = 3
};

/* Spares that one phase owes to one task. */
struct debt {
	uint32_t target;
	double per_ns; /* of the phase's work */
	double due;
};

typedef VEC(struct debt) debt_vec;
typedef VEC(struct phase) phase_vec;

static void find_debts(const struct phase *phase, const double *gains, debt_vec *debts)
{
	double work_ns = 0;

	vec_each(op, &phase->ops)
		work_ns += op->kind == OP_RUN ? op->ns : 0;
	vec_each(op, &phase->ops) {
		struct debt *debt = NULL;

		if (op->kind != OP_POST || gains[op->target] <= 1)
			continue;
		vec_each(known, debts)
			debt = known->target == op->target ? known : debt;
		debt = debt ?: vec_push(debts, { .target = op->target, .due = 0.5 });
		debt->per_ns += ratio(gains[op->target] - 1, work_ns);
	}
}

/* Appends the run, in equal pieces with the spares that it is to send between them. */
static void add_run(op_vec *ops, int64_t ns, debt_vec *debts, double laps)
{
	size_t spares = 0;

	vec_each(debt, debts)
		spares += (size_t)(debt->due / laps);
	for (size_t i = 0; spares; i = (i + 1) % debts->len) {
		struct debt *debt = &debts->at[i];
		int64_t piece_ns = ns / (int64_t)(spares + (laps == 1));

		if (debt->due < laps)
			continue;
		debt->due -= laps;
		spares--;
		ns -= piece_ns;
		vec_push(ops, { .kind = OP_RUN, .ns = piece_ns });
		vec_push(ops, { .kind = OP_POST, .target = debt->target, .spare = true });
	}
	if (ns)
		vec_push(ops, { .kind = OP_RUN, .ns = ns });
}

static op_vec *open_phase(phase_vec *phases, uint64_t repeats)
{
	if (phases->len && !vec_last(phases)->ops.len)
		phases->len--;
	return &vec_push(phases, { .repeats = repeats })->ops;
}

static void add_spares(const struct phase *phase, const double *gains, phase_vec *phases)
{
	AUTO_VEC debt_vec debts = { 0 };
	op_vec *ops = open_phase(phases, phase->repeats);
	bool locked = false;

	find_debts(phase, gains, &debts);
	vec_each(op, &phase->ops) {
		double laps = 0;

		locked = op->kind == OP_LOCK || (locked && op->kind != OP_UNLOCK);
		if (op->kind != OP_RUN) {
			vec_push(ops, *op);
			continue;
		}
		vec_each(debt, &debts) {
			debt->due += debt->per_ns * op->ns;
			laps = debt->due >= LOOPED_SPARES ? fmin(laps ?: INFINITY, floor(debt->due))
							  : laps;
		}
		/* Loops do not nest, and a lock is released in the phase that took it. */
		if (!laps || phase->repeats > 1 || locked) {
			add_run(ops, op->ns, &debts, 1);
			continue;
		}
		add_run(open_phase(phases, (uint64_t)laps), llround(op->ns / laps), &debts, laps);
		ops = open_phase(phases, 1);
	}
	phases->len -= !vec_last(phases)->ops.len;
}

void script_add_spares(struct script *script, const double *gains)
{
	vec_each(task, &script->tasks) {
		phase_vec phases = { 0 };

		vec_each(phase, &task->phases) {
			add_spares(phase, gains, &phases);
			vec_free(&phase->ops);
		}
		task->phases.len = 0;
		vec_each(phase, &phases)
			vec_push(&task->phases, *phase);
		vec_free(&phases);
	}
}

/* Counts the posts to one task from `first` on that have next to no work between them. */
static size_t count_volley(const struct op *first, const struct op *end, size_t most,
			   const struct op **last)
{
	size_t posts = 0;

	for (const struct op *op = first; op < end && posts < most; op++) {
		if (op->kind == OP_POST && op->target == first->target && !op->spare) {
			*last = op;
			posts++;
		} else if (op->kind != OP_RUN || op->ns > 20 * NS_PER_US) {
			break;
		}
	}
	return posts;
}

static void merge_broadcasts(const struct script *script, op_vec *ops)
{
	const struct op *merged_to = NULL;
	size_t kept = 0;

	vec_each(op, ops) {
		const struct task *target =
			op->kind == OP_POST ? &script->tasks.at[op->target] : NULL;
		const struct op *last = NULL;

		if (target && merged_to && op <= merged_to)
			continue;
		if (target && !target->queues && target->instances > 1 &&
		    count_volley(op, ops->at + ops->len, target->instances, &last) ==
			    target->instances) {
			op->to_all = true;
			merged_to = last;
		}
		if (op->kind == OP_RUN && kept && ops->at[kept - 1].kind == OP_RUN)
			ops->at[kept - 1].ns += op->ns;
		else
			ops->at[kept++] = *op;
	}
	ops->len = kept;
}

void script_merge_broadcasts(struct script *script)
{
	vec_each(task, &script->tasks) {
		vec_each(phase, &task->phases)
			merge_broadcasts(script, &phase->ops);
	}
}
