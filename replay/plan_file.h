// SPDX-License-Identifier: GPL-2.0-or-later
/* The private rt-app file that plays a plan. */
#pragma once

#include "replay/log_plan.h"
#include "replay/threads.h"

/*
 * rt-app's "duration" is in whole seconds, and its shutdown can hang with the logs' last lines
 * still buffered. So the file gets one more task, the last. When the time is up it asks for an
 * empty set of CPUs, and rt-app calls exit(1), which flushes every log. Its first line gives time
 * zero.
 */
#define STOP_TASK_NAME "wl.stop"

struct plan_file {
	const struct log_plan *plan;
	const struct setting *setting;
	int32_t ns_per_loop;
	int64_t length_ns;
	const played_task_vec *tasks;
};

/* The file has rt-app write its logs to its working directory. */
struct error *plan_file_write(const struct plan_file *file, const char *path);
