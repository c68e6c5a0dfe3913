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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_measure_has_its_defined_value),
		cmocka_unit_test(latency_is_shown_for_each_group),
		cmocka_unit_test(groups_pair_by_name_then_by_likeness),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
