// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/quota.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"

enum {
	PERIOD_US = 100000, /* the default of the kernel, systemd and container runtimes */
	REMOVAL_TRIES = 200
};

static char *read_file_in(const char *folder, const char *name)
{
	AUTO_FREE char *path = must_printf("%s/%s", folder, name);

	return file_read_text(path);
}

static int open_in(const char *folder, const char *name)
{
	AUTO_FREE char *path = must_printf("%s/%s", folder, name);

	return open(path, O_WRONLY | O_CLOEXEC);
}

static bool write_file_in(const char *folder, const char *name, const char *text)
{
	CLEANUP(close_fd) int fd = open_in(folder, name);

	return fd >= 0 && write(fd, text, strlen(text)) >= 0;
}

void quota_init(struct quota *quota)
{
	AUTO_FREE char *list = file_read_text("/proc/self/cgroup"), *controllers = NULL;
	char *rest = NULL;

	*quota = (struct quota){ 0 };
	for (char *line, *lines = list; !quota->is_v1 && (line = strsep(&lines, "\n"));) {
		quota->is_v1 = strstr(line, ":cpu:/") || strstr(line, ":cpu,cpuacct:/");
		if (quota->is_v1 || text_starts_with(line, "0::/"))
			snprintf(quota->parent, sizeof(quota->parent), "/sys/fs/cgroup%s%s",
				 quota->is_v1 ? "/cpu" : "", strchr(line, '/'));
	}
	snprintf(quota->path, sizeof(quota->path), "%s/wlsynth.%d", quota->parent, getpid());
	controllers = read_file_in(quota->parent, "cgroup.subtree_control");
	rest = controllers;
	while (rest)
		quota->had_controller |= strcmp(strsep(&rest, " "), "cpu") == 0;
}

/* On v2 only a threaded cgroup may lie below one that has processes. */
struct error *quota_make(struct quota *quota, double cpus)
{
	AUTO_FREE char *limit =
		must_printf(quota->is_v1 ? "%ld" : "%ld %d", lround(cpus * PERIOD_US), PERIOD_US);

	if (!*quota->parent)
		return error_new("a quota needs cgroups, and none are mounted");
	if (mkdir(quota->path, 0755) == 0 &&
	    (quota->is_v1 || (write_file_in(quota->path, "cgroup.type", "threaded") &&
			      write_file_in(quota->parent, "cgroup.subtree_control", "+cpu"))) &&
	    write_file_in(quota->path, quota->is_v1 ? "cpu.cfs_quota_us" : "cpu.max", limit) &&
	    (quota->procs_fd = open_in(quota->path, "cgroup.procs")) > 0)
		return NULL;
	return error_new(
		"cannot make a cgroup with a quota in %s: %s; it needs root or a delegated cpu controller, and CONFIG_CFS_BANDWIDTH",
		quota->parent, strerror(errno));
}

void quota_remove(const struct quota *quota)
{
	if (!*quota->parent)
		return;
	if (quota->procs_fd > 0)
		close(quota->procs_fd);
	/* A process leaves its cgroup a moment after it has been reaped. */
	for (int tries = 0; tries < REMOVAL_TRIES && rmdir(quota->path) < 0 && errno == EBUSY;
	     tries++)
		usleep(10000);
	if (!quota->is_v1 && !quota->had_controller)
		write_file_in(quota->parent, "cgroup.subtree_control", "-cpu");
}

static double count_in(const char *text, const char *key)
{
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtod(line + strlen(key), NULL) : 0;
}

double quota_throttled_share(const struct quota *quota)
{
	AUTO_FREE char *stat = read_file_in(quota->path, "cpu.stat");

	return ratio(count_in(stat, "nr_throttled "), count_in(stat, "nr_periods "));
}
