// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/sketch.h"

#include <stdio.h>

enum {
	ROUNDS = 200,
	PERIOD = 5000
};

#define each_round(at) for (int(at) = 0; (at) < ROUNDS * PERIOD; (at) += PERIOD)

static void assert_groups_in(struct sketch *sketch, struct span span, const char *expected)
{
	CLEANUP(workload_deinit) struct workload workload;
	char found[512] = "";

	sketch_load_span(sketch, ROUNDS * PERIOD, span, &workload);
	vec_each(group, &workload.grouping.groups) {
		snprintf(found + strlen(found), sizeof(found) - strlen(found), "%s%s:%s:%zu",
			 *found ? " " : "", group->name, role_name(group->role),
			 group->threads.len);
	}
	assert_string_equal(found, expected);
}

static void assert_groups(struct sketch *sketch, const char *expected)
{
	assert_groups_in(sketch, WHOLE_TRACE, expected);
}

static void add_threads(struct sketch *sketch, const char *names)
{
	AUTO_FREE char *copy = must_strdup(names);

	for (char *rest = copy; rest;)
		sketch_thread(sketch, strsep(&rest, " "));
}

static void a_consumer_that_says_done_is_still_a_consumer(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "boss worker-0 worker-1 worker-2");
	each_round(at) {
		uint32_t worker = 1 + at / PERIOD % 3;

		sketch_tick(&sketch, 0, at, 50);
		sketch_wake(&sketch, 0, worker, at + 40, 500);
		sketch_wake(&sketch, worker, 0, at + 530, 20);
	}
	assert_groups(&sketch, "boss:producer:1 worker:consumer:3");
}

static void fork_join_needs_no_clock(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "omp omp omp omp");
	each_round(at) {
		sketch_wake(&sketch, 1 + at / PERIOD % 3, 0, at, 1600);
		for (uint32_t worker = 1; worker <= 3; worker++)
			sketch_wake(&sketch, 0, worker, at + 1590, 3400);
	}
	assert_groups(&sketch, "omp.a:producer:1 omp.b:consumer:3");
}

static void like_threads_are_told_apart_by_their_place(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "t t t t t");
	each_round(at) {
		sketch_tick(&sketch, 0, at, 100);
		for (uint32_t stage = 1; stage < 5; stage++)
			sketch_wake(&sketch, stage - 1, stage, at + 90 * stage, 100);
	}
	assert_groups(&sketch, "t.a:producer:1 t.b:stage:1 t.c:stage:1 t.d:stage:1 t.e:consumer:1");
}

static void fan_in_and_fan_out(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "left right hub disk net");
	each_round(at) {
		uint32_t source = at / PERIOD % 2;

		sketch_tick(&sketch, source, at, 100);
		sketch_wake(&sketch, source, 2, at + 90, 100);
		sketch_wake(&sketch, 2, 3, at + 150, 100);
		sketch_wake(&sketch, 2, 4, at + 180, 100);
	}
	assert_groups(
		&sketch,
		"left:producer:1 right:producer:1 hub:stage:1 disk:consumer:1 net:consumer:1");
}

static void a_ring_starts_where_its_clock_is(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "last first middle");
	each_round(at) {
		sketch_tick(&sketch, 1, at, 100);
		sketch_wake(&sketch, 1, 2, at + 90, 100);
		sketch_wake(&sketch, 2, 0, at + 180, 100);
		sketch_wake(&sketch, 0, 1, at + 270, 100);
	}
	assert_groups(&sketch, "last:consumer:1 first:producer:1 middle:stage:1");
}

static void equals_that_wake_each_other_are_mutual(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "ping pong");
	each_round(at) {
		sketch_wake(&sketch, 1, 0, at, 2500);
		sketch_wake(&sketch, 0, 1, at + 2500, 2499);
	}
	assert_groups(&sketch, "ping:mutual:1 pong:mutual:1");
}

static void a_pool_spans_processes(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "httpd httpd httpd");
	vec_each(thread, &sketch.threads)
		thread->tgid = thread->tid;
	each_round(at) {
		sketch_run(&sketch, 0, at, 300, CAUSE_OUTSIDE);
		sketch_wake(&sketch, 0, 1 + at / PERIOD % 2, at + 250, 400)->via = VIA_PIPE;
	}
	assert_groups(&sketch, "httpd.a:producer:1 httpd.b:consumer:2");
}

static void a_lock_is_not_a_pipeline(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "holder waiter");
	each_round(at) {
		sketch_tick(&sketch, 0, at, 500);
		sketch_tick(&sketch, 1, at + 100, 50);
		if (at / PERIOD % 2)
			sketch_wake(&sketch, 0, 1, at + 490, 200)->wait = WAIT_LOCK;
	}
	assert_groups(&sketch, "holder:periodic:1 waiter:periodic:1");
}

