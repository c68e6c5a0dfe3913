// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/sketch.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/format/trace_writer.h"

enum {
	SLICES = 3 * SLICES_PER_BLOCK
};

static void collect(void *context, const struct slice *slices, size_t count)
{
	for (size_t i = 0; i < count; i++)
		vec_push((slice_vec *)context, slices[i]);
}

/* Every field takes many values. */
static int write_varied(slice_vec *written)
{
	struct sketch sketch = { 0 };

	for (int i = 0; i < 3; i++)
		sketch_thread(&sketch, "thread");
	for (uint32_t i = 0; i < SLICES; i++) {
		struct slice *slice =
			sketch_run(&sketch, i % 3, 100.0 * i, 10 + 50 * sketch_random(&sketch),
				   1 + i % (CAUSE_COUNT - 1));

		slice->start_ns += i % 7000;
		slice->clock_ns += i % 300 - 150;
		slice->object = i % 4 ? 0 : UINT64_MAX - i;
		slice->waker = slice->cause == CAUSE_PEER ? (i + 1) % 3 : NONE;
		slice->cpu = i % 300;
		slice->via = i % VIA_COUNT;
		slice->wait = i % WAIT_COUNT;
		slice->polled = i % 5 == 0;
		slice->yielded = i % 13 == 0;
		slice->ending = i % END_COUNT;
		slice->after_hole = i % 11 == 0;
		vec_push(written, *slice);
	}
	return sketch_write(&sketch, 100.0 * SLICES);
}

static void read_all(int fd, struct trace *trace, slice_vec *slices)
{
	assert_ok(trace_open_fd(trace, fd, "test"));
	trace_scan(trace, collect, slices);
}

static void slices_come_back_unchanged(void **state)
{
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	AUTO_VEC slice_vec written = { 0 };
	AUTO_VEC slice_vec found = { 0 };

	read_all(write_varied(&written), &trace, &found);
	assert_true(trace.complete);
	assert_int_equal(trace.duration_ns, US(100.0 * SLICES));
	assert_int_equal(found.len, SLICES);
	for (size_t i = 0; i < MIN(found.len, written.len); i++) {
		assert_same_slice(&found.at[i], &written.at[i]);
		assert_int_equal(found.at[i].after_hole, written.at[i].after_hole);
	}
}

static void a_cut_off_file_opens_incomplete(void **state)
{
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	AUTO_VEC slice_vec written = { 0 };
	AUTO_VEC slice_vec found = { 0 };
	int fd = write_varied(&written);

	assert_int_equal(ftruncate(fd, lseek(fd, 0, SEEK_END) * 5 / 6), 0);
	read_all(fd, &trace, &found);
	assert_false(trace.complete);
	assert_int_equal(found.len, 2 * SLICES_PER_BLOCK);
	assert_int_equal(trace.duration_ns, vec_last(&found)->end_ns);
}

static void assert_middle_block_skipped(int64_t offset_in_payload)
{
	CLEANUP(trace_deinit) struct trace intact = { 0 };
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	AUTO_VEC slice_vec written = { 0 };
	AUTO_VEC slice_vec found = { 0 };
	int fd = write_varied(&written);

	assert_ok(trace_open_fd(&intact, dup(fd), "test"));
	assert_int_equal(pwrite(fd, "oops", 4, intact.blocks.at[1].offset + offset_in_payload), 4);
	read_all(fd, &trace, &found);
	assert_false(trace.complete);
	assert_int_equal(trace.damage.len, 1);
	assert_int_equal(found.len, 2 * SLICES_PER_BLOCK);
	assert_same_slice(&found.at[SLICES_PER_BLOCK], &written.at[2 * SLICES_PER_BLOCK]);
	assert_true(found.at[SLICES_PER_BLOCK].after_hole);
}

static void a_damaged_block_is_skipped(void **state)
{
	assert_middle_block_skipped(5000);
	assert_middle_block_skipped(-CHUNK_HEADER_SIZE + 8);
}

