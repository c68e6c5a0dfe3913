// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What each process had mapped, and when. Samples are read later than they are taken, by when the
 * process may have closed a library, called exec or gone. Events may be noted in any order.
 */
#pragma once

#include "tracer/capture/stacks/binaries.h"

typedef VEC(struct code_mapping) code_mapping_vec;

struct mapped_process {
	uint32_t pid;
	uint32_t parent;    /* 0 unless it was seen to fork */
	uint64_t forked_ns; /* likewise */
	uint64_t active_ns;
	bool sampled;
	code_mapping_vec history; /* an exec is an entry that covers all and has no path */
	code_mapping_vec listed;  /* from /proc, for what is older than the history */
	uint64_t listed_image;
};

struct mappings {
	VEC(struct mapped_process) by_pid;
	uint64_t lost_ns; /* when events were last lost */
};

/* Copies the mapping's path. */
void mappings_note_mapping(struct mappings *all, uint32_t pid, struct code_mapping mapping);
void mappings_note_exec(struct mappings *all, uint32_t pid, uint64_t time_ns);
void mappings_note_fork(struct mappings *all, uint32_t pid, uint32_t parent, uint64_t time_ns);

/* Reads /proc now, in case the process has gone by the time of its first sample. */
void mappings_foresee(struct mappings *all, uint32_t tid);

/* NULL if the address held no code. The result holds until the next call of any function here. */
struct code_mapping *mappings_find(struct mappings *all, const struct stack_sample *sample,
				   uint64_t address);

bool process_exists(uint32_t pid);

/* Forgets those that have done nothing since before_ns, unless they are traced and alive. */
void mappings_prune(struct mappings *all, uint64_t before_ns);
void mappings_deinit(struct mappings *all);
