// SPDX-License-Identifier: GPL-2.0-or-later
/* The BPF programs that are loaded on this machine, anyone's, and how long they have run. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

struct loaded_program {
	uint32_t id;
	int fd; /* keeps its counters readable if its owner unloads it */
	char name[16];
	const char *type;
	bool located;	       /* the kernel told where its code is */
	uint64_t runs, run_ns; /* since it was loaded, or the restart */
	uint64_t earlier_runs, earlier_run_ns;
};

struct code_range {
	uint64_t start, end;
	uint32_t program;
};

struct program_list {
	int statistics_fd; /* the kernel times programs while this is open */
	VEC(struct loaded_program) programs;
	VEC(struct code_range) ranges; /* sorted */
};

/* program_list_deinit() is due even after a failure. */
struct error *program_list_init(struct program_list *list);
void program_list_deinit(struct program_list *list);

/* Appends the programs that have been loaded since the last call. */
struct error *program_list_extend(struct program_list *list);
void program_list_read_counters(struct program_list *list);

/* Counts runs from now on. */
void program_list_restart(struct program_list *list);

/* The index of the program whose code holds an address, or NONE. */
uint32_t program_at(const struct program_list *list, uint64_t address);
