// SPDX-License-Identifier: GPL-2.0-or-later
/* Built twice, into libraries that differ only in the name of one function. */
#include <sys/syscall.h>
#include <unistd.h>

void run(void);

static __attribute__((noinline)) void WORK(void)
{
	syscall(SYS_getppid);
}

void run(void)
{
	WORK();
}
