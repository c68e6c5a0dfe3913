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

/* Where the hierarchy is mounted, or NULL. The caller frees it. */
static char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const struct mntent *mount;
	char *directory = NULL;

	if (!mounts)
		return NULL;
	while (!directory && (mount = getmntent(mounts))) {
		if (strcmp(mount->mnt_type, "cgroup2") == 0)
			directory = must_strdup(mount->mnt_dir);
	}
	endmntent(mounts);
	return directory;
}

/* A cgroup's id is its directory's inode number. */
static bool directory_id(const char *directory, uint64_t *id)
{
	struct statfs filesystem;
	struct stat status;

	if (statfs(directory, &filesystem) < 0 || filesystem.f_type != CGROUP2_SUPER_MAGIC ||
	    stat(directory, &status) < 0 || !S_ISDIR(status.st_mode))
		return false;
	*id = status.st_ino;
	return true;
}

struct error *cgroup_find_id(const char *path, uint64_t *id)
{
	AUTO_FREE char *mount = find_mount();
	AUTO_FREE char *within = mount ? must_printf("%s/%s", mount, path) : NULL;

	if ((within && directory_id(within, id)) || directory_id(path, id))
		return NULL;
	if (!mount)
		return error_coded(ERROR_NO_CGROUP_V2, "cgroup v2 is not mounted");
	return error_new("no such cgroup: %s; name a cgroup v2 directory under %s", path, mount);
}

static char *search_hierarchy(uint64_t id)
{
	AUTO_FREE char *mount = find_mount();
	char *roots[] = { mount, NULL }, *path = NULL;
	FTS *walk = mount ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL) : NULL;
	const FTSENT *entry;
	uint64_t found;

	if (!walk)
		return must_strdup("");
	while (!path && (entry = fts_read(walk))) {
		if (entry->fts_info == FTS_D && directory_id(entry->fts_path, &found) &&
		    found == id)
			path = must_strdup(entry->fts_level ? entry->fts_path + strlen(mount)
							    : "/");
	}
	fts_close(walk);
	return path ? path : must_strdup("");
}

char *cgroup_path(struct cgroup_names *names, uint64_t id)
{
	vec_each(name, &names->known) {
		if (name->id == id)
			return name->path;
	}
	if (names->known.len == CACHE_LIMIT)
		cgroup_names_deinit(names);
	return vec_push(&names->known, (struct cgroup_name){ id, search_hierarchy(id) })->path;
}

void cgroup_names_deinit(struct cgroup_names *names)
{
	vec_each(name, &names->known)
		free(name->path);
	vec_free(&names->known);
}
