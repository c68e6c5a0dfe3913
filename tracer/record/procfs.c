// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/procfs.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "core/file.h"

void procfs_list_threads(uint32_t tgid, index_vec *tids)
{
	AUTO_FREE char *path = must_printf("/proc/%u/task", tgid);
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

static void add_if_code(map_entry_vec *entries, const char *line)
{
	struct map_entry entry = { 0 };
	unsigned int major, minor;
	char access[5];
	int path_at = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &entry.start, &entry.end, access, &entry.file_offset, &major, &minor,
		   &entry.inode, &path_at) != 7 ||
	    !strchr(access, 'x'))
		return;
	entry.device = makedev(major, minor);
	entry.path = must_printf("%.*s", (int)strcspn(line + path_at, "\n"), line + path_at);
	vec_push(entries, entry);
}

static void read_code(const char *path, map_entry_vec *entries)
{
	FILE *maps = fopen(path, "re");
	AUTO_FREE char *line = NULL;
	size_t size = 0;

	if (!maps)
		return;
	while (getline(&line, &size, maps) > 0)
		add_if_code(entries, line);
	fclose(maps);
}

void procfs_read_code(uint32_t tid, map_entry_vec *entries)
{
	AUTO_FREE char *path = must_printf("/proc/%u/maps", tid);

	read_code(path, entries);
}

void procfs_read_own_code(map_entry_vec *entries)
{
	read_code("/proc/self/maps", entries);
}

void map_entries_free(map_entry_vec *entries)
{
	vec_each(entry, entries)
		free(entry->path);
	vec_free(entries);
}

static void list_code_of(uint32_t tid, mapped_file_vec *files)
{
	CLEANUP(map_entries_free) map_entry_vec entries = { 0 };

	procfs_read_code(tid, &entries);
	vec_each(entry, &entries) {
		struct mapped_file file;

		if (!entry->inode)
			continue;
		snprintf(file.path, sizeof(file.path), "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
			 tid, entry->start, entry->end);
		vec_push(files, file);
	}
}

void procfs_list_code(const index_vec *tids, mapped_file_vec *files)
{
	for (size_t i = 0; i < tids->len && !files->len; i++)
		list_code_of(tids->at[i], files);
}

static uint32_t read_status(uint32_t tid, const char *heading)
{
	AUTO_FREE char *path = must_printf("/proc/%u/status", tid);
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
