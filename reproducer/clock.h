// SPDX-License-Identifier: 0BSD
/* All that follows plays the tables above. */
#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define ADD(place, amount) __atomic_add_fetch(place, amount, __ATOMIC_ACQ_REL)
#define GET(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)

struct thread {
	const struct task *task;
	int64_t *clock_ns, own_clock_ns; /* the first is its task's, or its own */
	int64_t due_ns, period_ns;	 /* of its last timed wait */
	int64_t units, dones;
	uint32_t unit; /* that it holds, or 0 */
	int number;
#if USES_USAGE
	long long run_ns, lock_ns, blocks, preemptions; /* in the scored span, where /proc does not tell */
#endif
} __attribute__((aligned(128)));

static int64_t zero_ns, from_ns, to_ns; /* when the threads start, and the span that is scored */
static double turn_ns = TURN_NS, load = LOAD, seed;
static const char *inherited = "";
static __thread struct thread *self;

static int64_t now_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* After the scored span every thread stops, so that even real-time ones let the program end. */
static void sleep_until(int64_t ns) {
	struct timespec until = { ns / 1000000000, ns % 1000000000 };
	while (now_ns() < ns)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	while (self && now_ns() >= to_ns)
		pause();
}

static void *shared_memory(size_t size) {
	void *memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		err(1, "cannot map memory");
	return memory;
}
