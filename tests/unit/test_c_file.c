// SPDX-License-Identifier: GPL-2.0-or-later
/* What only a C file can say. tests/live/emit_c.sh plays such files. */
#include "tests/unit/conversations.h"
#include "tests/unit/replay.h"

/* The steps of a task, up to their end. The caller frees them. */
static char *steps_in_c(struct workload *workload, const char *task)
{
	NEW_REPLAY(replay);
	const char *start;

	replay.options.settings.dialect = C_FILE;
	replay_emit(&replay, workload);
	start = strstr(replay.text, task);
	assert_non_null(start);
	return must_printf("%.*s", (int)(strstr(start, "{END") - start), start);
}

static double sum_after(const char *text, const char *before)
{
	double sum = 0;

	while ((text = strstr(text, before)))
		sum += strtod(text += strlen(before), NULL);
	return sum;
}

static size_t count_in(const char *text, const char *word)
{
	size_t count = 0;

	for (; (text = strstr(text, word)); text++)
		count++;
	return count;
}

/* "worker" does 300 µs a job, and then yields 20 times, `turn_us` apart, before it blocks. */
static void load_yielding_worker(struct workload *workload, double turn_us)
{
	struct sketch sketch = { 0 };
	uint32_t boss = sketch_thread(&sketch, "boss"), worker = sketch_thread(&sketch, "worker");

	for (int at = 1000; at < SECONDS(0.99); at += 5000) {
		struct slice *slice;

		sketch_tick(&sketch, boss, at, 100);
		slice = sketch_wake(&sketch, boss, worker, at + 90, 300);
		for (int turn = 0; turn < 20; turn++) {
			slice->ending = END_PREEMPTED;
			slice->yielded = true;
			slice = sketch_run(&sketch, worker, at + 390 + turn * turn_us, turn_us,
					   CAUSE_RESUMED);
		}
	}
	sketch_load(&sketch, SECONDS(0.995), workload);
}

static void yields_stay_between_pieces_of_work(void **state)
{
	AUTO_FREE char *steps = NULL;
	WORKLOAD(workload);

	load_yielding_worker(&workload, 100);
	steps = steps_in_c(&workload, "t1_worker[]");
	assert_non_null(strstr(steps, "{YIELD, 0}, {AGAIN"));
	assert_near(sum_after(steps, "{REPEAT, "), 19.5, 0.03);
	assert_near(sum_after(steps, "{WORK, ") / count_in(steps, "{WORK, "), 2300 / 21.0, 0.05);
}

/* Each takes 100 µs, of which blocking, waking and the message are the replay's own affair. */
static void a_message_has_its_work(void **state)
{
	AUTO_FREE char *steps = NULL;
	WORKLOAD(workload);

	load_open_service(&workload);
	steps = steps_in_c(&workload, "_server[]");
	assert_in_range(sum_after(steps, "{WORK, ") / count_in(steps, "{RECEIVE"), 70, 100);
}

static void a_file_holds_only_what_it_uses(void **state)
{
	static const char *const unused[] = { "epoll_wait", "cgroups_make", "pthread_mutex_lock",
					      "fork(",	    "socketpair",   "#if" };
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_pool(&workload, SECONDS(2));
	replay.options.settings.dialect = C_FILE;
	replay_emit(&replay, &workload);
	for (size_t i = 0; i < ARRAY_SIZE(unused); i++)
		assert_null(strstr(replay.text, unused[i]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(yields_stay_between_pieces_of_work),
		cmocka_unit_test(a_message_has_its_work),
		cmocka_unit_test(a_file_holds_only_what_it_uses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
