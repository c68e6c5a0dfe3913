// SPDX-License-Identifier: GPL-2.0-or-later
/* What a trace's unit of work is found to be. */
#include "tests/unit/conversations.h"

static const char *path_name(const struct workload *workload, size_t position)
{
	assert_true(position < workload->unit.path.len);
	return workload->grouping.groups.at[workload->unit.path.at[position]].name;
}

static void requests_are_counted_although_few_of_them_wake(void **state)
{
	WORKLOAD(workload);

	load_closed_service(&workload, (struct service){ .connections = 8, .round_trips = 1 });
	assert_int_equal(workload.grouping.groups.at[0].role, ROLE_SERVER);
	assert_int_equal(workload.grouping.groups.at[1].role, ROLE_CLIENT);
	assert_int_equal(workload.unit.loop, LOOP_CLOSED);
	assert_int_equal(workload.unit.kind, UNIT_REQUESTS);
	assert_int_equal(workload.network.requests.clients, 8);
	assert_int_equal(workload.network.requests.round_trips, 1);
	assert_near(workload.unit.per_s, 1e6 / 150, 0.01);
	assert_near(histogram_quantile(&workload.unit.latencies, 0.5), US(1152), 0.02);
	assert_string_equal(path_name(&workload, 0), "client");
	assert_string_equal(path_name(&workload, 1), "server");
}

static void a_client_is_told_from_a_server_of_the_same_name(void **state)
{
	WORKLOAD(workload);

	load_closed_service(
		&workload,
		(struct service){ .connections = 1, .round_trips = 1, .shares_name = true });
	assert_int_equal(workload.grouping.groups.len, 2);
	assert_int_equal(workload.grouping.groups.at[0].role, ROLE_SERVER);
	assert_int_equal(workload.unit.kind, UNIT_REQUESTS);
}

static void a_transaction_has_several_round_trips(void **state)
{
	WORKLOAD(workload);

	load_closed_service(&workload, (struct service){ .connections = 2, .round_trips = 5 });
	assert_string_equal(workload.unit.name, "transactions");
	assert_int_equal(workload.network.requests.round_trips, 5);
	assert_near(workload.unit.per_s, 1e6 / 150 / 5, 0.01);
}

static void a_client_with_a_clock_makes_an_open_loop(void **state)
{
	WORKLOAD(workload);

	load_open_service(&workload);
	assert_int_equal(workload.unit.loop, LOOP_OPEN);
	assert_int_equal(workload.network.requests.round_trips, 3);
	assert_int_equal(workload.network.requests.clients, 2);
	assert_near(workload.unit.per_s, 250, 0.01);
	assert_near(histogram_quantile(&workload.unit.latencies, 0.5), US(342), 0.02);
}

static void an_outside_client_that_never_rests_makes_a_closed_loop(void **state)
{
	WORKLOAD(workload);

	load_closed_service(
		&workload,
		(struct service){ .connections = 1, .round_trips = 1, .hides_client = true });
	assert_true(workload.network.requests.are_from_outside);
	assert_int_equal(workload.grouping.groups.at[0].role, ROLE_SERVER);
	assert_near(workload.unit.per_s, 1e6 / 120, 0.01);
}

/* The server takes from 100 to 900 µs. */
static enum loop loop_of_outside_client(bool has_clock)
{
	struct sketch sketch = { 0 };
	uint32_t server = sketch_thread(&sketch, "server"), connection = sketch_connection(&sketch);
	WORKLOAD(workload);

	for (int at = 0; at < SECONDS(1) - 2000;) {
		int work = 100 + (int)(800 * sketch_random(&sketch));

		sketch_run(&sketch, server, at, work, CAUSE_OUTSIDE);
		sketch_receive(&sketch, server, at + 1, connection, 10);
		sketch_send(&sketch, server, at + work - 1, connection + 1, 10);
		at += has_clock ? 1500 : work + 1000;
	}
	sketch_load(&sketch, SECONDS(1), &workload);
	assert_int_equal(workload.unit.kind, UNIT_REQUESTS);
	return workload.unit.loop;
}

static void an_outside_clients_pauses_tell_its_loop(void **state)
{
	assert_int_equal(loop_of_outside_client(true), LOOP_OPEN);
	assert_int_equal(loop_of_outside_client(false), LOOP_CLOSED);
}