static void an_unknown_kind_of_chunk_is_passed_over(void **state)
{
	CLEANUP(chunk_codec_deinit) struct chunk_codec codec = { 0 };
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	AUTO_VEC byte_vec payload = { 0 };
	AUTO_VEC byte_vec chunk = { 0 };
	int fd = memfd_create("trace", 0);
	struct trace_writer *writer =
		trace_writer_new(dup(fd), "test", &(struct machine){ .kernel = "9.9" });

	assert_ok(trace_writer_flush(writer, 0));
	put_string(&payload, "from the future");
	assert_ok(chunk_put(&codec, &chunk, 99, 0, &payload, 1));
	assert_int_equal(write(fd, chunk.at, chunk.len), chunk.len);
	trace_write_loss(writer, &(struct loss){ 10, 20, 7 });
	assert_ok(trace_writer_finish(writer, 100));
	trace_writer_free(writer);
	assert_ok(trace_open_fd(&trace, fd, "test"));
	assert_true(trace.complete);
	assert_int_equal(trace.lost, 7);
	assert_string_equal(trace.machine.kernel, "9.9");
}

static void a_thread_has_its_last_name_and_its_longest_policy(void **state)
{
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	struct sketch sketch = { 0 };

	vec_push(&sketch.threads, { .name = "first", .parent = NONE });
	vec_push(&sketch.threads, { .name = "second",
				    .parent = NONE,
				    .since_ns = US(10),
				    .sched = { POLICY_FIFO, 50 } });
	vec_push(&sketch.threads, { .name = "third",
				    .parent = NONE,
				    .since_ns = US(990),
				    .affinity = "0-1",
				    .cgroup = "/a" });
	assert_ok(trace_open_fd(&trace, sketch_write(&sketch, 1000), "test"));
	assert_int_equal(trace.threads.len, 1);
	assert_string_equal(trace.threads.at[0].name, "third");
	assert_string_equal(trace.threads.at[0].affinity, "0-1");
	assert_string_equal(trace.threads.at[0].cgroup, "/a");
	assert_int_equal(trace.threads.at[0].sched.policy, POLICY_FIFO);
	assert_int_equal(trace.threads.at[0].sched.priority, 50);
}

typedef VEC(struct handoff_sample) sample_vec;

static void collect_sample(void *context, const struct handoff_sample *sample)
{
	struct handoff_sample *copy = vec_push((sample_vec *)context, *sample);

	vec_unshare(&copy->channels);
	vec_unshare(&copy->transfers);
}

static void samples_deinit(sample_vec *samples)
{
	vec_each(sample, samples)
		handoff_sample_deinit(sample);
	vec_free(samples);
}

/* Through a trace of two threads and 1,000 ns. Returns how many chunks were damaged. */
static size_t write_and_scan(const sample_vec *written, sample_vec *found)
{
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	int fd = memfd_create("trace", 0);
	struct trace_writer *writer = trace_writer_new(dup(fd), "test", &(struct machine){ 0 });

	for (uint32_t id = 0; id < 2; id++)
		trace_write_thread(writer, &(struct thread){ .id = id, .parent = NONE });
	vec_each(sample, written)
		trace_write_handoffs(writer, sample);
	assert_ok(trace_writer_finish(writer, 1000));
	trace_writer_free(writer);
	assert_ok(trace_open_fd(&trace, fd, "test"));
	trace_scan_handoffs(&trace, collect_sample, found);
	return trace.damage.len;
}

/* A request and its reply every 20 ns. */
static struct handoff_sample *add_sample(sample_vec *samples, int64_t from_ns, int64_t to_ns)
{
	struct handoff_sample *sample = vec_push(samples, { { from_ns, to_ns }, 250 });

	vec_push(&sample->channels, { UINT64_MAX, 1, 4096, MEDIUM_TCP, true });
	vec_push(&sample->channels, { 7, 0, 0, MEDIUM_TCP, false });
	vec_push(&sample->channels, { 8, NONE, UINT32_MAX, MEDIUM_EVENTFD, false });
	for (uint32_t i = 0; i < (to_ns - from_ns) / 5; i++)
		vec_push(&sample->transfers, { from_ns + INT64_C(5) * i, (i + 1) / 2 % 2, i / 2 % 2,
					       100 * i, i % 2 == 0 });
	return sample;
}

static void assert_same_sample(const struct handoff_sample *a, const struct handoff_sample *b)
{
	assert_memory_equal(&a->span, &b->span, sizeof(a->span));
	assert_int_equal(a->probe_ns, b->probe_ns);
	assert_int_equal(a->channels.len, b->channels.len);
	assert_int_equal(a->transfers.len, b->transfers.len);
	for (size_t i = 0; i < MIN(a->channels.len, b->channels.len); i++)
		assert_memory_equal(&a->channels.at[i], &b->channels.at[i],
				    offsetof(struct channel, to_server) + sizeof(bool));
	for (size_t i = 0; i < MIN(a->transfers.len, b->transfers.len); i++)
		assert_memory_equal(&a->transfers.at[i], &b->transfers.at[i],
				    offsetof(struct transfer, is_send) + sizeof(bool));
}

