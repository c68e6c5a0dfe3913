// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/replay.h"

#include <math.h>

#include "emit/rtapp/phases.h"

static void a_pool_is_one_task_that_its_producer_wakes(void **state)
{
	static const char *const wakes[] = { "signal", "sem_post" }, *const waits[] = {
		"suspend", "sem_wait"
	};
	CLEANUP(workload_deinit) struct workload workload;

	load_pool(&workload, SECONDS(10));
	for (int upstream = 0; upstream < 2; upstream++) {
		NEW_REPLAY(replay);

		replay.options.settings.dialect = upstream ? RTAPP_UPSTREAM : RTAPP_1_0;
		replay_emit(&replay, &workload);
		assert_string_equal(setting(&replay, "worker", "instance"), "4");
		assert_true(count_of(&replay, "worker", waits[upstream]) >= SCRIPT_VISITS);
		assert_int_equal(count_of(&replay, "feeder", wakes[upstream]),
				 count_of(&replay, "feeder", "timer"));
		assert_near(mean_of(&replay, "feeder", "timer"), 1000, 0.02);
		assert_near(mean_of(&replay, "worker", "run"), 220 - block_cost_ns(US(3780)) / 1e3,
			    0.03);
	}
}

static void bursts_keep_their_spread(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	AUTO_VEC time_vec runs = { 0 };
	NEW_REPLAY(replay);
	double below_median = 0, in_tail = 0;

	load_pool(&workload, SECONDS(10));
	replay_emit(&replay, &workload);
	replay_events(&replay, "worker", "run", &runs);
	vec_each(run, &runs) {
		below_median += *run < 20 + 200 * log(2) - block_cost_ns(US(3780)) / 1e3;
		in_tail += *run > 20 + 200 * log(20);
	}
	assert_near(below_median / runs.len, 0.5, 0.1);
	assert_in_range(in_tail, 0.03 * runs.len, 0.09 * runs.len);
}

static void the_same_options_give_the_same_bytes(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	NEW_REPLAY(first);
	NEW_REPLAY(second);

	load_pool(&workload, SECONDS(3));
	replay_emit(&first, &workload);
	replay_emit(&second, &workload);
	assert_string_equal(first.text, second.text);
}

static void a_cycle_is_never_left_to_signals(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	struct sketch sketch = { 0 };
	uint32_t ping = sketch_thread(&sketch, "ping"), pong = sketch_thread(&sketch, "pong");
	NEW_REPLAY(replay);

	for (int at = 200; at < SECONDS(1); at += 200) {
		sketch_wake(&sketch, pong, ping, at, 105);
		sketch_wake(&sketch, ping, pong, at + 100, 105);
	}
	sketch_load(&sketch, SECONDS(1.001), &workload);
	replay_emit(&replay, &workload);
	assert_true(count_of(&replay, "ping", "barrier") >= 2);
	assert_int_equal(count_of(&replay, "ping", "barrier"),
			 count_of(&replay, "pong", "barrier"));
	assert_null(strstr(replay.text, "suspend"));
}

static void load_tickers(struct workload *workload, const char *name, struct sched_params sched,
			 int period)
{
	struct sketch sketch = { 0 };

	for (uint32_t id = 0; id < 2; id++) {
		sketch_thread(&sketch, name);
		sketch.threads.at[id].sched = sched;
		for (int at = 100; at < SECONDS(12); at += period)
			sketch_tick(&sketch, id, at + 20 * sketch_random(&sketch), 300);
	}
	sketch_load(&sketch, SECONDS(12), workload);
}

