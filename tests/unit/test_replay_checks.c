// SPDX-License-Identifier: GPL-2.0-or-later
/* A file's record and lines, herds, and the state of the machine. */
#include "tests/unit/sketch.h"

#include <unistd.h>

#include "replay/app_file.h"
#include "replay/foreign_load.h"
#include "replay/herds.h"
#include "replay/rtapp_program.h"
#include "report/results/replay_checks.h"

static void the_record_is_read_from_either_kind_of_file(void **state)
{
	static const char record[] =
		"{\"cpus\": 4, \"from_ns\": 5, \"to_ns\": 9, \"what_ifs\": {\"scale_rate\": 2},"
		"\"tasks\": {\"w\": {\"group\": 3}, \"w.x\": {}, \"w.\": {\"group\": 0}}}";
	static const char *const forms[] = { "{\"wlsynth\": {\"made\": %s}}",
					     "/*\n * made: %s\n */\n#include <a.h>",
					     "/*\r * made: %s\r */\r#include <a.h>" };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		AUTO_FREE char *text = must_printf(forms[i], record);
		CLEANUP(app_file_deinit) struct app_file file;

		assert_ok(app_file_parse(&file, text, "app"));
		assert_int_equal(file.provenance.cpus, 4);
		assert_int_equal(span_length(file.provenance.window), 4);
		assert_true(file.provenance.scale_rate == 2 && file.provenance.scale_work == 1);
		assert_int_equal(provenance_find_task(&file.provenance, "w-1")->group, 3);
		assert_int_equal(provenance_find_task(&file.provenance, "w.a")->group, 0);
		assert_int_equal(provenance_find_task(&file.provenance, "w.x-2")->group, NONE);
		assert_null(provenance_find_task(&file.provenance, "v"));
	}
}

static void a_garbled_record_says_nothing(void **state)
{
	CLEANUP(app_file_deinit) struct app_file file;

	assert_ok(app_file_parse(
		&file,
		"{\"wlsynth\": {\"made\": {\"cpus\": -1, \"kernel\": 6, \"from_ns\": 9, \"to_ns\": 5, \"tasks\": []}}}",
		"app"));
	assert_int_equal(file.provenance.cpus + span_length(file.provenance.window) +
				 file.provenance.tasks.len,
			 0);
	assert_string_equal(file.provenance.kernel, "");
}

static void keep_notice(void *context, enum notice_kind kind, enum error_code code,
			const char *message)
{
	fprintf(context, "%s\n", message);
}

static void expect_complaint(const char *task, const char *expected)
{
	AUTO_FREE char *text =
		must_printf("\xef\xbb\xbf{\"wlsynth\": {\"made\": {\"tasks\": {\"b\": {}}}},\r\n"
			    "\"tasks\": { /* \"b\": { */\n"
			    "\"a\": {\"why\": \"\\\"}\", \"phases\": {\"b\": {\"run\": 1}}},\n"
			    "\"b\":\n%s}}",
			    task);
	CLEANUP(app_file_deinit) struct app_file file;
	CLEANUP(app_deinit) struct app app = { 0 };
	char said[1000] = "";
	FILE *out = fmemopen(said, sizeof(said), "w");
	struct error *error;

	assert_ok(app_file_parse(&file, text, "app"));
	error = app_file_interpret(&file, &app);
	app_file_warn(&file, &app, &(struct notifier){ keep_notice, out });
	fputs(error ? error->message : "", out);
	fclose(out);
	error_free(error);
	assert_non_null(strstr(said, "byte-order mark"));
	if (!strstr(said, expected))
		fail_msg("'%s' is not in: %s", expected, said);
}

static void a_typo_gets_its_line(void **state)
{
	expect_complaint("{\"phases\": {\"b\": {\"sleep\": 1,\n\"run\": \"1O\"}}}",
			 "app, line 6: task b: phase b: \"run\" takes");
	expect_complaint("{\"run\": 1,\n\n\"instance\": -2}",
			 "app, line 7: task b: \"instance\" takes");
	expect_complaint("{\"run\": 1,\n\"slep\": 1}",
			 "app, line 6: task b: rt-app knows no \"slep\"");
	expect_complaint("3", "app, line 4: task b: it is not an object");
}

/* 100 sleepers with a period of 100 ms, `together` of which share each phase. */
static uint32_t herd_size_of_sleepers(int together)
{
	CLEANUP(workload_deinit) struct workload workload;
	struct sketch sketch = { 0 };
	AUTO_FREE uint32_t *sizes = NULL;
	uint32_t group_of[100] = { 0 };

	for (int i = 0; i < 100; i++)
		sketch_thread(&sketch, "sleeper");
	for (int turn = 0; turn < 1000; turn++)
		sketch_tick(&sketch, turn % 100, 1000 * (turn - turn % together) + turn % together,
			    1);
	sketch_load(&sketch, 1e6, &workload);
	sizes = herd_sizes(&workload.trace, workload.summary.span, NS_PER_MS, group_of, 1);
	assert_int_equal(sizes[0], sizes[1]);
	return sizes[0];
}

