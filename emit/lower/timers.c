// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/timers.h"

#include <math.h>

#include "sim/costs.h"

void task_drop_clock(struct task *task)
{
	task_each_step(step, task) {
		if (step->kind == STEP_TIMER)
			step->kind = STEP_SLEEP;
	}
}

/*
 * A timer that is due before the thread gets to it does not block, and two bursts become one. A
 * sleep always blocks; the time that it overruns by is made up at the next long gap.
 */
void task_force_short_gaps(struct task *task)
{
	int64_t late_ns = 0;

	task_each_step(step, task) {
		int64_t gap_ns = step->ns - late_ns;

		if (step->kind != STEP_TIMER || step->is_padding)
			continue;
		late_ns = MAX(TIMER_SLACK_NS - gap_ns, 0);
		if (gap_ns <= SHORT_GAP_FACTOR * TIMER_SLACK_NS) {
			step->kind = STEP_SLEEP;
			step->ns = MAX(gap_ns, 0);
		}
	}
}

/* The thread then works for the right share of the time, in fewer and longer bursts. */
void task_join_short_sleeps(struct task *task)
{
	vec_each(phase, &task->phases) {
		AUTO_VEC step_vec old = phase->steps;
		struct step owed = { .kind = STEP_SLEEP };
		size_t last_kept = SIZE_MAX;

		phase->steps = (step_vec){ 0 };
		vec_each(step, &old) {
			if (step->kind != STEP_SLEEP || !(step->units || step->is_padding)) {
				steps_append(&phase->steps, *step);
				continue;
			}
			owed.ns += step->ns;
			owed.units += step->units;
			if (owed.ns < timer_slack_ns(&task->sched) + SHORTEST_SLEEP_NS)
				continue;
			last_kept = phase->steps.len;
			vec_push(&phase->steps, owed);
			owed = (struct step){ .kind = STEP_SLEEP };
		}
		if (last_kept != SIZE_MAX) {
			phase->steps.at[last_kept].ns += owed.ns;
			phase->steps.at[last_kept].units += owed.units;
		} else if (owed.ns || owed.units) {
			vec_push(&phase->steps, owed);
		}
	}
}

/* Two timed waits in a row would wake the thread for nothing. Moves the first step into `last`. */
static bool merge_wait(struct step *last, step_vec *steps)
{
	struct step merged = steps->at[0];

	if (steps->len < 2 || !step_is_timed(last) || merged.kind != last->kind)
		return false;
	merged.ns += last->ns;
	merged.units += last->units;
	merged.period_ns += last->period_ns;
	*last = merged;
	memmove(steps->at, steps->at + 1, --steps->len * sizeof(*steps->at));
	return true;
}

/* A loop that ends by waiting for its next turn need not begin with a tick of no length. */
static void join_turns(struct phase *phase)
{
	if (phase->repeats > 1 && phase->steps.len && phase->steps.at[0].kind == STEP_TIMER &&
	    !phase->steps.at[0].period_ns && vec_last(&phase->steps)->is_padding)
		merge_wait(vec_last(&phase->steps), &phase->steps);
}

void task_join_phases(struct task *task, bool plays_once)
{
	AUTO_VEC phase_vec old = task->phases;
	struct phase *first, *last = NULL;
	int64_t leading_ns;

	task->phases = (phase_vec){ 0 };
	vec_each(phase, &old) {
		join_turns(phase);
		if (phase->steps.len && (!last || last->repeats > 1 || phase->repeats > 1)) {
			last = vec_push(&task->phases, *phase);
			continue;
		}
		if (phase->steps.len)
			merge_wait(vec_last(&last->steps), &phase->steps);
		vec_each(step, &phase->steps)
			vec_push(&last->steps, *step);
		vec_free(&phase->steps);
	}
	first = task->phases.at;
	if (plays_once || !last || first->repeats > 1 || last->repeats > 1)
		return;
	leading_ns = step_wait_ns(first->steps.at);
	if (leading_ns <= LONGEST_WAIT_NS && merge_wait(vec_last(&last->steps), &first->steps))
		task->delay_ns = leading_ns;
}

