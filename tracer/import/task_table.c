// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/task_table.h"

#include <fnmatch.h>

void task_table_deinit(struct task_table *table)
{
	vec_free(&table->tasks);
	for (size_t i = 0; i < ARRAY_SIZE(table->pages); i++)
		free(table->pages[i]);
}

uint32_t task_table_add(struct task_table *table, uint32_t tid, int64_t first_ns)
{
	uint32_t **page = &table->pages[tid / TIDS_PER_PAGE];

	if (!*page)
		*page = NEW(uint32_t, TIDS_PER_PAGE);
	vec_push(&table->tasks, (struct imported_task){ .info = { tid, PRIORITY_UNKNOWN, "" },
							.parent = NONE,
							.first_ns = first_ns,
							.end_ns = first_ns,
							.ending = END_SLEEP });
	(*page)[tid % TIDS_PER_PAGE] = table->tasks.len;
	return table->tasks.len - 1;
}

/* For threads whose parent the trace does not show. */
static bool is_kernel_name(const char *name)
{
	static const char *const patterns[] = {
		"kthreadd",	   "kworker/*",
		"ksoftirqd/*",	   "ktimers/*",
		"ktimersoftd/*",   "migration/*",
		"cpuhp/*",	   "idle_inject/*",
		"watchdog/*",	   "irq/*",
		"irq_work/*",	   "napi/*",
		"rcu_*",	   "rcu[obcg]*/*",
		"sugov:*",	   "kschedfreq:*",
		"cfinteractive",   "core_ctl/*",
		"kswapd*",	   "kcompactd*",
		"khugepaged",	   "ksmd",
		"khungtaskd",	   "kauditd",
		"kdevtmpfs",	   "oom_reaper",
		"psimon",	   "pool_workqueue_",
		"kblockd",	   "jbd2/*",
		"xfsaild/*",	   "btrfs-transacti",
		"btrfs-cleaner",   "f2fs_*",
		"dmcrypt_write*",  "md*_raid*",
		"mmcqd/*",	   "scsi_eh_*",
		"usb-storage",	   "spi[0-9]*",
		"hwrng",	   "crtc_commit:*",
		"crtc_event:*",	   "card[0-9]-crtc*",
		"kgsl_worker_*",   "vhost-*",
		"pr/tty*",	   "pr/legacy",
		"kinteractive*",   "sync_supers",
		"smem_native_*",   "dsps_smem_glink",
		"msm-core:sampli", "msm_serial_hs_*",
		"dhd_dpc",	   "dhd_rxf",
		"dhd_watchdog*",   "mdss_fb[0-9]",
		"vsync_retire_wo", "kjournald",
		"flush-[0-9]*:*",  "events/[0-9]*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (*patterns[i] == *name && fnmatch(patterns[i], name, 0) == 0)
			return true;
	}
	return false;
}

void task_rename(struct imported_task *task, const char name[THREAD_NAME_SIZE])
{
	memcpy(task->info.name, name, THREAD_NAME_SIZE);
	if (task->knows_origin)
		return;
	/* A child of kthreadd starts with that name. Android has a watchdogd of its own, a fair
	 * one. */
	task->knows_origin = strcmp(name, "kthreadd") == 0;
	task->kernel_thread = is_kernel_name(name) || (strcmp(name, "watchdogd") == 0 &&
						       task->info.priority < PRIO_NICE_0 - 20);
}
