// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * synthetic FILE ACTIVATIONS THREADS [KIND]: writes the trace of a server too big to run here.
 * One thread in sixteen takes requests and hands each to one of its own fifteen workers. KIND is
 *
 *   brief  one thread starts all the others, and each lives for its share of the activations
 *   named  every thread has a name of its own, and so is a group
 *   wide   the requests overlap on 256 CPUs, and threads wait there for one another
 */
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>

#include "core/format/trace_writer.h"
#include "core/machine.h"

enum {
	TEAM = 16,
	CPUS = 8,
	WIDE_CPUS = 256,
	WIDE_ARRIVAL_NS = 1500, /* at most, between requests: the CPUs are about 60% busy */
};

struct server {
	struct trace_writer *writer;
	int64_t now_ns;
	uint64_t seed;
	bool names_differ;
};

static uint32_t random_below(struct server *server, uint32_t limit)
{
	server->seed = server->seed * 6364136223846793005 + 1442695040888963407;
	return (server->seed >> 32) * limit >> 32;
}

static void add_thread(struct server *server, uint32_t id, const char *name, uint32_t parent)
{
	struct thread thread = { .id = id,
				 .tid = 100 + id,
				 .tgid = 100,
				 .parent = parent,
				 .born = parent != NONE,
				 .first_ns = server->now_ns,
				 .since_ns = server->now_ns,
				 .sched.util_max = CAPACITY_FULL };

	if (server->names_differ)
		snprintf(thread.name, sizeof(thread.name), "%u%.5s", id, name);
	else
		snprintf(thread.name, sizeof(thread.name), "%s", name);
	trace_write_thread(server->writer, &thread);
}

/* Each activation is woken as the one before it ends. */
static void activate(struct server *server, uint32_t thread, enum cause cause, uint32_t waker,
		     enum ending ending)
{
	int64_t work_ns =
		20000 + (random_below(server, 60000) << (random_below(server, 64) ? 0 : 4));
	int64_t ready_ns =
		server->now_ns + (waker == NONE ? 80000 + random_below(server, 100000) : 0);
	int64_t start_ns = ready_ns + 2000 + random_below(server, 9000);

	server->now_ns = start_ns + work_ns;
	trace_write_slice(server->writer,
			  &(struct slice){ .ready_ns = ready_ns,
					   .start_ns = start_ns,
					   .end_ns = server->now_ns,
					   .clock_ns = work_ns + random_below(server, 900),
					   .thread = thread,
					   .waker = waker,
					   .cpu = thread % CPUS,
					   .cause = cause,
					   .via = cause == CAUSE_PEER ? VIA_FUTEX : VIA_UNKNOWN,
					   .ending = ending });
}

static void add_teams(struct server *server, uint32_t threads)
{
	for (uint32_t id = 0; id < threads; id++)
		add_thread(server, id, id % TEAM ? "worker" : "listener", NONE);
}

static void serve_by_teams(struct server *server, uint64_t activations, uint32_t threads)
{
	add_teams(server, threads);
	for (uint64_t done = 0; done < activations; done += 2) {
		uint32_t listener = random_below(server, threads / TEAM) * TEAM;

		activate(server, listener, CAUSE_OUTSIDE, NONE, END_SLEEP);
		activate(server, listener + 1 + random_below(server, TEAM - 1), CAUSE_PEER,
			 listener, END_SLEEP);
	}
}

/* When each CPU, and each thread, is next free. */
struct schedule {
	int64_t cpu_ns[WIDE_CPUS], *thread_ns;
};