void task_steady_clock(struct task *task)
{
	double ticks = 0, sum_ns = 0, strays = 0;

	task_each_step(step, task) {
		ticks += step->kind == STEP_TIMER;
		sum_ns += step->kind == STEP_TIMER ? step->period_ns : 0;
	}
	task_each_step(step, task)
		strays += step->kind == STEP_TIMER &&
			  fabs(step->period_ns - sum_ns / ticks) >
				  fmin(TIMER_JITTER_NS, TIMER_JITTER_SHARE * sum_ns / ticks);
	if (strays > TIMER_JITTER_SHARE * ticks || task->phases.len > 1)
		return;
	task_each_step(step, task) {
		if (step->kind == STEP_TIMER)
			step->period_ns = llround(sum_ns / ticks);
	}
}

static int64_t clock_per_iteration(const struct phase *phase)
{
	int64_t sum_ns = 0;

	vec_each(step, &phase->steps)
		sum_ns += step->kind == STEP_TIMER ? step->period_ns : 0;
	return sum_ns;
}

static int64_t clock_per_pass(const struct task *task)
{
	int64_t sum_ns = 0;

	vec_each(phase, &task->phases)
		sum_ns += phase->repeats * clock_per_iteration(phase);
	return sum_ns;
}

static void split_timer(struct phase *phase, int64_t at_ns, int64_t tolerated_ns)
{
	for (size_t i = 0; i < phase->steps.len; i++) {
		struct step timer = phase->steps.at[i];

		if (timer.kind != STEP_TIMER || (at_ns -= timer.period_ns) > 0)
			continue;
		if (-at_ns > tolerated_ns) {
			vec_push(&phase->steps, timer);
			memmove(&phase->steps.at[i + 1], &phase->steps.at[i],
				(phase->steps.len - i - 1) * sizeof(timer));
			phase->steps.at[i] = (struct step){ .kind = STEP_TIMER,
							    .is_padding = true,
							    .period_ns = timer.period_ns + at_ns };
			phase->steps.at[i + 1].period_ns = -at_ns;
		}
		return;
	}
}

/* Where the end will fall in a sleep is not known beforehand. */
static void split_long_sleeps(struct phase *phase)
{
	AUTO_VEC step_vec old = phase->steps;

	phase->steps = (step_vec){ 0 };
	vec_each(step, &old) {
		bool is_duration = step->kind == STEP_SLEEP || step->kind == STEP_IO;
		int64_t pieces =
			is_duration ? MIN(step->ns / LONGEST_SLEEP_NS + 1, MOST_SLEEP_PIECES) : 1;

		step->ns /= pieces;
		while (--pieces)
			vec_push(&phase->steps,
				 { .kind = step->kind, .is_padding = true, .ns = step->ns });
		vec_push(&phase->steps, *step);
	}
}

static void task_wake_at(struct task *task, int64_t end_ns, int64_t tolerated_ns,
			 bool has_many_threads)
{
	int64_t pass_ns = clock_per_pass(task);

	task->delay_ns = MIN(task->delay_ns, end_ns);
	vec_each(phase, &task->phases)
		split_long_sleeps(phase);
	if (!pass_ns || has_many_threads)
		return;
	end_ns = (end_ns - task->delay_ns) % pass_ns;
	vec_each(phase, &task->phases) {
		int64_t iteration_ns = clock_per_iteration(phase);

		if (end_ns > 0 && end_ns <= (int64_t)phase->repeats * iteration_ns)
			split_timer(phase, (end_ns - 1) % iteration_ns + 1, tolerated_ns);
		end_ns -= phase->repeats * iteration_ns;
	}
}

/* A split wakes its task once more in every pass. Where that would show, the end may be later. */
void end_promptly(struct component *components, size_t count, const struct file_settings *settings)
{
	int64_t end_ns = settings->duration_s * NS_PER_S + PROMPT_END_NS / 2;
	double splits_per_s = 0, waits_per_s = 0;
	bool splits_would_show;

	if (settings->duration_s <= 0 || settings->dialect->is_simulator ||
	    settings->dialect->has_mechanisms)
		return;
	for (size_t i = 0; i < count; i++) {
		waits_per_s += component_waits_per_s(&components[i]);
		vec_each(task, &components[i].tasks) {
			if (task->waits_per_s * PROMPT_END_NS < NS_PER_S)
				splits_per_s += ratio(NS_PER_S, clock_per_pass(task));
		}
	}
	splits_would_show = splits_per_s >= END_SPLITS_PER_S + END_SPLITS_SHARE * waits_per_s;
	for (size_t i = 0; i < count; i++) {
		vec_each(task, &components[i].tasks)
			task_wake_at(task, end_ns, splits_would_show ? LATE_END_NS : PROMPT_END_NS,
				     task->instances > 1 || components[i].cohort.threads > 1);
	}
}
