// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/signals.h"
#include "core/format/trace_reader.h"

static struct error *check(const char *path)
{
	AUTO_FREE char *copy = must_strdup(path);
	struct stat status;
	bool exists = stat(path, &status) == 0;

	if (!exists && errno != ENOENT)
		return output_unwritable(path, errno);
	if (exists && S_ISDIR(status.st_mode))
		return output_unwritable(path, EISDIR);
	if (faccessat(AT_FDCWD, exists && !S_ISREG(status.st_mode) ? path : dirname(copy), W_OK,
		      AT_EACCESS) < 0)
		return output_unwritable(path, errno);
	return NULL;
}

struct error *trace_file_init(struct trace_file *file, const char *path)
{
	struct stat status;

	if (output_is_stdout(path)) {
		*file = (struct trace_file){ .name = "standard output", .is_stdout = true };
		return isatty(STDOUT_FILENO)
			       ? error_new("standard output is a terminal; name a file with -o")
			       : NULL;
	}
	*file = (struct trace_file){ .name = path };
	/* Through a symbolic link, it is the file behind it that is kept as FILE.old. */
	if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
		file->path = realpath(path, NULL);
	if (!file->path)
		file->path = must_strdup(path);
	file->old_path = must_printf("%s.old", file->path);
	return check(file->path);
}

static bool is_regular_file(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

struct error *trace_file_spare_input(const struct trace_file *file, const char *input)
{
	if (file->is_stdout)
		return NULL;
	if (is_regular_file(file->path) && output_is_input(file->old_path, input))
		return error_new(
			"%s is the input, and the present %s would be renamed to it; choose another place with -o",
			file->old_path, file->name);
	return output_spare_input(file->name, input);
}

static void put_back(void *context)
{
	const struct trace_file *file = context;

	if (file->is_renamed && rename(file->old_path, file->path) < 0)
		return;
	if (!file->is_renamed && file->is_new)
		unlink(file->path);
	if (file->displaced)
		rename(file->displaced, file->old_path);
}

static void drop_displaced(void *context)
{
	const struct trace_file *file = context;

	if (file->displaced)
		unlink(file->displaced);
}

static void forget_earlier_files(struct trace_file *file)
{
	tidy_at_sudden_end(NULL, NULL);
	free(file->displaced);
	file->displaced = NULL;
	file->is_renamed = file->is_new = false;
}

/* Renaming takes no room, so this can be undone on a full disk too. */
static struct error *displace_backup(struct trace_file *file)
{
	AUTO_FREE char *name = must_printf("%s.%jx", file->old_path, (intmax_t)monotonic_ns());
	struct stat status;

	if (lstat(file->old_path, &status) < 0 || S_ISDIR(status.st_mode))
		return NULL;
	if (rename(file->old_path, name) < 0)
		return output_unwritable(file->old_path, errno);
	SWAP(file->displaced, name);
	return NULL;
}

static struct error *make_way(struct trace_file *file)
{
	SIGNALS_HELD sigset_t before = hold_signals();
	struct stat status;

	tidy_at_sudden_end(file->must_be_whole ? put_back : drop_displaced, file);
	if (is_regular_file(file->path)) {
		TRY(displace_backup(file));
		if (rename(file->path, file->old_path) < 0)
			return output_unwritable(file->old_path, errno);
		file->is_renamed = true;
	}
	file->is_new = lstat(file->path, &status) < 0;
	return NULL;
}

struct error *trace_file_open(void *context, int *fd)
{
	struct trace_file *file = context;

	if (file->is_stdout) {
		*fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return *fd < 0 ? output_unwritable(file->name, errno) : NULL;
	}
	TRY(make_way(file));
	*fd = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	return *fd < 0 ? output_unwritable(file->path, errno) : NULL;
}

void trace_file_undo(struct trace_file *file)
{
	SIGNALS_HELD sigset_t before = hold_signals();

	put_back(file);
	forget_earlier_files(file);
}

/* A file that cannot be opened here, as under an odd umask, may hold anything. */
static bool holds_nothing(const char *path)
{
	CLEANUP(trace_deinit) struct trace trace;
	struct error *error = trace_open(&trace, path);
	bool is_readable = !error || error->code != ERROR_NO_TRACE_FILE;

	error_free(error);
	return is_readable && !trace.complete && !trace.blocks.len;
}

void trace_file_deinit(struct trace_file *file)
{
	if (file->is_new && holds_nothing(file->path))
		trace_file_undo(file);
	drop_displaced(file);
	forget_earlier_files(file);
	free(file->path);
	free(file->old_path);
}
