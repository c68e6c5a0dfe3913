// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/steady.h"

#include <math.h>

#include "model/params.h"

static struct step mean_step(const step_vec *steps, size_t place, size_t pattern)
{
	struct step mean = steps->at[place];
	double ns = 0, period_ns = 0, turns = ratio(steps->len, pattern);

	for (size_t i = place; i < steps->len; i += pattern) {
		ns += steps->at[i].ns;
		period_ns += steps->at[i].period_ns;
	}
	mean.ns = llround(ns / turns);
	mean.period_ns = llround(period_ns / turns);
	return mean;
}

/* Work is judged against all that of a turn, so that a light step's jitter does not count. */
static bool is_steady(const step_vec *steps, size_t pattern, bool has_one_clock)
{
	double work_ns = 0, wait_ns = 0, gaps_ns = 0, largest_gap_ns = 0;

	for (size_t place = 0; place < pattern; place++) {
		struct step mean = mean_step(steps, place, pattern);

		/* Rounding it to microseconds would part two clocks. */
		if (mean.kind == STEP_TIMER && !has_one_clock && mean.period_ns % NS_PER_US)
			return false;
		for (size_t i = place; i < steps->len; i += pattern) {
			const struct step *step = &steps->at[i];
			double gap_ns = llabs(step_wait_ns(step) - step_wait_ns(&mean));

			if (!steps_differ_only_in_time(step, &mean) || step->units != mean.units ||
			    (step_is_timed(step) && gap_ns > STEADY_SHARE * step_wait_ns(&mean)))
				return false;
			gaps_ns += step->kind == STEP_RUN ? gap_ns : 0;
			largest_gap_ns = fmax(largest_gap_ns, step->kind == STEP_RUN ? gap_ns : 0);
		}
		work_ns += mean.kind == STEP_RUN ? mean.ns : 0;
		wait_ns += step_is_timed(&mean) ? step_wait_ns(&mean) : 0;
	}
	return work_ns + wait_ns >= SHORTEST_STEADY_NS &&
	       gaps_ns * ratio(pattern, steps->len) <= fmax(STEADY_SHARE * work_ns, STEADY_NS) &&
	       largest_gap_ns <= fmax(STEADY_OUTLIER_SHARE * work_ns, STEADY_NS);
}

static void fold_phase(struct phase *phase, bool has_one_clock)
{
	for (size_t pattern = 1; pattern <= MIN(phase->steps.len / 2, LONGEST_PATTERN); pattern++) {
		size_t turns = phase->steps.len / pattern;

		if (phase->steps.len % pattern || !is_steady(&phase->steps, pattern, has_one_clock))
			continue;
		for (size_t place = 0; place < pattern; place++)
			phase->steps.at[place] = mean_step(&phase->steps, place, pattern);
		phase->steps.len = pattern;
		phase->repeats *= turns;
		phase->plays *= turns;
		phase->length_ns /= (int64_t)turns;
		return;
	}
}

void fold_steady_phases(struct component *component)
{
	size_t clocks = 0;

	vec_each(task, &component->tasks)
		clocks += task_has(task, STEP_TIMER);
	vec_each(task, &component->tasks) {
		if (component->plays_once || task->plays_once)
			continue;
		vec_each(phase, &task->phases)
			fold_phase(phase, clocks == 1);
		if (task->phases.len == 1)
			task->phases.at[0].repeats = 1;
	}
}
