// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/cost/worker.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct job {
	enum operation operation;
	uint64_t count;
	int socket;
	int there[2], back[2];
};

const void *operation_function(enum operation operation)
{
	return operation == OPERATION_USLEEP ? (const void *)usleep
	       : operation == OPERATION_CALL ? (const void *)labs
					     : NULL;
}

/* Only the child calls this: the parent learns of any failure from the closed socket. */
static void must(bool success)
{
	if (!success)
		_exit(1);
}

static void *echo(void *context)
{
	const struct job *job = context;

	for (char byte; read(job->there[0], &byte, 1) == 1;)
		must(write(job->back[1], &byte, 1) == 1);
	return NULL;
}

static void operate(const struct job *job)
{
	long (*volatile call)(long) = labs;
	char byte = 0;

	for (uint64_t done = 0; done < job->count; done++) {
		if (job->operation == OPERATION_CALL) {
			call(1);
		} else if (job->operation == OPERATION_SYSCALL) {
			getppid();
		} else if (job->operation == OPERATION_USLEEP) {
			usleep(1000);
		} else {
			must(write(job->there[1], &byte, 1) == 1 &&
			     read(job->back[0], &byte, 1) == 1);
			done++; /* a round trip is two switches */
		}
	}
}

static void *time_job(void *context)
{
	const struct job *job = context;
	int64_t total_ns;
	char byte = 0;

	must(write(job->socket, &byte, 1) == 1 && read(job->socket, &byte, 1) == 1);
	total_ns = -monotonic_ns();
	operate(job);
	total_ns += monotonic_ns();
	must(write(job->socket, &total_ns, sizeof(total_ns)) == sizeof(total_ns));
	return NULL;
}

static void pin_to_last_cpu(void)
{
	int last = CPU_SETSIZE - 1;
	cpu_set_t cpus;

	must(sched_getaffinity(0, sizeof(cpus), &cpus) == 0);
	while (last && !CPU_ISSET(last, &cpus))
		last--;
	CPU_ZERO(&cpus);
	CPU_SET(last, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus) == 0);
}

__attribute__((noreturn)) static void be_worker(struct job *job)
{
	pthread_t echoer, timer;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pin_to_last_cpu();
	must(pipe(job->there) == 0 && pipe(job->back) == 0);
	must(pthread_create(&echoer, NULL, echo, job) == 0);
	must(pthread_create(&timer, NULL, time_job, job) == 0);
	pthread_join(timer, NULL);
	_exit(0);
}

static struct error *receive(const struct worker *worker, void *data, ssize_t size)
{
	return read(worker->socket, data, size) == size
		       ? NULL
		       : error_new(
				 "the process to be timed ended early; check the limits on processes and files");
}

struct error *worker_start(struct worker *worker, enum operation operation, uint64_t count)
{
	int ends[2];
	char ready;

	*worker = (struct worker){ .socket = -1 };
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_os(errno, "cannot start a process to time");
	worker->socket = ends[0];
	worker->pid = fork();
	if (worker->pid == 0)
		be_worker(
			&(struct job){ .operation = operation, .count = count, .socket = ends[1] });
	close(ends[1]);
	return receive(worker, &ready, 1);
}

void worker_release(const struct worker *worker)
{
	send(worker->socket, "", 1, MSG_NOSIGNAL);
}

struct error *worker_result(const struct worker *worker, int64_t *total_ns)
{
	return receive(worker, total_ns, sizeof(*total_ns));
}

void worker_deinit(struct worker *worker)
{
	if (worker->pid > 0) {
		kill(worker->pid, SIGKILL);
		waitpid(worker->pid, NULL, 0);
	}
	if (worker->socket >= 0)
		close(worker->socket);
}
