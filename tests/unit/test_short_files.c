// SPDX-License-Identifier: GPL-2.0-or-later
/* A file is as short as predicts well, and says what it is. */
#include "tests/unit/replay.h"

static double jitter(struct sketch *sketch, double us)
{
	return us * (0.98 + 0.04 * sketch_random(sketch));
}

/* Every `rare_every`th job takes five times as long. */
static void load_jobs(struct workload *workload, int rare_every)
{
	struct sketch sketch = { 0 };
	uint32_t producer = sketch_thread(&sketch, "producer"),
		 ticker = sketch_thread(&sketch, "ticker"), workers[4];

	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		workers[i] = sketch_thread(&sketch, "worker");
	for (int job = 1; job < 1990; job++) {
		sketch_tick(&sketch, producer, job * 5000, jitter(&sketch, 200));
		sketch_wake(&sketch, producer, workers[job % 4], job * 5000 + 190,
			    jitter(&sketch, job % rare_every ? 2000 : 10000));
	}
	for (int at = 7000; at < SECONDS(9.95); at += 16000)
		sketch_tick(&sketch, ticker, at, jitter(&sketch, 500));
	sketch_load(&sketch, SECONDS(9.95), workload);
}

static void steady_work_is_one_phase(void **state)
{
	WORKLOAD(workload);

	load_jobs(&workload, INT32_MAX);
	for (int upstream = 0; upstream < 2; upstream++) {
		NEW_REPLAY(replay);

		replay.options.settings.dialect = upstream ? RTAPP_UPSTREAM : RTAPP_1_0;
		replay_emit(&replay, &workload);
		assert_in_range(strlen(replay.text), 1, 2000);
		assert_string_equal(setting(&replay, "worker", "instance"), "4");
		assert_int_equal(count_of(&replay, "worker", "run"), 1);
		assert_near(sum_of(&replay, "worker", "run"), 2000, 0.02);
		assert_int_equal(sum_of(&replay, "producer", "timer"), 5000);
		assert_int_equal(sum_of(&replay, "ticker", "timer"), 16000);
		assert_null(strstr(replay.text, "\"1\""));
	}
}

static void a_rare_long_job_stays(void **state)
{
	AUTO_VEC time_vec runs = { 0 };
	WORKLOAD(workload);
	NEW_REPLAY(replay);
	int64_t longest = 0;

	load_jobs(&workload, 41);
	replay_emit(&replay, &workload);
	replay_events(&replay, "worker", "run", &runs);
	vec_each(run, &runs)
		longest = MAX(longest, *run);
	assert_near(longest, 10000, 0.2);
	assert_near(mean_of(&replay, "worker", "run"), 2000 + 8000 / 41.0, 0.03);
}

static void tasks_say_what_they_do_and_for_whom(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);
	NEW_REPLAY(anonymous);

	load_jobs(&workload, INT32_MAX);
	replay_emit(&replay, &workload);
	assert_memory_equal(replay.text, "{\n\t\"wlsynth\": {\n\t\t\"about\"", 25);
	assert_non_null(strstr(setting(&replay, "worker", "about"), "ms a message"));
	assert_non_null(
		strstr(setting(&replay, "producer", "about"), "its clock, sends to worker"));
	assert_non_null(strstr(replay.text, "\"why_logdir\""));

	anonymous.options.settings.anonymize = true;
	replay_emit(&anonymous, &workload);
	assert_non_null(strstr(setting(&anonymous, "anon.a", "about"), "sends to anon.c"));
	assert_null(strstr(anonymous.text, "worker"));
}

static void a_what_if_changes_the_numbers_and_not_the_length(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_jobs(&workload, INT32_MAX);
	replay.options.what_ifs.rate = 2;
	replay_emit(&replay, &workload);
	assert_int_equal(sum_of(&replay, "producer", "timer"), 2500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steady_work_is_one_phase),
		cmocka_unit_test(a_rare_long_job_stays),
		cmocka_unit_test(tasks_say_what_they_do_and_for_whom),
		cmocka_unit_test(a_what_if_changes_the_numbers_and_not_the_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
