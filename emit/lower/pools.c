// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/pools.h"

#include <math.h>

/* A wait, and the steps up to the next. */
struct activation_steps {
	struct step *first, *end;
	int64_t work_ns;
	int64_t tail_ns; /* of its thread's iteration, if it is the first in that */
	uint32_t member; /* how many threads' activations come before its own thread's */
};

typedef VEC(struct activation_steps) activation_vec;

/* Work that was under way when the window began is no whole activation, unless it is the only one.
 */
static void list_activations(const struct phase *phase, activation_vec *activations)
{
	struct step *end = phase->steps.at + phase->steps.len - vec_last(&phase->steps)->is_padding;
	uint32_t member = activations->len ? vec_last(activations)->member + 1 : 0;
	size_t before = activations->len;

	for (struct step *step = phase->steps.at; step < end; step++) {
		if (step_waits(step) && activations->len == before + 1 &&
		    !step_waits(vec_last(activations)->first))
			activations->len--;
		if (step_waits(step) || activations->len == before)
			vec_push(activations,
				 { .first = step,
				   .member = member,
				   .tail_ns = activations->len == before ? phase->tail_ns : 0 });
		vec_last(activations)->end = step + 1;
		vec_last(activations)->work_ns += step->kind == STEP_RUN ? step->ns : 0;
	}
}

static int compare_work(const void *left, const void *right)
{
	const struct activation_steps *a = *(struct activation_steps *const *)left,
				      *b = *(struct activation_steps *const *)right;

	return COMPARE(a->work_ns, b->work_ns) ?: COMPARE(a, b);
}

/* Gives the first `kept` activations the distribution of all of them, each keeping its rank. */
static void condense_work(activation_vec *activations, size_t kept, double all_work_ns)
{
	CLEANUP(histogram_deinit) struct histogram all = { 0 };
	AUTO_VEC VEC(struct activation_steps *) ranked = { 0 };
	AUTO_FREE double *sizes = NEW(double, kept);

	vec_each(activation, activations) {
		histogram_add(&all, activation->work_ns);
		if (ranked.len < kept)
			vec_push(&ranked, activation);
	}
	histogram_condense(&all, sizes, kept);
	vec_sort(&ranked, compare_work);
	for (size_t i = 0; i < ranked.len; i++) {
		double factor =
			ratio(sizes[i], ranked.at[i]->work_ns) * ratio(all_work_ns, all.sum);

		for (struct step *step = ranked.at[i]->first; step < ranked.at[i]->end; step++) {
			if (step->kind == STEP_RUN) {
				step->ns = llround(step->ns * factor);
				step->units =
					(uint32_t)fmin(round(step->units * factor), INT32_MAX);
			}
		}
	}
}

/*
 * The pool plays its members' iterations one after another, as far as each instance's share of
 * the activations goes, or `least` of them.
 */
static struct phase pool_phase(const struct component *component, const index_vec *members,
			       size_t number, uint32_t instances, size_t least)
{
	struct phase pool = component->tasks.at[members->at[0]].phases.at[number];
	AUTO_VEC activation_vec activations = { 0 };
	double work_ns = 0, coverage;
	size_t kept;

	vec_each(member, members) {
		const struct phase *phase = &component->tasks.at[*member].phases.at[number];

		if (phase->steps.len && !phase->steps.at[0].is_padding) {
			pool = *phase;
			list_activations(phase, &activations);
		}
		vec_each(step, &phase->steps)
			work_ns += step->kind == STEP_RUN ? step->ns : 0;
	}
	pool.steps = (step_vec){ 0 };
	if (!activations.len)
		return pool;
	kept = MAX((size_t)lround((double)activations.len / instances),
		   MIN(least, activations.len));
	condense_work(&activations, kept, work_ns);
	for (const struct activation_steps *activation = activations.at;
	     activation < activations.at + kept; activation++) {
		if (step_waits(activation->first))
			activation->first->ns += activation->tail_ns;
		activation->first->at_ns += activation->member * pool.length_ns;
		for (const struct step *step = activation->first; step < activation->end; step++)
			steps_append(&pool.steps, *step);
	}
	coverage = (double)kept * instances / activations.len;
	pool.length_ns = llround(pool.length_ns * coverage);
	pool.plays = pool.repeats * instances / coverage;
	pool.repeats = MAX(llround(pool.repeats / coverage), 1);
	return pool;
}

static struct task make_pool(const struct component *component, const index_vec *members,
			     bool transient)
{
	const struct task *first = &component->tasks.at[members->at[0]];
	struct task pool = *first;

	pool.is_pool = true;
	pool.affinity = must_strdup(first->affinity);
	pool.instances =
		transient ? MIN(first->group_threads, MOST_POOL_STAND_INS) : first->group_threads;
	pool.phases = (phase_vec){ 0 };
	for (size_t i = 0; i < first->phases.len; i++)
		vec_push(&pool.phases, pool_phase(component, members, i, pool.instances,
						  first->phases.len == 1 ? POOL_ACTIVATIONS : 1));
	return pool;
}

void pool_tasks(struct component *component, const struct program *program, const bool *pooled)
{
	CLEANUP(component_deinit)
	struct component old = { .tasks = component->tasks, .channels = component->channels };
	AUTO_FREE uint32_t *new_number = NEW(uint32_t, old.tasks.len); /* from 1 */

	memset(&component->tasks, 0, sizeof(component->tasks));
	memset(&component->channels, 0, sizeof(component->channels));
	for (uint32_t i = 0; i < old.tasks.len; i++) {
		uint32_t group = old.tasks.at[i].group;
		AUTO_VEC index_vec members = { 0 };

		if (!pooled[group]) {
			component_add_task(component, old.tasks.at[i]);
			old.tasks.at[i] = (struct task){ .group = group };
			new_number[i] = component->tasks.len;
		} else if (!new_number[i]) {
			for (uint32_t member = i; member < old.tasks.len; member++) {
				if (old.tasks.at[member].group == group) {
					vec_push(&members, member);
					new_number[member] = component->tasks.len + 1;
				}
			}
			component_add_task(
				component,
				make_pool(&old, &members, program->groups.at[group].transient));
		}
	}
	vec_each(task, &component->tasks) {
		task_each_step(step, task) {
			if (step->kind == STEP_SEND || step->kind == STEP_RECEIVE)
				step->target = new_number[step->target] - 1;
			/* A receiver that keeps to a clock cannot take in what rounding adds. */
			if (step->kind == STEP_SEND && task->is_pool)
				component->channels.at[step->target].may_pile_up =
					task_has(&component->tasks.at[step->target], STEP_TIMER);
		}
	}
}
