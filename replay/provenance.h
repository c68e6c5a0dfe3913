// SPDX-License-Identifier: GPL-2.0-or-later
/* A file's record of how emit made it. Any part may be missing, as in older files. */
#pragma once

#include "core/format/trace.h"
#include "core/json.h"

/* The tasks whose keys start with `prefix`. */
struct provenance_tasks {
	const char *prefix;
	const char *name; /* of their group */
	uint32_t group; /* among those of the window; NONE if they are no threads of the program */
};

/* Its strings belong to `record`. */
struct provenance {
	json_object *record;
	const char *kernel, *cpu_model; /* of the traced machine; empty if unknown */
	uint32_t cpus;			/* 0 if unknown */
	struct span window;		/* empty if unknown */
	double scale_work, scale_rate;
	uint32_t clients, for_cpus; /* 0 if the option was not given */
	const char *unit_of, *loop; /* what the user said of the program, or empty */
	json_object *threads;	    /* counts by the names of groups, or NULL */
	VEC(struct provenance_tasks) tasks;
};

/* Takes over the record, which may be NULL. */
void provenance_init(struct provenance *provenance, json_object *record);
void provenance_deinit(struct provenance *provenance);

/* The record in a C file's opening comment, or NULL. The caller releases it. */
json_object *provenance_record_in_c(const char *source);

/* The entry that covers the task with this key, or NULL. */
const struct provenance_tasks *provenance_find_task(const struct provenance *provenance,
						    const char *key);
