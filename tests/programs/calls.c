// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes known system calls.
 *
 *   calls counts    threads that each do one thing, and exit
 *   calls windows   signals its parent, a tracer with --on-signal, around parts of its work
 *   calls brief     likewise, around a few calls, allocations and a sleep
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/util.h"

enum {
	NO_SUCH_CALL = 999
};

static void repeat(long number, int count)
{
	while (count--)
		syscall(number);
}

static int64_t cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void *caller(void *name)
{
	/* More kinds than a thread's table has slots. */
	static const long kinds[] = { SYS_getpid,  SYS_gettid,	SYS_getuid,	 SYS_geteuid,
				      SYS_getgid,  SYS_getegid, SYS_sched_yield, SYS_munlockall,
				      SYS_getppid, NO_SUCH_CALL };

	prctl(PR_SET_NAME, name);
	repeat(SYS_getppid, 200000);
	for (size_t i = 0; i < 1000 * ARRAY_SIZE(kinds); i++)
		syscall(kinds[i % ARRAY_SIZE(kinds)]);
#ifdef __x86_64__
	/* A 32-bit umask(), which has the number of the 64-bit exit(). */
	if (access("/proc/sys/abi/vsyscall32", F_OK) == 0) {
		long number = 60;

		__asm__ volatile("int $0x80" : "+a"(number) : "b"(0) : "r8", "r9", "r10", "r11");
	}
#endif
	return NULL;
}

static void *napper(void *name)
{
	prctl(PR_SET_NAME, name);
	for (int i = 0; i < 100; i++)
		usleep(i < 2 ? 100000 : 1000);
	return NULL;
}

static void *spinner(void *name)
{
	prctl(PR_SET_NAME, name);
	while (cpu_ns() < 200 * NS_PER_MS) {
		for (volatile int i = 0; i < 1000000; i++)
			continue;
	}
	return NULL;
}

static void *copier(void *name)
{
	static char buffer[1 << 20];
	int fd = open("/dev/zero", O_RDONLY | O_CLOEXEC);

	prctl(PR_SET_NAME, name);
	while (cpu_ns() < 200 * NS_PER_MS && read(fd, buffer, sizeof(buffer)) > 0)
		continue;
	return NULL;
}

static void *idler(void *name)
{
	prctl(PR_SET_NAME, name);
	pause();
	return NULL;
}

static pthread_t start(void *(*body)(void *), char *name)
{
	pthread_t thread;

	pthread_create(&thread, NULL, body, name);
	return thread;
}

/* A join returns while the thread is still on its way out of the kernel. */
static void run_to_its_end(void *(*body)(void *), char *name)
{
	pthread_join(start(body, name), NULL);
	usleep(100000);
}

static void counts(void)
{
	pthread_t threads[] = { start(caller, "caller"), start(napper, "napper"),
				start(spinner, "spinner"), start(copier, "copier") };

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

/* Prints bounds on the windows' total length. */
static void windows(void)
{
	pid_t tracer = getppid();
	int64_t least_ns = 0, most_ns = 0;

	start(idler, "idler");
	run_to_its_end(caller, "set-up");
	kill(tracer, SIGUSR2);
	for (int i = 0; i < 2; i++) {
		most_ns -= monotonic_ns();
		kill(tracer, SIGUSR1);
		least_ns -= monotonic_ns();
		repeat(SYS_getppid, 100);
		kill(tracer, SIGUSR1);
		pthread_join(start(napper, "napper"), NULL);
		least_ns += monotonic_ns();
		kill(tracer, SIGUSR2);
		most_ns += monotonic_ns();

		repeat(SYS_getppid, 7);
		run_to_its_end(napper, "between");
	}
	printf("{\"least\": %lld, \"most\": %lld}\n", (long long)least_ns, (long long)most_ns);
}

static void brief(void)
{
	pid_t tracer = getppid();

	kill(tracer, SIGUSR1);
	repeat(SYS_getppid, 100);
	for (int i = 0; i < 10; i++) {
		void *volatile block = malloc(1234);

		free(block);
	}
	usleep(200000);
	kill(tracer, SIGUSR2);
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "counts") == 0)
		counts();
	else if (argc == 2 && strcmp(argv[1], "windows") == 0)
		windows();
	else if (argc == 2 && strcmp(argv[1], "brief") == 0)
		brief();
	else
		return 2;
	return 0;
}
