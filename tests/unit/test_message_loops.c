// SPDX-License-Identifier: GPL-2.0-or-later
/* A replay of messages goes as fast as its work allows, in either dialect. */
#include "tests/unit/conversations.h"
#include "tests/unit/replay.h"

struct trial {
	uint32_t cpus;
	double scale_work, scale_rate;
	size_t max_size;
	struct thread_count resized;
};

static double units_per_s(struct workload *workload, const struct dialect *dialect,
			  struct trial trial)
{
	NEW_REPLAY(replay);

	/* A dry run pays nothing to block and wake. */
	replay.options.cost_scale = 0;
	replay.options.settings.dialect = dialect;
	replay.options.what_ifs.work = trial.scale_work ?: 1;
	replay.options.what_ifs.rate = trial.scale_rate ?: 1;
	replay.options.max_size = trial.max_size ?: replay.options.max_size;
	if (trial.resized.threads)
		vec_push(&replay.options.what_ifs.threads, trial.resized);
	replay_emit(&replay, workload);
	assert_true(strlen(replay.text) <= replay.options.max_size);
	return replay_pace(&replay, trial.cpus).units_per_s;
}

static void assert_rate(struct workload *workload, struct trial trial, double per_s)
{
	assert_near(units_per_s(workload, RTAPP_UPSTREAM, trial), per_s, 0.1);
	assert_near(units_per_s(workload, RTAPP_1_0, trial), per_s, 0.1);
}

/* In the trace the two threads took turns, as on one CPU. */
static void a_closed_loop_goes_as_fast_as_it_is_let(void **state)
{
	WORKLOAD(workload);

	load_closed_service(&workload, (struct service){ .connections = 8, .round_trips = 1 });
	assert_rate(&workload, (struct trial){ .cpus = 1 }, 1e6 / 150);
	assert_rate(&workload, (struct trial){ .cpus = 2 }, 1e6 / 100);
	assert_rate(&workload, (struct trial){ .cpus = 1, .scale_work = 2 }, 1e6 / 300);
	assert_rate(&workload, (struct trial){ .cpus = 1, .max_size = 4000 }, 1e6 / 150);
	assert_rate(&workload, (struct trial){ .cpus = 8, .resized = { "server", 4 } }, 1e6 / 50);
}

static void a_pool_too_large_to_write_out_shares_a_queue(void **state)
{
	struct trial trial = { .cpus = 8, .resized = { "server", 500 } };
	WORKLOAD(workload);

	load_closed_service(&workload, (struct service){ .connections = 8, .round_trips = 1 });
	assert_near(units_per_s(&workload, RTAPP_UPSTREAM, trial), 1e6 / 50, 0.1);
}

static void one_request_in_flight_gains_nothing_from_more_cpus(void **state)
{
	WORKLOAD(workload);

	load_closed_service(&workload, (struct service){ .connections = 1, .round_trips = 3 });
	assert_rate(&workload, (struct trial){ .cpus = 2 }, 1e6 / 150 / 3);
}

static void an_open_loop_keeps_its_arrivals_until_it_is_overloaded(void **state)
{
	WORKLOAD(workload);

	load_open_service(&workload);
	assert_rate(&workload, (struct trial){ .cpus = 1 }, 250);
	assert_rate(&workload, (struct trial){ .cpus = 2, .scale_work = 3 }, 250);
	assert_rate(&workload, (struct trial){ .cpus = 2, .scale_rate = 2 }, 500);
	assert_near(units_per_s(&workload, RTAPP_UPSTREAM,
				(struct trial){ .cpus = 1, .scale_work = 30 }),
		    1e6 / 380 / 30, 0.1);
}

static void a_pipeline_goes_at_the_pace_of_its_slowest_stage(void **state)
{
	WORKLOAD(workload);

	load_pipeline(&workload);
	assert_near(units_per_s(&workload, RTAPP_UPSTREAM, (struct trial){ .cpus = 3 }), 4e6 / 1200,
		    0.1);
	assert_near(units_per_s(&workload, RTAPP_UPSTREAM, (struct trial){ .cpus = 1 }), 4e6 / 2100,
		    0.1);
}

static void a_pipeline_without_queues_still_counts_its_messages(void **state)
{
	WORKLOAD(workload);

	load_pipeline(&workload);
	assert_near(units_per_s(&workload, RTAPP_1_0, (struct trial){ .cpus = 1 }), 4e6 / 2100,
		    0.1);
}

/* Every fourth job arrives while the one before is under way, and so wakes nobody. */
static void an_item_that_woke_nobody_is_queued_too(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t feeder = sketch_thread(&sketch, "feeder"),
		 worker = sketch_thread(&sketch, "worker");
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	for (int job = 0, at = 0; at < SECONDS(1); job++) {
		sketch_tick(&sketch, feeder, at, 20);
		if (job % 4 < 3)
			sketch_wake(&sketch, feeder, worker, at + 19, job % 4 == 2 ? 2000 : 1000);
		at += job % 4 == 2 ? 500 : 3000 + (int)(3000 * sketch_random(&sketch));
	}
	sketch_load(&sketch, SECONDS(1.01), &workload);
	replay.options.settings.dialect = RTAPP_UPSTREAM;
	replay_emit(&replay, &workload);
	assert_near(mean_of(&replay, "worker", "run"), 1000, 0.1);
	assert_non_null(strstr(replay.text, "sem_post_arrival"));
}

/* The client's pauses take 20 µs, which is less than any sleep. */
static void a_server_without_its_client_is_as_busy_as_it_was(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_closed_service(
		&workload,
		(struct service){ .connections = 1, .round_trips = 1, .hides_client = true });
	replay_emit(&replay, &workload);
	assert_int_equal(workload.unit.loop, LOOP_CLOSED);
	assert_near(replay_pace(&replay, 1).units_per_s, 1e6 / 120, 0.1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_closed_loop_goes_as_fast_as_it_is_let),
		cmocka_unit_test(a_pool_too_large_to_write_out_shares_a_queue),
		cmocka_unit_test(one_request_in_flight_gains_nothing_from_more_cpus),
		cmocka_unit_test(an_open_loop_keeps_its_arrivals_until_it_is_overloaded),
		cmocka_unit_test(a_pipeline_goes_at_the_pace_of_its_slowest_stage),
		cmocka_unit_test(a_pipeline_without_queues_still_counts_its_messages),
		cmocka_unit_test(an_item_that_woke_nobody_is_queued_too),
		cmocka_unit_test(a_server_without_its_client_is_as_busy_as_it_was),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
