// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * html_sample FILE KIND: writes a trace of one second, whose every figure is known.
 *   pipeline  source wakes two workers, which take turns to wake sink, every 10 ms
 *   hostile   the same under names that are markup, with lost records and no end
 *   tangle    600 threads that are all different, wake each other, and have long backtraces
 *   empty     no threads
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>

#include "core/format/trace_writer.h"

enum {
	SOURCE,
	WORKER,
	SECOND_WORKER,
	SINK,
	PIPELINE_THREADS,
	ROUNDS = 100,
	ROUND_US = 10000,
	TANGLE_THREADS = 600,
};

struct names {
	const char *threads[PIPELINE_THREADS];
	char *functions[PIPELINE_THREADS], *file, *module, *label, *neighbour;
};

static const struct names plain_names = {
	{ "source", "worker", "worker", "sink" },
	{ "queue_push", "queue_pop", "write_result", "read_result" },
	"server.c",
	"/bin/server",
	"futex",
	"hog",
};

static const struct names hostile_names = {
	{ "</script><b>", "<!--<script>", "<!--<script>", "\"'\\&lt;\033[1m\xff\xc3" },
	{ "</script><script>document.title='owned'</script>", "<img src=x onerror=alert(1)>",
	  "__proto__", "]]>\xe2\x80\xae\xe2\x80\xac\xe2\x80\xa8@DATA@${x}" },
	"</style><b>",
	"<iframe src=x>",
	"</SCRIPT ><b>",
	"</script><img>",
};

static void add_thread(struct trace_writer *writer, uint32_t id, const char *name)
{
	struct thread thread = {
		.id = id, .tid = 100 + id, .parent = NONE, .sched.util_max = CAPACITY_FULL
	};

	snprintf(thread.name, sizeof(thread.name), "%s", name);
	trace_write_thread(writer, &thread);
}

static void add_slice(struct trace_writer *writer, struct slice slice, int64_t ready_us,
		      int64_t start_us, int64_t end_us)
{
	slice.ready_ns = ready_us * NS_PER_US;
	slice.start_ns = start_us * NS_PER_US;
	slice.end_ns = end_us * NS_PER_US;
	slice.clock_ns = slice.end_ns - slice.start_ns;
	slice.cpu = slice.thread % PIPELINE_THREADS;
	trace_write_slice(writer, &slice);
}

static struct slice slice_of(uint32_t thread, enum cause cause, enum ending ending)
{
	return (struct slice){ .thread = thread, .cause = cause, .waker = NONE, .ending = ending };
}

static struct slice woken(uint32_t thread, uint32_t waker, enum via via, enum ending ending)
{
	return (struct slice){
		.thread = thread, .cause = CAUSE_PEER, .waker = waker, .via = via, .ending = ending
	};
}

/* Location 0 has no names. Stack N is function N, and then that location `depth` times. */
static void add_stacks(struct trace_writer *writer, const struct names *names, int depth)
{
	trace_write_location(writer,
			     &(struct location){ .module = names->module, .offset = 0xabc });
	for (uint32_t id = 0; id < PIPELINE_THREADS; id++) {
		struct frame frame = { names->functions[id], names->file, 10 + id };
		CLEANUP(stack_deinit) struct stack stack = { .id = id };

		trace_write_location(writer, &(struct location){ .id = id + 1,
								 .module = names->module,
								 .frames = { &frame, 1, 1 } });
		vec_push(&stack.locations, id + 1);
		vec_extend(&stack.locations, 1 + depth);
		trace_write_stack(writer, &stack);
	}
}

/* The amounts are a count and a time, or those of allocations. */
static void add_tally(struct trace_writer *writer, struct tally_key key, const char *label,
		      const uint64_t amounts[TALLY_AMOUNTS])
{
	struct tally tally = { .key = key, .span = { 0, NS_PER_S } };

	snprintf(tally.key.label, sizeof(tally.key.label), "%s", label);
	memcpy(tally.amounts, amounts, sizeof(tally.amounts));
	trace_write_tally(writer, &tally);
}

