// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/log_plan.h"

#include <math.h>

#include "replay/app.h"

/* A log line costs about a microsecond, so these spacings hold logging to 2%, 1% and 0.1%. */
#define TIMED_LINE_US 50.0
#define LOOPED_LINE_US 100.0
#define COUNTED_LINE_US 1000.0
#define EVENT_US 0.2 /* the least that an event costs rt-app */

enum {
	MOST_UNROLLED_EVENTS = 1 << 18,
	MOST_STEPS = 1 << 23
};

struct planner {
	const struct app *app;
	double load, length_us;
	double barrier_share; /* see barrier_turns_share() */
	struct task_plan *plan;
	struct plan_segment segment; /* the one being filled */
	double segment_us;
	double rounding_us; /* what earlier periods lost to whole microseconds */
	uint64_t dones;
	bool keep_whole; /* the segment is to be looped, and so cannot be cut */
};

/*
 * To time the events of a repeated phase, its turns are written out. rt-app sizes a barrier by how
 * often the file names it, so each turn then needs barriers of its own, in all tasks alike.
 */

/* rt-app finds a name by linear search: these take it about half a second to read. */
#define MOST_BARRIER_EVENTS 16384.0

/* False if another phase names the same barrier and has a different number of turns. */
static bool note_turns(json_object *turns_by_name, const struct app_event *barrier, int64_t turns)
{
	const char *name = json_object_get_string(barrier->value);
	json_object *earlier = json_object_object_get(turns_by_name, name);

	if (!earlier)
		json_add_int(turns_by_name, name, turns);
	return !earlier || json_object_get_int64(earlier) == turns;
}

/* The share of their turns that such phases keep when written out, or 0 if they stay loops. */
static double barrier_turns_share(const struct app *app)
{
	CLEANUP(json_release) json_object *turns_by_name = json_object_new_object();
	double events = 0;
	bool is_needed = false;

	vec_each(task, &app->tasks) {
		vec_each(phase, &task->phases) {
			vec_each(event, &phase->events) {
				if (!event->is_barrier)
					continue;
				if (!note_turns(turns_by_name, event, phase->loop))
					return 0;
				events += phase->loop > 1 ? (double)phase->loop : 0;
				is_needed |= phase->loop > 1 && task->phases.len > 1;
			}
		}
	}
	return is_needed && (app->open_loop || app->has_latency)
		       ? fmin(MOST_BARRIER_EVENTS / events, 1)
		       : 0;
}

/*
 * How many turns a phase of the task has under that share. The task's other waits shrink too, to
 * stay in step. A loop of bare work is one long burst.
 */
static int64_t barrier_turns(const struct app_task *task, const struct app_phase *phase,
			     double share)
{
	bool has_barrier = false, waits = phase->has_barrier;

	if (!share || phase->loop <= 1)
		return phase->loop;
	vec_each(other, &task->phases)
		has_barrier |= other->has_barrier;
	vec_each(event, &phase->events)
		waits |= app_event_waits(event);
	return has_barrier && waits ? MAX(llround(share * (double)phase->loop), 1) : phase->loop;
}

/* A low estimate of the time that the event stands for. */
static double event_us(const struct planner *planner, const struct app_event *event)
{
	if (event->kind == APP_DONE)
		return 0;
	return EVENT_US + event->duration_us / (app_event_paces(event) ? planner->load : 1);
}

static double units_us(const struct planner *planner, double units)
{
	return 1e6 * ratio(units, planner->app->traced_per_s);
}

struct extent {
	double us, units, dones;
	double timers_us;
};

static struct extent measure_phase(const struct planner *planner, const struct app_phase *phase)
{
	struct extent extent = { 0 };

	vec_each(event, &phase->events) {
		extent.us += event_us(planner, event);
		extent.dones += event->kind == APP_DONE;
		extent.units += event->kind == APP_DONE ? event->units : 0;
		extent.timers_us += app_event_paces(event) ? event->duration_us / planner->load : 0;
	}
	extent.us = MAX(MAX(extent.us, units_us(planner, extent.units)), EVENT_US);
	return extent;
}

/* The order of hand-offs is known without times, unless threads compete or a signal can be lost. */
static bool is_timed_before(const struct planner *planner, const struct app_event *event)
{
	const struct app_channel *channels = planner->app->channels.at;

	if (!planner->plan->follows_units)
		return false;
	return app_event_waits(event) ||
	       (app_event_sends(event) && (event->issues || channels[event->resource].lossy ||
					   channels[event->resource].senders.threads > 1));
}

static bool is_timed_after(const struct planner *planner, const struct app_event *event)
{
	const struct app_channel *channels = planner->app->channels.at;

	return planner->plan->follows_units && app_event_receives(event) &&
	       (channels[event->resource].lossy || channels[event->resource].receivers.threads > 1);
}

