// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/made_up_logs.h"

#define TASKS(tasks) "{'tasks': {" tasks "}}"
#define TIMER(period) "'timer': {'ref': 'unique', 'period': " #period "}"

struct played {
	int64_t lines, units, work_us, paced_us;
};

static struct played play(const struct task_plan *task, int64_t most_lines)
{
	struct plan_cursor cursor = { .task = task };
	const struct plan_segment *segment;
	struct played played = { 0 };

	while (played.lines < most_lines && (segment = plan_next(&cursor))) {
		played.lines++;
		played.units += segment->units;
		for (uint32_t i = 0; i < segment->steps; i++) {
			const struct plan_step *step = &task->steps.at[segment->first_step + i];

			*(app_event_paces(step->event) ? &played.paced_us : &played.work_us) +=
				step->duration_us;
		}
	}
	return played;
}

static void regrouping_keeps_every_event_and_logs_rarely(void **state)
{
	MADE_UP(replay, TASKS("'a': {'loop': 6, 'phases': {'0': {'loop': 100003, 'run': 2, "
			      "'done': 3}, '1': {'loop': 7, 'run': 1}, '2': {'done': 1}}},"
			      "'b': {'loop': 3000, 'run': 1}"));
	struct played a = play(&replay.plan.tasks.at[0], INT64_MAX);
	struct played b = play(&replay.plan.tasks.at[1], INT64_MAX);

	assert_int_equal(a.work_us, 6 * (2 * 100003 + 7));
	assert_int_equal(a.units, 6 * (3 * 100003 + 1));
	assert_in_range(a.work_us / a.lines, 50, 2000);
	assert_int_equal(b.work_us, 3000);
	assert_int_equal(b.lines, 4);
}

static void dense_intervals_are_sampled(void **state)
{
	MADE_UP(replay, "{'wlsynth': {'unit': 'x', 'latency': true},"
			"'tasks': {'a': {'run': 5, 'done': 1}}}");
	const struct task_plan *task = &replay.plan.tasks.at[0];
	struct played played = play(task, 1000);

	assert_in_range(played.work_us / played.lines, 45, 60);
	assert_int_equal(played.work_us, 5 * played.units);
	assert_int_equal(task->segments.at[1].dones, 1);
}

/* rt-app would count each copy as one more thread to wait for. */
static void a_barrier_is_not_copied_for_a_count(void **state)
{
	MADE_UP(replay, TASKS("'a': {'phases': {'0': {'loop': 3, 'barrier': 'b', 'done': 1},"
			      "'1': {'run': 1}}}"));

	assert_int_equal(replay.plan.tasks.at[0].steps.len, 2);
	assert_int_equal(play(&replay.plan.tasks.at[0], 4).units, 3);
}

#define TIMED(tasks) "{'wlsynth': {'unit': 'x', 'latency': true}, 'tasks': {" tasks "}}"

static void each_timed_turn_has_its_own_barriers(void **state)
{
	MADE_UP(replay, TIMED("'a': {'phases': {'0': {'loop': 3, 'barrier': 'b', 'run': 99,"
			      "'done': 1, 'run1': 99, 'done1': 1}, '1': {'run': 1}}},"
			      "'b': {'phases': {'0': {'loop': 3, 'barrier': 'b'}}}"));
	const struct task_plan *a = &replay.plan.tasks.at[0], *b = &replay.plan.tasks.at[1];

	assert_int_equal(b->steps.len, 3);
	for (size_t turn = 0; turn < 3; turn++) {
		assert_int_equal(a->steps.at[3 * turn].barrier_turn, turn);
		assert_int_equal(b->steps.at[turn].barrier_turn, turn);
	}
	vec_each(segment, &a->segments)
		assert_in_range(segment->dones, 0, 1);
}

static void long_loops_of_barriers_shrink_in_proportion(void **state)
{
	MADE_UP(replay,
		TIMED("'a': {'loop': 1, 'phases': {'0': {'loop': 300000, 'barrier': 'b', 'done': 1},"
		      "'1': {'loop': 100000, 'sleep': 1}, '2': {'loop': 50, 'run': 1000}}},"
		      "'b': {'loop': 1, 'phases': {'0': {'loop': 300000, 'barrier': 'b'}}}"));
	struct played a = play(&replay.plan.tasks.at[0], INT64_MAX);

	assert_in_range(a.units, 1000, 10000);
	assert_int_equal(replay.plan.tasks.at[1].steps.len, a.units);
	assert_in_range(3 * a.paced_us, a.units - 2, a.units + 2);
	assert_int_equal(a.work_us, 50000);
}

