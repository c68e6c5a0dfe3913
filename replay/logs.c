// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/logs.h"

#include <dirent.h>
#include <errno.h>

enum {
	COLUMN_PERIOD = 3,
	COLUMN_START,
	COLUMN_END,
	COLUMN_SLACK = 7,
	COLUMN_COUNT = 11
};

static bool parse_line(const char *text, struct log_line *line)
{
	int64_t columns[COLUMN_COUNT];
	char *end;

	for (int i = 0; i < COLUMN_COUNT; i++, text = end) {
		columns[i] = strtoll(text, &end, 10);
		if (end == text)
			return false;
	}
	*line = (struct log_line){ columns[COLUMN_START], columns[COLUMN_END],
				   columns[COLUMN_SLACK] };
	return *text == '\n' && line->start_us >= 0 && line->end_us >= line->start_us &&
	       llabs(line->end_us - line->start_us - columns[COLUMN_PERIOD]) <= 2;
}

/* exit() flushes a log while its thread may still write, so the end may be torn or come twice. */
void thread_log_read(thread_log *log, FILE *file)
{
	struct log_line line;
	char text[256];

	while (fgets(text, sizeof(text), file)) {
		if (*text == '#' && !log->len)
			continue;
		if (!parse_line(text, &line) || (log->len && line.start_us < vec_last(log)->end_us))
			return;
		vec_push(log, line);
	}
}

/* A log is named "BASE-TASK-INDEX.log". */
static uint32_t thread_of(const char *name)
{
	const char *dash = strrchr(name, '-');
	char *end = NULL;
	unsigned long index = dash ? strtoul(dash + 1, &end, 10) : 0;

	return end && strcmp(end, ".log") == 0 ? MIN(index, NONE) : NONE;
}

static int64_t find_zero(const struct logs *logs, const thread_log *stop_log)
{
	int64_t earliest_us = 0;

	if (stop_log->len)
		return stop_log->at[0].start_us + stop_log->at[0].slack_us;
	vec_each(log, &logs->threads) {
		if (log->len && (!earliest_us || log->at[0].start_us < earliest_us))
			earliest_us = log->at[0].start_us;
	}
	return earliest_us;
}

struct error *logs_read(struct logs *logs, const char *folder, uint32_t threads)
{
	AUTO_VEC thread_log stop_log = { 0 };
	DIR *entries = opendir(folder);
	struct error *error = NULL;
	struct dirent *entry;

	if (!entries)
		return error_os(errno, "cannot read %s", folder);
	vec_extend(&logs->threads, threads);
	while (!error && (entry = readdir(entries))) {
		AUTO_FREE char *path = must_printf("%s/%s", folder, entry->d_name);
		uint32_t thread = thread_of(entry->d_name);
		FILE *file = thread <= threads ? fopen(path, "re") : NULL;

		if (file) {
			thread_log_read(thread < threads ? &logs->threads.at[thread] : &stop_log,
					file);
			fclose(file);
		} else if (thread <= threads) {
			error = error_os(errno, "cannot read %s", path);
		}
	}
	closedir(entries);
	logs->zero_us = find_zero(logs, &stop_log);
	return error;
}

void logs_deinit(struct logs *logs)
{
	vec_each(log, &logs->threads)
		vec_free(log);
	vec_free(&logs->threads);
}
