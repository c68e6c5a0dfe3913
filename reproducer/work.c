// SPDX-License-Identifier: 0BSD
/* Work and timed waits. */
#include <sched.h>
#include <stdlib.h>

#include "reproducer/runtime.h"

enum {
	LINE_WORDS = 64 / sizeof(void *),
	TRIAL_TURNS = 2000,
	PIECE_NS = 10000000 /* of work, between two looks at the clock */
};

/* The arithmetic hides a load from a warm cache, and not one from a cold cache. */
static void **spin(int64_t turns, void **line)
{
	uint64_t value = 3;

	while (turns-- > 0) {
		for (int i = 0; i < 16; i++) {
			value *= value;
			__asm__ volatile("" : "+r"(value));
		}
		if (line)
			line = *line;
	}
	return line;
}

static void spin_briefly(void)
{
	spin(TRIAL_TURNS, NULL);
}

double time_turn(void)
{
	return median_ns(spin_briefly, 1500) / TRIAL_TURNS;
}

/* One cycle through all its cache lines, in an order that no prefetcher can guess. */
void **working_set(int kb)
{
	size_t lines = (size_t)kb * 1024 / 64;
	unsigned int seed = 1;
	void **memory;

	if (kb <= 0)
		return NULL;
	memory = shared_memory(lines, 64);
	memory[0] = memory;
	for (size_t i = 1; i < lines; i++) {
		void **earlier = &memory[rand_r(&seed) % i * LINE_WORDS];

		memory[i * LINE_WORDS] = *earlier;
		*earlier = &memory[i * LINE_WORDS];
	}
	return memory;
}

void work(double us)
{
	int64_t left_ns = (int64_t)(1000 * us) - self->credit_ns;

	self->credit_ns = left_ns < 0 ? -left_ns : 0;
	for (; left_ns > 0; left_ns -= PIECE_NS) {
		stop_if_over();
		self->next_line = spin((left_ns < PIECE_NS ? left_ns : PIECE_NS) / play.turn_ns,
				       self->next_line);
	}
	if (!workload.unit)
		done(1);
}

/* The traced work included the yields' own, which is most of it in a loop of them. */
void work_yielding(double us, int yields)
{
	for (int i = 0; i < yields; i++) {
		int64_t before_ns;

		work(us / (yields + 1));
		before_ns = cpu_time_ns();
		sched_yield();
		self->credit_ns += cpu_time_ns() - before_ns;
	}
	work(us / (yields + 1));
}

/* Knuth's 64-bit congruential generator, whose high bits are good. */
double draw(const struct quantile *distribution)
{
	self->random = self->random * 6364136223846793005 + 1442695040888963407;
	while (distribution->share < (double)(self->random >> 11) / (1ULL << 53))
		distribution++;
	return distribution->us;
}

static void wait_until(int64_t due_ns, int64_t period_ns)
{
	unit_release(&self->unit);
	self->due_ns = due_ns;
	self->period_ns = period_ns;
	if (now_ns() < due_ns)
		sleep_until(due_ns);
	stop_if_over();
}

void sleep_for(int64_t us)
{
	int64_t ns = 1000 * us / play.load;

	wait_until(now_ns() + ns, ns);
}

void wait_for_io(int64_t us)
{
	sleep_until(now_ns() + 1000 * us);
}

void await_tick(int64_t period)
{
	int64_t ns = 1000 * period / play.load;

	wait_until(__atomic_add_fetch(self->clock_ns, ns, __ATOMIC_RELAXED),
		   ns * self->task->threads);
}

void arrive(void)
{
	self->unit = unit_begin(self->due_ns, self->period_ns);
}