static void add_pipeline_tallies(struct trace_writer *writer, const char *label)
{
	const uint64_t calls[TALLY_AMOUNTS] = { ROUNDS, 300 * NS_PER_MS };
	const uint64_t heap[TALLY_AMOUNTS] = { 40, 10, 4 << 20, 1 << 20 };
	struct tally_key key = { .thread = WORKER };

	for (key.kind = 0; key.kind < TALLY_KIND_COUNT; key.kind++) {
		bool labelled = key.kind <= TALLY_SYSCALL_STACK || key.kind == TALLY_SLAB;
		bool stackless = key.kind == TALLY_SYSCALL || key.kind == TALLY_SLAB;

		key.stack = stackless ? 0 : WORKER;
		if (key.kind != TALLY_WAKEUP && key.kind != TALLY_CPU)
			add_tally(writer, key, labelled ? label : "",
				  key.kind < TALLY_HEAP ? calls : heap);
	}
	add_tally(writer, (struct tally_key){ TALLY_WAKEUP, SOURCE, 0, WORKER, 1, VIA_FUTEX, "" },
		  "", calls);
	add_tally(writer, (struct tally_key){ TALLY_WAKEUP, WORKER, 2, SINK, 3, VIA_PIPE, "" }, "",
		  calls);
}

static void write_pipeline(struct trace_writer *writer, const struct names *names)
{
	for (uint32_t id = 0; id < PIPELINE_THREADS; id++)
		add_thread(writer, id, names->threads[id]);
	for (int64_t at = 0; at < ROUNDS * ROUND_US; at += ROUND_US) {
		struct cpu_interval hog = { .span = { (at + 2000) * NS_PER_US,
						      (at + 3000) * NS_PER_US },
					    .thread = 77,
					    .cpu = WORKER };

		add_slice(writer, slice_of(SOURCE, CAUSE_TIMER, END_SLEEP), at, at + 500,
			  at + 2500);
		snprintf(hog.name, sizeof(hog.name), "%s", names->neighbour);
		trace_write_interval(writer, &hog);
		for (uint32_t id = WORKER; id <= SECOND_WORKER; id++) {
			add_slice(writer, woken(id, SOURCE, VIA_FUTEX, END_PREEMPTED), at + 2000,
				  at + 3000, at + 4000);
			add_slice(writer, slice_of(id, CAUSE_RESUMED, END_IO), at + 4000, at + 5000,
				  at + 6000);
			add_slice(writer, slice_of(id, CAUSE_IO, END_SLEEP), at + 7000, at + 7000,
				  at + 8000);
		}
		add_slice(writer, woken(SINK, WORKER + at / ROUND_US % 2, VIA_PIPE, END_SLEEP),
			  at + 7500, at + 7600, at + 9000);
	}
	add_stacks(writer, names, 1);
	add_pipeline_tallies(writer, names->label);
}

static void write_tangle(struct trace_writer *writer)
{
	static const uint32_t strides[] = { 1, 3, TANGLE_THREADS - 2 };

	add_stacks(writer, &plain_names, 100);
	for (uint32_t id = 0; id < TANGLE_THREADS; id++) {
		add_thread(writer, id, (char[]){ 't', 'a' + id / 26, 'a' + id % 26, 0 });
		add_tally(writer, (struct tally_key){ .kind = TALLY_BLOCK, .thread = id }, "",
			  (uint64_t[TALLY_AMOUNTS]){ 1 + id, NS_PER_MS });
	}
	for (int64_t round = 0; round < ROUNDS; round++) {
		for (uint32_t id = 0; id < TANGLE_THREADS; id++) {
			uint32_t waker =
				(id + strides[round % ARRAY_SIZE(strides)]) % TANGLE_THREADS;
			int64_t at = round * ROUND_US + id * 10;

			add_slice(writer, woken(id, waker, VIA_FUTEX, END_SLEEP), at, at + 1,
				  at + 1000 - id);
		}
	}
}

int main(int argc, char **argv)
{
	bool hostile = argc == 3 && !strcmp(argv[2], "hostile");
	struct machine machine = { .source = "sample",
				   .kernel = hostile ? hostile_names.functions[0] : "6.1",
				   .arch = "x86_64",
				   .cpu_model = "",
				   .online_cpus = 4,
				   .captured = CAPTURE_SYSCALLS | CAPTURE_STACKS | CAPTURE_MEMORY };
	struct trace_writer *writer;
	struct error *error;
	int fd;

	if (argc != 3)
		errx(2, "usage: html_sample FILE pipeline|hostile|tangle|empty");
	fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0666);
	if (fd < 0)
		err(1, "%s", argv[1]);
	writer = trace_writer_new(fd, argv[1], &machine);
	if (!strcmp(argv[2], "tangle"))
		write_tangle(writer);
	else if (strcmp(argv[2], "empty") != 0)
		write_pipeline(writer, hostile ? &hostile_names : &plain_names);
	if (hostile)
		trace_write_loss(writer, &(struct loss){ 0, 1, 7 });
	error = hostile ? trace_writer_flush(writer, NS_PER_S)
			: trace_writer_finish(writer, NS_PER_S);
	if (error)
		errx(1, "%s", error->message);
	trace_writer_free(writer);
}