/* It works for a fifth of each interval, so its sleeps vary somewhat less than those do. */
static void a_busy_client_that_sleeps_until_its_next_arrival_keeps_a_clock(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t client = sketch_thread(&sketch, "client");
	WORKLOAD(workload);

	for (int at = 0, gap; at < SECONDS(1) - 6000; at += gap) {
		gap = 500 + (int)(5000 * sketch_random(&sketch));
		sketch_run(&sketch, client, at, gap / 5.0, CAUSE_TIMER);
	}
	sketch_load(&sketch, SECONDS(1), &workload);
	assert_true(thread_keeps_a_clock(&workload.summary.threads.at[client]));
}

static void a_pipeline_counts_what_its_source_writes(void **state)
{
	WORKLOAD(workload);

	load_pipeline(&workload);
	assert_int_equal(workload.unit.kind, UNIT_MESSAGES);
	assert_near(workload.unit.per_s, 2000, 0.01);
	assert_string_equal(path_name(&workload, 0), "source");
	assert_string_equal(path_name(&workload, 2), "sink");
	assert_int_equal(workload.grouping.groups.at[0].role, ROLE_PRODUCER);
	assert_int_equal(workload.grouping.groups.at[1].role, ROLE_STAGE);
	assert_int_equal(workload.grouping.groups.at[2].role, ROLE_CONSUMER);
}

static void without_hand_offs_the_unit_is_inferred(void **state)
{
	WORKLOAD(workload);

	load_pool(&workload, SECONDS(2));
	assert_int_equal(workload.unit.loop, LOOP_OPEN);
	assert_int_equal(workload.unit.kind, UNIT_VISITS);
	assert_false(workload.unit.is_periodic);
	assert_near(workload.unit.per_s, 1000, 0.05);
	assert_near(workload.unit.latencies.sum / workload.unit.latencies.count, US(250), 0.1);
}

static void a_poll_that_finds_nothing_is_no_unit(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t reader = sketch_thread(&sketch, "reader"),
		 encoder = sketch_thread(&sketch, "encoder");
	WORKLOAD(workload);

	for (int tick = 0; tick < 400; tick++) {
		sketch_tick(&sketch, reader, 10000 * tick, 20);
		if (tick % 4 == 0)
			sketch_wake(&sketch, reader, encoder, 10000 * tick + 10, 5000);
	}
	sketch_load(&sketch, SECONDS(4), &workload);
	assert_near(workload.unit.per_s, 25, 0.03);
}

/* The first thread wakes its three namesakes, works as they do, and is woken by one of them. */
static void a_teams_rounds_are_those_of_its_first_thread(void **state)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload);

	for (int i = 0; i < 4; i++) {
		sketch_thread(&sketch, "team");
		sketch.threads.at[i].tgid = sketch.threads.at[0].tid;
	}
	for (int round = 0; round < 1000; round++) {
		sketch_wake(&sketch, 1 + round % 3, 0, 1000 * round, 900);
		for (int i = 1; i < 4; i++)
			sketch_wake(&sketch, 0, i, 1000 * round + 10 * i, 970);
	}
	sketch_load(&sketch, SECONDS(1.001), &workload);
	assert_string_equal(workload.unit.name, "rounds");
	assert_near(workload.unit.per_s, 1000, 0.01);
}

static void a_thread_that_never_waits_is_counted_by_its_cpu_time(void **state)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload);

	sketch_run(&sketch, sketch_thread(&sketch, "hog"), 0, SECONDS(1), CAUSE_UNKNOWN);
	sketch_load(&sketch, SECONDS(1), &workload);
	assert_int_equal(workload.unit.kind, UNIT_WORK);
	assert_near(workload.unit.per_s, 1e6, 0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(requests_are_counted_although_few_of_them_wake),
		cmocka_unit_test(a_client_is_told_from_a_server_of_the_same_name),
		cmocka_unit_test(a_transaction_has_several_round_trips),
		cmocka_unit_test(a_client_with_a_clock_makes_an_open_loop),
		cmocka_unit_test(an_outside_client_that_never_rests_makes_a_closed_loop),
		cmocka_unit_test(an_outside_clients_pauses_tell_its_loop),
		cmocka_unit_test(a_busy_client_that_sleeps_until_its_next_arrival_keeps_a_clock),
		cmocka_unit_test(a_pipeline_counts_what_its_source_writes),
		cmocka_unit_test(without_hand_offs_the_unit_is_inferred),
		cmocka_unit_test(a_poll_that_finds_nothing_is_no_unit),
		cmocka_unit_test(a_teams_rounds_are_those_of_its_first_thread),
		cmocka_unit_test(a_thread_that_never_waits_is_counted_by_its_cpu_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
