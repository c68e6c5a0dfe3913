// SPDX-License-Identifier: GPL-2.0-or-later
/* The rt-app that is installed here: how fast its loop is. */
#pragma once

#include "core/error.h"
#include "core/json.h"
#include "core/memory.h"

struct rtapp_probe {
	const char *program;
	json_object *global; /* the files' section: a calibration of 1, and no duration */
	index_vec cpus;	     /* on which it is timed; empty for any */
};

/* This process's, with what keeps rt-app from crashing. The caller frees the array alone. */
char **rtapp_environment(void);

/* The status is -1 after a signal. Sets errnum to ENOENT if there is no such program. */
struct error *rtapp_play_text(const char *program, const char *text, int *status);
struct error *error_not_rtapp(const char *program);

/* Takes a second or two. */
struct error *rtapp_time_loop(const struct rtapp_probe *probe, double busy_cpus,
			      double *ns_per_loop);

/* The same less exactly, in a third of a second. */
struct error *rtapp_time_loop_briefly(const struct rtapp_probe *probe, double busy_cpus,
				      double *ns_per_loop);

/* The CPU time that one sleep of this length costs. */
struct error *rtapp_time_sleep(const struct rtapp_probe *probe, int32_t sleep_us, double *cpu_ns);

/* A path by which this process can open the same file again. The caller frees it. */
char *descriptor_path(int fd);

/* The same for a child process: the descriptor stops being close-on-exec. */
char *inherited_path(int fd);
