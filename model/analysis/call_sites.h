// SPDX-License-Identifier: GPL-2.0-or-later
/* Spells out a trace's stacks, and names each after the program's function that made the call. */
#pragma once

#include "core/format/details.h"

enum {
	CALL_CHAIN_MAX_FRAMES = 256
};

/* A frame with its location. No string is NULL, and none has been made printable. */
struct placed_frame {
	const struct frame *frame;
	const char *module;
	uint64_t offset;
};

struct call_chain {
	struct placed_frame at[CALL_CHAIN_MAX_FRAMES]; /* innermost first */
	size_t len;
};

struct call_site {
	char *function;
	uint32_t namesake; /* the first stack with the same function */
	uint32_t spelled_bytes;
};

struct call_sites {
	struct backtraces backtraces;
	VEC(struct call_site) by_stack;
	bool partial; /* some stacks were emptied */
};

/* Call it once the backtraces have been read. Stacks past `most_bytes` of text are emptied. */
void call_sites_name(struct call_sites *sites, int64_t most_bytes);
void call_sites_deinit(struct call_sites *sites);

/* The stack may be NONE, which has no calls and an empty name. */
void stack_calls(const struct call_sites *sites, uint32_t stack, struct call_chain *chain);
size_t stack_spelled_bytes(const struct call_sites *sites,
			   uint32_t stack); /* roughly, in a report */
const char *stack_function(const struct call_sites *sites, uint32_t stack);

/* The index of the innermost call outside the runtime, or 0 if there is none. */
size_t first_own_call(const struct call_chain *chain);

/* "make_table (table.c:40), from main (app.c:12)", or that it has no call of the program's. The
 * caller frees it. */
char *describe_call_site(const struct call_sites *sites, uint32_t stack);

/* Its function, or else "libfoo.so+0x1f20". The caller frees it. */
char *call_name(const struct placed_frame *call);
