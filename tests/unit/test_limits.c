// SPDX-License-Identifier: GPL-2.0-or-later
/* Small files that claim a great deal. */
#include "tests/unit/replay.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/file.h"
#include "core/format/trace_writer.h"
#include "core/stream/seekable.h"

#define YEAR (TRACE_MAX_NS / (double)NS_PER_US)

static void assert_error(struct error *error, const char *part)
{
	if (!error || !strstr(error->message, part))
		fail_msg("'%s' is not in: %s", part, error ? error->message : "success");
	error_free(error);
}

static void assert_refused(int fd, const char *part)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };

	assert_error(trace_open_fd(&workload.trace, fd, "test")
			     ?: workload_analyse(&workload, WHOLE_TRACE, NULL)
			     ?: workload_expect_activity(&workload),
		     part);
}

static struct trace_writer *start_file(int *fd)
{
	*fd = memfd_create("trace", 0);
	return trace_writer_new(dup(*fd), "test", &(struct machine){ 0 });
}

static void finish_file(struct trace_writer *writer)
{
	assert_ok(trace_writer_finish(writer, NS_PER_S));
	trace_writer_free(writer);
}

static void a_huge_thread_id_is_refused(void **state)
{
	struct sketch sketch = { 0 };

	vec_push(&sketch.threads, { .id = TRACE_MAX_THREADS - 1 });
	assert_refused(sketch_write(&sketch, 1000), "far more threads");
}

static void huge_ids_of_stacks_are_damage(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	struct sketch sketch = { .captured = CAPTURE_STACKS };

	sketch_stack(&sketch, "app|main");
	sketch.locations.at[0].id = TRACE_MAX_LOCATIONS - 1;
	sketch.stacks.at[0].id = TRACE_MAX_STACKS - 1;
	sketch_load(&sketch, 1000, &workload);
	assert_int_equal(workload.trace.damage.len, 2);
	assert_int_equal(workload.stack_profile.sites.backtraces.locations.len, 0);
	assert_int_equal(workload.stack_profile.sites.backtraces.stacks.len, 0);
}

static void expansion_is_refused(void **state)
{
	static const enum chunk_kind kinds[] = { CHUNK_TALLIES, CHUNK_SLICES };
	CLEANUP(chunk_codec_deinit) struct chunk_codec codec = { 0 };
	AUTO_VEC byte_vec zeroes = { 0 };

	vec_extend(&zeroes, CHUNK_MAX_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		AUTO_VEC byte_vec chunk = { 0 };
		int fd;
		struct trace_writer *writer = start_file(&fd);

		assert_ok(trace_writer_flush(writer, 0));
		assert_ok(chunk_put(&codec, &chunk, kinds[i], 0, &zeroes, 1));
		for (int copies = kinds[i] == CHUNK_SLICES ? 1000 : 3; copies; copies--)
			assert_int_equal(write(fd, chunk.at, chunk.len), chunk.len);
		finish_file(writer);
		assert_refused(fd, "far more data");
	}
}

static void a_perfectly_regular_trace_is_read(void **state)
{
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	int fd;
	struct trace_writer *writer = start_file(&fd);

	trace_write_thread(writer, &(struct thread){ 0 });
	for (int64_t i = 0; i < 3000000; i++)
		trace_write_slice(writer,
				  &(struct slice){ .ready_ns = i, .start_ns = i, .end_ns = i });
	finish_file(writer);
	assert_ok(trace_open_fd(&trace, fd, "test"));
	assert_true(trace.complete);
}

static void endless_losses_are_refused(void **state)
{
	int fd;
	struct trace_writer *writer = start_file(&fd);

	for (int i = 0; i < 100000; i++)
		trace_write_loss(writer, &(struct loss){ .count = 1 });
	finish_file(writer);
	assert_refused(fd, "far more losses");
}

static void endless_edges_are_refused(void **state)
{
	const uint32_t threads = 300;
	int fd;
	struct trace_writer *writer = start_file(&fd);

	trace_write_thread(writer, &(struct thread){ .id = threads });
	for (uint32_t i = 0; i < threads * threads; i++)
		trace_write_slice(writer, &(struct slice){ .thread = i % threads,
							   .waker = i / threads,
							   .cause = CAUSE_PEER });
	finish_file(writer);
	assert_refused(fd, "far more edges");
}

static void too_many_groups_are_not_replayed(void **state)
{
	struct sketch sketch = { 0 };

	for (int i = 0; i < 8193; i++) {
		AUTO_FREE char *name = must_printf("%dx", i);

		sketch_tick(&sketch, sketch_thread(&sketch, name), 0, 500);
	}
	assert_refused(sketch_write(&sketch, 1000), "has 8193 groups");
}

