// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/forecast.h"

#include <math.h>

#include "sim/load.h"

static bool is_of_program(const struct program *program, const struct task *task)
{
	return !program->groups.at[task->group].is_neighbour && !task->plays_once;
}

static double load_on_traced_cpus(struct program *program)
{
	double sum = 0;

	predict_loads(program, program->host.cpus);
	program_each_task(task, program)
		sum += is_of_program(program, task) ? task->load : 0;
	return sum;
}

static void add_component(struct forecast *forecast, const struct program *program,
			  const struct component *component, const struct what_ifs *what_ifs)
{
	bool is_timed = false;

	vec_each(task, &component->tasks)
		is_timed |= task_has(task, STEP_TIMER) || task_has(task, STEP_SLEEP);
	vec_each(task, &component->tasks) {
		struct group_forecast *group = &forecast->groups.at[task->group];

		if (!is_of_program(program, task))
			continue;
		group->after += task->load;
		group->threads_after += task->instances;
		group->is_timed |= is_timed;
		task_each_step(step, task)
			group->lost_its_peers |= step->lost_its_peer;
		group->is_resized = what_ifs->threads[task->group];
		group->brings_own_work = !shares_its_work(program, component, task) &&
					 !(component->by_messages && component->mutexes);
	}
}

void forecast_init(struct forecast *forecast, struct program *before, struct program *after,
		   const struct what_ifs *what_ifs)
{
	*forecast = (struct forecast){ .work = what_ifs->work, .rate = what_ifs->rate };
	vec_extend(&forecast->groups, after->groups.len);
	predict_loads(before, SIMULATED_CPUS);
	program_each_task(task, before) {
		if (is_of_program(before, task)) {
			forecast->groups.at[task->group].before += task->load;
			forecast->groups.at[task->group].threads_before += task->instances;
		}
	}
	predict_loads(after, SIMULATED_CPUS);
	vec_each(component, &after->components)
		add_component(forecast, after, component, what_ifs);
	forecast->before = load_on_traced_cpus(before);
	forecast->after = load_on_traced_cpus(after);
}

void forecast_deinit(struct forecast *forecast)
{
	vec_free(&forecast->groups);
}

/* What its load would be if its work came at the traced rate. */
static double load_at_traced_rate(const struct forecast *forecast,
				  const struct group_forecast *group)
{
	return group->before * forecast->work *
	       (group->is_resized && group->brings_own_work
			? ratio(group->threads_after, group->threads_before)
			: 1);
}

static void notify_load(const struct forecast *forecast, uint32_t cpus,
			const struct notifier *notifier)
{
	double demand = 0, needed;

	vec_each(group, &forecast->groups)
		demand += group->after;
	needed = fmax(ceil(demand - LOAD_TOLERANCE), 1);
	notify(notifier, NOTICE_NOTE,
	       "predicted load on the traced %u CPU%s: %.1f%% of a CPU before the what-ifs, %.1f%% after; the file needs %.0f CPU%s%s",
	       cpus, cpus == 1 ? "" : "s", 100 * forecast->before, 100 * forecast->after, needed,
	       needed == 1 ? "" : "s", needed >= SIMULATED_CPUS ? " or more" : "");
	if (needed > cpus)
		notify(notifier, NOTICE_NOTE,
		       "it would use %.0f%% of a CPU if it could, so on %u it does %.0f%% of that work",
		       100 * demand, cpus, 100 * ratio(forecast->after, demand));
}

static void notify_resized(const struct group_forecast *group, const struct program_group *traced,
			   const struct notifier *notifier)
{
	if (traced->role == ROLE_IDLE)
		notify(notifier, NOTICE_WARNING,
		       "group %s is idle, and so are the %u threads that it gets", traced->name,
		       group->threads_after);
	else
		notify(notifier, NOTICE_NOTE, "group %s goes from %u to %u threads, %s",
		       traced->name, group->threads_before, group->threads_after,
		       group->brings_own_work ? "and each brings its own work"
					      : "which share its work");
}

static bool is_saturated(const struct group_forecast *group)
{
	return group->after > SATURATED_LOAD * group->threads_after;
}

static const char *reason_for_pace(const struct forecast *forecast,
				   const struct group_forecast *group, enum loop loop, double pace)
{
	if (!group->is_timed)
		return "its threads wait only for each other or for io, and have no clock to scale";
	if (group->is_resized && group->lost_its_peers && forecast->rate == 1)
		return "as one task, it waits for timers where its threads waited for others";
	if (loop == LOOP_CLOSED)
		return "the loop is closed, so new work comes only as fast as the last is done";
	if (pace > forecast->rate)
		return "the file cannot divide its work more finely";
	if (is_saturated(group))
		return "its threads are busy all the time";
	vec_each(other, &forecast->groups) {
		if (is_saturated(other))
			return "another group is busy all the time";
	}
	return "its threads' time goes into work, io and waits for each other";
}

static bool misses_rate(double pace, double rate)
{
	return relative_gap(pace, rate) > MISSED_RATE_GAP ||
	       (rate != 1 && fabs(pace - 1) < fabs(pace - rate));
}

static void notify_misses(const struct forecast *forecast, const struct program *program,
			  const struct notifier *notifier)
{
	double heaviest = 0;
	size_t misses = 0;

	vec_each(group, &forecast->groups)
		heaviest = fmax(heaviest, group->before);
	for (size_t i = 0; i < forecast->groups.len; i++) {
		const struct group_forecast *group = &forecast->groups.at[i];
		double pace = ratio(group->after, load_at_traced_rate(forecast, group));

		if (!group->before ||
		    (group->before < NOTED_GROUP_LOAD * heaviest && !group->is_resized) ||
		    !misses_rate(pace, forecast->rate) || ++misses > MOST_NOTED_MISSES)
			continue;
		notify(notifier, forecast->rate == 1 ? NOTICE_NOTE : NOTICE_WARNING,
		       "even with CPUs to spare, group %s works at %.2f times its traced rate, not %g: %s",
		       program->groups.at[i].name, pace, forecast->rate,
		       reason_for_pace(forecast, group, program->unit.loop, pace));
	}
	if (misses > MOST_NOTED_MISSES)
		notify(notifier, NOTICE_NOTE, "%zu more groups miss their rate",
		       misses - MOST_NOTED_MISSES);
}

void notify_forecast(const struct forecast *forecast, const struct program *program,
		     const struct notifier *notifier)
{
	if (!forecast->groups.len)
		return;
	for (size_t i = 0; i < forecast->groups.len; i++) {
		if (forecast->groups.at[i].is_resized)
			notify_resized(&forecast->groups.at[i], &program->groups.at[i], notifier);
	}
	notify_load(forecast, program->host.cpus, notifier);
	notify_misses(forecast, program, notifier);
}
