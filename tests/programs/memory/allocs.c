// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * allocs STEP...: makes known allocations, each kind from a function of its own, whose totals
 * tests/live/trace_memory.sh lists. The steps are in run_steps().
 */
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SITE __attribute__((noinline)) static
#define CHECK(condition) ((condition) ? (void)0 : abort())

enum {
	MB = 1 << 20,
	UNIT = 1 << 16, /* a whole number of pages, whatever their size */
	BURST = 100000,
	HANDED = 500,
};

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2 + 1;

SITE void site_malloc(void)
{
	for (int i = 0; i < 100; i++)
		free(malloc(1000 + i));
}

SITE void site_leak(void)
{
	for (int i = 0; i < 7; i++)
		kept = malloc(333);
}

SITE void site_calloc(void)
{
	free(calloc(30, 70));
}

/* From nothing, larger, so large that the allocator maps it, and larger still. */
SITE void site_realloc(void)
{
	static const size_t sizes[] = { 10, 5000, MB, 2 * MB };
	void *block = NULL;

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		kept = realloc(block, sizes[i]);
		CHECK(block = kept);
	}
	/* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): this frees it. */
	CHECK(!realloc(block, 0));
}

SITE void site_reallocarray(void)
{
	free(reallocarray(reallocarray(NULL, 3, 11), 5, 11));
}

SITE void site_aligned(void)
{
	void *block;

	CHECK(posix_memalign(&block, 64, 1) == 0);
	free(block);
	free(aligned_alloc(4, 20));
	free(memalign(128, 300));
	free(valloc(4000));
}

SITE void site_pvalloc(void)
{
	kept = pvalloc(50000);
}

/* Only the first call succeeds, and its block stays. */
SITE void site_failures(void)
{
	void *block = kept;

	kept = malloc(77);
	CHECK(!malloc(too_much));
	CHECK(!calloc(too_much, 2));
	CHECK(!realloc(kept, too_much));
	CHECK(!reallocarray(kept, too_much, 2));
	CHECK(posix_memalign(&block, 3, 100) != 0);
	CHECK(mmap(NULL, UNIT, PROT_READ, MAP_PRIVATE, -1, 0) == MAP_FAILED);
	free(NULL);
}

SITE void site_large(void)
{
	for (size_t i = 1; i <= 12; i++)
		free(malloc(100 * MB + (i * 5) % 13));
}

static inline __attribute__((always_inline)) char *map(void *address, size_t size)
{
	char *start = mmap(address, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);

	CHECK(start != MAP_FAILED);
	return start;
}

/* The middle, and then both ends at once. */
SITE void site_mmap(void)
{
	char *start = map(NULL, 5 * UNIT - 100);

	CHECK(munmap(start + 1, UNIT) < 0);
	munmap(start + UNIT, UNIT);
	munmap(start, 5 * UNIT - 100);
}

SITE void site_partial(void)
{
	munmap(map(NULL, 4 * UNIT) + UNIT, UNIT);
}

SITE void site_fixed(void)
{
	map(map(NULL, UNIT), UNIT);
}

SITE void site_mremap(void)
{
	munmap(mremap(map(NULL, UNIT), UNIT, 3 * UNIT, MREMAP_MAYMOVE), 3 * UNIT);
}

static void *free_all(void *blocks)
{
	for (int i = 0; i < HANDED; i++)
		free(((void **)blocks)[i]);
	return NULL;
}

SITE void site_handed(void)
{
	void *blocks[HANDED];
	pthread_t thread;

	for (int i = 0; i < HANDED; i++)
		blocks[i] = malloc(48);
	CHECK(pthread_create(&thread, NULL, free_all, blocks) == 0);
	pthread_join(thread, NULL);
}

SITE void make_known(void)
{
	site_malloc();
	site_leak();
	site_calloc();
	site_realloc();
	site_reallocarray();
	site_aligned();
	site_pvalloc();
	site_failures();
	site_large();
	site_mmap();
	site_partial();
	site_fixed();
	site_mremap();
	site_handed();
}

/* Prints how long a pair took, in nanoseconds. */
SITE void site_burst(void)
{
	struct timespec from, to;

	clock_gettime(CLOCK_MONOTONIC, &from);
	for (int i = 0; i < BURST; i++)
		free(malloc(24));
	clock_gettime(CLOCK_MONOTONIC, &to);
	printf("%ld\n",
	       ((to.tv_sec - from.tv_sec) * 1000000000 + to.tv_nsec - from.tv_nsec) / BURST);
}

/* Threads that are given the addresses which others have only just let go of. */
SITE void *site_contended(void *unused)
{
	pthread_setname_np(pthread_self(), "contender");
	for (int i = 0; i < 1000; i++) {
		free(realloc(malloc(2000), 200000));
		munmap(map(NULL, UNIT), UNIT);
	}
	return unused;
}

static void contend(void)
{
	pthread_t threads[4];

	mallopt(M_ARENA_MAX, 1);
	for (int i = 0; i < 4; i++)
		CHECK(pthread_create(&threads[i], NULL, site_contended, NULL) == 0);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

/* Each takes a pipe_inode_info and its buffers, and two files. */
static void make_pipes(void)
{
	for (int i = 0; i < 1000; i++) {
		int ends[2];

		CHECK(pipe(ends) == 0);
		close(ends[0]);
		close(ends[1]);
	}
}

static void wait_for_line(void)
{
	char byte = 0;

	CHECK(write(STDOUT_FILENO, "waiting\n", 8) == 8);
	while (byte != '\n')
		CHECK(read(STDIN_FILENO, &byte, 1) == 1);
}

/* The child does the remaining steps first, and then the parent does. */
static void split(void)
{
	pid_t child = fork();
	int status = 0;

	CHECK(child == 0 || waitpid(child, &status, 0) == child);
	CHECK(status == 0);
}

static void *run_steps(void *steps)
{
	pthread_t thread;

	for (char **step = steps; *step; step++) {
		if (strcmp(*step, "known") == 0) {
			make_known();
		} else if (strcmp(*step, "burst") == 0) {
			site_burst();
		} else if (strcmp(*step, "contend") == 0) {
			contend();
		} else if (strcmp(*step, "pipes") == 0) {
			make_pipes();
		} else if (strcmp(*step, "wait") == 0) {
			wait_for_line();
		} else if (strcmp(*step, "fork") == 0) {
			split();
		} else if (strcmp(*step, "exec") == 0) {
			CHECK(execv("/proc/thread-self/exe", step) == 0);
		} else {
			/* The first thread exits, and another carries on. */
			CHECK(strcmp(*step, "hand-over") == 0);
			CHECK(pthread_create(&thread, NULL, run_steps, step + 1) == 0);
			pthread_exit(NULL);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	run_steps(argv + (argc > 0));
	return 0;
}
