// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * known SCENARIO SECONDS [PERIOD_MS]: a program whose threads and wake-ups are known. It prints a
 * line when they have all started, and their CPU clocks at its end.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/programs/actors.h"
#include "tests/programs/machines.h"
#include "tests/programs/odd_waits.h"

#define BURST_NS (500 * NS_PER_US)

static int64_t period_ns = 10 * NS_PER_MS;

/* What a thread does for each piece of work: wait, compute, and pass it on. */
struct step {
	void (*wait)(int *from);
	int *from;
	void (*wake)(int *to);
	int *to;
};

static void take_step(void *argument)
{
	const struct step *step = argument;

	step->wait(step->from);
	work(BURST_NS);
	if (step->wake)
		step->wake(step->to);
}

static void start(const char *name, int cpu, struct step step)
{
	static struct step steps[32];
	static size_t count;

	steps[count] = step;
	actor_start(name, cpu, take_step, &steps[count++]);
}

#define START(name, ...) start(name, ANY_CPU, (struct step){ __VA_ARGS__ })

static void tick(int *unused)
{
	(void)unused;
	await_tick(period_ns);
}

static void read_fd(int *fd)
{
	receive_byte(*fd);
}

static void write_fd(int *fd)
{
	send_byte(*fd);
}

static void idle(void *unused)
{
	(void)unused;
	pause();
}

static void spin(void *unused)
{
	(void)unused;
}

static void request(int *fd)
{
	send_byte(*fd);
	receive_byte(*fd);
}

static void connect_over_loopback(int ends[2])
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));

	MUST(bind(listener, (struct sockaddr *)&address, size));
	MUST(getsockname(listener, (struct sockaddr *)&address, &size));
	MUST(listen(listener, 1));
	ends[0] = MUST(socket(AF_INET, SOCK_STREAM, 0));
	MUST(connect(ends[0], (struct sockaddr *)&address, size));
	ends[1] = MUST(accept(listener, NULL, NULL));
	close(listener);
}

/* Real-time where that is allowed. */
static void tick_in_real_time(void *unused)
{
	(void)unused;
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 7 });
	for (;;) {
		await_tick(period_ns * 7 / 10);
		work(BURST_NS);
	}
}

/* A batch thread does not preempt its waker, so the client is asleep before the reply comes. */
static void await_request(int *fd)
{
	const struct sched_param none = { 0 };

	sched_setscheduler(0, SCHED_BATCH, &none);
	receive_byte(*fd);
}

static void give_two(int *tokens)
{
	token_give(tokens);
	token_give(tokens);
}

/* A pool, a pipeline, a client and its server, a periodic thread and an idle one. */
static void graph(void)
{
	static int jobs, first[2], second[2], link[2];

	MUST(pipe(first));
	MUST(pipe(second));
	connect_over_loopback(link);
	for (int i = 0; i < 3; i++)
		START("worker", token_take, &jobs, NULL, NULL);
	START("producer", tick, NULL, give_two, &jobs);
	START("sink", read_fd, &second[0], NULL, NULL);
	START("filter", read_fd, &first[0], write_fd, &second[1]);
	START("source", tick, NULL, write_fd, &first[1]);
	START("server", await_request, &link[1], write_fd, &link[1]);
	START("client", tick, NULL, request, &link[0]);
	actor_start("ticker", last_cpu(), tick_in_real_time, NULL);
	actor_start("idle", ANY_CPU, idle, NULL);
}

static void poll_and_read(int *fd)
{
	uint64_t count;

	MUST(poll(&(struct pollfd){ .fd = *fd, .events = POLLIN }, 1, 60000));
	MUST(read(*fd, &count, sizeof(count)));
}

static void count_event(int *fd)
{
	MUST(eventfd_write(*fd, 1));
}

static void take_by_waitv(int *tokens)
{
	struct futex_waitv waiter = { .uaddr = (uintptr_t)tokens,
				      .flags = FUTEX_32 | FUTEX_PRIVATE_FLAG };

	if (syscall(SYS_futex_waitv, &waiter, 1, 0, NULL, 0) < 0 && errno != EAGAIN)
		err(1, "futex_waitv");
	token_take(tokens);
}

static void await_signal(int *tid)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	__atomic_store_n(tid, gettid(), __ATOMIC_SEQ_CST);
	sigwaitinfo(&signals, NULL);
}

static void send_signal(int *tid)
{
	if (__atomic_load_n(tid, __ATOMIC_SEQ_CST))
		tgkill(getpid(), *tid, SIGUSR1);
}

