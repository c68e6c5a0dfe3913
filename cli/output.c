// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/signals.h"
#include "core/memory.h"

struct error *output_unwritable(const char *name, int errnum)
{
	struct error *error = error_new("cannot write %s: %s; choose another place with -o", name,
					strerror(errnum));

	error->errnum = errnum;
	return error;
}

bool output_is_stdout(const char *path)
{
	return !path || strcmp(path, "-") == 0;
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static void remove_temporary(void *context)
{
	const struct output *output = context;

	if (*output->temporary)
		unlink(output->temporary);
}

static int create_temporary(struct output *output)
{
	SIGNALS_HELD sigset_t before = hold_signals();
	int fd;

	output->temporary = must_printf("%s.XXXXXX", output->target);
	fd = mkostemp(output->temporary, O_CLOEXEC);
	if (fd < 0)
		*output->temporary = '\0';
	else
		tidy_at_sudden_end(remove_temporary, output);
	return fd;
}

struct error *output_open(struct output *output, const char *path)
{
	struct stat status;
	bool exists;
	int fd;

	*output = (struct output){ .stream = stdout, .name = "standard output" };
	if (output_is_stdout(path))
		return NULL;
	*output = (struct output){ .name = path };
	exists = stat(path, &status) == 0;
	if (exists && !S_ISREG(status.st_mode)) {
		output->stream = fopen(path, "we");
		return output->stream ? NULL : output_unwritable(path, errno);
	}
	output->target = exists ? realpath(path, NULL) : must_strdup(path);
	if (!output->target || (exists && access(path, W_OK) < 0))
		return output_unwritable(path, errno);
	fd = create_temporary(output);
	if (fd < 0)
		return output_unwritable(path, errno);
	fchmod(fd, exists ? status.st_mode & 0777 : default_mode());
	output->stream = fdopen(fd, "w");
	return output->stream ? NULL : output_unwritable(path, errno);
}

struct error *output_commit(struct output *output)
{
	if (fflush(output->stream) != 0 || ferror(output->stream))
		return output_unwritable(output->name, errno);
	if (output->temporary) {
		if (rename(output->temporary, output->target) < 0)
			return output_unwritable(output->name, errno);
		*output->temporary = '\0';
	}
	return NULL;
}

struct error *output_flush_stdout(void)
{
	return fflush(stdout) != 0 || ferror(stdout)
		       ? error_os(errno, "cannot write standard output")
		       : NULL;
}

void output_deinit(struct output *output)
{
	if (output->stream && output->stream != stdout)
		fclose(output->stream);
	if (output->temporary) {
		remove_temporary(output);
		tidy_at_sudden_end(NULL, NULL);
	}
	free(output->temporary);
	free(output->target);
}

bool output_is_input(const char *path, const char *input)
{
	struct stat ours, theirs;

	return stat(path, &ours) == 0 && S_ISREG(ours.st_mode) &&
	       (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &theirs) : stat(input, &theirs)) ==
		       0 &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

struct error *output_spare_input(const char *path, const char *input)
{
	return output_is_input(path, input)
		       ? error_new("%s is the input itself; choose another place with -o", path)
		       : NULL;
}

struct error *output_check(const char *path, const char *input)
{
	CLEANUP(output_deinit) struct output output = { 0 };
	struct stat status;

	/* Opening a pipe twice would show its reader an early end. */
	if (output_is_stdout(path) || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
		return NULL;
	return output_spare_input(path, input) ?: output_open(&output, path);
}
