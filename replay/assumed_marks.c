// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/assumed_marks.h"

/* A plain barrier has no direction, and a task with timers may take in replies at its leisure. */
static bool hides_units(const struct app_task *task)
{
	bool has_timer = false, receives = false;

	vec_each(phase, &task->phases) {
		if (phase->has_barrier)
			return true;
		vec_each(event, &phase->events) {
			has_timer |= event->kind == APP_TIMER;
			receives |= event->kind == APP_WAIT;
		}
	}
	return has_timer && receives;
}

/* An emitted file may have timers only for its housekeeping. */
static bool timers_bring_the_work(const struct app *app)
{
	double timers = 0, sleeps = 0;

	vec_each(task, &app->tasks) {
		if (hides_units(task))
			return false;
		vec_each(phase, &task->phases) {
			double turns = (double)MAX(phase->loop, 1) * task->instances;

			vec_each(event, &phase->events) {
				timers += event->kind == APP_TIMER ? turns : 0;
				sleeps += event->kind == APP_SLEEP ? turns : 0;
			}
		}
	}
	return timers > sleeps;
}

/* A periodic task's sleep is a part of its period's work, as a frame's wait for the GPU is. */
static void mark_timers(struct app_task *task, bool emitted)
{
	bool is_periodic = false;

	app_each_event(event, task) {
		if (event->kind == APP_TIMER && event->duration_us) {
			event->kind = APP_TIMER_ARRIVAL;
			is_periodic = !emitted;
		}
	}
	app_each_event(event, task) {
		if (is_periodic && event->kind == APP_SLEEP)
			event->kind = APP_IO_SLEEP;
	}
}

static void mark_bursts(struct app_phase *phase)
{
	struct app_phase marked = *phase;

	marked.events = (typeof(marked.events)){ 0 };
	vec_each(event, &phase->events) {
		vec_push(&marked.events, *event);
		if (event->kind == APP_WORK && event->duration_us)
			vec_push(&marked.events,
				 (struct app_event){ APP_DONE, "done", .units = 1 });
	}
	vec_free(&phase->events);
	*phase = marked;
}

const char *assume_marks(struct app *app, bool emitted)
{
	bool by_timers = emitted ? timers_bring_the_work(app) : app_has_periods(app);

	vec_each(task, &app->tasks) {
		if (by_timers)
			mark_timers(task, emitted);
		for (size_t i = 0; !by_timers && i < task->phases.len; i++)
			mark_bursts(&task->phases.at[i]);
	}
	return by_timers ? "arrivals" : "bursts";
}
