// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * synthetic FILE ACTIVATIONS THREADS [brief]: writes the trace of a server too big to run here.
 * One thread in sixteen takes requests and hands each to one of its own fifteen workers; with
 * `brief`, one thread starts all the others, and each lives for its share of the activations.
 */
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>

#include "core/format/trace_writer.h"
#include "core/machine.h"

enum {
	TEAM = 16,
	CPUS = 8
};

struct server {
	struct trace_writer *writer;
	int64_t now_ns;
	uint64_t seed;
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

static void serve_by_teams(struct server *server, uint64_t activations, uint32_t threads)
{
	for (uint32_t id = 0; id < threads; id++)
		add_thread(server, id, id % TEAM ? "worker" : "listener", NONE);
	for (uint64_t done = 0; done < activations; done += 2) {
		uint32_t listener = random_below(server, threads / TEAM) * TEAM;

		activate(server, listener, CAUSE_OUTSIDE, NONE, END_SLEEP);
		activate(server, listener + 1 + random_below(server, TEAM - 1), CAUSE_PEER,
			 listener, END_SLEEP);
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
	struct server server = { 0 };
	struct error *error;
	int fd;

	if (argc < 4 || strtoul(argv[3], NULL, 10) < TEAM)
		errx(2,
		     "usage: synthetic FILE ACTIVATIONS THREADS [brief], with %d threads or more",
		     TEAM);
	fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0666);
	if (fd < 0)
		err(1, "%s", argv[1]);
	machine_describe(&machine, "synthetic");
	server.writer = trace_writer_new(fd, argv[1], &machine);
	(argc > 4 ? serve_by_brief_threads : serve_by_teams)(&server, strtoull(argv[2], NULL, 10),
							     strtoul(argv[3], NULL, 10));
	error = trace_writer_finish(server.writer, server.now_ns);
	if (error)
		errx(1, "%s", error->message);
	trace_writer_free(server.writer);
}
