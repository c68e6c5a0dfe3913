// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/programs/odd_waits.h"

#include <linux/io_uring.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/programs/actors.h"

#define PERIOD_NS (10 * NS_PER_MS)

static void do_job(void *is_admitted)
{
	if (!*(bool *)is_admitted)
		set_scheduling(&(struct scheduling){ .policy = SCHED_DEADLINE,
						     .runtime_ns = PERIOD_NS / 2,
						     .deadline_ns = PERIOD_NS,
						     .period_ns = PERIOD_NS });
	*(bool *)is_admitted = true;
	work(PERIOD_NS / 20);
	sched_yield();
}

void deadline_jobs(void)
{
	static bool is_admitted;

	actor_start("yielder", ANY_CPU, do_job, &is_admitted);
}

/* A ring of one entry, which is submitted again and again. */
struct ring {
	int fd;
	uint32_t *submitted, *completed;
};

static void ring_init(struct ring *ring, struct io_uring_sqe request)
{
	struct io_uring_params params = { 0 };
	struct io_uring_sqe *entry;
	char *queues;

	ring->fd = (int)MUST(syscall(SYS_io_uring_setup, 1, &params));
	queues = mmap(NULL, params.sq_off.array + sizeof(uint32_t), PROT_READ | PROT_WRITE,
		      MAP_SHARED, ring->fd, IORING_OFF_SQ_RING);
	entry = mmap(NULL, sizeof(*entry), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd,
		     IORING_OFF_SQES);
	MUST(queues == MAP_FAILED || entry == MAP_FAILED ? -1 : 0);
	*entry = request;
	ring->submitted = (uint32_t *)(queues + params.sq_off.tail);
	ring->completed = (uint32_t *)(queues + params.cq_off.head);
}

static void submit_and_wait(void *argument)
{
	const struct ring *ring = argument;

	__atomic_add_fetch(ring->submitted, 1, __ATOMIC_RELEASE);
	MUST(syscall(SYS_io_uring_enter, ring->fd, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0));
	__atomic_add_fetch(ring->completed, 1, __ATOMIC_RELEASE);
}

static void send_each_period(void *fd)
{
	await_tick(PERIOD_NS);
	send_byte(*(int *)fd);
}

void uring_waits(void)
{
	static const struct __kernel_timespec period = { .tv_nsec = PERIOD_NS };
	static struct ring timer, receiver;
	static int ends[2];
	static char byte;

	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	ring_init(&timer, (struct io_uring_sqe){ .opcode = IORING_OP_TIMEOUT,
						 .addr = (uintptr_t)&period,
						 .len = 1 });
	ring_init(&receiver, (struct io_uring_sqe){ .opcode = IORING_OP_RECV,
						    .fd = ends[0],
						    .addr = (uintptr_t)&byte,
						    .len = 1 });
	actor_start("uring-timer", ANY_CPU, submit_and_wait, &timer);
	actor_start("uring-socket", ANY_CPU, submit_and_wait, &receiver);
	actor_start("sender", ANY_CPU, send_each_period, &ends[1]);
}
