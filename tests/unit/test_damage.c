// SPDX-License-Identifier: GPL-2.0-or-later
/* A trace that is cut or changed anywhere gives what is left of it, says so, and invents nothing.
 */
#include "tests/unit/replay.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/format/trace_writer.h"

enum {
	BLOCKS = 5,
	TICKS = 20, /* in a block */
	CHANNEL_KEY = 77,
};

#define BLOCK_NS (TICKS * NS_PER_MS)

static struct slice tick(int64_t number)
{
	return (struct slice){ .ready_ns = number * NS_PER_MS,
			       .start_ns = number * NS_PER_MS + number,
			       .end_ns = number * NS_PER_MS + US(200),
			       .clock_ns = US(200),
			       .waker = NONE,
			       .cause = CAUSE_TIMER,
			       .wait = WAIT_DEADLINE,
			       .ending = END_SLEEP };
}

/* A send at each tick of a block. Its size is the tick's number. */
static void write_sample(struct trace_writer *writer, int64_t block)
{
	CLEANUP(handoff_sample_deinit)
	struct handoff_sample sample = { .span = { block * BLOCK_NS, (block + 1) * BLOCK_NS } };

	vec_push(&sample.channels, { .key = CHANNEL_KEY, .reverse = NONE });
	for (int64_t number = block * TICKS; number < (block + 1) * TICKS; number++)
		vec_push(&sample.transfers,
			 { .time_ns = tick(number).start_ns, .bytes = number, .is_send = true });
	trace_write_handoffs(writer, &sample);
}

/* Gives the file's size after each block. */
static int write_ticker(off_t sizes[BLOCKS])
{
	int fd = memfd_create("trace", 0);
	struct trace_writer *writer = trace_writer_new(
		dup(fd), "test",
		&(struct machine){ .kernel = "6.1",
				   .captured = CAPTURE_SYSCALLS | CAPTURE_HANDOFFS });

	trace_write_thread(writer, &(struct thread){ .name = "ticker", .parent = NONE });
	for (int block = 0; block < BLOCKS; block++) {
		for (int i = 0; i < TICKS; i++) {
			struct slice slice = tick(block * TICKS + i);

			trace_write_slice(writer, &slice);
		}
		write_sample(writer, block);
		trace_write_interval(
			writer, &(struct cpu_interval){ { block * BLOCK_NS, block * BLOCK_NS + 1 },
							.kind = INTERVAL_IDLE });
		trace_write_tally(writer, &(struct tally){ .key.label = "read", .count = 1 });
		assert_ok(trace_writer_flush(writer, (block + 1) * BLOCK_NS));
		sizes[block] = (off_t)trace_writer_size(writer);
	}
	assert_ok(trace_writer_finish(writer, BLOCKS * BLOCK_NS));
	trace_writer_free(writer);
	return fd;
}

static void count_true_slices(void *context, const struct slice *slices, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct slice written = tick(slices[i].ready_ns / NS_PER_MS);

		assert_same_slice(&slices[i], &written);
	}
	*(size_t *)context += count;
}

static void count_true_samples(void *context, const struct handoff_sample *sample)
{
	int64_t number = sample->span.from_ns / NS_PER_MS;

	assert_int_equal(span_length(sample->span), BLOCK_NS);
	assert_int_equal(sample->channels.len, 1);
	assert_int_equal(sample->transfers.len, TICKS);
	vec_each(transfer, &sample->transfers) {
		assert_int_equal(sample->channels.at[transfer->channel].key, CHANNEL_KEY);
		assert_int_equal(transfer->time_ns, tick(number).start_ns);
		assert_int_equal(transfer->bytes, number);
		number++;
	}
	++*(size_t *)context;
}

static void load(int fd, struct workload *workload)
{
	*workload = (struct workload){ 0 };
	assert_ok(trace_open_fd(&workload->trace, dup(fd), "test"));
	assert_ok(workload_analyse(workload, WHOLE_TRACE, NULL));
}

