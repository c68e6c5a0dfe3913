// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/made_up_logs.h"

#include <math.h>

#include "core/statistics.h"
#include "replay/result_file.h"
#include "replay/verdict.h"
#include "report/results/results.h"

#define RESULT(name) CLEANUP(result_deinit) struct result name = empty_result()

static struct result empty_result(void)
{
	return (struct result){
		must_strdup("app.json"), must_strdup("requests"),      must_strdup("0"),
		.open_loop = true,	 .has_metric = { true, true }, .periodic = true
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

static void add_round(struct setting_result *setting, double throughput, double p99_ns)
{
	vec_push(&setting->rounds,
		 (struct score){ throughput,
				 { round(p99_ns / 2), p99_ns, 2 * p99_ns, 3 * p99_ns },
				 .units = 90,
				 .lost = 10,
				 .missed_deadlines = 9 });
}

/* Five rounds, 1% apart. */
static void add_steady(struct result *result, const char *name, double throughput, double p99_ns)
{
	struct setting_result *setting = add_setting(result, name);

	for (int i = -2; i <= 2; i++)
		add_round(setting, throughput * exp(0.01 * i), round(p99_ns * exp(0.01 * i)));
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

/* One that is sure. */
static struct error *regression(const struct result *result, double percent)
{
	bool is_sure;
	struct error *error = result_find_regression(result, percent, &is_sure);

	if (is_sure)
		return error;
	error_free(error);
	return NULL;
}

/* As run exits. */
static int status_under(const struct result *result, double percent)
{
	bool is_sure;
	struct error *error = result_find_regression(result, percent, &is_sure);
	int status = !error ? 0 : is_sure ? 3 : 125;

	error_free(error);
	return status;
}

static void a_change_has_its_interval_and_verdict(void **state)
{
	RESULT(result);
	const struct change *changes;

	add_steady(&result, "a", 1000, 1e6);
	add_steady(&result, "b", 800, 1.01e6);
	changes = result.settings.at[1].against_first;
	/* The standard error is 0.01, and t is 2.896 for 98% at 8 degrees of freedom. */
	assert_float_equal(changes[METRIC_THROUGHPUT].ratio, 0.8, 1e-6);
	assert_float_equal(changes[METRIC_THROUGHPUT].high, (0.8 * exp(0.02896)), 1e-4);
	assert_int_equal(changes[METRIC_THROUGHPUT].verdict, VERDICT_WORSE);
	assert_int_equal(changes[METRIC_P99].verdict, VERDICT_SAME);
	assert_fails(regression(&result, 17), "'b' loses at least 17.6%");
	assert_int_equal(status_under(&result, 18), 125);
	assert_int_equal(status_under(&result, 22), 125);
	assert_int_equal(status_under(&result, 23), 0);
	add_steady(&result, "c", 2000, 2e6);
	assert_int_equal(result.settings.at[2].against_first[METRIC_THROUGHPUT].verdict,
			 VERDICT_BETTER);
	assert_fails(regression(&result, 90), "'c' raises p99 by at least 9");
}

static double normal(unsigned short random[3])
{
	double radius = sqrt(-2 * log(1 - erand48(random)));

	return radius * cos(2 * M_PI * erand48(random));
}

struct simulation {
	int settings, rounds;
	double noise, loss; /* of the last setting */
	double wild;	    /* a factor on one round of the first or the last setting, or 0 */
	double stalls;	    /* the share of rounds whose p99 is 8 times as long */
	bool has_latency;
};

/* Counts the runs in which any setting differs; with a loss, those in which the last is worse.
 */
static int simulate(struct simulation simulation, int runs)
{
	unsigned short random[3] = { 1, 2, 3 };
	int found = 0;

	for (int run = 0; run < runs; run++) {
		RESULT(result);
		bool differs = false;

		result.has_metric[METRIC_P99] = simulation.has_latency;
		for (int i = 0; i < simulation.settings; i++) {
			struct setting_result *setting = add_setting(&result, "same");
			bool is_last = i + 1 == simulation.settings;

			for (int round = 0; round < simulation.rounds; round++) {
				double throughput = 1000 * exp(simulation.noise * normal(random)) *
						    (1 - is_last * simulation.loss);
				double p99_ns = 1e6 * exp(3 * simulation.noise * normal(random));
				bool is_wild =
					simulation.wild && !round && (run % 2 ? is_last : !i);

				add_round(setting,
					  is_wild ? throughput * simulation.wild : throughput,
					  p99_ns * (erand48(random) < simulation.stalls ? 8 : 1));
			}
		}
		result_summarise(&result);
		vec_each(setting, &result.settings)
			differs |= change_differs(&setting->against_first[0]) ||
				   change_differs(&setting->against_first[1]);
		found += simulation.loss ? vec_last(&result.settings)->against_first[0].verdict ==
						   VERDICT_WORSE
					 : differs;
	}
	return found;
}

static void equal_settings_seldom_differ(void **state)
{
	static const struct simulation cases[] = {
		{ 2, 2, 0.03 },
		{ 2, 3, 0.1, .has_latency = true },
		{ 2, 5, 0.03 },
		{ 2, 5, 0.03, .wild = 0.3 },
		{ 3, 12, 0.1, .stalls = 0.1, .has_latency = true },
		{ 9, 5, 0.03 },
		{ 9, 5, 0.03, .wild = 3, .stalls = 0.1, .has_latency = true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_in_range(simulate(cases[i], 3000), 1, 150);
}

static void a_tenth_is_found_despite_a_wild_round(void **state)
{
	static const double wilds[] = { 0, 0.1, 0.5, 2 };

	for (size_t i = 0; i < ARRAY_SIZE(wilds); i++) {
		assert_in_range(simulate((struct simulation){ 2, 5, 0.03, 0.1, wilds[i],
							      .has_latency = true },
					 1000),
				900, 1000);
		assert_in_range(simulate((struct simulation){ 9, 5, 0.03, 0.1, wilds[i] }, 1000),
				900, 1000);
	}
}

static void the_rounds_needed_see_the_change_in_four_runs_of_five(void **state)
{
	RESULT(result);
	uint32_t needed;

	result.has_metric[METRIC_P99] = false;
	result.margin = 0.01;
	add_steady(&result, "a", 1000, 1e6);
	add_steady(&result, "b", 985, 1e6);
	assert_int_equal(result.settings.at[1].against_first[0].verdict, VERDICT_INCONCLUSIVE);
	needed = result.settings.at[1].against_first[0].rounds_needed;
	assert_in_range(simulate((struct simulation){ 2, (int)needed, 0.0158, 0.015 }, 1000), 770,
			870);
}

static void one_round_hides_no_regression(void **state)
{
	RESULT(result);

	add_steady(&result, "a", 1000, 1e6);
	add_steady(&result, "b", 1000, 1e7);
	result.settings.at[1].rounds.at[2].latency_ns[LATENCY_P99] = 1e4;
	result_summarise(&result);
	assert_float_equal(result.settings.at[1].against_first[METRIC_P99].ratio, 10, 0.1);
	assert_int_equal(status_under(&result, 500), 3);
	/* Two of five are no accident. */
	result.settings.at[1].rounds.at[3].latency_ns[LATENCY_P99] = 1e4;
	result_summarise(&result);
	assert_int_equal(status_under(&result, 500), 125);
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
	assert_int_equal(status_under(&result, 0), 125);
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
	result_summarise(&old);
	assert_float_equal(old.settings.at[2].against_first[METRIC_THROUGHPUT].ratio, 0.1, 1e-6);
	assert_float_equal(old.settings.at[2].against_baseline[METRIC_THROUGHPUT].ratio, 1, 1e-6);
	assert_fails(regression(&old, 5), "'new: fast' loses");
}

static void other_work_gets_no_verdict(void **state)
{
	const char *const labels[] = { "old", "new" };
	RESULT(old);
	RESULT(new);

	add_steady(&old, "both", 1000, 1e6);
	add_steady(&old, "dropped", 1000, 1e6);
	add_steady(&new, "both", 1000, 1e6);
	new.calibration = 0.5;
	assert_fails(result_merge(&old, &new, labels, NULL), "different work");
	new.calibration = 0;
	*new.checksum = '1';
	assert_fails(result_merge(&old, &new, labels, NULL), "different files");
	*new.checksum = '0';
	assert_succeeds(result_merge(&old, &new, labels, NULL));
	result_summarise(&old);
	assert_int_equal(status_under(&old, 10), 125);
	old.settings.at[1].is_unpaired = false;
	assert_int_equal(status_under(&old, 10), 0);
	vec_each(round, &old.settings.at[2].rounds)
		round->foreign_share = 0.5;
	result_summarise(&old);
	assert_int_equal(status_under(&old, 10), 125);
}

static void a_replay_is_held_to_its_programs_changes(void **state)
{
	AUTO_FREE char *text = NULL;
	RESULT(program);
	RESULT(replay);

	program.is_program = true;
	program.has_metric[METRIC_P99] = false;
	for (int i = 0; i < 3; i++) {
		add_steady(&program, (const char *[]){ "base", "half", "double" }[i],
			   (double[]){ 10, 5, 20 }[i], 1e6);
		add_steady(&replay, (const char *[]){ "double", "base", "half" }[i],
			   (double[]){ 1100, 1000, 520 }[i], 1e6);
	}
	assert_succeeds(result_merge(&replay, &program, (const char *const[]){ "a", "b" }, NULL));
	result_summarise(&replay);
	text = print(results_text, &replay);
	assert_non_null(strstr(text, "half      -50.0%  -48.0%  agrees within 15%"));
	assert_non_null(strstr(text, "double   +100.0%  +10.0%  differs by -45.0%"));
	assert_int_equal(status_under(&replay, 15), 3);
}

static void the_explanation_names_the_cause(void **state)
{
	AUTO_FREE char *text = NULL, *page = NULL;
	RESULT(result);

	add_steady(&result, "a", 1000, 1e6);
	add_steady(&result, "b", 1000, 2e6);
	for (int i = 0; i < 2; i++) {
		vec_push(&result.settings.at[i].groups, { "accept", { 20e3, 5e3 + 30e3 * i } });
		vec_push(&result.settings.at[i].groups,
			 { "render", { 900e3, 40e3 + 310e3 * i, NAN, 1, 0.1 + 0.3 * i } });
		result.settings.at[i].cpus = 2 - i;
	}
	text = print(results_text, &result);
	page = print(results_html, &result);
	assert_non_null(strstr(
		text,
		"each request waits 310 us longer for a CPU in `render`, which is preempted 4 times as often: it has 1 CPU instead of 2"));
	assert_non_null(strstr(page, "<title>render: 350 us waiting for a CPU</title>"));
}

static void a_failed_setting_keeps_the_rest(void **state)
{
	CLEANUP(result_deinit) struct result copy = { 0 };
	AUTO_FREE char *json = NULL, *text = NULL;
	RESULT(result);

	setting_result_fail(add_setting(&result, "sweep"),
			    "'/home/me/bin/hog -x' and /tmp/app.c hung", true);
	add_steady(&result, "sweep", 1000, 1e6);
	add_steady(&result, "sweep", 2000, 9e6);
	for (int i = 0; i < 3; i++)
		result.settings.at[i].load = (double[]){ 4, 1, 2 }[i];
	json = print(result_file_write, &result);
	assert_succeeds(parse(&copy, json));
	text = print(results_text, &copy);
	assert_non_null(strstr(text, "sweep: overloaded: 'hog -x' and app.c hung"));
	assert_non_null(strstr(text, "takes off between load 1 and load 2"));
	assert_int_equal(status_under(&copy, 5), 125);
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
	assert_null(regression(&result, 5));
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
	assert_non_null(strstr(text, "throughput  the same within 5%"));
	assert_non_null(strstr(text, "p99 against load"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(t_matches_the_tables),
		cmocka_unit_test(a_change_has_its_interval_and_verdict),
		cmocka_unit_test(a_tenth_is_found_despite_a_wild_round),
		cmocka_unit_test(the_rounds_needed_see_the_change_in_four_runs_of_five),
		cmocka_unit_test(one_round_hides_no_regression),
		cmocka_unit_test(other_work_gets_no_verdict),
		cmocka_unit_test(a_replay_is_held_to_its_programs_changes),
		cmocka_unit_test(the_explanation_names_the_cause),
		cmocka_unit_test(a_failed_setting_keeps_the_rest),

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
