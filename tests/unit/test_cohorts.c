// SPDX-License-Identifier: GPL-2.0-or-later
/* Hundreds of threads keep their periods and phases, and are a herd only if they were. */
#include "tests/unit/replay.h"

enum {
	THREADS = 500,
	WORK_US = 100
};

struct sleepers {
	double shortest_us, longest_us;
	bool have_deadlines, are_in_phase;
};

static void load_sleepers(struct workload *workload, struct sleepers sleepers)
{
	struct sketch sketch = { 0 };

	for (uint32_t i = 0; i < THREADS; i++) {
		double period =
			sleepers.shortest_us +
			(sleepers.longest_us - sleepers.shortest_us) * sketch_random(&sketch);

		sketch_thread(&sketch, "sleeper");
		for (int at = sleepers.are_in_phase ? 5000 + (int)i
						    : (int)(period * sketch_random(&sketch));
		     at < SECONDS(3.999); at += (int)period)
			sketch_run(&sketch, i, at, WORK_US, CAUSE_TIMER)->wait =
				sleepers.have_deadlines ? WAIT_DEADLINE : WAIT_DURATION;
	}
	sketch_load(&sketch, SECONDS(4), workload);
}

/* Returns the 99th percentile of the time from a wake-up to the end of its work, on two CPUs. */
static double play(struct replay *replay, struct workload *workload)
{
	CLEANUP(simulation_deinit) struct simulation simulation;
	double load = 0, threads = 0;

	replay_emit(replay, workload);
	assert_in_range(strlen(replay->text), 1, replay->options.max_size);
	replay->emitted.lowered.program.host.cpus = 2;
	replay_simulate(replay, 4 * NS_PER_S, &simulation);
	vec_each(task, &simulation.tasks)
		load += task->load;
	program_each_task(task, &replay->emitted.lowered.program)
		threads += task->instances;
	assert_int_equal(threads, THREADS);
	assert_near(load, ratio(workload->summary.run_ns, 4 * NS_PER_S), 0.06);
	return histogram_quantile(&simulation.latencies, 0.99);
}

static void periods_and_phases_stay_spread(void **state)
{
	for (int variant = 0; variant < 4; variant++) {
		double shortest_s = 1, longest_s = 0;
		WORKLOAD(workload);
		NEW_REPLAY(replay);

		load_sleepers(&workload, (struct sleepers){ 100000, 300000, variant % 2 });
		replay.options.settings.dialect = variant / 2 ? RTAPP_UPSTREAM : RTAPP_1_0;
		assert_in_range(play(&replay, &workload), US(WORK_US), US(1000));
		program_each_task(task, &replay.emitted.lowered.program) {
			shortest_s = MIN(shortest_s, task->instances / task->waits_per_s);
			longest_s = MAX(longest_s, task->instances / task->waits_per_s);
		}
		assert_near(shortest_s, 0.1, 0.1);
		assert_near(longest_s, 0.3, 0.1);
		assert_null(strstr(replay.notes, "too seldom"));
		assert_int_equal(strstr(replay.notes, "MALLOC_TOP_PAD_") == NULL, variant / 2);
	}
}

static void a_true_herd_stays_one(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_sleepers(&workload, (struct sleepers){ 100000, 100000, true, true });
	assert_near(play(&replay, &workload), US(THREADS * WORK_US / 2.0), 0.1);
}

static void a_resized_group_is_no_herd(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_sleepers(&workload, (struct sleepers){ 100000, 300000 });
	vec_push(&replay.options.thread_counts, { "sleeper", THREADS });
	assert_in_range(play(&replay, &workload), US(WORK_US), US(1000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(periods_and_phases_stay_spread),
		cmocka_unit_test(a_true_herd_stays_one),
		cmocka_unit_test(a_resized_group_is_no_herd),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
