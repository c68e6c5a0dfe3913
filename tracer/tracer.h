// SPDX-License-Identifier: GPL-2.0-or-later
/* Records a trace of live threads. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "tracer/record/probes.h"

struct tracer_options {
	struct target target;
	enum backend backend;
	struct extras extras; /* with on_signal, the caller must be catching SIGUSR1 and SIGUSR2 */
	int64_t duration_ns;  /* 0 for no limit */

	/* For TARGET_COMMAND: where its output goes. 0 leaves it the caller's own. */
	int command_stdout, command_stderr;

	/* Called at most once, when tracing is sure to start. The tracer closes the descriptor. */
	struct error *(*open_output)(void *context, int *fd);
	void *output_context;
	const char *output_name; /* for messages */

	/* Non-zero ends the recording; a further change ends the wait for a command. May be NULL.
	 */
	const volatile sig_atomic_t *stop;
	const struct notifier *notifier;
};

struct tracer_result {
	uint32_t threads;
	uint64_t activations;
	uint64_t lost;
	uint64_t file_size;
	uint64_t windows;   /* 0 unless it recorded in windows */
	int64_t elapsed_ns; /* with the gaps between them */
	int64_t duration_ns;
	int64_t run_ns,
		cost_ns; /* of the traced threads, and the estimated part that probes took */

	struct span stall;    /* the wait that ended it, in the file's times; empty if none */
	bool ran_out_of_room; /* for as much as was to be kept */

	pid_t command_pid;
	int command_status;   /* as from waitpid() */
	bool command_stopped; /* it outlasted the recording, so its status is no verdict on it */
};

/* A command that fails is no error here. After an error, the result tells how far it got. */
struct error *tracer_record(const struct tracer_options *options, struct tracer_result *result);
