// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/global.h"

/* A log's path is LOGDIR/BASENAME-TASK-N.log. */
static void discard_logs(json_object *global)
{
	char basename[255 - sizeof("/dev/") + 2];

	memset(basename, '/', sizeof(basename));
	memcpy(basename + sizeof(basename) - sizeof("null"), "null", sizeof("null"));
	json_add_text(
		global, "why_logdir",
		"rt-app 1.0 always opens logs, and cuts their paths at 255 bytes: here, to /dev/null.");
	json_add_text(global, "logdir", "/dev");
	json_add_text(global, "log_basename", basename);
}

json_object *global_section(const struct dialect *dialect, const struct calibration *calibration,
			    int32_t duration_s)
{
	json_object *global = json_object_new_object();
	AUTO_FREE char *cpu = must_printf("CPU%u", calibration->cpu);

	json_add_int(global, "duration", duration_s);
	if (calibration->ns_per_loop)
		json_add_int(global, "calibration", calibration->ns_per_loop);
	else
		json_add_text(global, "calibration", cpu);
	if (dialect->has_queues && dialect->has_batch_and_idle) {
		json_add_text(
			global, "why_default_policy",
			"No task uses it. It makes rt-app 1.0, which would skip semaphores, refuse the file.");
		json_add_text(global, "default_policy", policy_name(POLICY_BATCH));
	}
	json_add_bool(global, "lock_pages", false);
	json_add_int(global, "log_size", 0);
	if (dialect->opens_logs)
		discard_logs(global);
	return global;
}
