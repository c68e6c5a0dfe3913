// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * sites SCENARIO [LIBRARY...]: makes known calls from known places. getppid() serves as a call that
 * nothing else makes. The tests find a line by the word after its "at:".
 */
#include <alloca.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Not static, so that the compiler neither clones nor merges them. */
#define FRAME __attribute__((noinline))

enum {
	REQUESTS = 50,
	ROUNDS = 20,
};

static int requests[2];
static atomic_int server_tid, served;

static inline __attribute__((always_inline)) void mark(void)
{
	syscall(SYS_getppid); /* at: mark */
}

FRAME void probe(void)
{
	mark(); /* at: probe */
}

FRAME void often(void)
{
	probe(); /* at: often */
}

FRAME void seldom(void)
{
	probe();
}

/* The two stacks have the same depth, and differ only in their middle. */
FRAME void loop(void)
{
	for (volatile int i = 0; i < 100000; i++) {
		if (i % 4)
			often();
		else
			seldom();
	}
}

FRAME void take_request(void)
{
	char request;

	if (read(requests[0], &request, 1) != 1) /* at: take_request */
		err(1, "read");
}

FRAME void *serve(void *unused)
{
	pthread_setname_np(pthread_self(), "server");
	server_tid = gettid();
	for (; served < REQUESTS; served++)
		take_request();
	return unused;
}

/* The kernel names the call from when the thread has left its CPU until its wake-up is complete. */
static void await_server(int sent)
{
	char path[64], text[32] = "running";

	while (!server_tid || served < sent)
		sched_yield();
	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", server_tid);
	while (text[0] == 'r' || strtol(text, NULL, 10) != SYS_read) {
		int fd = open(path, O_RDONLY);

		if (read(fd, text, sizeof(text) - 1) < 0)
			err(1, "%s", path);
		close(fd);
		sched_yield();
	}
}

FRAME void send_request(void)
{
	if (write(requests[1], "", 1) != 1) /* at: send_request */
		err(1, "write");
}

static pthread_t start_server(void)
{
	pthread_t server;

	if (pipe(requests) < 0 || pthread_create(&server, NULL, serve, NULL))
		errx(1, "cannot start the server");
	return server;
}

FRAME void rally(void)
{
	pthread_t server = start_server();

	for (int i = 0; i < REQUESTS; i++) {
		await_server(i);
		send_request();
	}
	pthread_join(server, NULL);
}

/* Both threads are asleep for good soon after it says so. */
FRAME void idle(void)
{
	start_server();
	await_server(0);
	puts("ready");
	fflush(stdout);
	pause();
}

FRAME void handle(int number)
{
	(void)number;
	probe();
}

FRAME void interrupted(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handle }, NULL);
	raise(SIGUSR1);
}

FRAME void variable_frame(size_t size)
{
	volatile char *room = alloca(size);

	room[0] = 0;
	probe();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
FRAME void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		probe();
	__asm__ volatile("");
}

/* The vDSO passes this clock on to the kernel. */
FRAME void read_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
}

FRAME void shapes(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		interrupted();
		variable_frame(16 + 256 * i);
		recurse(200);
		read_clock();
		/* The later rounds are walked by the kernel alone. */
		usleep(5000);
	}
}

/* Larger than the kernel's copy of a stack. */
FRAME void huge_frame(void)
{
	volatile char room[1 << 18];

	room[0] = 0;
	puts("ready");
	fflush(stdout);
	pause();
	room[1] = room[0];
}

/* A thousand stacks, each too large for the kernel's copy. Only rules can lead out of them. */
FRAME void flood(void)
{
	for (int i = 0; i < 1000; i++) {
		variable_frame((1 << 17) + 16 * i);
		usleep(500);
	}
}

FRAME void plugins(char **paths)
{
	for (int i = 0; i < ROUNDS; i++) {
		for (char **path = paths; *path; path++) {
			void *library = dlopen(*path, RTLD_NOW);
			void (*run)(void) = library ? dlsym(library, "run") : NULL;

			if (!run)
				errx(1, "%s", dlerror());
			printf("%p\n", run);
			run();
			usleep(2000);
			dlclose(library);
		}
	}
}

FRAME void forked(void)
{
	probe();
	_exit(0);
}

FRAME void spawn(char *self)
{
	pid_t pid;

	if (posix_spawn(&pid, self, NULL, NULL, (char *[]){ self, "once", NULL }, environ))
		errx(1, "cannot run %s", self);
}

FRAME void family(char *self)
{
	for (int i = 0; i < ROUNDS; i++) {
		if (fork() == 0)
			forked();
		spawn(self);
		while (wait(NULL) > 0)
			;
	}
}

int main(int count, char **arguments)
{
	const char *scenario = count > 1 ? arguments[1] : "";

	if (strcmp(scenario, "once") == 0)
		probe();
	else if (strcmp(scenario, "loop") == 0)
		loop();
	else if (strcmp(scenario, "rally") == 0)
		rally();
	else if (strcmp(scenario, "idle") == 0)
		idle();
	else if (strcmp(scenario, "shapes") == 0)
		shapes();
	else if (strcmp(scenario, "huge") == 0)
		huge_frame();
	else if (strcmp(scenario, "flood") == 0)
		flood();
	else if (strcmp(scenario, "plugins") == 0)
		plugins(arguments + 2);
	else if (strcmp(scenario, "family") == 0)
		family(arguments[0]);
	else
		errx(2, "no such scenario");
	return 0;
}
