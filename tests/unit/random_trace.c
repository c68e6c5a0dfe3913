// SPDX-License-Identifier: GPL-2.0-or-later
/* random_trace SEED: writes the trace of a random workload to standard output. */
#include <err.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "tests/unit/random.h"

int main(int argc, char **argv)
{
	struct sketch sketch;
	double duration;
	off_t offset = 0, size;
	int fd;

	if (argc != 2)
		errx(2, "usage: random_trace SEED");
	duration = sketch_at_random(&sketch, strtoul(argv[1], NULL, 10));
	fd = sketch_write(&sketch, duration);
	size = lseek(fd, 0, SEEK_END);
	return sendfile(STDOUT_FILENO, fd, &offset, size) != size;
}
