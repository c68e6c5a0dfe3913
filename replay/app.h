// SPDX-License-Identifier: GPL-2.0-or-later
/* An rt-app file, and what each of its events means for a unit of work. See docs/marks.md. */
#pragma once

#include "core/memory.h"
#include "replay/json_file.h"
#include "replay/json_place.h"

#define LOOP_FOREVER INT64_C(-1)

enum app_event_kind {
	APP_WORK,     /* keeps the unit that the thread holds */
	APP_IO_SLEEP, /* so does this */
	APP_DONE,
	APP_POST, /* queues */
	APP_SIGNAL,
	APP_BROADCAST,
	/* The rest are waits: each ends the thread's part in the unit that it holds. */
	APP_WAIT,    /* for a post */
	APP_SUSPEND, /* for a signal or a broadcast */
	APP_TIMER_ARRIVAL,
	APP_SLEEP_ARRIVAL,
	APP_TIMER,
	APP_SLEEP,
	APP_BLOCK,
};

struct app_event {
	enum app_event_kind kind;
	const char *key;
	json_object *value;
	int32_t duration_us; /* of a run, a sleep or a timer's period */
	int32_t units;	     /* of APP_DONE */
	bool issues;	     /* a post that is the arrival of a unit */
	bool is_barrier;
	uint32_t resource; /* an index into `channels`, or for a timer into `timers` */
};

struct app_phase {
	const char *name;
	VEC(struct app_event) events;
	int64_t loop;
	json_object *attributes; /* "cpus", "policy" and the like, or NULL */
	bool has_barrier;
};

struct app_task {
	const char *name;
	json_object *source;
	VEC(struct app_phase) phases;
	int64_t loop;
	uint32_t instances;
	int32_t delay_us;
};

/* What posts and waits of one name share. */
struct app_channel {
	const char *family, *name;
	bool lossy;
	struct channel_users {
		uint32_t threads;
		uint32_t last_task; /* counted from 1 */
	} senders, receivers;
};

struct app_timer {
	const char *name;
	bool absolute, per_thread;
};

struct app {
	const char *name; /* for messages */
	json_object *root;
	VEC(struct app_task) tasks;
	VEC(struct app_channel) channels;
	VEC(struct app_timer) timers;
	uint32_t threads;

	const char *unit;
	double traced_per_s; /* 0 if unknown */
	int32_t clients;     /* of a closed loop; 0 if each thread that ends units has one */
	int32_t think_us;    /* of those, which is no part of a unit's latency */
	bool upstream, open_loop, has_latency, periodic, uses_semaphores, assumes_marks;
	struct json_place unknown_key; /* the first, which may be a misspelling */
	struct json_place place; /* that is being read; after a fault, its own if it has one */
	int32_t ns_per_loop;	 /* 0 if it is to be measured on calibration_cpu */
	uint32_t calibration_cpu;
};

void app_deinit(struct app *app);

bool app_has_event(const struct app *app, enum app_event_kind kind);
bool app_has_arrivals(const struct app *app);
/* A timer with a period of 0 never waits, and sets no deadline. */
bool app_has_periods(const struct app *app);

/* Whether the file has arrivals that a load factor could change. */
bool app_is_paced(const struct app *app);

static inline bool app_event_waits(const struct app_event *event)
{
	return event->kind >= APP_WAIT;
}

static inline bool app_event_sends(const struct app_event *event)
{
	return event->kind >= APP_POST && event->kind <= APP_BROADCAST;
}

static inline bool app_event_receives(const struct app_event *event)
{
	return event->kind == APP_WAIT || event->kind == APP_SUSPEND;
}

static inline bool app_event_arrives(const struct app_event *event)
{
	return event->kind == APP_TIMER_ARRIVAL || event->kind == APP_SLEEP_ARRIVAL ||
	       event->issues;
}

static inline bool app_event_is_timer(const struct app_event *event)
{
	return event->kind == APP_TIMER_ARRIVAL || event->kind == APP_TIMER;
}

static inline bool app_event_paces(const struct app_event *event)
{
	return event->kind >= APP_TIMER_ARRIVAL && event->kind <= APP_SLEEP;
}

/* Visits every event of a task. `break` leaves only the phase. */
#define app_each_event(event, task)                                                                \
	vec_each(phase_, &(task)->phases)                                                          \
		vec_each(event, &phase_->events)