static void load_scales_timers_and_sleeps_but_not_io(void **state)
{
	CLEANUP(made_up_deinit) struct made_up replay;
	struct played played;

	assert_succeeds(made_up_init(
		&replay,
		TASKS("'a': {'loop': 300, " TIMER(10) ", 'sleep': 7, 'sleep_io': 5, 'done': 1}"),
		3));
	played = play(&replay.plan.tasks.at[0], INT64_MAX);
	assert_in_range(played.paced_us, 1699, 1701);
	assert_int_equal(played.work_us, 1500);
}

static void a_file_without_timers_counts_bursts(void **state)
{
	MADE_UP(replay,
		"/* by hand */ {'tasks': {'off': {'instance': 0, 'run': 1}, // none\n"
		"'a': {'loop': 5, 'phases': {'0': {'loop': 4, 'run': 900,},},},},}\n// end");

	assert_string_equal(replay.app.unit, "bursts");
	assert_false(replay.app.has_latency);
	assert_int_equal(play(&replay.plan.tasks.at[0], INT64_MAX).units, 20);
}

#define EMITTED(tasks) "{'wlsynth': {'dialect': '1.0'}, 'tasks': {" tasks "}}"

static void an_emitted_file_counts_timers_only_if_they_bring_the_work(void **state)
{
	MADE_UP(paced, EMITTED("'a': {'instance': 2, " TIMER(9) ", 'run': 1}, 'b': {'sleep': 5}"));
	MADE_UP(busy, EMITTED("'a': {" TIMER(9) "}, 'b': {'instance': 2, 'sleep': 5, 'run': 1}"));
	MADE_UP(coupled,
		EMITTED("'a': {" TIMER(9) ", 'barrier': 'b'}, 'b': {'barrier': 'b', 'run': 1}"));
	MADE_UP(replied, EMITTED("'a': {" TIMER(9) ", 'sem_wait': 'q', 'run': 1}"));

	assert_string_equal(replied.app.unit, "bursts");
	assert_string_equal(paced.app.unit, "arrivals");
	assert_string_equal(busy.app.unit, "bursts");
	assert_string_equal(coupled.app.unit, "bursts");
}

static void faults_are_named(void **state)
{
	static const char *const cases[][2] = {
		{ "{\n'tasks': {\n'a' {}}}", "app.json, line 3: not valid JSON" },
		{ "{'tasks': {'a': {'run': 1}}\n", "line 1: not valid JSON: unexpected end" },
		{ TASKS("'a': {'run': 1}") "\n}", "line 2: not valid JSON: text after" },
		{ " \n", "is empty" },
		{ "#include <stdio.h>\nint main(void) {}", "is a C file" },
		{ "{'task': {}}", "no \"tasks\"" },
		{ TASKS(""), "no threads" },
		{ TASKS("'a': {'phases': {'p': {'run': 1.5}}}"), "task a: phase p: \"run\" takes" },
		{ TASKS("'a': {'run': 1, 'instance': '2'}"), "\"instance\" takes a whole number" },
		{ TASKS("'a': {'signal': 1}"), "\"signal\" takes a name" },
		{ TASKS("'a': {'timer': {}}"), "\"period\" takes" },
		{ TASKS("'a': {'rum': 1}"), "task a: it has no events" },
		{ TASKS("'a': {'fork': 'a'}"), "cannot be scored" },
		{ TASKS("'a/b': {'run': 1}"), "'/' cannot be in a name" },
		{ TASKS("'a': {'phases': {'p': {'loop': 2, 'barrier': 'b', " TIMER(
			  9) "},"
			     "'q': {'barrier': 'b'}}}"),
		  "phase p repeats a barrier out of step" },
		{ "{'wlsynth': {'unit': 'x'}, 'tasks': {'a': {'run': 1}}}", "nothing to count" },
		{ "{'wlsynth': {'unit': ''}, 'tasks': {'a': {'done': 1}}}", "\"unit\" takes" },
		{ "{'wlsynth': {'per_s': 'n/a'}, 'tasks': {'a': {'run': 1}}}", "\"per_s\" takes" },
		{ "{'global': {'calibration': 'x'}, 'tasks': {'a': {'run': 1}}}", "\"CPUn\"" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLEANUP(made_up_deinit) struct made_up replay;

		assert_fails(made_up_init(&replay, cases[i][0], 1), cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(regrouping_keeps_every_event_and_logs_rarely),
		cmocka_unit_test(dense_intervals_are_sampled),
		cmocka_unit_test(a_barrier_is_not_copied_for_a_count),
		cmocka_unit_test(each_timed_turn_has_its_own_barriers),
		cmocka_unit_test(long_loops_of_barriers_shrink_in_proportion),
		cmocka_unit_test(load_scales_timers_and_sleeps_but_not_io),
		cmocka_unit_test(a_file_without_timers_counts_bursts),
		cmocka_unit_test(an_emitted_file_counts_timers_only_if_they_bring_the_work),
		cmocka_unit_test(faults_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
