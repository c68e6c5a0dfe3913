// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/output.h"
#include "core/memory.h"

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
	return check(file->path);
}

void trace_file_deinit(struct trace_file *file)
{
	free(file->path);
	free(file->backup);
}

struct error *trace_file_open(void *context, int *fd)
{
	struct trace_file *file = context;
	struct stat status;

	if (file->is_stdout) {
		*fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return *fd < 0 ? output_unwritable(file->name, errno) : NULL;
	}
	if (lstat(file->path, &status) < 0) {
		file->created = true;
	} else if (S_ISREG(status.st_mode)) {
		AUTO_FREE char *backup = must_printf("%s.old", file->path);

		if (rename(file->path, backup) < 0)
			return output_unwritable(backup, errno);
		file->backup = must_strdup(backup);
	}
	*fd = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	return *fd < 0 ? output_unwritable(file->path, errno) : NULL;
}

void trace_file_undo(const struct trace_file *file)
{
	if (file->backup)
		rename(file->backup, file->path);
	else if (file->created)
		unlink(file->path);
}