static void threads_that_wake_together_are_a_herd(void **state)
{
	assert_int_equal(herd_size_of_sleepers(1), 1);
	assert_int_equal(herd_size_of_sleepers(50), 50);
	assert_true(herd_is_new(1, 50, NS_PER_MS));
	assert_false(herd_is_new(40, 50, NS_PER_MS));
	assert_false(herd_is_new(1, 4, NS_PER_MS));
	assert_false(herd_is_new(2, 9, 16 * NS_PER_MS));
}

static void foreign_load_is_what_is_neither_idle_nor_ours(void **state)
{
	long second = sysconf(_SC_CLK_TCK);
	AUTO_FREE char *stat =
		must_printf("cpu  9 9 9 9 9 9 9 9\ncpu0 7 7 7 %ld %ld 0 0 %ld 7\n"
			    "cpu1 0 0 0 999 0 0 0 999\ncpu2 7 7 7 %ld 0 %ld 0 0\nintr 5",
			    3 * second, second, second, 4 * second, second);
	struct cpu_reading first = { .cpus = 2 }, last = { .at_ns = 10 * NS_PER_S,
							   .self_ns = NS_PER_S,
							   .children_ns = 4 * NS_PER_S };
	struct foreign_load load;
	cpu_set_t cpus = { 0 };

	CPU_SET(0, &cpus);
	CPU_SET(2, &cpus);
	cpu_reading_add_stat(&last, stat, &cpus);
	load = foreign_load_between(&first, &last);
	assert_float_equal(load.tasks, 0.5, 1e-6);
	assert_float_equal(load.stolen, 0.1, 1e-6);
	assert_true(foreign_load_disturbs(&load));
	last.children_ns += 5 * NS_PER_S;
	load = foreign_load_between(&first, &last);
	assert_false(foreign_load_disturbs(&load));
}

static void expect_state(struct conditions conditions, const char *name, const char *words)
{
	CLEANUP(json_release) json_object *root = json_object_new_object();
	struct replay_checks checks = { { &(struct herd){ "pool", 2, 300, NS_PER_MS }, 1, 1 },
					conditions };
	char said[1000] = "";
	FILE *out = fmemopen(said, sizeof(said), "w");

	checks.conditions.has_load = true;
	replay_checks_add_json(root, &checks);
	assert_string_equal(json_object_get_string(json_object_object_get(
				    json_object_object_get(root, "machine"), "state")),
			    name);
	replay_checks_text(out, &checks);
	fclose(out);
	assert_non_null(strstr(said, words));
	assert_non_null(strstr(said, "herd: 300 threads of pool"));
}

static void a_bad_moment_is_told_from_a_bad_file(void **state)
{
	expect_state((struct conditions){ .is_loaded = true }, "loaded", "a bad moment");
	expect_state((struct conditions){ .assumed_ns = 16, .before_ns = 16, .after_ns = 21 },
		     "unsteady", "a bad moment");
	expect_state((struct conditions){ .assumed_ns = 16, .before_ns = 22, .after_ns = 21 },
		     "miscalibrated", "calibration");
	expect_state((struct conditions){ .assumed_ns = 16, .before_ns = 16, .after_ns = 17 },
		     "quiet", "should repeat");
	expect_state((struct conditions){ .before_ns = 22, .after_ns = 21 }, "quiet",
		     "should repeat");
}

static void rtapp_gets_one_heap_whatever_the_user_has_set(void **state)
{
	AUTO_FREE char **environment = NULL;
	int settings = 0;

	setenv("MALLOC_ARENA_MAX", "8", 1);
	environment = rtapp_environment();
	for (char **variable = environment; *variable; variable++) {
		if (strstr(*variable, "MALLOC_ARENA_MAX=")) {
			assert_string_equal(*variable, "MALLOC_ARENA_MAX=1");
			settings++;
		}
	}
	assert_int_equal(settings, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_record_is_read_from_either_kind_of_file),
		cmocka_unit_test(a_garbled_record_says_nothing),
		cmocka_unit_test(a_typo_gets_its_line),
		cmocka_unit_test(threads_that_wake_together_are_a_herd),
		cmocka_unit_test(foreign_load_is_what_is_neither_idle_nor_ours),
		cmocka_unit_test(a_bad_moment_is_told_from_a_bad_file),
		cmocka_unit_test(rtapp_gets_one_heap_whatever_the_user_has_set),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
