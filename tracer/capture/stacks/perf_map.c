// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/perf_map.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/file.h"
#include "tracer/capture/elf_file.h"

enum {
	LONGEST_LINE = 1024, /* a longer one is cut */
	MOST_BYTES = 1 << 30,
};

struct perf_map perf_map_locate(uint32_t tid)
{
	AUTO_FREE char *status_path = must_printf("/proc/%u/status", tid);
	AUTO_FREE char *directory = must_printf("/proc/%u/root/tmp", tid);
	AUTO_FREE char *status = file_read_text(status_path);
	char *pids = status ? strstr(status, "\nNStgid:") : NULL;
	struct perf_map map = { .directory_fd = -1 };
	struct stat process;

	if (!pids || stat(status_path, &process) < 0)
		return map;
	/* It has a pid for each namespace, the innermost last. */
	*strchrnul(pids + 1, '\n') = '\0';
	map.pid = strtoul(strrchr(pids, '\t') ?: "", NULL, 10);
	map.owner = process.st_uid;
	map.directory_fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return map;
}

/* Anyone may write to /tmp, so another user's file is passed over, and so is a link to one. */
static FILE *open_map(const struct perf_map *map)
{
	AUTO_FREE char *name = must_printf("perf-%u.map", map->pid);
	CLEANUP(close_fd)
	int path_fd = openat(map->directory_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (fstat(path_fd, &status) < 0 || !S_ISREG(status.st_mode) ||
	    (status.st_uid != map->owner && status.st_uid != 0))
		return NULL;
	return fdopen(open_regular("/proc/self/fd/%d", path_fd), "r");
}

static int compare_offsets(const void *left, const void *right)
{
	const struct location *const *a = left, *const *b = right;

	return COMPARE((*a)->offset, (*b)->offset);
}

/* A line is "START SIZE name", in hexadecimal. A later one replaces it: code is moved and freed. */
static void apply_line(const char *line, const location_list *locations)
{
	char *after_start, *name;
	uint64_t start = strtoull(line, &after_start, 16), size = strtoull(after_start, &name, 16);

	if (name == after_start || *name++ != ' ')
		return;
	for (size_t i = vec_partition_point(locations, at, locations->at[at]->offset < start);
	     i < locations->len && locations->at[i]->offset - start < size; i++) {
		struct location *location = locations->at[i];

		if (!location->frames.len)
			vec_push(&location->frames, { .file = must_strdup("") });
		free(location->frames.at[0].function);
		location->frames.at[0].function =
			must_printf("%.*s", (int)strcspn(name, "\r\n"), name);
	}
}

void perf_map_name(const struct perf_map *map, location_list *locations)
{
	FILE *file = open_map(map);
	char line[LONGEST_LINE];
	bool starts_line = true;

	if (!file)
		return;
	vec_sort(locations, compare_offsets);
	while (ftello(file) < MOST_BYTES && fgets(line, sizeof(line), file)) {
		if (starts_line)
			apply_line(line, locations);
		starts_line = strchr(line, '\n');
	}
	fclose(file);
}