static void flip(int fd, off_t offset, uint8_t bits)
{
	uint8_t byte;

	assert_int_equal(pread(fd, &byte, 1, offset), 1);
	byte ^= bits;
	assert_int_equal(pwrite(fd, &byte, 1, offset), 1);
}

static void a_cut_anywhere_keeps_the_whole_blocks(void **state)
{
	off_t sizes[BLOCKS];
	int fd = write_ticker(sizes), whole = BLOCKS;

	for (off_t size = lseek(fd, 0, SEEK_END) - 1; size >= sizes[0]; size--) {
		CLEANUP(workload_deinit) struct workload workload;
		size_t slices = 0, samples = 0;

		whole -= size < sizes[whole - 1];
		assert_int_equal(ftruncate(fd, size), 0);
		load(fd, &workload);
		trace_scan(&workload.trace, count_true_slices, &slices);
		trace_scan_handoffs(&workload.trace, count_true_samples, &samples);
		assert_false(workload.trace.complete);
		assert_int_equal(samples, whole);
		assert_int_equal(slices, whole * TICKS);
		assert_int_equal(workload.trace.duration_ns, whole * BLOCK_NS);
	}
	close(fd);
}

static void count_interval(void *context, const struct cpu_interval *interval)
{
	*(size_t *)context += interval->kind == INTERVAL_IDLE;
}

/* A few bits of a zstd frame do not bear on its contents. */
static void assert_flip_noticed_or_harmless(int fd)
{
	CLEANUP(workload_deinit) struct workload workload;
	const struct trace *trace = &workload.trace;
	size_t slices = 0, samples = 0, intervals = 0, damaged;

	load(fd, &workload);
	damaged = trace->damage.len;
	trace_scan_intervals(&workload.trace, count_interval, &intervals);
	assert_int_equal(trace->damage.len, damaged);
	assert_in_range(intervals, BLOCKS - !trace->complete, BLOCKS);
	trace_scan(&workload.trace, count_true_slices, &slices);
	trace_scan_handoffs(&workload.trace, count_true_samples, &samples);
	assert_in_range(samples, BLOCKS - !trace->complete, BLOCKS);
	assert_in_range(slices, (BLOCKS - !trace->complete) * TICKS, BLOCKS * TICKS);
	assert_int_equal(trace->threads.len, 1);
	if (trace->complete || strcmp(trace->threads.at[0].name, "unknown") != 0)
		assert_string_equal(trace->threads.at[0].name, "ticker");
	if (trace->complete || *trace->machine.kernel)
		assert_string_equal(trace->machine.kernel, "6.1");
	if (trace->complete)
		assert_int_equal(workload.stack_profile.sums[TALLY_SYSCALL].at[0].count, BLOCKS);
}

static void a_flip_anywhere_costs_one_chunk_at_most(void **state)
{
	off_t sizes[BLOCKS];
	int fd = write_ticker(sizes);

	for (off_t offset = SIGNATURE_SIZE; offset < lseek(fd, 0, SEEK_END); offset++) {
		const uint8_t patterns[] = { 0xff, 1 << offset % 8 };

		for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
			flip(fd, offset, patterns[i]);
			assert_flip_noticed_or_harmless(fd);
			flip(fd, offset, patterns[i]);
		}
	}
	close(fd);
}

static void a_damaged_time_is_not_replayed_as_sleep(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	NEW_REPLAY(replay);
	off_t sizes[BLOCKS];
	int fd = write_ticker(sizes);

	flip(fd, sizes[2] - 1, 0xff);
	load(fd, &workload);
	close(fd);
	assert_int_equal(workload.trace.lost, 0);
	replay_emit(&replay, &workload);
	assert_near(mean_of(&replay, "ticker", "timer"), 1000, 0.02);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cut_anywhere_keeps_the_whole_blocks),
		cmocka_unit_test(a_flip_anywhere_costs_one_chunk_at_most),
		cmocka_unit_test(a_damaged_time_is_not_replayed_as_sleep),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
