// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/units.h"

#include "replay/pairing.h"

enum {
	MOST_UNITS = 1 << 24 /* bounds the arrivals that were never played */
};

struct thread_walk {
	struct plan_cursor cursor; /* at the first segment that its log lacks */
	uint32_t holding, last_unit;
	int64_t *due_us; /* of each timer of its own when last used, or 0 */
};

struct follower {
	const struct app *app;
	unit_vec *units;
	VEC(struct holding) holdings;
	struct pairing *channels;
	int64_t *shared_due_us;
};

static int64_t *timer_due(struct follower *follower, struct thread_walk *walk, uint32_t timer)
{
	return follower->app->timers.at[timer].per_thread ? &walk->due_us[timer]
							  : &follower->shared_due_us[timer];
}

static uint32_t add_unit(struct follower *follower, struct thread_walk *walk, int64_t arrival_us,
			 int64_t end_us)
{
	if (walk->last_unit != NONE)
		follower->units->at[walk->last_unit].deadline_us = arrival_us;
	walk->last_unit = follower->units->len;
	vec_push(follower->units, (struct unit){ arrival_us, end_us, .deadline_us = NEVER_US });
	return walk->last_unit;
}

static void begin_holding(struct follower *follower, struct thread_walk *walk)
{
	walk->holding = follower->holdings.len;
	vec_push(&follower->holdings,
		 (struct holding){ .end_us = NEVER_US, .unit = NONE, .sender = NONE });
}

static void hold_arrival(struct follower *follower, struct thread_walk *walk, int64_t due_us)
{
	follower->holdings.at[walk->holding].unit = add_unit(follower, walk, due_us, due_us);
}

/* A load generator has no part in the units that it posts. Returns a holding that ends at once. */
static uint32_t issue_unit(struct follower *follower, struct thread_walk *walk, int64_t at_us)
{
	vec_push(&follower->holdings,
		 (struct holding){ .end_us = at_us,
				   .unit = add_unit(follower, walk, at_us, at_us),
				   .sender = NONE });
	return follower->holdings.len - 1;
}

/* A relative timer that is late starts anew, but the arrivals in between were due all the same. */
static void add_skipped(struct follower *follower, int64_t due_us, int64_t period_us,
			int64_t reached_us)
{
	while ((due_us += period_us) <= reached_us && follower->units->len < MOST_UNITS)
		vec_push(follower->units, { due_us, reached_us, due_us, .skipped = true });
}

static void follow_step(struct follower *follower, struct thread_walk *walk,
			const struct plan_step *step, const struct log_line *line,
			int64_t previous_end_us)
{
	const struct app_event *event = step->event;

	if (app_event_waits(event)) {
		follower->holdings.at[walk->holding].end_us = previous_end_us;
		begin_holding(follower, walk);
	}
	if (app_event_sends(event))
		vec_push(&follower->channels[event->resource].posts,
			 (struct logged_post){ line->start_us,
					       event->issues
						       ? issue_unit(follower, walk, line->start_us)
						       : walk->holding,
					       event->kind == APP_BROADCAST });
	if (app_event_receives(event))
		vec_push(&follower->channels[event->resource].waits,
			 (struct logged_wait){ line->start_us, line->end_us, walk->holding });
	if (app_event_is_timer(event) && line->end_us != NEVER_US) {
		int64_t *last_due_us = timer_due(follower, walk, event->resource);
		int64_t due_us = line->start_us + line->slack_us;

		*last_due_us = MAX(*last_due_us, due_us);
		if (event->kind == APP_TIMER_ARRIVAL && !step->duration_us)
			walk->last_unit = NONE;
		if (event->kind == APP_TIMER_ARRIVAL)
			hold_arrival(follower, walk, due_us);
		if (event->kind == APP_TIMER_ARRIVAL && step->duration_us &&
		    !follower->app->timers.at[event->resource].absolute)
			add_skipped(follower, due_us, step->duration_us, line->start_us);
	}
	/* As with a timer, the wait for a CPU after the sleep is part of the latency. */
	if (event->kind == APP_SLEEP_ARRIVAL)
		hold_arrival(follower, walk, line->start_us + step->duration_us);
}