static void end_segment(struct planner *planner, int64_t loop)
{
	planner->segment.loop = loop;
	if (planner->segment.steps || planner->segment.dones)
		vec_push(&planner->plan->segments, planner->segment);
	planner->segment = (struct plan_segment){ .first_step = planner->plan->steps.len,
						  .attributes = planner->segment.attributes };
	planner->segment_us = 0;
}

/* Returns whether the segment should end here. */
static bool add_done(struct planner *planner, const struct app_event *event)
{
	struct plan_segment *segment = &planner->segment;

	segment->units += event->units;
	segment->dones++;
	segment->ends_at_done = true;
	if (planner->app->has_latency)
		return planner->dones++ % planner->plan->stride < 2;
	return MAX(planner->segment_us, units_us(planner, segment->units)) >= COUNTED_LINE_US;
}

static void add_step(struct planner *planner, const struct app_event *event, int64_t turn)
{
	struct plan_step step = { event, event->duration_us, event->is_barrier ? turn : 0 };

	if (app_event_paces(event)) {
		double exact_us = event->duration_us / planner->load + planner->rounding_us;

		step.duration_us = (int32_t)CLAMP(round(exact_us), 0, INT32_MAX);
		planner->rounding_us = MIN(exact_us - step.duration_us, 1);
	}
	vec_push(&planner->plan->steps, step);
	planner->segment.steps++;
	planner->segment.ends_at_done = false;
	planner->segment_us += event_us(planner, event);
}

static void add_turns(struct planner *planner, const struct app_phase *phase, int64_t turns)
{
	for (int64_t turn = 0; turn < turns; turn++) {
		vec_each(event, &phase->events) {
			bool ends = is_timed_after(planner, event);

			if (is_timed_before(planner, event) && !planner->keep_whole)
				end_segment(planner, 1);
			if (event->kind != APP_DONE)
				add_step(planner, event, turn);
			else if (!planner->app->open_loop)
				ends = add_done(planner, event);
			if (ends && !planner->keep_whole)
				end_segment(planner, 1);
		}
	}
}

/* Leaves the looping to rt-app, with `group` turns to a log line. */
static void add_looped(struct planner *planner, const struct app_phase *phase, int64_t turns,
		       int64_t group)
{
	end_segment(planner, 1);
	planner->keep_whole = true;
	add_turns(planner, phase, group);
	planner->keep_whole = false;
	/* From one turn's end to the next is as long as from its "done" to the next. */
	planner->segment.ends_at_done |= planner->segment.dones == 1;
	end_segment(planner, turns == LOOP_FOREVER ? LOOP_FOREVER : turns / group);
	add_turns(planner, phase, turns == LOOP_FOREVER ? 0 : turns % group);
}

static bool is_timed_inside(const struct planner *planner, const struct app_phase *phase)
{
	for (size_t i = 1; i < phase->events.len; i++) {
		if (is_timed_before(planner, &phase->events.at[i]) ||
		    is_timed_after(planner, &phase->events.at[i - 1]))
			return true;
	}
	return false;
}

/* No more are played before the replay ends, as far as its timers show. */
static double reached_turns(const struct planner *planner, const struct app_phase *phase,
			    int64_t turns)
{
	double timers_us = phase->has_barrier ? 0 : measure_phase(planner, phase).timers_us;

	return fmin(turns == LOOP_FOREVER ? INFINITY : (double)turns,
		    ceil(2 * planner->length_us / timers_us) + 2);
}

static struct error *add_phase(struct planner *planner, const struct app_phase *phase,
			       int64_t turns)
{
	struct extent extent = measure_phase(planner, phase);
	bool times_dones = !planner->app->open_loop && planner->app->has_latency && extent.dones;
	bool must_unroll = is_timed_inside(planner, phase);
	double group = ceil(LOOPED_LINE_US / extent.us);
	double reached = reached_turns(planner, phase, turns);
	bool unrolls = phase->has_barrier
			       ? planner->barrier_share && turns != LOOP_FOREVER
			       : (must_unroll || times_dones) &&
					 reached * phase->events.len <= MOST_UNROLLED_EVENTS;

	if (phase->attributes != planner->segment.attributes)
		end_segment(planner, 1);
	planner->segment.attributes = phase->attributes;

	if (turns == 1 || unrolls)
		add_turns(planner, phase, (int64_t)reached);
	else if (must_unroll)
		return error_new(
			"%s: task %s: phase %s %s, so its events cannot be timed; make it the task's only phase",
			planner->app->name, planner->plan->task->name, phase->name,
			phase->has_barrier ? "repeats a barrier out of step with another phase"
					   : "repeats too often");
	else if (phase->has_barrier || times_dones || planner->plan->follows_units)
		add_looped(planner, phase, turns, 1);
	else if (turns != LOOP_FOREVER && turns < 2 * group)
		add_turns(planner, phase, turns);
	else
		add_looped(planner, phase, turns, (int64_t)group);
	if (planner->plan->steps.len > MOST_STEPS)
		return error_new("%s: task %s has too many events to be timed; shorten its loops",
				 planner->app->name, planner->plan->task->name);
	return NULL;
}

