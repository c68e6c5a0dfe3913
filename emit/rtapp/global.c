// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/global.h"

/*
 * Even with logging off, 1.0 creates LOGDIR/BASENAME-TASK-N.log for each thread. It cuts that path
 * at 255 bytes, so a base name of the right length makes every one of them /dev/null.
 */
static void discard_logs(json_object *global)
{
	char basename[255 - sizeof("/dev/") + 2];

	memset(basename, '/', sizeof(basename));
	memcpy(basename + sizeof(basename) - sizeof("null"), "null", sizeof("null"));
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
	/* 1.0 would skip the semaphores and misplay the file; this policy makes it refuse. */
	if (dialect->has_queues && dialect->has_batch_and_idle)
		json_add_text(global, "default_policy", policy_name(POLICY_BATCH));
	json_add_bool(global, "lock_pages", false);
	json_add_int(global, "log_size", 0);
	if (dialect->opens_logs)
		discard_logs(global);
	return global;
}
