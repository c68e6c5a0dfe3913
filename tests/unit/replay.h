// SPDX-License-Identifier: GPL-2.0-or-later
/* Emits a made-up trace, and looks into the file. */
#pragma once

#include "core/json.h"
#include "emit/emit.h"
#include "tests/unit/sketch.h"

#define NEW_REPLAY(name)                                                                           \
	CLEANUP(replay_deinit) struct replay name = { .options = replay_defaults() }

/* A replay at each stage, from the options to the parsed file. */
struct replay {
	struct emit_options options;
	struct emitted emitted;
	const char *text;
	json_object *file;
	char notes[4096];
	bool has_code[ERROR_CODE_COUNT]; /* among the notes */
};

#define RTAPP_1_0 dialect_named("1.0")
#define RTAPP_UPSTREAM dialect_named("upstream")
#define C_FILE dialect_named("c")

/* emit's, for rt-app 1.0. */
struct emit_options replay_defaults(void);

/* Uses replay->options. */
void replay_emit(struct replay *replay, struct workload *workload);

/* What a dry run of four seconds gives on so many CPUs. A load of 1 is a CPU. */
struct pace {
	double units_per_s, load;
};

struct pace replay_pace(const struct replay *replay, uint32_t cpus);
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
