// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/procfs.h"

#include <dirent.h>
#include <stdio.h>

#include "core/file.h"

void procfs_list_threads(uint32_t tgid, index_vec *tids)
{
	AUTO_FREE char *path = xprintf("/proc/%u/task", tgid);
	DIR *threads = opendir(path);
	const struct dirent *entry;

	if (!threads)
		return;
	while ((entry = readdir(threads))) {
		if (entry->d_name[0] != '.')
			vec_push(tids, strtoul(entry->d_name, NULL, 10));
	}
	closedir(threads);
}

static void list_code_of(uint32_t tid, mapped_file_vec *files)
{
	AUTO_FREE char *path = xprintf("/proc/%u/maps", tid);
	FILE *maps = fopen(path, "re");
	unsigned long long start, end, inode;
	char access[5];

	if (!maps)
		return;
	while (fscanf(maps, "%llx-%llx %4s %*s %*s %llu%*[^\n]", &start, &end, access, &inode) ==
	       4) {
		struct mapped_file file;

		if (access[2] != 'x' || !inode)
			continue;
		snprintf(file.path, sizeof(file.path), "/proc/%u/map_files/%llx-%llx", tid, start,
			 end);
		vec_push(files, file);
	}
	fclose(maps);
}

void procfs_list_code(const index_vec *tids, mapped_file_vec *files)
{
	for (size_t i = 0; i < tids->len && !files->len; i++)
		list_code_of(tids->at[i], files);
}

static uint32_t read_status(uint32_t tid, const char *heading)
{
	AUTO_FREE char *path = xprintf("/proc/%u/status", tid);
	AUTO_FREE char *status = file_read_text(path);
	const char *line = status ? strstr(status, heading) : NULL;

	return line ? strtoul(line + strlen(heading), NULL, 10) : 0;
}

uint32_t procfs_parent(uint32_t tgid)
{
	return read_status(tgid, "\nPPid:");
}

uint32_t procfs_process_of(uint32_t tid)
{
	return read_status(tid, "\nTgid:");
}
