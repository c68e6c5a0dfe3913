// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/sketch.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/format/trace_writer.h"

uint32_t sketch_thread(struct sketch *sketch, const char *name)
{
	uint32_t id = sketch->threads.len;
	struct thread *thread = vec_push(&sketch->threads, { .id = id,
							     .tid = 4100 + id,
							     .tgid = 4100,
							     .parent = NONE,
							     .sched.util_max = CAPACITY_FULL });

	snprintf(thread->name, sizeof(thread->name), "%s", name);
	return id;
}

struct slice *sketch_run(struct sketch *sketch, uint32_t thread, double at, double work,
			 enum cause cause)
{
	return vec_push(&sketch->slices, { .ready_ns = US(at),
					   .start_ns = US(at),
					   .end_ns = US(at) + US(work),
					   .clock_ns = US(work),
					   .thread = thread,
					   .waker = NONE,
					   .cpu = thread % 64,
					   .cause = cause,
					   .ending = END_SLEEP });
}

struct slice *sketch_tick(struct sketch *sketch, uint32_t thread, double at, double work)
{
	struct slice *slice = sketch_run(sketch, thread, at, work, CAUSE_TIMER);

	slice->wait = WAIT_DEADLINE;
	return slice;
}

struct slice *sketch_wake(struct sketch *sketch, uint32_t waker, uint32_t thread, double at,
			  double work)
{
	struct slice *slice = sketch_run(sketch, thread, at, work, CAUSE_PEER);

	slice->waker = waker;
	slice->via = VIA_FUTEX;
	return slice;
}

uint32_t sketch_pipe(struct sketch *sketch, uint32_t capacity_bytes)
{
	uint32_t number = sketch->sample.channels.len;

	vec_push(&sketch->sample.channels, { .key = number + 1,
					     .reverse = NONE,
					     .capacity_bytes = capacity_bytes,
					     .medium = MEDIUM_PIPE });
	return number;
}

uint32_t sketch_connection(struct sketch *sketch)
{
	uint32_t number = sketch->sample.channels.len;

	vec_push(&sketch->sample.channels, { .key = number + 1,
					     .reverse = number + 1,
					     .medium = MEDIUM_TCP,
					     .to_server = true });
	vec_push(&sketch->sample.channels,
		 { .key = number + 2, .reverse = number, .medium = MEDIUM_TCP });
	return number;
}

void sketch_send(struct sketch *sketch, uint32_t thread, double at, uint32_t channel,
		 uint32_t bytes)
{
	vec_push(&sketch->sample.transfers, { US(at), thread, channel, bytes, true });
}

void sketch_receive(struct sketch *sketch, uint32_t thread, double at, uint32_t channel,
		    uint32_t bytes)
{
	vec_push(&sketch->sample.transfers, { US(at), thread, channel, bytes, false });
}

uint32_t sketch_frames(struct sketch *sketch, const char *const *frames)
{
	struct stack stack = { .id = sketch->stacks.len };

	for (; *frames; frames++) {
		struct location location = { .id = sketch->locations.len };
		AUTO_FREE char *fields = must_strdup(*frames);
		char *rest = fields;

		location.module = must_strdup(strsep(&rest, "|"));
		location.offset = 0x1000 + location.id;
		if (rest) {
			char *function = must_strdup(strsep(&rest, "|"));

			vec_push(&location.frames,
				 { function, must_strdup(rest ?: ""), rest ? 42 : 0 });
		}
		vec_push(&sketch->locations, location);
		vec_push(&stack.locations, location.id);
	}
	return vec_push(&sketch->stacks, stack)->id;
}

struct tally *sketch_tally(struct sketch *sketch, struct tally_key key, uint64_t first_amount,
			   uint64_t second_amount)
{
	return vec_push(&sketch->tallies, { .key = key,
					    .span = { 0, NS_PER_S },
					    .amounts = { first_amount, second_amount } });
}

double sketch_random(struct sketch *sketch)
{
	sketch->seed = sketch->seed * 1664525 + 1013904223;
	return ((sketch->seed >> 8) + 0.5) / (1 << 24);
}