static void follow_thread(struct follower *follower, struct thread_walk *walk,
			  const thread_log *log, int64_t now_us)
{
	const struct plan_step *steps = walk->cursor.task->steps.at;
	const struct plan_segment *segment;
	struct plan_cursor unlogged;

	begin_holding(follower, walk);
	for (size_t i = 0; i < log->len && (segment = plan_next(&walk->cursor)); i++) {
		for (uint32_t step = 0; step < segment->steps; step++)
			follow_step(follower, walk, &steps[segment->first_step + step], &log->at[i],
				    now_us);
		now_us = log->at[i].end_us;
	}
	/* A thread that has not ended did reach the first step of its next segment. */
	unlogged = walk->cursor;
	segment = plan_next(&unlogged);
	if (segment)
		follow_step(follower, walk, &steps[segment->first_step],
			    &(struct log_line){ now_us, NEVER_US, 0 }, now_us);
	else
		follower->holdings.at[walk->holding].end_us = now_us;
}

/* An absolute timer's arrivals keep coming, however far behind its thread is. */
static void add_unplayed(struct follower *follower, struct thread_walk *walk, int64_t first_us,
			 int64_t until_us)
{
	const struct task_plan *task = walk->cursor.task;
	const struct plan_segment *segment;
	size_t without_timer = 0;

	while (without_timer++ <= task->segments.len && follower->units->len < MOST_UNITS &&
	       (segment = plan_next(&walk->cursor))) {
		const struct plan_step *step = &task->steps.at[segment->first_step];
		int64_t *due_us;

		if (!app_event_is_timer(step->event) ||
		    !follower->app->timers.at[step->event->resource].absolute)
			continue;
		due_us = timer_due(follower, walk, step->event->resource);
		*due_us = (*due_us ?: first_us) + step->duration_us;
		if (step->event->kind == APP_TIMER_ARRIVAL)
			add_unit(follower, walk, *due_us, NEVER_US);
		if (step->duration_us && *due_us < until_us)
			without_timer = 0;
	}
}

/* Gives a holding, and all between it and an arrival, that arrival's unit. */
static void inherit_unit(struct holding *holdings, uint32_t index, index_vec *chain)
{
	chain->len = 0;
	while (holdings[index].sender != NONE) {
		uint32_t sender = holdings[index].sender;

		holdings[index].sender = NONE;
		vec_push(chain, index);
		index = sender;
	}
	vec_each(link, chain)
		holdings[*link].unit = holdings[index].unit;
}

static void end_units(struct follower *follower)
{
	AUTO_VEC index_vec chain = { 0 };

	for (uint32_t i = 0; i < follower->holdings.len; i++) {
		const struct holding *holding = &follower->holdings.at[i];
		struct unit *unit;

		inherit_unit(follower->holdings.at, i, &chain);
		if (holding->unit == NONE)
			continue;
		unit = &follower->units->at[holding->unit];
		unit->end_us = holding->post_queued ? NEVER_US : MAX(unit->end_us, holding->end_us);
		unit->lost |= holding->post_lost;
	}
}

static int64_t first_us(const struct thread_walk *walk, const struct logs *logs)
{
	return logs->zero_us + walk->cursor.task->task->delay_us;
}

void units_follow(unit_vec *units, const struct log_plan *plan, const struct logs *logs,
		  int64_t until_us)
{
	const struct app *app = plan->app;
	AUTO_FREE struct pairing *channels = NEW(struct pairing, app->channels.len);
	AUTO_FREE int64_t *due_us = NEW(int64_t, (app->threads + 1) * app->timers.len);
	struct follower follower = { app, units, .channels = channels, .shared_due_us = due_us };
	AUTO_VEC VEC(struct thread_walk) walks = { 0 };
	size_t thread = 0;

	vec_each(task, &plan->tasks) {
		for (uint32_t i = 0; i < task->task->instances; i++, thread++) {
			struct thread_walk walk = { { .task = task },
						    .last_unit = NONE,
						    .due_us = due_us +
							      (thread + 1) * app->timers.len };

			if (!task->follows_units)
				continue;
			follow_thread(&follower, &walk, &logs->threads.at[thread],
				      first_us(&walk, logs));
			vec_push(&walks, walk);
		}
	}
	vec_each(walk, &walks)
		add_unplayed(&follower, walk, first_us(walk, logs), until_us);
	for (size_t i = 0; i < app->channels.len; i++) {
		pairing_match(&channels[i], app->channels.at[i].lossy, follower.holdings.at);
		pairing_deinit(&channels[i]);
	}
	end_units(&follower);
	vec_free(&follower.holdings);
}