static void tasks_carry_their_policy_as_far_as_the_dialect_can(void **state)
{
	static const struct {
		struct sched_params sched;
		const char *dialect, *key, *value, *note;
	} cases[] = {
		{ { POLICY_FIFO, 40, .util_max = 1024 },
		  "1.0",
		  "policy",
		  "SCHED_FIFO",
		  "needs root" },
		{ { POLICY_RR, 40, .util_max = 1024 }, "upstream", "priority", "40", "needs root" },
		{ { POLICY_OTHER, -5, .util_max = 1024 },
		  "upstream",
		  "dl-runtime",
		  "2800",
		  "needs root" },
		{ { POLICY_DEADLINE, 0, US(400), US(900), US(1000), 0, 1024 },
		  "1.0",
		  "dl-deadline",
		  "900",
		  "needs root" },
		{ { POLICY_BATCH, 0, .util_max = 1024 },
		  "1.0",
		  "policy",
		  "",
		  "lacks its SCHED_BATCH" },
		{ { POLICY_IDLE, 0, .util_max = 1024 },
		  "1.0",
		  "priority",
		  "19",
		  "lacks its SCHED_IDLE" },
		{ { POLICY_IDLE, 0, .util_max = 1024 }, "upstream", "policy", "SCHED_IDLE", NULL },
		{ { POLICY_OTHER, 0, .util_max = 300 }, "1.0", "util_max", "", "unclamped" },
		{ { POLICY_OTHER, 0, .util_max = 300 }, "upstream", "util_max", "300", NULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLEANUP(workload_deinit) struct workload workload;
		NEW_REPLAY(replay);

		load_tickers(&workload, "tick", cases[i].sched, 10000);
		replay.options.settings.dialect = dialect_named(cases[i].dialect);
		replay_emit(&replay, &workload);
		assert_string_equal(setting(&replay, "tick-0", cases[i].key), cases[i].value);
		if (cases[i].note)
			assert_noted(&replay, cases[i].note);
		else
			assert_string_equal(replay.notes, "");
	}
}

static void a_steady_period_is_written_as_one(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	AUTO_VEC time_vec periods = { 0 };
	NEW_REPLAY(replay);

	load_tickers(&workload, "tick", (struct sched_params){ .util_max = CAPACITY_FULL }, 10000);
	replay_emit(&replay, &workload);
	replay_events(&replay, "tick-0", "timer", &periods);
	assert_in_range(periods.len, 1, 32);
	vec_each(period, &periods)
		assert_in_range(*period, 9999, 10001);
}

static void names_are_unique_and_fit_a_thread(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	NEW_REPLAY(old);
	NEW_REPLAY(upstream);

	load_tickers(&workload, "a/\"\033 long names",
		     (struct sched_params){ .util_max = CAPACITY_FULL }, 10000);
	replay_emit(&old, &workload);
	assert_non_null(replay_task(&old, "a_\"? long nam-1"));
	upstream.options.settings.dialect = RTAPP_UPSTREAM;
	replay_emit(&upstream, &workload);
	assert_non_null(replay_task(&upstream, "a_\"? long n-1"));
}

static void no_timer_outlasts_the_replay(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;
	AUTO_VEC time_vec periods = { 0 };
	NEW_REPLAY(replay);
	double wake = 0;

	load_tickers(&workload, "slow", (struct sched_params){ .util_max = CAPACITY_FULL },
		     SECONDS(2.5));
	replay.options.settings.duration_s = 3;
	replay_emit(&replay, &workload);
	replay_events(&replay, "slow-0", "timer", &periods);
	for (size_t i = 0; periods.len && wake < SECONDS(3); i++)
		wake += periods.at[i % periods.len];
	assert_in_range(wake, SECONDS(3), SECONDS(3.1));
}

static void no_phase_has_only_marks(void **state)
{
	struct step steps[] = { { STEP_DONE, .amount = 2 },
				{ STEP_RUN, .amount = NS_PER_S / 4.0 } };
	struct phase phases[] = { { .steps = { steps, 1 }, .repeats = 4 },
				  { .steps = { steps + 1, 1 }, .repeats = 1 } };
	struct task task = { .phases = { phases, ARRAY_SIZE(phases) } };
	CLEANUP(json_release)
	json_object *written = phases_section(&(struct program){ .tasks = { &task, 1 } },
					      &(struct file_settings){ RTAPP_1_0 }, NULL, 0);

	assert_string_equal(
		json_compact(written),
		"{\"0\":{\"loop\":4,\"done\":2,\"run\":0},\"1\":{\"run\":83333,\"run1\":83334,\"run2\":83333}}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_phase_has_only_marks),
		cmocka_unit_test(a_pool_is_one_task_that_its_producer_wakes),
		cmocka_unit_test(bursts_keep_their_spread),
		cmocka_unit_test(the_same_options_give_the_same_bytes),
		cmocka_unit_test(a_cycle_is_never_left_to_signals),
		cmocka_unit_test(tasks_carry_their_policy_as_far_as_the_dialect_can),
		cmocka_unit_test(a_steady_period_is_written_as_one),
		cmocka_unit_test(names_are_unique_and_fit_a_thread),
		cmocka_unit_test(no_timer_outlasts_the_replay),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
