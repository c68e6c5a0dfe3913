// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/sched_ext.h"

#include <dirent.h>
#include <unistd.h>

#include "core/file.h"
#include "core/machine.h"
#include "replay/threads.h"

struct sched_ext_state sched_ext_now(void)
{
	AUTO_FREE char *state = file_read_text("/sys/kernel/sched_ext/state");
	AUTO_FREE char *starts = state ? file_read_text("/sys/kernel/sched_ext/enable_seq") : NULL;
	struct sched_ext_state now = { state, state && strcmp(state, "enabled") == 0,
				       .starts = starts ? strtol(starts, NULL, 10) : 0 };
	AUTO_FREE char *name = now.is_enabled ? sched_ext_scheduler() : NULL;

	now.is_changing = state && !now.is_enabled && strcmp(state, "disabled") != 0;
	snprintf(now.name, sizeof(now.name), "%s", name ?: "built-in");
	return now;
}

bool process_uses_bpf(int pid)
{
	AUTO_VEC live_thread_vec threads = { 0 };
	bool found = false;

	threads_list(&threads, pid, true);
	vec_each(thread, &threads) {
		AUTO_FREE char *path = must_printf("/proc/%d/fd", thread->pid);
		DIR *entries = thread->pid == thread->tid ? opendir(path) : NULL;

		for (struct dirent *entry; entries && (entry = readdir(entries));) {
			char target[64] = "";

			found |= readlinkat(dirfd(entries), entry->d_name, target,
					    sizeof(target) - 1) > 0 &&
				 (strstr(target, "anon_inode:bpf") || strstr(target, "btf"));
		}
		if (entries)
			closedir(entries);
	}
	return found;
}