/* One pair of threads for each further mechanism. */
static void mechanisms(void)
{
	static int event, polled_pipe[2], link[2], local[2], tokens, tid;

	event = MUST(eventfd(0, 0));
	MUST(pipe(polled_pipe));
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, local));
	connect_over_loopback(link);
	START("event-in", poll_and_read, &event, NULL, NULL);
	START("event-out", tick, NULL, count_event, &event);
	START("pipe-in", poll_and_read, &polled_pipe[0], NULL, NULL);
	START("pipe-out", tick, NULL, write_fd, &polled_pipe[1]);
	START("tcp-in", poll_and_read, &link[0], NULL, NULL);
	START("tcp-out", tick, NULL, write_fd, &link[1]);
	START("unix-in", poll_and_read, &local[0], NULL, NULL);
	START("unix-out", tick, NULL, write_fd, &local[1]);
	START("waitv-in", take_by_waitv, &tokens, NULL, NULL);
	START("waitv-out", tick, NULL, token_give, &tokens);
	START("signal-in", await_signal, &tid, NULL, NULL);
	START("signal-out", tick, NULL, send_signal, &tid);
}

static void nap(int *unused)
{
	(void)unused;
	sleep_for(period_ns);
}

static void time_out_in_epoll(int *fd)
{
	epoll_wait(*fd, &(struct epoll_event){ 0 }, 1, period_ns / NS_PER_MS);
}

static void time_out_in_futex(int *word)
{
	futex(word, FUTEX_WAIT, 0, &(struct timespec){ .tv_nsec = period_ns });
}

/* Every kind of timer, all expiring on a CPU that an innocent thread keeps busy. */
static void timers(void)
{
	const struct itimerspec period = { { .tv_nsec = period_ns }, { .tv_nsec = period_ns } };
	static int epoll, timer, word;
	int cpu = last_cpu();

	epoll = MUST(epoll_create1(0));
	timer = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
	MUST(timerfd_settime(timer, 0, &period, NULL));
	start("absolute", cpu, (struct step){ .wait = tick });
	start("relative", cpu, (struct step){ .wait = nap });
	start("epoll", cpu, (struct step){ .wait = time_out_in_epoll, .from = &epoll });
	start("futex", cpu, (struct step){ .wait = time_out_in_futex, .from = &word });
	start("timerfd", cpu, (struct step){ .wait = poll_and_read, .from = &timer });
	actor_start("bystander", cpu, spin, NULL);
}

static void hold_lock(void *lock)
{
	pthread_mutex_lock(lock);
	sleep_for(NS_PER_MS);
	pthread_mutex_unlock(lock);
	sleep_for(NS_PER_MS / 2);
}

static void locks(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	for (int i = 0; i < 2; i++)
		actor_start("locker", ANY_CPU, hold_lock, &lock);
}

static void serve(void *tokens)
{
	token_give(tokens);
	token_take((int *)tokens + 1);
}

static void return_serve(void *tokens)
{
	token_take(tokens);
	token_give((int *)tokens + 1);
}

static void rally_on(int one_cpu, int other_cpu)
{
	static int tokens[2];

	actor_start("pong", one_cpu, return_serve, tokens);
	actor_start("ping", other_cpu, serve, tokens);
}

/* Across CPUs, many wake-ups come while their sleeper is still on its way off the CPU. */
static void rally(void)
{
	rally_on(first_cpu(), last_cpu());
}

/* As many context switches as one CPU can make. */
static void storm(void)
{
	rally_on(last_cpu(), last_cpu());
}

/* Two threads that never block share a CPU, and a third never wakes. */
static void steady(void)
{
	actor_start("spinner", last_cpu(), spin, NULL);
	actor_start("rival", last_cpu(), spin, NULL);
	actor_start("idle", ANY_CPU, idle, NULL);
}

static void solo(void)
{
	actor_start("spinner", last_cpu(), spin, NULL);
}

static void spin_as(void *tid)
{
	__atomic_store_n((int *)tid, gettid(), __ATOMIC_SEQ_CST);
}

static void ignore(int signal_number)
{
	(void)signal_number;
}

/* Signals go through try_to_wake_up() even when their thread is running. */
static void awake(void)
{
	static int tid;

	signal(SIGUSR1, ignore);
	actor_start("awake", ANY_CPU, spin_as, &tid);
	START("nudger", tick, NULL, send_signal, &tid);
}

