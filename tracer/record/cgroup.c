// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/cgroup.h"

#include <fts.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "core/file.h"

enum {
	CACHE_LIMIT = 4096
};

char *cgroup_mount_of(const char *controller)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const struct mntent *mount;
	char *directory = NULL;

	if (!mounts)
		return NULL;
	for (bool is_v1 = false; !is_v1 && (mount = getmntent(mounts));) {
		is_v1 = controller && strcmp(mount->mnt_type, "cgroup") == 0 &&
			hasmntopt(mount, controller);
		if (is_v1 || (!directory && strcmp(mount->mnt_type, "cgroup2") == 0)) {
			free(directory);
			directory = must_strdup(mount->mnt_dir);
		}
	}
	endmntent(mounts);
	return directory;
}

/* A cgroup's id is its directory's inode number. */
bool cgroup_directory_id(const char *directory, uint64_t *id)
{
	struct stat status;

	if (stat(directory, &status) < 0 || !S_ISDIR(status.st_mode))
		return false;
	*id = status.st_ino;
	return true;
}

static bool share_filesystem(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev;
}

/* 0 if it is not found. Each line is "NUMBER:CONTROLLER,...:PATH". */
static uint32_t v1_hierarchy_of(const char *directory)
{
	AUTO_FREE char *lines = file_read_text("/proc/self/cgroup");
	char *rest = lines, *line;

	while ((line = strsep(&rest, "\n"))) {
		uint32_t number = strtoul(strsep(&line, ":"), NULL, 10);
		AUTO_FREE char *mount = number ? cgroup_mount_of(strsep(&line, ",:")) : NULL;

		if (mount && share_filesystem(mount, directory))
			return number;
	}
	return 0;
}

static bool identify(const char *directory, struct cgroup_id *id)
{
	struct statfs filesystem;

	if (statfs(directory, &filesystem) < 0 || !cgroup_directory_id(directory, &id->number))
		return false;
	id->hierarchy = filesystem.f_type == CGROUP_SUPER_MAGIC ? v1_hierarchy_of(directory) : 0;
	return id->hierarchy || filesystem.f_type == CGROUP2_SUPER_MAGIC;
}

static bool identify_within(const char *mount, const char *path, struct cgroup_id *id)
{
	AUTO_FREE char *directory = mount ? must_printf("%s/%s", mount, path) : NULL;

	return directory && identify(directory, id);
}

struct error *cgroup_find_id(const char *path, struct cgroup_id *id)
{
	AUTO_FREE char *v2 = cgroup_mount_of(NULL), *cpu = cgroup_mount_of("cpu");

	if (identify_within(v2, path, id) || identify(path, id) || identify_within(cpu, path, id))
		return NULL;
	if (!cpu)
		return error_coded(ERROR_NO_CGROUP_V2,
				   "%s is no cgroup's directory, and cgroup v2 is not mounted",
				   path);
	return error_new("no such cgroup: %s; name a cgroup's directory, such as one under %s",
			 path, v2 ?: cpu);
}

char *cgroup_search(const char *mount, uint64_t id)
{
	char *roots[] = { (char *)mount, NULL }, *path = NULL;
	FTS *walk = mount ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL) : NULL;
	const FTSENT *entry;
	uint64_t found;

	if (!walk)
		return must_strdup("");
	while (!path && (entry = fts_read(walk))) {
		if (entry->fts_info == FTS_D && cgroup_directory_id(entry->fts_path, &found) &&
		    found == id)
			path = must_strdup(entry->fts_level ? entry->fts_path + strlen(mount)
							    : "/");
	}
	fts_close(walk);
	return path ? path : must_strdup("");
}

char *cgroup_path(struct cgroup_names *names, uint64_t id)
{
	AUTO_FREE char *mount = NULL;

	vec_each(name, &names->known) {
		if (name->id == id)
			return name->path;
	}
	if (names->known.len == CACHE_LIMIT)
		cgroup_names_deinit(names);
	mount = cgroup_mount_of(NULL);
	return vec_push(&names->known, (struct cgroup_name){ id, cgroup_search(mount, id) })->path;
}

void cgroup_names_deinit(struct cgroup_names *names)
{
	vec_each(name, &names->known)
		free(name->path);
	vec_free(&names->known);
}