/* Takes the better of two CPUs, and returns when the activation ends. */
static int64_t schedule_activation(struct server *server, struct schedule *schedule,
				   uint32_t thread, uint32_t waker, int64_t ready_ns)
{
	uint32_t first = random_below(server, WIDE_CPUS), second = random_below(server, WIDE_CPUS);
	struct slice slice = {
		.ready_ns = MAX(ready_ns, schedule->thread_ns[thread]),
		.clock_ns = 20000 + random_below(server, 60000),
		.thread = thread,
		.waker = waker,
		.cpu = schedule->cpu_ns[first] < schedule->cpu_ns[second] ? first : second,
		.cause = waker == NONE ? CAUSE_OUTSIDE : CAUSE_PEER,
		.via = waker == NONE ? VIA_UNKNOWN : VIA_FUTEX,
		.ending = END_SLEEP,
	};

	slice.start_ns =
		MAX(slice.ready_ns, schedule->cpu_ns[slice.cpu]) + 500 + random_below(server, 2000);
	slice.end_ns = slice.start_ns + slice.clock_ns;
	slice.clock_ns += random_below(server, 900);
	trace_write_slice(server->writer, &slice);
	server->now_ns = MAX(server->now_ns, slice.end_ns);
	return schedule->cpu_ns[slice.cpu] = schedule->thread_ns[thread] = slice.end_ns;
}

static void serve_on_many_cpus(struct server *server, uint64_t activations, uint32_t threads)
{
	AUTO_FREE int64_t *thread_ns = NEW(int64_t, threads);
	struct schedule schedule = { .thread_ns = thread_ns };
	int64_t arrival_ns = 0;

	add_teams(server, threads);
	for (uint64_t done = 0; done < activations; done += 2) {
		uint32_t listener = random_below(server, threads / TEAM) * TEAM;
		uint32_t worker = listener + 1 + random_below(server, TEAM - 1);

		arrival_ns += random_below(server, WIDE_ARRIVAL_NS);
		schedule_activation(
			server, &schedule, worker, listener,
			schedule_activation(server, &schedule, listener, NONE, arrival_ns));
	}
}

static void serve_by_brief_threads(struct server *server, uint64_t activations, uint32_t threads)
{
	uint64_t life = MAX(activations / threads, 3) - 1;

	add_thread(server, 0, "listener", NONE);
	for (uint32_t id = 1; id < threads; id++) {
		activate(server, 0, CAUSE_OUTSIDE, NONE, END_SLEEP);
		add_thread(server, id, "handler", 0);
		activate(server, id, CAUSE_BIRTH, 0, END_IO);
		for (uint64_t done = 1; done < life; done++)
			activate(server, id, CAUSE_IO, NONE, done + 1 < life ? END_IO : END_EXIT);
	}
}

int main(int argc, char **argv)
{
	CLEANUP(machine_deinit) struct machine machine = { 0 };
	const char *kind = argc > 4 ? argv[4] : "";
	struct server server = { .names_differ = strcmp(kind, "named") == 0 };
	void (*serve)(struct server *, uint64_t, uint32_t) = serve_by_teams;
	struct error *error;
	int fd;

	if (strcmp(kind, "brief") == 0)
		serve = serve_by_brief_threads;
	if (strcmp(kind, "wide") == 0)
		serve = serve_on_many_cpus;
	if (argc < 4 || strtoul(argv[3], NULL, 10) < TEAM ||
	    (*kind && serve == serve_by_teams && !server.names_differ))
		errx(2,
		     "usage: synthetic FILE ACTIVATIONS THREADS [brief|named|wide], with %d threads or more",
		     TEAM);
	fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0666);
	if (fd < 0)
		err(1, "%s", argv[1]);
	machine_describe(&machine, "synthetic");
	if (serve == serve_on_many_cpus) {
		machine.online_cpus = WIDE_CPUS;
		vec_free(&machine.capacities);
	}
	server.writer = trace_writer_new(fd, argv[1], &machine);
	serve(&server, strtoull(argv[2], NULL, 10), strtoul(argv[3], NULL, 10));
	error = trace_writer_finish(server.writer, server.now_ns);
	if (error)
		errx(1, "%s", error->message);
	trace_writer_free(server.writer);
}
