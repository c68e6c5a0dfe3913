// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The distinct stacks and locations, and the stack that each token stands for. The backtracer's
 * thread adds them, a thread of the catalog's names them, and the tracer's writes them.
 */
#pragma once

#include "core/format/trace_writer.h"
#include "tracer/capture/stacks/binaries.h"

struct code_address {
	const struct binary *binary; /* NULL outside any mapping */
	uint64_t offset;
};

struct backtrace {
	struct code_address at[STACK_MAX_DEPTH];
	size_t depth;
};

struct catalog;

/* catalog_free() is due even after a failure. The binaries must outlive the catalog. */
struct error *catalog_new(struct catalog **catalog);
void catalog_free(struct catalog *catalog);

void catalog_add(struct catalog *catalog, const struct stack_sample *sample,
		 const struct backtrace *backtrace);

/* Waits for the token's sample, and writes its stack unless that has been done. */
uint32_t catalog_stack(struct catalog *catalog, uint32_t token, struct trace_writer *writer);

/* When a thread was found asleep, by the programs' clock, or 0. Its token must have been asked for.
 */
int64_t catalog_found_asleep_ns(struct catalog *catalog, uint32_t thread);

/* Writes again the locations that have got their names since. */
void catalog_write_names(struct catalog *catalog, struct trace_writer *writer);

/* Waits until every location has its names. */
void catalog_finish_naming(struct catalog *catalog);

/* The tokens that stand for no stack, for want of room or of time. */
uint64_t catalog_lost(const struct catalog *catalog);