static void handoffs_come_back_unchanged(void **state)
{
	CLEANUP(samples_deinit) sample_vec written = { 0 };
	CLEANUP(samples_deinit) sample_vec found = { 0 };

	add_sample(&written, 10, 400);
	vec_push(&written, { .span = { 400, 500 } });
	add_sample(&written, 900, 1000);
	assert_int_equal(write_and_scan(&written, &found), 0);
	assert_int_equal(found.len, 3);
	for (size_t i = 0; i < MIN(found.len, written.len); i++)
		assert_same_sample(&found.at[i], &written.at[i]);
}

static void wrong_handoffs_are_repaired_or_skipped(void **state)
{
	CLEANUP(samples_deinit) sample_vec written = { 0 };
	CLEANUP(samples_deinit) sample_vec found = { 0 };
	static const struct span spans[] = { { 100, 200 }, { 200, 300 }, { 900, 1000 } };

	add_sample(&written, 100, 200)->channels.at[1].reverse = 2;
	add_sample(&written, 0, 50);
	add_sample(&written, 150, 300)->channels.at[0].reverse = 99;
	add_sample(&written, 300, 400)->transfers.at[3].channel = 3;
	add_sample(&written, 400, 500)->transfers.at[3].time_ns = 0;
	add_sample(&written, 500, 600)->channels.at[0].medium = MEDIUM_COUNT;
	add_sample(&written, 900, 1100)->transfers.at[3].thread = 2;
	vec_last(&written)->channels.at[0].reverse = 0;
	assert_int_equal(write_and_scan(&written, &found), 3);
	assert_int_equal(found.len, ARRAY_SIZE(spans));
	for (size_t i = 0; i < MIN(found.len, ARRAY_SIZE(spans)); i++) {
		assert_memory_equal(&found.at[i].span, &spans[i], sizeof(*spans));
		assert_int_equal(found.at[i].transfers.len, i == 2 ? 19 : 20);
		vec_each(channel, &found.at[i].channels)
			assert_int_equal(channel->reverse, NONE);
	}
}

static void numbers_have_one_encoding_everywhere(void **state)
{
	AUTO_VEC byte_vec out = { 0 };
	struct cursor in;

	signature_put(&out);
	put_unsigned(&out, 300);
	put_signed(&out, -2);
	assert_int_equal(out.len, 15);
	assert_memory_equal(out.at, "WLSYNTH\x1a\x01\0\0\0\xac\x02\x03", 15);
	in = (struct cursor){ .at = out.at + SIGNATURE_SIZE, .end = out.at + SIGNATURE_SIZE + 1 };
	assert_int_equal(get_unsigned(&in), 0);
	assert_true(in.overrun);
}

static void varints_of_every_length_come_back(void **state)
{
	AUTO_VEC byte_vec out = { 0 };
	struct cursor in;

	for (int shift = 0; shift < 64; shift++) {
		put_unsigned(&out, UINT64_MAX >> shift);
		put_signed(&out, INT64_MIN / 3 >> shift);
	}
	in = (struct cursor){ .at = out.at, .end = out.at + out.len };
	for (int shift = 0; shift < 64; shift++) {
		assert_int_equal(get_unsigned(&in), UINT64_MAX >> shift);
		assert_int_equal(get_signed(&in), INT64_MIN / 3 >> shift);
	}
	assert_false(in.overrun || cursor_has_more(&in));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slices_come_back_unchanged),
		cmocka_unit_test(a_cut_off_file_opens_incomplete),
		cmocka_unit_test(a_damaged_block_is_skipped),
		cmocka_unit_test(an_unknown_kind_of_chunk_is_passed_over),
		cmocka_unit_test(a_thread_has_its_last_name_and_its_longest_policy),
		cmocka_unit_test(handoffs_come_back_unchanged),
		cmocka_unit_test(wrong_handoffs_are_repaired_or_skipped),
		cmocka_unit_test(varints_of_every_length_come_back),
		cmocka_unit_test(numbers_have_one_encoding_everywhere),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
