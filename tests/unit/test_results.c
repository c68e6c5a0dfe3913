// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/made_up_logs.h"

#include <math.h>

#include "core/statistics.h"
#include "replay/result_file.h"
#include "report/results/results.h"

#define RESULT(name) CLEANUP(result_deinit) struct result name = empty_result()

static struct result empty_result(void)
{
	return (struct result){
		must_strdup("app.json"), must_strdup("requests"), must_strdup("0"),
		.open_loop = true,	 .has_latency = true,	  .periodic = true
	};
}

static struct setting_result *add_setting(struct result *result, const char *name)
{
	return vec_push(&result->settings,
			(struct setting_result){ must_strdup(name), must_strdup("6.12"),
						 must_strdup("built-in"),
						 .series = must_strdup(name),
						 .baseline = result->settings.len ? 0 : NONE });
}

static void add_round(struct setting_result *setting, double throughput, int64_t p99_ns)
{
	vec_push(&setting->rounds, (struct score){ throughput,
						   { p99_ns / 2, p99_ns, 2 * p99_ns, 3 * p99_ns },
						   .units = 90,
						   .lost = 10,
						   .missed_deadlines = 9 });
}

/* Five rounds, 1% apart. */
static void add_steady(struct result *result, const char *name, double throughput, double p99_ns)
{
	struct setting_result *setting = add_setting(result, name);

	for (int i = -2; i <= 2; i++)
		add_round(setting, throughput * exp(0.01 * i), llround(p99_ns * exp(0.01 * i)));
	result_summarise(result);
}

static char *print(void (*printer)(FILE *, const struct result *), const struct result *result)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	printer(out, result);
	fclose(out);
	return text;
}

static void t_matches_the_tables(void **state)
{
	assert_float_equal(student_t_critical(0.95, 1), 12.706, 0.001);
	assert_float_equal(student_t_critical(0.95, 4), 2.776, 0.001);
	assert_float_equal(student_t_critical(0.975, 8), 2.752, 0.001);
	assert_float_equal(student_t_critical(0.99, 30), 2.750, 0.001);
	assert_float_equal(student_t_critical(0.95, 1000), 1.962, 0.001);
}

static void a_change_has_its_interval(void **state)
{
	RESULT(result);
	const struct change *changes;

	add_steady(&result, "a", 1000, 1e6);
	add_steady(&result, "b", 800, 1.01e6);
	changes = result.settings.at[1].against_first;
	/* The standard error is 0.01, at 8 degrees of freedom. */
	assert_float_equal(changes[METRIC_THROUGHPUT].ratio, 0.8, 1e-6);
	assert_float_equal(changes[METRIC_THROUGHPUT].high, (0.8 * exp(0.02752)), 1e-4);
	assert_true(changes[METRIC_THROUGHPUT].differs);
	assert_false(changes[METRIC_P99].differs);
	assert_int_equal(changes[METRIC_P99].rounds_needed, 27);
	assert_fails(result_find_regression(&result, 17), "'b' loses at least 17.8%");
	assert_null(result_find_regression(&result, 18));
	add_steady(&result, "c", 2000, 2e6);
	assert_fails(result_find_regression(&result, 94), "'c' raises p99 by at least 94.6%");
}

static double normal(unsigned short random[3])
{
	double radius = sqrt(-2 * log(1 - erand48(random)));

	return radius * cos(2 * M_PI * erand48(random));
}

static void equal_settings_seldom_differ(void **state)
{
	static const int round_counts[] = { 2, 3, 5, 12 };
	unsigned short random[3] = { 1, 2, 3 };

	for (size_t i = 0; i < ARRAY_SIZE(round_counts); i++) {
		int false_alarms = 0;

		for (int run = 0; run < 1000; run++) {
			RESULT(result);
			const struct change *changes;

			for (int side = 0; side < 2; side++) {
				struct setting_result *setting = add_setting(&result, "same");

				/* One round in ten meets a stall, which p99 feels. */
				for (int round = 0; round < round_counts[i]; round++) {
					double throughput = 1000 * exp(0.1 * normal(random));
					double p99_ns = 1e6 * exp(0.3 * normal(random));

					add_round(
						setting, throughput,
						llround(p99_ns * (erand48(random) < 0.1 ? 8 : 1)));
				}
			}
			result.settings.at[1].baseline = NONE;
			result_summarise(&result);
			changes = result.settings.at[1].against_first;
			false_alarms += changes[0].differs || changes[1].differs;
		}
		assert_in_range(false_alarms, 1, 70);
	}
}

