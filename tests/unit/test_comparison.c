// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/sketch.h"

#include "model/metrics/comparison.h"

struct ticker {
	const char *name;
	int period, work, latency;
};

static void observe_tickers(struct observation *observation, const struct ticker *tickers)
{
	CLEANUP(workload_deinit) struct workload workload;
	struct sketch sketch = { 0 };

	for (; tickers->name; tickers++) {
		uint32_t id = sketch_thread(&sketch, tickers->name);

		for (int at = 0; at < SECONDS(1); at += tickers->period)
			sketch_tick(&sketch, id, at + tickers->latency, tickers->work)->ready_ns =
				US(at);
	}
	sketch_load(&sketch, SECONDS(1), &workload);
	observe_workload(observation, &workload, workload.summary.span);
}

#define OBSERVE(name, ...)                                                                         \
	CLEANUP(observation_deinit) struct observation name;                                       \
	observe_tickers(&(name), (struct ticker[]){ __VA_ARGS__, { 0 } })

static void each_measure_has_its_defined_value(void **state)
{
	OBSERVE(a, { "tick", 1000, 100, 0 });
	OBSERVE(b, { "tick", 2000, 400, 0 });
	struct distance distance = profile_distance(&a.profile, &b.profile);

	assert_near(distance.by_measure[MEASURE_CPU], 0.5, 0.01);
	assert_near(distance.by_measure[MEASURE_WAKES], 0.5, 0.01);
	assert_true(distance.by_measure[MEASURE_PEERS] == 0);
	assert_near(distance.by_measure[MEASURE_BURSTS], 0.75, 0.01);
	assert_near(distance.by_measure[MEASURE_RUNNABLE], 0.1, 0.02);
	assert_near(distance.mean, 0.37, 0.01);
	assert_true(profile_distance(&a.profile, &a.profile).mean < 1e-9);
}

static void latency_is_shown_for_each_group(void **state)
{
	OBSERVE(seen, { "quick", 1000, 100, 5 }, { "slow", 2000, 100, 700 });

	assert_near(histogram_quantile(&seen.groups.at[0].latencies, 0.99), US(5), 0.01);
	assert_int_equal(seen.groups.at[1].latencies.max, US(700));
	assert_near(outcome_rate(&seen, &seen.groups.at[1]), 500, 0.01);
	assert_near(outcome_utilisation(&seen, &seen.groups.at[1]), 0.05, 0.01);
}

static void groups_pair_by_name_then_by_likeness(void **state)
{
	OBSERVE(a, { "same", 1000, 100, 0 }, { "old", 5000, 900, 0 }, { "gone", 100000, 10, 0 });
	OBSERVE(b, { "new", 5000, 800, 0 }, { "twin", 1000, 100, 0 }, { "same", 9000, 20, 0 });
	CLEANUP(comparison_deinit) struct comparison comparison;
	const struct pairing *pairs;

	comparison_init(&comparison, &a, &b);
	pairs = comparison.pairings.at;
	assert_int_equal(comparison.pairings.len, 4);
	assert_string_equal(pairs[0].sides[1]->name, "same");
	assert_string_equal(pairs[1].sides[1]->name, "new");
	assert_null(pairs[2].sides[1]);
	assert_null(pairs[3].sides[0]);
	assert_string_equal(pairing_name(&pairs[3]), "twin");
}

/* As "a=b", or "a=" for one without a partner. */
static void assert_pairs(const struct observation *a, const struct observation *b,
			 const char *expected)
{
	CLEANUP(comparison_deinit) struct comparison comparison;
	char found[256] = "";

	comparison_init(&comparison, a, b);
	vec_each(pairing, &comparison.pairings) {
		snprintf(found + strlen(found), sizeof(found) - strlen(found), "%s%s=%s",
			 *found ? " " : "", pairing->sides[0] ? pairing->sides[0]->name : "",
			 pairing->sides[1] ? pairing->sides[1]->name : "");
	}
	assert_string_equal(found, expected);
}

static void namesakes_pair_by_behaviour_under_another_load(void **state)
{
	OBSERVE(a, { "srv", 1000, 400, 0 }, { "srv", 900000, 5, 0 }, { "srv", 5000, 20, 0 });
	OBSERVE(b, { "srv", 900000, 5, 0 }, { "srv", 25000, 20, 0 }, { "srv", 5000, 400, 0 });

	assert_pairs(&a, &b, "srv.a=srv.c srv.b=srv.a srv.c=srv.b");
}

static void a_busy_group_is_not_paired_with_an_idle_namesake(void **state)
{
	OBSERVE(a, { "srv", 1000, 400, 0 }, { "srv", 5000, 20, 0 });
	OBSERVE(b, { "srv", 900000, 5, 0 }, { "srv", 1000, 400, 0 });
	OBSERVE(alone, { "srv", 1000, 400, 0 });

	assert_pairs(&alone, &b, "srv=srv.b =srv.a");
	b.has_own_names = false; /* a replay's names are its original's, however it behaves */
	assert_pairs(&a, &b, "srv.a=srv.a srv.b=srv.b");
}

/* Five threads that do the same, one after another in this order. */
static void observe_pipeline(struct observation *observation, const uint32_t order[5])
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload);

	for (int i = 0; i < 5; i++)
		sketch_thread(&sketch, "t");
	for (int at = 0; at < SECONDS(0.2); at += 1000) {
		sketch_tick(&sketch, order[0], at, 100);
		for (int i = 1; i < 5; i++)
			sketch_wake(&sketch, order[i - 1], order[i], at + 90 * i, 100);
	}
	sketch_load(&sketch, SECONDS(0.2), &workload);
	observe_workload(observation, &workload, workload.summary.span);
}

static void like_namesakes_pair_by_their_place(void **state)
{
	CLEANUP(observation_deinit) struct observation a;
	CLEANUP(observation_deinit) struct observation b;

	observe_pipeline(&a, (const uint32_t[]){ 0, 1, 2, 3, 4 });
	observe_pipeline(&b, (const uint32_t[]){ 4, 3, 1, 2, 0 });
	assert_pairs(&a, &b, "t.a=t.e t.b=t.d t.c=t.b t.d=t.c t.e=t.a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(namesakes_pair_by_behaviour_under_another_load),
		cmocka_unit_test(a_busy_group_is_not_paired_with_an_idle_namesake),
		cmocka_unit_test(like_namesakes_pair_by_their_place),
		cmocka_unit_test(each_measure_has_its_defined_value),
		cmocka_unit_test(latency_is_shown_for_each_group),
		cmocka_unit_test(groups_pair_by_name_then_by_likeness),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