static void long_strings_are_cut(void **state)
{
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	AUTO_FREE char *kernel = must_printf("%1000000s", "");

	assert_ok(trace_open_fd(&trace, sketch_write(&(struct sketch){ .kernel = kernel }, 1), ""));
	assert_int_equal(strlen(trace.machine.kernel), 4096);
}

/* Each tally names a stack that takes a megabyte to spell out. */
static void a_report_does_not_spell_out_gigabytes(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	AUTO_FREE char *frame = must_printf("%4000s|%4000s", "module", "function");
	struct sketch sketch = { .captured = CAPTURE_STACKS };
	uint32_t stack = sketch_stack(&sketch, frame);

	vec_extend(&sketch.stacks.at[stack].locations, STACK_MAX_DEPTH);
	for (uint32_t id = 0; id < 2000; id++)
		sketch_tally(&sketch,
			     (struct tally_key){ TALLY_BLOCK, sketch_thread(&sketch, "a"), stack },
			     1, 1);
	sketch_load(&sketch, SECONDS(1), &workload);
	assert_true(workload.stack_profile.partial);
	assert_in_range(workload.stack_profile.sums[TALLY_BLOCK].len, 100, 200);
}

static void totals_of_centuries_do_not_overflow(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	struct sketch sketch = { 0 };

	for (int i = 0; i < 300; i++)
		sketch_tick(&sketch, sketch_thread(&sketch, "hog"), 0, YEAR);
	for (int i = 0; i < 300; i++)
		sketch_tick(&sketch, 0, YEAR, 0)->clock_ns = TRACE_MAX_NS;
	sketch_load(&sketch, YEAR, &workload);
	assert_true(workload.summary.run_ns > 100 * TRACE_MAX_NS);
	assert_true(workload.grouping.groups.at[0].totals.run_ns > 100 * TRACE_MAX_NS);
}

static void a_clock_that_stood_still_gives_a_short_file(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	NEW_REPLAY(replay);
	struct sketch sketch = { 0 };

	sketch_thread(&sketch, "a");
	for (int i = 0; i < 20000; i++)
		sketch_tick(&sketch, 0, 0, 0);
	sketch_tick(&sketch, 0, 1000, 100000);
	sketch_load(&sketch, SECONDS(1), &workload);
	replay_emit(&replay, &workload);
	assert_in_range(strlen(replay.text), 1, 64000);
}

static void a_year_on_one_cpu_is_emitted(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	NEW_REPLAY(replay);
	struct sketch sketch = { 0 };

	sketch_tick(&sketch, sketch_thread(&sketch, "a"), 0, YEAR);
	sketch_wake(&sketch, 0, sketch_thread(&sketch, "b"), 1, YEAR - 1)->cpu = 0;
	sketch_load(&sketch, YEAR, &workload);
	replay_emit(&replay, &workload);
	assert_non_null(replay_task(&replay, "b"));
	assert_in_range(strlen(replay.text), 1, 64000);
}

static struct error *expect_capitals(const uint8_t *head, size_t size, const char *name)
{
	return size >= FILE_HEAD_SIZE && *head == 'A' ? NULL : error_new("no capitals");
}

/* The pipe stays open, as an endless one would. */
static struct error *copy_pipe(char filler)
{
	CLEANUP(close_fd) int write_end = -1;
	char bytes[2000];
	int ends[2];

	memset(bytes, filler, sizeof(bytes));
	assert_int_equal(pipe(ends), 0);
	write_end = ends[1];
	assert_int_equal(write(write_end, bytes, sizeof(bytes)), sizeof(bytes));
	return file_make_seekable(&ends[0], "the pipe", expect_capitals, 1000);
}

static void an_endless_pipe_is_refused(void **state)
{
	assert_error(copy_pipe('a'), "no capitals");
	assert_error(copy_pipe('A'), "goes on past 1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_huge_thread_id_is_refused),
		cmocka_unit_test(huge_ids_of_stacks_are_damage),
		cmocka_unit_test(expansion_is_refused),
		cmocka_unit_test(a_perfectly_regular_trace_is_read),
		cmocka_unit_test(endless_losses_are_refused),
		cmocka_unit_test(endless_edges_are_refused),
		cmocka_unit_test(too_many_groups_are_not_replayed),
		cmocka_unit_test(long_strings_are_cut),
		cmocka_unit_test(a_report_does_not_spell_out_gigabytes),
		cmocka_unit_test(totals_of_centuries_do_not_overflow),
		cmocka_unit_test(a_clock_that_stood_still_gives_a_short_file),
		cmocka_unit_test(a_year_on_one_cpu_is_emitted),
		cmocka_unit_test(an_endless_pipe_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
