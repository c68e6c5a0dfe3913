// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/redundant_wakeups.h"

#include <math.h>

/* The redundant sends that one phase has yet to make to one task. */
struct quota {
	uint32_t target;
	double per_ns; /* of the phase's work */
	double due;
};

typedef VEC(struct quota) quota_vec;

static void find_quotas(const struct component *component, const struct phase *phase,
			const double *redundancy, quota_vec *quotas)
{
	double work_ns = 0;

	vec_each(step, &phase->steps)
		work_ns += step->kind == STEP_RUN ? step->ns : 0;
	vec_each(step, &phase->steps) {
		struct quota *quota = NULL;

		if (step->kind != STEP_SEND || step->target >= component->tasks.len ||
		    redundancy[step->target] <= 1)
			continue;
		vec_each(known, quotas)
			quota = known->target == step->target ? known : quota;
		quota = quota ?: vec_push(quotas, { .target = step->target, .due = 0.5 });
		quota->per_ns += ratio(redundancy[step->target] - 1, work_ns);
	}
}

/* Appends the run, in equal pieces with the sends that are due between them. */
static void add_run(step_vec *steps, int64_t ns, quota_vec *quotas, double loops)
{
	size_t sends = 0;

	vec_each(quota, quotas)
		sends += (size_t)(quota->due / loops);
	for (size_t i = 0; sends; i = (i + 1) % quotas->len) {
		struct quota *quota = &quotas->at[i];
		int64_t piece_ns = ns / (int64_t)(sends + (loops == 1));

		if (quota->due < loops)
			continue;
		quota->due -= loops;
		sends--;
		ns -= piece_ns;
		vec_push(steps, { .kind = STEP_RUN, .ns = piece_ns });
		vec_push(steps,
			 { .kind = STEP_SEND, .target = quota->target, .is_redundant = true });
	}
	if (ns)
		vec_push(steps, { .kind = STEP_RUN, .ns = ns });
}

static step_vec *open_phase(phase_vec *phases, uint64_t repeats)
{
	if (phases->len && !vec_last(phases)->steps.len)
		phases->len--;
	return &vec_push(phases, { .repeats = repeats })->steps;
}

static void add_to_phase(const struct component *component, const struct phase *phase,
			 const double *redundancy, phase_vec *phases)
{
	AUTO_VEC quota_vec quotas = { 0 };
	step_vec *steps = open_phase(phases, phase->repeats);
	bool locked = false;

	find_quotas(component, phase, redundancy, &quotas);
	vec_each(step, &phase->steps) {
		double loops = 0;

		locked = step->kind == STEP_LOCK || (locked && step->kind != STEP_UNLOCK);
		if (step->kind != STEP_RUN || !quotas.len) {
			vec_push(steps, *step);
			continue;
		}
		/* The run's units end once, however many pieces it gets. */
		if (step->units)
			vec_push(steps, { .kind = STEP_RUN, .units = step->units });
		vec_each(quota, &quotas) {
			quota->due += quota->per_ns * step->ns;
			loops = quota->due >= LOOPED_REDUNDANCY
					? fmin(loops ?: INFINITY, floor(quota->due))
					: loops;
		}
		/* Loops do not nest, and a lock is released in the phase that took it. */
		if (!loops || phase->repeats > 1 || locked) {
			add_run(steps, step->ns, &quotas, 1);
			continue;
		}
		add_run(open_phase(phases, (uint64_t)loops), llround(step->ns / loops), &quotas,
			loops);
		steps = open_phase(phases, 1);
	}
	phases->len -= !vec_last(phases)->steps.len;
}

void add_redundant_wakeups(struct component *component, const double *redundancy)
{
	vec_each(task, &component->tasks) {
		AUTO_VEC phase_vec old = task->phases;

		task->phases = (phase_vec){ 0 };
		vec_each(phase, &old) {
			add_to_phase(component, phase, redundancy, &task->phases);
			vec_free(&phase->steps);
		}
	}
}
