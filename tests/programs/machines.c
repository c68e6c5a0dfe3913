// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/programs/machines.h"

#include <linux/sched.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/programs/actors.h"

#define PERIOD_NS (20 * NS_PER_MS)

static void work_under(void *attributes)
{
	set_scheduling(attributes);
	for (;;) {
		await_tick(PERIOD_NS);
		work(NS_PER_MS);
	}
}

void policies(void)
{
	static struct scheduling batch = { .policy = SCHED_BATCH }, idle = { .policy = SCHED_IDLE };
	static struct scheduling clamped = { .flags = SCHED_FLAG_UTIL_CLAMP,
					     .util_min = 200,
					     .util_max = 600 };
	static struct scheduling deadline = { .policy = SCHED_DEADLINE,
					      .runtime_ns = 4 * NS_PER_MS,
					      .deadline_ns = 10 * NS_PER_MS,
					      .period_ns = PERIOD_NS };

	actor_start("batch", ANY_CPU, work_under, &batch);
	actor_start("lowly", ANY_CPU, work_under, &idle);
	actor_start("clamped", ANY_CPU, work_under, &clamped);
	actor_start("deadline", ANY_CPU, work_under, &deadline);
}

static void read_urgently(void *fd)
{
	eventfd_t count;

	set_scheduling(&(struct scheduling){ .policy = SCHED_FIFO, .priority = 7 });
	for (;;)
		MUST(eventfd_read(*(int *)fd, &count));
}

static void write_on_tick(void *fd)
{
	await_tick(PERIOD_NS);
	MUST(eventfd_write(*(int *)fd, 1));
}

void spinlock(void)
{
	static int event;

	event = MUST(eventfd(0, 0));
	actor_start("reader", last_cpu(), read_urgently, &event);
	actor_start("writer", last_cpu(), write_on_tick, &event);
}

static int tokens[CPU_SETSIZE];

static void pass_token(void *own)
{
	token_take(own);
	token_give(&tokens[((int *)own - tokens + 1) % sysconf(_SC_NPROCESSORS_CONF)]);
}

/* It fails to move to a CPU that is offline, and goes on. */
static void visit_next_cpu(void *unused)
{
	static long cpu;
	cpu_set_t only;

	(void)unused;
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	cpu = (cpu + 1) % sysconf(_SC_NPROCESSORS_CONF);
	sched_setaffinity(0, sizeof(only), &only);
	sleep_for(NS_PER_MS);
}

void relay(void)
{
	for (int cpu = 0; cpu <= last_cpu(); cpu++)
		actor_start("runner", cpu, pass_token, &tokens[cpu]);
	actor_start("visitor", ANY_CPU, visit_next_cpu, NULL);
	token_give(tokens);
}