/* A task's only phase is played once a pass, and the task's own loop does the repeating. */
static bool is_looped_by_task(const struct planner *planner)
{
	const struct app_task *task = planner->plan->task;
	const struct app_phase *first = task->phases.at;

	return task->phases.len == 1 && task->loop * first->loop <= INT32_MAX &&
	       !(first->has_barrier && planner->barrier_share && first->loop != LOOP_FOREVER);
}

/* rt-app's loops do not nest, so one that is timed inside is written out, and shortened to fit. */
static int64_t turns_in_pass(const struct planner *planner, const struct app_phase *phase)
{
	int64_t turns = barrier_turns(planner->plan->task, phase, planner->barrier_share);
	double share;

	if (is_looped_by_task(planner))
		return 1;
	if (turns <= 1 || !is_timed_inside(planner, phase))
		return turns;
	share = 1;
	vec_each(other, &planner->plan->task->phases) {
		if (is_timed_inside(planner, other))
			share = fmin(
				share,
				MOST_UNROLLED_EVENTS /
					(reached_turns(planner, other,
						       barrier_turns(planner->plan->task, other,
								     planner->barrier_share)) *
					 other->events.len));
	}
	return share && share < 1 ? MAX((int64_t)(share * reached_turns(planner, phase, turns)), 1)
				  : turns;
}

static int64_t passes_of(const struct planner *planner)
{
	const struct app_task *task = planner->plan->task;
	const struct app_phase *first = task->phases.at;

	if (!task->loop || !is_looped_by_task(planner))
		return task->loop;
	return task->loop < 0 || first->loop < 0 ? LOOP_FOREVER : task->loop * first->loop;
}

static struct error *plan_task(struct planner *planner)
{
	struct task_plan *plan = planner->plan;
	const struct app_task *task = plan->task;
	double pass_us = 0, dones = 0, interval_us;
	bool can_copy = true;
	int64_t copies = 1;

	app_each_event(event, task) {
		plan->follows_units |= planner->app->open_loop &&
				       (app_event_arrives(event) || app_event_sends(event) ||
					app_event_receives(event));
	}
	vec_each(phase, &task->phases) {
		struct extent extent = measure_phase(planner, phase);
		int64_t turns = turns_in_pass(planner, phase);

		pass_us += extent.us * MAX(turns, 1);
		dones += extent.dones * MAX(turns, 1);
		can_copy &= !phase->has_barrier && turns != LOOP_FOREVER;
	}
	interval_us = pass_us / MAX(dones, 1);
	/* A timed interval takes two lines. An odd stride keeps out of step with most patterns. */
	plan->stride = interval_us >= TIMED_LINE_US
			       ? 1
			       : (uint32_t)MIN(ceil(2 * TIMED_LINE_US / interval_us), 999) | 1;
	plan->loop = passes_of(planner);
	if (can_copy && (!plan->follows_units || planner->load != 1))
		copies = (int64_t)ceil(COUNTED_LINE_US / pass_us);
	while (plan->loop > 0 && plan->loop % copies)
		copies--;
	plan->loop /= plan->loop > 0 ? copies : 1;
	for (int64_t copy = 0; copy < copies; copy++) {
		vec_each(phase, &task->phases)
			TRY(add_phase(planner, phase, turns_in_pass(planner, phase)));
	}
	end_segment(planner, 1);
	if (!plan->segments.len)
		return error_new("%s: task %s has no events", planner->app->name, task->name);
	return NULL;
}

struct error *log_plan_init(struct log_plan *plan, const struct app *app, double load,
			    int64_t length_ns)
{
	double barrier_share = barrier_turns_share(app);

	*plan = (struct log_plan){ .app = app, .load = load };
	vec_each(task, &app->tasks) {
		struct planner planner = { .app = app,
					   .load = load,
					   .barrier_share = barrier_share,
					   .length_us = (double)length_ns / NS_PER_US };

		planner.plan = vec_push(&plan->tasks, (struct task_plan){ .task = task });
		TRY(plan_task(&planner));
	}
	return NULL;
}

void log_plan_deinit(struct log_plan *plan)
{
	vec_each(task, &plan->tasks) {
		vec_free(&task->steps);
		vec_free(&task->segments);
	}
	vec_free(&plan->tasks);
}
