// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/cpu_groups.h"

#include "core/file.h"
#include "tracer/record/cgroup.h"

/* The number that the file's first or second word is; 0 for "max", -1 or no such file. */
static int64_t read_setting(const char *directory, const char *file, bool second_word)
{
	AUTO_FREE char *path = must_printf("%s/%s", directory, file), *text = file_read_text(path);
	const char *word = text && second_word ? strchr(text, ' ') : text;
	int64_t value = word ? strtoll(word, NULL, 10) : 0;

	return CLAMP(value, 0, TRACE_MAX_NS / NS_PER_US);
}

/* A directory has the files of one version or of the other. */
static struct cpu_group read_settings(const char *directory)
{
	int64_t shares = read_setting(directory, "cpu.shares", false)
				 ?: (read_setting(directory, "cpu.weight", false) * DEFAULT_SHARES +
				     50) / 100;
	int64_t quota_us = read_setting(directory, "cpu.cfs_quota_us", false)
				   ?: read_setting(directory, "cpu.max", false);
	int64_t period_us = read_setting(directory, "cpu.cfs_period_us", false)
				    ?: read_setting(directory, "cpu.max", true);

	return (struct cpu_group){ .shares = shares ?: DEFAULT_SHARES,
				   .quota_ns = quota_us * NS_PER_US,
				   .period_ns = quota_us ? period_us * NS_PER_US : 0 };
}

static const struct known_cpu_group *find_known(const struct cpu_groups *groups, uint64_t kernel_id)
{
	vec_each(known, &groups->known) {
		if (known->kernel_id == kernel_id)
			return known;
	}
	return NULL;
}

/* Goes down from the mount, so that a parent is written before its children. */
static uint32_t record_path(struct cpu_groups *groups, const char *mount, const char *path)
{
	AUTO_FREE char *directory = must_printf("%s%s/", mount, strcmp(path, "/") ? path : "");
	uint32_t number = 0;

	for (char *slash = directory + strlen(mount); slash; slash = strchr(slash + 1, '/')) {
		const struct known_cpu_group *known;
		uint64_t kernel_id;

		*slash = '\0';
		if (!cgroup_directory_id(directory, &kernel_id))
			return 0;
		known = find_known(groups, kernel_id);
		if (!known) {
			struct cpu_group group = read_settings(directory);

			group.number = ++groups->written;
			group.parent = number;
			groups->has_quotas |= group.quota_ns > 0;
			trace_write_cpu_group(groups->writer, &group);
			known = vec_push(&groups->known, { kernel_id, group.number });
		}
		number = known->number;
		*slash = '/';
	}
	return number;
}

uint32_t cpu_group_number(struct cpu_groups *groups, uint64_t kernel_id)
{
	const struct known_cpu_group *known = find_known(groups, kernel_id);
	AUTO_FREE char *mount = NULL, *path = NULL;
	uint32_t number;

	if (known || !kernel_id || groups->known.len >= TRACE_MAX_CPU_GROUPS / 2)
		return known ? known->number : 0;
	mount = cgroup_mount_of("cpu");
	path = cgroup_search(mount, kernel_id);
	number = *path ? record_path(groups, mount, path) : 0;
	if (!number)
		vec_push(&groups->known, { kernel_id, 0 });
	return number;
}

void cpu_groups_deinit(struct cpu_groups *groups)
{
	vec_free(&groups->known);
}
