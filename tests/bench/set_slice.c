// SPDX-License-Identifier: GPL-2.0-or-later
/* set_slice PID MICROSECONDS: Debian 12's chrt cannot give a fair thread a slice. */
#include <linux/sched/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct sched_attr attr = { .size = sizeof(attr) };

	if (argc != 3) {
		fputs("usage: set_slice PID MICROSECONDS\n", stderr);
		return 2;
	}
	attr.sched_runtime = 1000 * strtoull(argv[2], NULL, 10);
	if (syscall(SYS_sched_setattr, strtol(argv[1], NULL, 10), &attr, 0)) {
		perror("sched_setattr");
		return 1;
	}
	return 0;
}
