// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/fuzz/fuzzing.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int file_holding(const void *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	if (fd < 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return fd;
}
