// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/text.h"

enum {
	BUFFER_SIZE = 1 << 16,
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

static struct error *copy_head(int from, int to, const char *name, head_check *check)
{
	uint8_t head[FILE_HEAD_SIZE];
	size_t filled = 0;
	ssize_t size = 0;

	while (filled < sizeof(head) &&
	       (size = read(from, head + filled, sizeof(head) - filled)) > 0)
		filled += size;
	if (size < 0)
		return error_os(errno, "cannot read %s", name);
	return check(head, filled, name) ?: file_write_temporary(to, head, filled);
}

static struct error *copy_rest(int from, int to, const char *name, int64_t most_bytes)
{
	int64_t copied = FILE_HEAD_SIZE;
	char buffer[BUFFER_SIZE];
	ssize_t size;

	while ((size = read(from, buffer, sizeof(buffer))) > 0) {
		copied += size;
		if (copied > most_bytes)
			return error_new("%s goes on past %s; save it as a file, and name that",
					 name, text_size(most_bytes).text);
		TRY(file_write_temporary(to, buffer, size));
	}
	return size < 0 ? error_os(errno, "cannot read %s", name) : NULL;
}

struct error *file_make_seekable(int *fd, const char *name, head_check *check, int64_t most_bytes)
{
	struct error *error;
	int source = *fd;

	if (lseek(source, 0, SEEK_CUR) == 0)
		return NULL;
	error = file_temporary(fd) ?: copy_head(source, *fd, name, check) ?: copy_rest(source, *fd, name, most_bytes);
	close(source);
	if (error)
		close_fd(fd);
	return error;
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
