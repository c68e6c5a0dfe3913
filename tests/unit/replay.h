// SPDX-License-Identifier: GPL-2.0-or-later
/* Emits a made-up trace, and looks into the file. */
#pragma once

#include "core/json.h"
#include "emit/plan.h"
#include "tests/unit/sketch.h"

#define NEW_REPLAY(name) CLEANUP(replay_deinit) struct replay name = { .options = plan_defaults() }

/* A replay at each stage, from the plan to the parsed file. */
struct replay {
	struct plan_options options;
	struct plan plan;
	struct script script;
	char *text;
	json_object *file;
	char notes[4096];
};

/* Uses replay->options, which start as plan_defaults(). */
void replay_emit(struct replay *replay, struct workload *workload);
void replay_deinit(struct replay *replay);

json_object *replay_task(const struct replay *replay, const char *name);

/* Appends the values of a task's events of one kind, a timer's being its period, as one pass plays
 * them. */
void replay_events(const struct replay *replay, const char *task, const char *event,
		   time_vec *values);

/* The same values, summed up. */
double sum_of(const struct replay *replay, const char *task, const char *event);
size_t count_of(const struct replay *replay, const char *task, const char *event);
double mean_of(const struct replay *replay, const char *task, const char *event);

/* A member of a task, as text; empty if it has none. */
const char *setting(const struct replay *replay, const char *task, const char *key);
void assert_noted(const struct replay *replay, const char *text);
