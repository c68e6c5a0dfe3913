// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/memory.h"

enum {
	READ_SIZE = 1 << 16,
	TEXT_MAX_SIZE = 1 << 28
};

struct error *file_temporary(int *fd)
{
	const char *folder = secure_getenv("TMPDIR");
	AUTO_FREE char *path = NULL;

	if (!folder || !*folder)
		folder = "/tmp";
	path = must_printf("%s/wlsynth-XXXXXX", folder);
	*fd = mkostemp(path, O_CLOEXEC);
	if (*fd < 0)
		return error_new("cannot create a temporary file in %s: %s; set TMPDIR", folder,
				 strerror(errno));
	unlink(path);
	return NULL;
}

struct error *file_write_temporary(int fd, const void *bytes, size_t size)
{
	if (write(fd, bytes, size) != (ssize_t)size)
		return error_new("no room for a temporary file; set TMPDIR");
	return NULL;
}

char *file_read_text(const char *path)
{
	CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	VEC(char) text = { 0 };
	ssize_t size;

	if (fd < 0)
		return NULL;
	do {
		vec_reserve(&text, text.len + 4096 + 1);
		size = read(fd, text.at + text.len, text.cap - text.len - 1);
		text.len += MAX(size, 0);
	} while (size > 0 && text.len < TEXT_MAX_SIZE);
	if (size) {
		errno = size < 0 ? errno : EFBIG;
		free(text.at);
		return NULL;
	}
	text.at[text.len - (text.len && *vec_last(&text) == '\n')] = '\0';
	return text.at;
}

struct error *file_read_input(const char *path, const char *name, char **whole, size_t *whole_size)
{
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
	AUTO_VEC VEC(char) text = { 0 };
	size_t size;
	int failure;

	if (!file)
		return error_os(errno, "cannot read %s", name);
	if (file == stdin && isatty(STDIN_FILENO))
		return error_new("standard input is a terminal; name a file, or pipe one in");
	do {
		vec_reserve(&text, text.len + READ_SIZE + 1);
		size = fread(text.at + text.len, 1, READ_SIZE, file);
		text.len += size;
	} while (size && text.len <= TEXT_MAX_SIZE && !memchr(text.at + text.len - size, 0, size));
	failure = ferror(file) ? errno : text.len > TEXT_MAX_SIZE ? EFBIG : 0;
	if (file != stdin)
		fclose(file);
	if (failure)
		return error_os(failure, "cannot read %s", name);
	text.at[text.len] = '\0';
	*whole = text.at;
	*whole_size = text.len;
	text.at = NULL;
	return NULL;
}

void file_allow_many(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

void close_fd(const int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	errno = saved;
}
