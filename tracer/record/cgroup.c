// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/cgroup.h"

#include <fts.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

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

static bool v2_directory_id(const char *directory, uint64_t *id)
{
	struct statfs filesystem;

	return statfs(directory, &filesystem) == 0 && filesystem.f_type == CGROUP2_SUPER_MAGIC &&
	       cgroup_directory_id(directory, id);
}

struct error *cgroup_find_id(const char *path, uint64_t *id)
{
	AUTO_FREE char *mount = cgroup_mount_of(NULL);
	AUTO_FREE char *within = mount ? must_printf("%s/%s", mount, path) : NULL;

	if ((within && v2_directory_id(within, id)) || v2_directory_id(path, id))
		return NULL;
	if (!mount)
		return error_coded(ERROR_NO_CGROUP_V2, "cgroup v2 is not mounted");
	return error_new("no such cgroup: %s; name a cgroup v2 directory under %s", path, mount);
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
