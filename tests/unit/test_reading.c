// SPDX-License-Identifier: GPL-2.0-or-later
/* The quick ways to read slices give what the plain ones do. */
#include "tests/unit/sketch.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "core/format/trace_reader.h"

enum {
	VALUES = 5000,
	BLOCKS = 12,
};

static void a_run_of_varints_reads_as_each_alone(void **state)
{
	struct sketch sketch = { 0 };

	for (int most_bits = 1; most_bits <= 64; most_bits++) {
		AUTO_FREE uint64_t *values = NEW(uint64_t, VALUES);
		AUTO_VEC byte_vec bytes = { 0 };
		struct cursor run, single;

		for (int i = 0; i < VALUES; i++)
			put_unsigned(&bytes, (uint64_t)exp2(most_bits * sketch_random(&sketch)));
		/* Every other one has an endless varint, and so comes short. */
		if (most_bits % 2)
			memset(bytes.at + 1000, 0xff, 150);
		run = single = (struct cursor){ bytes.at, bytes.at + bytes.len };
		get_unsigned_run(&run, values, VALUES);
		for (int i = 0; i < VALUES; i++)
			assert_int_equal(values[i], get_unsigned(&single));
		assert_ptr_equal(run.at, single.at);
		assert_int_equal(run.overrun, most_bits % 2);
	}
}

/* The nth slice starts at n microseconds. */
static void open_long_trace(struct trace *trace)
{
	struct sketch sketch = { 0 };

	for (int i = 0; i < 7; i++)
		sketch_thread(&sketch, "tick");
	for (int at = 0; at < BLOCKS * SLICES_PER_BLOCK; at++)
		sketch_tick(&sketch, at % 7, at, 1);
	assert_ok(trace_open_fd(trace, sketch_write(&sketch, SECONDS(1)), "sketch"));
}

static void note_block(void *blocks, const struct slice *slices, size_t count)
{
	if (!count) /* the writer's last block */
		return;
	assert_int_equal(count, SLICES_PER_BLOCK);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(slices[i].start_ns, slices->start_ns + US(i));
	*strchr(blocks, '\0') = (char)('a' + slices->start_ns / US(SLICES_PER_BLOCK));
}

static void assert_blocks_come_in_order(void)
{
	CLEANUP(trace_deinit) struct trace trace;
	char all[BLOCKS + 1] = "", some[BLOCKS + 1] = "";

	open_long_trace(&trace);
	assert_int_equal(pwrite(trace.fd, "harm", 4, trace.blocks.at[3].offset), 4);
	trace_scan(&trace, note_block, all);
	assert_string_equal(all, "abcefghijkl");
	assert_int_equal(trace.damage.len, 1);
	trace_scan_batches(&trace, &(index_vec){ (uint32_t[]){ 1, 3, 10 }, 3 }, note_block, some);
	assert_string_equal(some, "bel");
}

static void blocks_come_in_order_on_all_cpus(void **state)
{
	assert_blocks_come_in_order();
}

static void blocks_come_in_order_on_one_cpu(void **state)
{
	cpu_set_t one = { 0 };

	CPU_SET(sched_getcpu(), &one);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	assert_blocks_come_in_order();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_run_of_varints_reads_as_each_alone),
		cmocka_unit_test(blocks_come_in_order_on_all_cpus),
		cmocka_unit_test(blocks_come_in_order_on_one_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
