// SPDX-License-Identifier: GPL-2.0-or-later
/* What an import takes from its caller, and what it gives back. */
#pragma once

#include <regex.h>
#include <signal.h>

#include "core/error.h"
#include "core/memory.h"

/* A thread is taken if any of these names it. With none, every user thread is. */
struct selection {
	index_vec tgids, tids;
	const regex_t *name; /* may be NULL */
};

struct import_options {
	int fd;		  /* it stays the caller's */
	const char *name; /* for messages */
	struct selection selection;

	/* Called at most once, after the whole input has been read. The import closes *fd. */
	struct error *(*open_output)(void *context, int *fd);
	void *output_context;
	const char *output_name;

	const volatile sig_atomic_t *stop; /* non-zero ends a pipe's input; may be NULL */
	const struct notifier *notifier;
};

struct import_result {
	uint32_t threads;
	uint64_t activations;
	uint64_t lost;
	uint64_t file_size;
	int64_t duration_ns;
};