static void threads_without_edges(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "main tick tick net hog");
	sketch_run(&sketch, 0, 0, 200, CAUSE_UNKNOWN);
	sketch_wake(&sketch, 0, 1, 100, 20);
	sketch_run(&sketch, 4, 0, ROUNDS * PERIOD, CAUSE_UNKNOWN)->ending = END_RUNNING;
	each_round(at) {
		sketch_tick(&sketch, 1, at + 500, 100);
		if (at / PERIOD % 4 == 0)
			sketch_tick(&sketch, 2, at, 100);
		sketch_run(&sketch, 3, at + 4000 * sketch_random(&sketch), 100, CAUSE_OUTSIDE);
	}
	assert_groups(
		&sketch,
		"main:idle:1 tick.a:periodic:1 tick.b:periodic:1 net:independent:1 hog:independent:1");
}

static void a_few_wakeups_that_weigh_are_not_idleness(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "ticker binder watchdog");
	each_round(at)
		sketch_tick(&sketch, 0, at, 500);
	sketch_run(&sketch, 1, 1000, 3000, CAUSE_OUTSIDE);
	sketch_run(&sketch, 2, 1000, 100, CAUSE_OUTSIDE);
	assert_groups(&sketch, "ticker:periodic:1 binder:independent:1 watchdog:idle:1");
}

/* The first worker rests in the second half, and a helper has ended by then. */
static struct sketch *sketch_server(struct sketch *sketch)
{
	*sketch = (struct sketch){ 0 };
	add_threads(sketch, "srv srv srv srv srv srv");
	sketch_run(sketch, 1, 0, 50, CAUSE_UNKNOWN)->ending = END_EXIT;
	each_round(at) {
		uint32_t worker =
			at < SECONDS(0.5) && at / PERIOD % 2 ? 0 : 4 + at / PERIOD / 2 % 2;

		sketch_tick(sketch, 2, at, 20);
		sketch_wake(sketch, 2, worker, at + 10, 900);
	}
	return sketch;
}

static void a_name_means_the_same_threads_in_every_span(void **state)
{
	struct sketch sketch;

	assert_groups(sketch_server(&sketch),
		      "srv.a:consumer:3 srv.b:independent:1 srv.c:producer:1 srv.d:idle:1");
	assert_groups_in(sketch_server(&sketch), (struct span){ US(SECONDS(0.6)), NS_PER_S },
			 "srv.a:consumer:3 srv.c:producer:1 srv.d:idle:1");
}

static void a_brief_program_keeps_its_groups_in_its_own_span(void **state)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "job job job");
	for (int at = 0; at < SECONDS(0.2); at += 1000) {
		sketch_tick(&sketch, 0, at, 20);
		sketch_wake(&sketch, 0, 1 + at / 1000 % 2, at + 10, 500);
	}
	for (uint32_t id = 0; id < 3; id++)
		sketch_run(&sketch, id, SECONDS(0.2), 10, CAUSE_OUTSIDE)->ending = END_EXIT;
	assert_groups_in(&sketch, (struct span){ 0, US(SECONDS(0.2)) },
			 "job.a:producer:1 job.b:consumer:2");
}

/* Two pools of four, the second of which is woken in one round out of `seldom`. */
static void assert_pools(int seldom, const char *expected)
{
	struct sketch sketch = { 0 };

	add_threads(&sketch, "loop node node node node node node node node");
	each_round(at) {
		uint32_t round = at / PERIOD, word = round / 4 % 2 * 4;

		sketch_tick(&sketch, 0, at, 50);
		sketch_wake(&sketch, 0, 1 + round % 4, at + 20, round % 4 ? 900 : 100)->object =
			0x1028 + word;
		if (round % seldom == 0)
			sketch_wake(&sketch, 0, 5 + round / seldom % 4, at + 40, 700)->object =
				0x2028 + word;
	}
	assert_groups(&sketch, expected);
}

static void pools_are_told_apart_by_their_condition_variables(void **state)
{
	assert_pools(5, "loop:producer:1 node.a:consumer:4 node.b:consumer:4");
}

static void like_pools_are_one_group(void **state)
{
	assert_pools(1, "loop:producer:1 node:consumer:8");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_means_the_same_threads_in_every_span),
		cmocka_unit_test(a_brief_program_keeps_its_groups_in_its_own_span),
		cmocka_unit_test(pools_are_told_apart_by_their_condition_variables),
		cmocka_unit_test(like_pools_are_one_group),
		cmocka_unit_test(a_few_wakeups_that_weigh_are_not_idleness),
		cmocka_unit_test(a_consumer_that_says_done_is_still_a_consumer),
		cmocka_unit_test(fork_join_needs_no_clock),
		cmocka_unit_test(like_threads_are_told_apart_by_their_place),
		cmocka_unit_test(fan_in_and_fan_out),
		cmocka_unit_test(a_ring_starts_where_its_clock_is),
		cmocka_unit_test(equals_that_wake_each_other_are_mutual),
		cmocka_unit_test(a_pool_spans_processes),
		cmocka_unit_test(a_lock_is_not_a_pipeline),
		cmocka_unit_test(threads_without_edges),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
