// SPDX-License-Identifier: GPL-2.0-or-later
/* What only a C file can say. tests/live/emit_c.sh plays such files. */
#include "tests/unit/conversations.h"
#include "tests/unit/replay.h"

/* Returns the workload's part of the text. The caller frees it. */
static char *emit_c(struct workload *workload)
{
	struct emit_options options = replay_defaults();
	CLEANUP(emitted_deinit) struct emitted emitted = { 0 };
	const char *start;

	options.settings.dialect = dialect_named("c");
	options.settings.duration_s = 1;
	assert_ok(emit(&emitted, workload, &options));
	start = strstr(emitted.text, "Each task's inbox");
	return must_printf("%.*s", (int)(strstr(start, "All that follows") - start), start);
}

static double number_after(const char *text, const char *before)
{
	const char *found = strstr(text, before);

	if (!found)
		fail_msg("'%s' is not in: %s", before, text);
	return found ? strtod(found + strlen(before), NULL) : 0;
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

static void quick_yields_before_a_block_are_a_wait(void **state)
{
	AUTO_FREE char *text = NULL;
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_yielding_worker(&workload, 10);
	text = emit_c(&workload);
	assert_near(number_after(text, "spin_for(q1_worker, "), 200, 0.05);
	assert_near(number_after(strstr(text, "void t1_worker"), "work_yielding("), 300, 0.1);

	replay_emit(&replay, &workload);
	assert_near(mean_of(&replay, "worker", "run"), 500, 0.05);
}

static void yields_between_pieces_of_work_stay_there(void **state)
{
	AUTO_FREE char *text = NULL;
	WORKLOAD(workload);

	load_yielding_worker(&workload, 100);
	text = emit_c(&workload);
	assert_null(strstr(text, "spin_for"));
	assert_near(number_after(text, "work_yielding("), 2300, 0.05);
	assert_int_equal(number_after(strstr(text, "work_yielding("), ", "), 20);
}

static void a_message_draws_its_work(void **state)
{
	AUTO_FREE char *text = NULL;
	const char *server;
	WORKLOAD(workload);

	load_open_service(&workload);
	text = emit_c(&workload);
	server = strstr(text, "/* server");
	assert_non_null(strstr(server, "work(draw(work_us));"));
	/* Each takes 100 µs, of which blocking and waking are the replay's own affair. */
	assert_in_range(number_after(server, "{ 0.5, "), 75, 100);
	assert_near(number_after(server, "{ 1, "), number_after(server, "{ 0.5, "), 0.02);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quick_yields_before_a_block_are_a_wait),
		cmocka_unit_test(yields_between_pieces_of_work_stay_there),
		cmocka_unit_test(a_message_draws_its_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