static void one_round_gives_no_interval(void **state)
{
	RESULT(result);
	AUTO_FREE char *json = NULL;

	add_round(add_setting(&result, "a"), 1000, 1000);
	add_round(add_setting(&result, "b"), 10, 100000);
	result_summarise(&result);
	json = print(result_file_write, &result);
	assert_non_null(strstr(json, "\"ratio\": 0.010000"));
	assert_non_null(strstr(json, "\"low\": null"));
	assert_null(result_find_regression(&result, 0));
}

static struct error *parse(struct result *result, const char *text)
{
	CLEANUP(json_release) json_object *root = json_tokener_parse(text);

	return result_file_parse(result, root, "a.json");
}

static void a_result_survives_its_file(void **state)
{
	RESULT(result);
	CLEANUP(result_deinit) struct result copy = { 0 };
	AUTO_FREE char *json = NULL, *again = NULL;

	add_steady(&result, "a", 1000, 1e6);
	add_steady(&result, "b \"quoted\"", 800, 2e6);
	result.settings.at[1].load = 1.5;
	json = print(result_file_write, &result);
	assert_succeeds(parse(&copy, json));
	again = print(result_file_write, &copy);
	assert_string_equal(json, again);
	assert_non_null(strstr(json, "\"lost_share\": 0.100000"));
}

static void a_damaged_result_is_refused(void **state)
{
	static const char *const cases[][2] = {
		{ "{\"tasks\": {}}", "no result" },
		{ "{\"settings\": [7]}", "\"rounds\"" },
		{ "{\"settings\": [{\"rounds\": [{\"throughput\": -1}]}]}",
		  "\"throughput\" above" },
		{ "{\"latency_ns\": {}, \"settings\": [{\"rounds\": [{\"throughput\": 1}]}]}",
		  "p50" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLEANUP(result_deinit) struct result result = { 0 };

		assert_fails(parse(&result, cases[i][0]), cases[i][1]);
	}
}

static void merged_settings_meet_their_namesakes(void **state)
{
	RESULT(old);
	RESULT(new);

	add_steady(&old, "fast", 1000, 1e6);
	add_steady(&old, "slow", 100, 1e6);
	add_steady(&new, "slow", 100, 1e6);
	add_steady(&new, "fast", 500, 1e6);
	assert_succeeds(result_merge(&old, &new, (const char *const[]){ "old", "new" }, NULL));
	assert_float_equal(old.settings.at[2].against_first[METRIC_THROUGHPUT].ratio, 0.1, 1e-6);
	assert_float_equal(old.settings.at[2].against_baseline[METRIC_THROUGHPUT].ratio, 1, 1e-6);
	assert_fails(result_find_regression(&old, 5), "'new: fast' loses");
}

static void two_sweeps_meet_at_each_load(void **state)
{
	RESULT(result);

	for (int i = 0; i < 4; i++) {
		add_steady(&result, i < 2 ? "a" : "b", 1000, i % 2 ? 9e6 : 1e6);
		result.settings.at[i].load = 1 + i % 2;
		if (i == 1) {
			result_choose_baselines(&result);
			assert_int_equal(result.settings.at[1].baseline, 0);
		}
	}
	result_choose_baselines(&result);
	result_summarise(&result);
	assert_int_equal(result.settings.at[3].baseline, 1);
	assert_float_equal(result.settings.at[3].against_first[METRIC_P99].ratio, 9, 1e-3);
	assert_null(result_find_regression(&result, 5));
}

static void names_stay_text(void **state)
{
	RESULT(result);
	AUTO_FREE char *page = NULL, *text = NULL;

	add_steady(&result, "<script>\033[2J", 1000, 1e6);
	add_steady(&result, "</svg>\t&", 1000, 1e7);
	result.settings.at[0].load = 1;
	result.settings.at[1].load = 2;
	page = print(results_html, &result);
	text = print(results_text, &result);
	assert_null(strstr(page, "<script"));
	assert_non_null(strstr(page, ">&#60;/svg&#62;?&#38;</text>"));
	assert_null(strpbrk(text, "\033\t"));
	assert_non_null(strstr(text, "throughput  no difference"));
	assert_non_null(strstr(text, "p99 against load"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(t_matches_the_tables),
		cmocka_unit_test(a_change_has_its_interval),
		cmocka_unit_test(equal_settings_seldom_differ),
		cmocka_unit_test(one_round_gives_no_interval),
		cmocka_unit_test(a_result_survives_its_file),
		cmocka_unit_test(a_damaged_result_is_refused),
		cmocka_unit_test(merged_settings_meet_their_namesakes),
		cmocka_unit_test(two_sweeps_meet_at_each_load),
		cmocka_unit_test(names_stay_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