static int compare_ends(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return COMPARE(a->end_ns, b->end_ns) ?: COMPARE(a->thread, b->thread);
}

static int compare_transfers(const void *left, const void *right)
{
	const struct transfer *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(b->is_send, a->is_send);
}

void sketch_sort(struct sketch *sketch)
{
	vec_sort(&sketch->slices, compare_ends);
	vec_sort(&sketch->sample.transfers, compare_transfers);
}

void sketch_deinit(struct sketch *sketch)
{
	vec_each(location, &sketch->locations)
		location_deinit(location);
	vec_each(stack, &sketch->stacks)
		stack_deinit(stack);
	vec_free(&sketch->locations);
	vec_free(&sketch->stacks);
	vec_free(&sketch->tallies);
	handoff_sample_deinit(&sketch->sample);
	vec_free(&sketch->threads);
	vec_free(&sketch->slices);
	vec_free(&sketch->intervals);
}

static void write_details(const struct sketch *sketch, struct trace_writer *writer)
{
	vec_each(location, &sketch->locations)
		trace_write_location(writer, location);
	vec_each(stack, &sketch->stacks)
		trace_write_stack(writer, stack);
	vec_each(tally, &sketch->tallies)
		trace_write_tally(writer, tally);
}

int sketch_write(struct sketch *sketch, double duration)
{
	struct machine machine = { .source = "sketch",
				   .kernel = sketch->kernel ?: "6.1",
				   .arch = "none",
				   .cpu_model = "none",
				   .online_cpus = 64,
				   .captured = sketch->captured };
	int fd = memfd_create("trace", 0);
	struct trace_writer *writer = trace_writer_new(dup(fd), "sketch", &machine);

	vec_each(thread, &sketch->threads)
		trace_write_thread(writer, thread);
	vec_each(interval, &sketch->intervals)
		trace_write_interval(writer, interval);
	sketch_sort(sketch);
	vec_each(slice, &sketch->slices)
		trace_write_slice(writer, slice);
	write_details(sketch, writer);
	sketch->sample.span.to_ns = US(duration);
	if (sketch->sample.transfers.len)
		trace_write_handoffs(writer, &sketch->sample);
	if (sketch->loss.count)
		trace_write_loss(writer, &sketch->loss);
	assert_ok(trace_writer_finish(writer, US(duration)));
	trace_writer_free(writer);
	sketch_deinit(sketch);
	return fd;
}

void sketch_load_span(struct sketch *sketch, double duration, struct span span,
		      struct workload *workload)
{
	*workload = (struct workload){ 0 };
	assert_ok(trace_open_fd(&workload->trace, sketch_write(sketch, duration), "sketch"));
	assert_ok(workload_analyse(workload, span, NULL));
}

void sketch_load(struct sketch *sketch, double duration, struct workload *workload)
{
	sketch_load_span(sketch, duration, WHOLE_TRACE, workload);
}

void assert_same_slice(const struct slice *a, const struct slice *b)
{
	assert_memory_equal(a, b, offsetof(struct slice, ending) + 1);
	assert_int_equal(a->slowdown, b->slowdown);
}

char *printed(void (*print)(FILE *, struct workload *), struct workload *workload)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_non_null(out);
	print(out, workload);
	assert_int_equal(fclose(out), 0);
	return text;
}

void load_pool(struct workload *workload, double duration)
{
	struct sketch sketch = { 0 };
	uint32_t producer = sketch_thread(&sketch, "feeder");
	double at = 0;

	for (int i = 0; i < 4; i++)
		sketch_thread(&sketch, "worker");
	for (uint32_t job = 0; at < duration - 10000; job++) {
		at += 500 - 500 * log(sketch_random(&sketch));
		sketch_run(&sketch, producer, at, 40, CAUSE_OUTSIDE);
		sketch_wake(&sketch, producer, 1 + job % 4, at + 30,
			    fmin(20 - 200 * log(sketch_random(&sketch)), 1900));
	}
	sketch_load(&sketch, duration, workload);
}
