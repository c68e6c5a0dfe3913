// SPDX-License-Identifier: GPL-2.0-or-later
/* What sets one thread, lock or wait apart from another survives into the file. */
#include "tests/unit/replay.h"

#include <unistd.h>

#include "core/file.h"
#include "core/machine.h"

static void an_hourly_wait_lasts_an_hour(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t janitor = sketch_thread(&sketch, "janitor");
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	for (int hour = 1; hour <= 4; hour++)
		sketch_tick(&sketch, janitor, SECONDS(3600 * hour) - 6000, 5000);
	sketch_load(&sketch, SECONDS(4 * 3600), &workload);
	replay.options.settings.duration_s = -1;
	replay_emit(&replay, &workload);
	assert_near(sum_of(&replay, "janitor", "timer") / count_of(&replay, "janitor", "run"),
		    SECONDS(3600), 1e-5);
}

static void a_long_io_wait_is_not_scaled_with_the_rate(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t writer = sketch_thread(&sketch, "writer");
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	for (int i = 1; i < 30; i++)
		sketch_run(&sketch, writer, 410000.0 * i, 10000, CAUSE_IO)->ending = END_IO;
	sketch_load(&sketch, 410000.0 * 29 + 10000, &workload);
	replay.options.what_ifs.rate = 2;
	replay_emit(&replay, &workload);
	assert_near(sum_of(&replay, "writer", "sleep_io") / count_of(&replay, "writer", "run"),
		    400000, 0.05);
}

static void threads_that_differ_in_their_deadline_are_apart(void **state)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload);

	for (uint32_t id = 0; id < 2; id++) {
		sketch_thread(&sketch, "job");
		sketch.threads.at[id].sched =
			(struct sched_params){ POLICY_DEADLINE,	     0,		US(500),
					       US(1000 + 4000 * id), US(10000), 0,
					       CAPACITY_FULL };
		for (int at = 100; at < SECONDS(0.99); at += 10000)
			sketch_tick(&sketch, id, at, 300);
	}
	sketch_load(&sketch, SECONDS(1), &workload);
	assert_int_equal(workload.grouping.groups.len, 2);
}

static void a_span_has_the_policy_that_held_in_it(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t id = sketch_thread(&sketch, "tick");
	struct thread later = sketch.threads.at[id];

	for (int at = 100; at < SECONDS(9.9); at += 10000)
		sketch_tick(&sketch, id, at, 300);
	later.since_ns = 8 * NS_PER_S;
	later.sched.policy = POLICY_BATCH;
	vec_push(&sketch.threads, later);
	CLEANUP(close_fd) int fd = sketch_write(&sketch, SECONDS(10));

	for (int from_s = 0; from_s <= 7; from_s += 7) {
		WORKLOAD(workload) = { 0 };

		assert_ok(trace_open_fd(&workload.trace, dup(fd), "sketch"));
		assert_ok(workload_analyse(&workload,
					   (struct span){ from_s * NS_PER_S, TRACE_MAX_NS },
					   &(struct notifier){ 0 }));
		assert_int_equal(workload.trace.threads.at[id].sched.policy,
				 from_s ? POLICY_BATCH : POLICY_OTHER);
	}
}

/* Two pairs of threads each hand a lock back and forth, and one of each feeds a fifth thread. */
static uint32_t count_locks(const char *second_pair)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload);
	uint32_t sink;

	for (uint32_t id = 0; id < 4; id++) {
		sketch_thread(&sketch, id < 2 ? "worker" : second_pair);
	}
	sink = sketch_thread(&sketch, "sink");
	for (int at = 1000; at < SECONDS(0.2); at += 1000) {
		for (uint32_t holder = 0; holder < 4; holder += 2) {
			struct slice *waiter;

			sketch_tick(&sketch, holder, at + 200 * holder, 200);
			sketch_wake(&sketch, holder, sink, at + 200 * holder + 50, 20);
			waiter = sketch_wake(&sketch, holder, holder + 1, at + 200 * holder + 150,
					     100);
			waiter->wait = WAIT_LOCK;
			sketch_wake(&sketch, holder + 1, sink, at + 200 * holder + 200, 20);
		}
	}
	sketch_load(&sketch, SECONDS(0.201), &workload);
	return workload.network.locks.len;
}

static void a_lock_is_known_by_who_meets_at_it(void **state)
{
	assert_int_equal(count_locks("worker"), 1);
	assert_int_equal(count_locks("other"), 2);
}

static void load_pinned_crowd(struct workload *workload)
{
	static char masks[40][4];
	struct sketch sketch = { 0 };
	uint32_t feeder = sketch_thread(&sketch, "feeder");

	for (size_t i = 0; i < ARRAY_SIZE(masks); i++) {
		uint32_t id = sketch_thread(&sketch, "w");

		snprintf(masks[i], sizeof(masks[i]), "%zu", i % 2);
		sketch.threads.at[id].affinity = masks[i];
	}
	for (int job = 1; job < 2000; job++) {
		sketch_tick(&sketch, feeder, 500 * job, 20);
		sketch_wake(&sketch, feeder, 1 + job % ARRAY_SIZE(masks), 500 * job + 10, 300);
	}
	sketch_load(&sketch, SECONDS(1.001), workload);
}

static void a_crowded_group_keeps_each_threads_mask(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);
	NEW_REPLAY(resized);

	load_pinned_crowd(&workload);
	replay.options.settings.keep_affinity = resized.options.settings.keep_affinity = true;
	replay.options.max_size = 6000;
	replay_emit(&replay, &workload);
	assert_non_null(strstr(replay.text, "\"cpus\": [0]"));
	assert_non_null(strstr(replay.text, "\"cpus\": [1]"));

	vec_push(&resized.options.what_ifs.threads, { "w", 8 });
	replay_emit(&resized, &workload);
	assert_non_null(strstr(resized.text, "\"cpus\": [0,1]"));
}

static void the_biggest_cpus_are_listed_only_if_others_are_smaller(void **state)
{
	uint32_t capacities[] = { 400, 400, 1024, 860, 1024 };
	struct machine mixed = { .capacities = { capacities, 5 } },
		       even = { .capacities = { capacities, 2 } };
	AUTO_VEC index_vec cpus = { 0 };

	machine_list_biggest_cpus(&even, &cpus);
	assert_int_equal(cpus.len, 0);
	machine_list_biggest_cpus(&mixed, &cpus);
	assert_int_equal(cpus.len, 2);
	assert_memory_equal(cpus.at, ((uint32_t[]){ 2, 4 }), 2 * sizeof(uint32_t));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_hourly_wait_lasts_an_hour),
		cmocka_unit_test(a_long_io_wait_is_not_scaled_with_the_rate),
		cmocka_unit_test(threads_that_differ_in_their_deadline_are_apart),
		cmocka_unit_test(a_span_has_the_policy_that_held_in_it),
		cmocka_unit_test(a_lock_is_known_by_who_meets_at_it),
		cmocka_unit_test(a_crowded_group_keeps_each_threads_mask),
		cmocka_unit_test(the_biggest_cpus_are_listed_only_if_others_are_smaller),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
