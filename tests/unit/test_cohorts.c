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

/* Returns how many of its threads may wake at one instant. */
static uint32_t play(struct replay *replay, struct workload *workload)
{
	uint32_t threads = 0, together = 0;

	replay_emit(replay, workload);
	assert_in_range(strlen(replay->text), 1, replay->options.max_size);
	vec_each(task, &replay->emitted.program.tasks) {
		threads += task->instances;
		together =
			MAX(together,
			    task->shares_clock && task_has(task, STEP_TICK) ? 1 : task->instances);
	}
	assert_int_equal(threads, THREADS);
	assert_near(replay_pace(replay, 2).load, ratio(workload->summary.run_ns, 4 * NS_PER_S),
		    0.25);
	assert_near(replay_pace(replay, 2).units_per_s, workload->summary.activations / 4.0, 0.05);
	return together;
}

static void periods_and_phases_stay_spread(void **state)
{
	for (int variant = 0; variant < 4; variant++) {
		double shortest_s = 1, longest_s = 0;
		WORKLOAD(workload);
		NEW_REPLAY(replay);

		load_sleepers(&workload, (struct sleepers){ 100000, 300000, variant % 2 });
		replay.options.settings.dialect = variant / 2 ? RTAPP_UPSTREAM : RTAPP_1_0;
		assert_int_equal(play(&replay, &workload), 1);
		vec_each(task, &replay.emitted.program.tasks) {
			shortest_s = MIN(shortest_s, task->instances / task->visits_per_s);
			longest_s = MAX(longest_s, task->instances / task->visits_per_s);
		}
		assert_near(shortest_s, 0.1, 0.1);
		assert_near(longest_s, 0.3, 0.1);
		assert_int_equal(strstr(replay.text, "\"cpus\": [") == NULL, variant / 2);
	}
}

static void a_true_herd_stays_one(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_sleepers(&workload, (struct sleepers){ 100000, 100000, true, true });
	assert_int_equal(play(&replay, &workload), THREADS);
}

static void a_resized_group_is_no_herd(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_sleepers(&workload, (struct sleepers){ 100000, 300000 });
	vec_push(&replay.options.what_ifs.threads, { "sleeper", THREADS });
	assert_int_equal(play(&replay, &workload), 1);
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
