// SPDX-License-Identifier: GPL-2.0-or-later
/* Locks, from the samples and watches of a trace to the network. */
#include "tests/unit/sketch.h"

enum {
	WORD = 0x1000,
	THREADS = 4
};

/* Each runs for a second, and spins for a quarter of it. */
static void sketch_spinners(struct sketch *sketch, uint64_t passes, uint64_t writes)
{
	sketch->captured = CAPTURE_LOCKS;
	for (int i = 0; i < THREADS; i++) {
		uint32_t thread = sketch_thread(sketch, "spinner");
		struct tally *watch;

		for (int turn = 0; turn < 100; turn++) {
			struct slice *slice = sketch_run(sketch, thread, turn * 1e4, 1e4,
							 turn ? CAUSE_RESUMED : CAUSE_UNKNOWN);

			slice->ending = END_RUNNING;
		}
		sketch_tally(sketch, (struct tally_key){ TALLY_SAMPLE, thread, NONE }, 300, 0);
		sketch_tally(sketch,
			     (struct tally_key){ TALLY_SAMPLE, thread, NONE, .address = WORD }, 100,
			     100);
		watch = sketch_tally(
			sketch, (struct tally_key){ TALLY_WATCH, thread, NONE, .address = WORD },
			passes, passes * US(10));
		watch->work_ns = US(5000);
		watch->writes = writes;
	}
}

static void a_watch_and_the_work_give_a_rate(void **state)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload) = { 0 };
	const struct lock *lock;

	sketch_spinners(&sketch, 100, 220);
	sketch_load(&sketch, SECONDS(1), &workload);
	assert_int_equal(workload.contention.locks.len, 1);
	lock = workload.contention.locks.at;
	assert_string_equal(lock_kind_name(lock), "spinlock");
	/* A pass for each 50 us, of 0.75 s of work. */
	assert_near(lock->totals.per_s, THREADS * 15000.0, 0.01);
	assert_near(lock->totals.hold_ns, 10000.0, 0.01);
	assert_near(lock->totals.spin_ns, 1e9, 0.01);
	assert_near(workload.network.stations.at[0].visits_per_s, THREADS * 15000.0, 0.01);
	assert_near(workload.unit.per_s, THREADS * 0.75e6, 0.01);
}

static void a_word_that_nobody_holds_is_a_barrier(void **state)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload) = { 0 };

	sketch_spinners(&sketch, 0, 10);
	sketch_load(&sketch, SECONDS(1), &workload);
	assert_string_equal(lock_kind_name(workload.contention.locks.at), "barrier");
	assert_int_equal(workload.network.stations.len, THREADS);
	vec_each(station, &workload.network.stations)
		assert_near(station->visits_per_s, THREADS * 1500.0, 0.01);
}

/* The threads wake each other in a ring, all on one condition, with this much between two turns. */
static uint64_t count_lock_waits(int threads, double gap)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload) = { 0 };

	for (int i = 0; i < threads; i++)
		sketch_thread(&sketch, "interpreter");
	for (int turn = 1; turn < 1000; turn++) {
		struct slice *slice =
			sketch_wake(&sketch, (turn - 1) % threads, turn % threads, turn * gap, gap);

		slice->via = VIA_FUTEX;
		slice->object = WORD;
	}
	sketch_load(&sketch, 1000 * gap, &workload);
	return workload.summary.threads.at[0].lock_waits;
}

static void equals_that_hand_a_condition_on_have_built_a_lock(void **state)
{
	assert_in_range(count_lock_waits(4, 100), 245, 250);
	assert_int_equal(count_lock_waits(2, 100), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_watch_and_the_work_give_a_rate),
		cmocka_unit_test(a_word_that_nobody_holds_is_a_barrier),
		cmocka_unit_test(equals_that_hand_a_condition_on_have_built_a_lock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
