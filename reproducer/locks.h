// SPDX-License-Identifier: 0BSD
#if USES_LOCKS
#if defined(__x86_64__) || defined(__i386__)
#define RELAX() __asm__ volatile("pause")
#elif defined(__aarch64__)
#define RELAX() __asm__ volatile("yield")
#else
#define RELAX() __asm__ volatile("")
#endif
enum { WAIT = HAS_PROCESSES ? 0 : 128, WAKE }; /* futex operations */

static struct lock {
	int word; /* of a mutex: 1 if it is held, or 2 with sleepers. Of a barrier: its round */
	int arrived, sleepers;
} __attribute__((aligned(128))) * locks;

/* Returns whether the word has changed before that time. */
static bool spin_on(int *word, int value, int64_t until_ns) {
	while (GET(word) == value) {
		sleep_until(0);
		if (now_ns() >= until_ns)
			return false;
		for (int turn = 0; turn < 64 && GET(word) == value; turn++)
			RELAX();
	}
	return true;
}

static void count_wait(int64_t start_ns) {
	if (start_ns >= from_ns)
		ADD(&self->lock_ns, now_ns() - start_ns);
}
#if USES_MUTEXES

static void take_lock(int number) {
	int *word = &locks[number].word, seen = __sync_val_compare_and_swap(word, 0, 1);
	if (!seen)
		return;
	int64_t start_ns = now_ns();
	while (seen && spin_us[number] && spin_on(word, seen, start_ns + (int64_t)(1000 * spin_us[number])))
		seen = __sync_val_compare_and_swap(word, 0, 1);
	while (seen && __atomic_exchange_n(word, 2, __ATOMIC_ACQUIRE))
		syscall(SYS_futex, word, WAIT, 2, NULL);
	count_wait(start_ns);
}

static void release_lock(int number) {
	if (__atomic_exchange_n(&locks[number].word, 0, __ATOMIC_RELEASE) == 2)
		syscall(SYS_futex, &locks[number].word, WAKE, 1);
}
#endif
#if USES_BARRIERS

static int count_team(int number) {
	int threads = 0;
	for (const struct task *task = tasks; task < tasks + COUNT(tasks); task++) {
		const struct step *step = task->steps;
		while (step->action != END && (step->action != BARRIER || step->value != number))
			step++;
		threads += step->action == END ? 0 : task->threads;
	}
	return threads;
}

/* As OpenMP's runtimes do, it hardly spins unless each thread of the team can have a CPU. */
static bool spin_at_barrier(int number, int round, int team) {
	cpu_set_t cpus;
	return spin_on(&locks[number].word, round, now_ns() + 5000) ||
	       ((sched_getaffinity(0, sizeof(cpus), &cpus) < 0 || CPU_COUNT(&cpus) >= team) &&
		spin_on(&locks[number].word, round, now_ns() + (int64_t)(1000 * spin_us[number])));
}

static void meet_at_barrier(int number) {
	static __thread int team;
	struct lock *barrier = &locks[number];
	int round = GET(&barrier->word);
	int64_t start_ns = now_ns();
	team = team ?: count_team(number);
	if (ADD(&barrier->arrived, 1) == team) {
		ADD(&barrier->arrived, -team);
		__atomic_add_fetch(&barrier->word, 1, __ATOMIC_SEQ_CST);
		if (__atomic_load_n(&barrier->sleepers, __ATOMIC_SEQ_CST))
			syscall(SYS_futex, &barrier->word, WAKE, INT_MAX);
	} else if (!spin_at_barrier(number, round, team)) {
		ADD(&barrier->sleepers, 1);
		while (GET(&barrier->word) == round)
			syscall(SYS_futex, &barrier->word, WAIT, round, NULL);
		ADD(&barrier->sleepers, -1);
	}
	count_wait(start_ns);
}
#endif
#endif
