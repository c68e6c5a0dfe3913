// SPDX-License-Identifier: GPL-2.0-or-later
/* odd_names TEXT: writes a trace to standard output in which every name is TEXT. */
#include <err.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "tests/unit/sketch.h"

static void add_details(struct sketch *sketch, const char *text)
{
	AUTO_FREE char *named = must_printf("%s|%s|%s", text, text, text);
	uint32_t stacks[] = { sketch_stack(sketch, named, text),
			      sketch_stack(sketch, text, named, "libc.so.6") };

	sketch->captured = CAPTURE_SYSCALLS | CAPTURE_STACKS | CAPTURE_MEMORY;
	for (uint32_t kind = 0; kind < TALLY_KIND_COUNT; kind++) {
		struct tally_key key = { .kind = kind,
					 .stack = stacks[0],
					 .wakee = 1,
					 .wakee_stack = stacks[1],
					 .via = VIA_FUTEX };

		snprintf(key.label, sizeof(key.label), "%s", text);
		sketch_tally(sketch, key, 1, 1)->alloc_bytes = 1;
	}
}

int main(int argc, char **argv)
{
	struct sketch sketch = { 0 };
	off_t offset = 0;
	ssize_t sent;
	int fd;

	if (argc != 2)
		errx(2, "usage: odd_names TEXT");
	sketch.kernel = argv[1];
	for (int i = 0; i < 2; i++) {
		uint32_t id = sketch_thread(&sketch, argv[1]);

		sketch.threads.at[id].cgroup = sketch.threads.at[id].affinity = argv[1];
	}
	for (int job = 0; job < 100; job++) {
		sketch_tick(&sketch, 0, job * 10000, 50);
		sketch_wake(&sketch, 0, 1, job * 10000 + 40, 1000);
	}
	add_details(&sketch, argv[1]);
	fd = sketch_write(&sketch, SECONDS(1));
	do {
		sent = sendfile(STDOUT_FILENO, fd, &offset, 1 << 20);
	} while (sent > 0);
	return sent < 0;
}