/* A signal to the process waits for its first thread, which is held as in vfork(). */
static void pending(void)
{
	static int tokens, feed[2], local[2], event;

	MUST(pipe(feed));
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, local));
	event = MUST(eventfd(0, 0));
	signal(SIGUSR1, ignore);
	START("futex-in", token_take, &tokens, NULL, NULL);
	START("futex-out", tick, NULL, token_give, &tokens);
	START("pipe-in", read_fd, &feed[0], NULL, NULL);
	START("pipe-out", tick, NULL, write_fd, &feed[1]);
	START("unix-in", read_fd, &local[0], NULL, NULL);
	START("unix-out", tick, NULL, write_fd, &local[1]);
	START("event-in", poll_and_read, &event, NULL, NULL);
	START("event-out", tick, NULL, count_event, &event);
	if (MUST(syscall(SYS_clone, CLONE_VFORK | SIGCHLD, NULL, NULL, NULL, NULL)) == 0) {
		MUST(kill(getppid(), SIGUSR1));
		sleep_for(25 * period_ns);
		_exit(0);
	}
	wait(NULL);
}

static void take_token(void *tokens)
{
	token_take(tokens);
}

/* More threads asleep in do_futex() than a return probe has slots. */
static void crowd(void)
{
	static int never, tokens;

	for (int i = 0; i < 100; i++)
		actor_start("sleeper", ANY_CPU, take_token, &never);
	START("taker", token_take, &tokens, NULL, NULL);
	START("giver", tick, NULL, token_give, &tokens);
}

static void write_through(int *fd)
{
	MUST(pwrite(*fd, "x", 1, 0));
	MUST(fsync(*fd));
}

/* Writes to a nameless file in the current directory. */
static void disk(void)
{
	static int fd;

	fd = MUST(open(".", O_TMPFILE | O_WRONLY, 0600));
	START("writer", tick, NULL, write_through, &fd);
}

static void change_name(void *unused)
{
	(void)unused;
	sleep_for(20 * NS_PER_MS);
	MUST(prctl(PR_SET_NAME, "after"));
	/* The second change follows a switch too closely for the tracer's periodic look. */
	sleep_for(50 * NS_PER_US);
	MUST(nice(5));
	pause();
}

static void renaming(void)
{
	actor_start("before", ANY_CPU, change_name, NULL);
}

static void run_sleep(void *unused)
{
	(void)unused;
	sleep_for(20 * NS_PER_MS);
	MUST(execlp("sleep", "sleep", "0.1", NULL));
}

static void second_thread_exec(void)
{
	actor_start("second", ANY_CPU, run_sleep, NULL);
}

static void *live_briefly(void *unused)
{
	prctl(PR_SET_NAME, "brief");
	return unused;
}

static void breed(void *unused)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, live_briefly, unused) == 0)
		pthread_join(thread, NULL);
	sleep_for(NS_PER_MS);
}

static void churn(void)
{
	actor_start("breeder", ANY_CPU, breed, NULL);
}

static void become_child(const char *name)
{
	MUST(prctl(PR_SET_NAME, name));
	MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
}

static void fork_briefly(int *unused)
{
	(void)unused;
	if (MUST(fork()) == 0) {
		become_child("future");
		_exit(0);
	}
	wait(NULL);
}

/* A child process that is fed through a pipe, and a stream of short-lived ones. */
static void family(void)
{
	static int feed[2];

	MUST(pipe(feed));
	if (MUST(fork()) == 0) {
		become_child("present");
		for (;;)
			receive_byte(feed[0]);
	}
	START("feeder", tick, NULL, write_fd, &feed[1]);
	START("forker", tick, NULL, fork_briefly, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*start)(void);
	} scenarios[] = {
		{ "graph", graph },	   { "mechanisms", mechanisms },
		{ "timers", timers },	   { "locks", locks },
		{ "rally", rally },	   { "storm", storm },
		{ "steady", steady },	   { "solo", solo },
		{ "awake", awake },	   { "pending", pending },
		{ "crowd", crowd },	   { "disk", disk },
		{ "rename", renaming },	   { "exec", second_thread_exec },
		{ "jobs", deadline_jobs }, { "uring", uring_waits },
		{ "churn", churn },	   { "family", family },
		{ "policies", policies },  { "spinlock", spinlock },
		{ "relay", relay },
	};

	if (argc > 3)
		period_ns = CLAMP(strtol(argv[3], NULL, 10), 1, 999) * NS_PER_MS;
	for (size_t i = 0; argc >= 3 && i < ARRAY_SIZE(scenarios); i++) {
		if (strcmp(argv[1], scenarios[i].name) != 0)
			continue;
		scenarios[i].start();
		printf("{\"pid\": %d}\n", getpid());
		fflush(stdout);
		sleep_for(strtod(argv[2], NULL) * NS_PER_S);
		actors_finish();
		return 0;
	}
	errx(2, "usage: known SCENARIO SECONDS [PERIOD_MS]");
}
