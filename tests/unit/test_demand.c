// SPDX-License-Identifier: GPL-2.0-or-later
/* What a program demands must survive into its replay. */
#include "tests/unit/replay.h"

#include <math.h>

static void two_halves_replay_in_order(void **state)
{
	struct sketch sketch = { 0 };
	AUTO_VEC time_vec runs = { 0 };
	AUTO_VEC time_vec periods = { 0 };
	WORKLOAD(workload);
	NEW_REPLAY(replay);
	double at = 0, work[2] = { 0 };

	sketch_thread(&sketch, "changing");
	for (int i = 0; at < SECONDS(29.99); i++) {
		sketch_run(&sketch, 0, at,
			   (at < SECONDS(15) ? 100 : 2000) * (0.5 + sketch_random(&sketch)),
			   CAUSE_OUTSIDE);
		at += at < SECONDS(15) ? 1000 : 4000;
	}
	sketch_load(&sketch, SECONDS(30), &workload);
	replay_emit(&replay, &workload);
	replay_events(&replay, "changing", "run", &runs);
	replay_events(&replay, "changing", "timer", &periods);
	at = 0;
	for (size_t i = 0; i < MIN(runs.len, periods.len); at += periods.at[i++])
		work[at >= SECONDS(15)] += runs.at[i];
	assert_near(at, SECONDS(30), 0.01);
	assert_near(work[0] / SECONDS(15), 0.095, 0.1);
	assert_near(work[1] / SECONDS(15), 0.5, 0.03);
	assert_in_range(strlen(replay.text), 1, 64000);
}

static void a_rare_pause_stops_the_world_at_its_own_rate(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t mutator = sketch_thread(&sketch, "mutator"),
		 collector = sketch_thread(&sketch, "collector");
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	for (int second = 0; second < 20; second++) {
		for (int at = 0; at < 900000; at += 100)
			sketch_run(&sketch, mutator, SECONDS(second) + at, 40, CAUSE_OUTSIDE);
		sketch_wake(&sketch, mutator, collector, SECONDS(second) + 899930, 99000);
		sketch_wake(&sketch, collector, mutator, SECONDS(second) + 998900, 40);
	}
	sketch_load(&sketch, SECONDS(20), &workload);
	replay.options.settings.dialect = RTAPP_UPSTREAM;
	replay_emit(&replay, &workload);
	assert_near(sum_of(&replay, "mutator", "timer"), SECONDS(1), 0.05);
	assert_int_equal(count_of(&replay, "collector", "sem_wait"), 1);
	assert_int_equal(count_of(&replay, "mutator", "sem_wait"), 1);
	assert_near(sum_of(&replay, "collector", "run"), 99000, 0.05);
}

static void arrivals_keep_a_clock_and_sleeps_a_duration(void **state)
{
	static const char *const names[] = { "network", "disk", "napper", "pacer" };
	struct sketch sketch = { 0 };
	double next[4] = { 0 };
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	for (uint32_t id = 0; id < 4; id++) {
		sketch_thread(&sketch, names[id]);
		while (next[id] < SECONDS(1.99)) {
			double work = 100 + 400 * sketch_random(&sketch);

			sketch_run(&sketch, id, next[id], work,
				   id == 0   ? CAUSE_OUTSIDE
				   : id == 1 ? CAUSE_IO
					     : CAUSE_TIMER)
				->wait = WAIT_DURATION;
			next[id] += id == 3 ? 2000 : work + 1000;
		}
	}
	sketch_load(&sketch, SECONDS(2), &workload);
	replay_emit(&replay, &workload);
	assert_near(mean_of(&replay, "network", "timer"), 1300, 0.02);
	assert_near(mean_of(&replay, "disk", "sleep"), 950, 0.02);
	assert_near(mean_of(&replay, "napper", "sleep"), 950, 0.02);
	assert_near(mean_of(&replay, "pacer", "timer"), 2000, 0.02);
}

static void a_lock_is_contended_for(void **state)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	sketch_thread(&sketch, "holder");
	sketch_thread(&sketch, "waiter");
	for (int at = 0; at < SECONDS(2); at += 2000) {
		struct slice *slice;

		sketch_tick(&sketch, 0, at, 800);
		sketch_tick(&sketch, 1, at + 200, 100);
		slice = sketch_wake(&sketch, 0, 1, at + 700, 400);
		slice->wait = WAIT_LOCK;
		slice->object = 0x1000;
	}
	sketch_load(&sketch, SECONDS(2), &workload);
	replay_emit(&replay, &workload);
	assert_int_equal(count_of(&replay, "holder", "lock"), count_of(&replay, "holder", "timer"));
	assert_int_equal(count_of(&replay, "waiter", "lock"),
			 count_of(&replay, "waiter", "unlock"));
	assert_null(strstr(replay.text, "signal"));
	assert_null(strstr(replay.text, "barrier"));
}

static void short_lived_threads_keep_their_load(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t acceptor = sketch_thread(&sketch, "acceptor");
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	for (int at = 0; at < SECONDS(10); at += 2000) {
		uint32_t handler = sketch_thread(&sketch, "handler");
		struct slice *life;

		sketch.threads.at[handler].parent = acceptor;
		sketch.threads.at[handler].born = true;
		sketch.threads.at[handler].first_ns = US(at + 50);
		sketch_run(&sketch, acceptor, at, 60, CAUSE_OUTSIDE);
		life = sketch_wake(&sketch, acceptor, handler, at + 50,
				   500 + 1000 * sketch_random(&sketch));
		life->cause = CAUSE_BIRTH;
		life->ending = END_EXIT;
	}
	sketch_load(&sketch, SECONDS(10), &workload);
	assert_int_equal(workload.grouping.groups.len, 2);
	assert_int_equal(workload.grouping.groups.at[1].role, ROLE_CONSUMER);
	replay_emit(&replay, &workload);
	assert_in_range(strlen(replay.text), 1, 64000);
	assert_near(mean_of(&replay, "acceptor", "timer"), 2000, 0.02);
	assert_near(replay_pace(&replay, 2).units_per_s, 500, 0.02);
	assert_near(replay_pace(&replay, 2).load, 0.52, 0.06);
}

static void load_connections(struct workload *workload, uint32_t threads, bool alike)
{
	struct sketch sketch = { 0 };

	for (uint32_t id = 0; id < threads; id++) {
		char name[GROUP_NAME_SIZE] = "conn";

		if (!alike)
			name_add_letters(name, id);
		sketch_thread(&sketch, name);
		for (int at = 0; at < SECONDS(2); at += 100000)
			sketch_run(&sketch, id, at + 90000 * sketch_random(&sketch), 100,
				   CAUSE_OUTSIDE);
	}
	sketch_load(&sketch, SECONDS(2), workload);
}

static void a_thousand_connections_share_a_few_tasks_and_their_clocks(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_connections(&workload, 1000, true);
	replay_emit(&replay, &workload);
	assert_int_equal(workload.grouping.groups.len, 1);
	assert_in_range(replay.emitted.program.tasks.len, 1, MOST_STATIONS_IN_GROUP);
	assert_near(replay_pace(&replay, 2).units_per_s, 10000, 0.03);
	assert_null(strstr(replay.text, "unique"));
}

static void a_thousand_threads_that_wake_at_random_are_one_group(void **state)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload);

	for (uint32_t id = 0; id < 1000; id++) {
		sketch_thread(&sketch, "conn");
		for (double at = 0;
		     (at += 500 - 300000 * log(sketch_random(&sketch) + 1e-9)) < SECONDS(1.99);)
			sketch_run(&sketch, id, at, 100, CAUSE_OUTSIDE);
	}
	sketch_load(&sketch, SECONDS(2), &workload);
	assert_int_equal(workload.grouping.groups.len, 1);
}

static void the_size_limit_holds_or_is_said_not_to(void **state)
{
	WORKLOAD(pool);
	WORKLOAD(crowd);
	NEW_REPLAY(too_big);

	load_pool(&pool, SECONDS(20));
	for (size_t size = 2000; size < 300000; size *= 5) {
		NEW_REPLAY(replay);

		replay.options.max_size = size;
		replay_emit(&replay, &pool);
		assert_in_range(strlen(replay.text), 1000, size);
		assert_near(mean_of(&replay, "feeder", "timer"), 1000, 0.03);
	}
	load_connections(&crowd, 100, false);
	too_big.options.max_size = 2000;
	replay_emit(&too_big, &crowd);
	assert_true(too_big.has_code[ERROR_FILE_TOO_LARGE]);
}

/* The consumer's last wake-up before the hole ended is kept, but its producer's slice is not. */
static void a_hole_is_neither_sleep_nor_linked_across(void **state)
{
	struct sketch sketch = { .loss = { US(SECONDS(1)), US(SECONDS(3)), 4000 } };
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	sketch_thread(&sketch, "source");
	sketch_thread(&sketch, "sink");
	for (int at = 0; at < SECONDS(4); at += at == SECONDS(0.999) ? SECONDS(2.001) : 1000) {
		if (at != SECONDS(3))
			sketch_tick(&sketch, 0, at, 100)->after_hole = at == SECONDS(3.001);
		sketch_wake(&sketch, 0, 1, at + 90, 200);
	}
	sketch_load(&sketch, SECONDS(4), &workload);
	replay.options.exact = true;
	replay.options.settings.dialect = RTAPP_UPSTREAM;
	replay_emit(&replay, &workload);
	assert_near(sum_of(&replay, "source", "timer"), SECONDS(2), 0.01);
	assert_int_equal(count_of(&replay, "source", "sem_post"), 1999);
	assert_int_equal(count_of(&replay, "sink", "sem_wait"), 1999);
}

static void exact_follows_every_event_once(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);
	const struct thread_summary *worker;

	load_pool(&workload, SECONDS(3));
	worker = &workload.summary.threads.at[1];
	replay.options.exact = true;
	replay.options.settings.dialect = RTAPP_UPSTREAM;
	replay_emit(&replay, &workload);
	assert_string_equal(setting(&replay, "worker-0", "loop"), "1");
	assert_int_equal(count_of(&replay, "worker-0", "sem_wait"), worker->activations);
	assert_int_equal(count_of(&replay, "feeder", "timer"),
			 workload.summary.threads.at[0].activations);
}

static void what_ifs_scale_what_they_name(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_pool(&workload, SECONDS(5));
	replay.options.what_ifs.work = 10;
	replay.options.what_ifs.rate = 2;
	vec_push(&replay.options.what_ifs.threads, { "worker", 9 });
	replay_emit(&replay, &workload);
	assert_near(mean_of(&replay, "worker", "run"), 2200, 0.03);
	assert_near(mean_of(&replay, "feeder", "timer"), 500, 0.02);
	assert_string_equal(setting(&replay, "worker", "instance"), "9");
}

static void affinity_and_names_are_kept_as_asked(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(plain);
	NEW_REPLAY(changed);

	load_pool(&workload, SECONDS(1));
	free(workload.trace.threads.at[0].affinity);
	workload.trace.threads.at[0].affinity = must_strdup("1,4-5");
	replay_emit(&plain, &workload);
	assert_string_equal(setting(&plain, "feeder", "cpus"), "");
	assert_true(plain.has_code[ERROR_AFFINITY_DROPPED]);
	changed.options.settings.keep_affinity = changed.options.settings.anonymize = true;
	replay_emit(&changed, &workload);
	assert_string_equal(setting(&changed, "anon.a", "cpus"), "[ 1, 4, 5 ]");
	assert_null(strstr(changed.text, "feeder"));
	assert_null(strstr(changed.text, "worker"));
}

static void work_that_1_0_cannot_queue_is_told_of(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(old);
	NEW_REPLAY(upstream);

	load_pool(&workload, SECONDS(2));
	vec_push(&old.options.what_ifs.threads, { "worker", 2 });
	vec_push(&upstream.options.what_ifs.threads, { "worker", 2 });
	old.options.what_ifs.work = upstream.options.what_ifs.work = 8;
	upstream.options.settings.dialect = RTAPP_UPSTREAM;
	replay_emit(&old, &workload);
	replay_emit(&upstream, &workload);
	assert_noted(&old, "not queued");
	assert_true(old.has_code[ERROR_DIALECT_LACKS]);
	assert_null(strstr(upstream.notes, "queue"));
}

/* One worker does jobs of 600 us, or of 6 ms each `long_every`th, and blocks only when idle. */
static void emit_queued_jobs(struct replay *replay, time_vec *runs, int long_every)
{
	struct sketch sketch = { 0 };
	uint32_t feeder = sketch_thread(&sketch, "feeder"),
		 worker = sketch_thread(&sketch, "worker");
	double woken_at = 0, done_at = 0;
	WORKLOAD(workload);

	for (double at = 0, job = 1; at < SECONDS(7.9); job++) {
		at += 50 - 1700 * log(sketch_random(&sketch));
		sketch_run(&sketch, feeder, at, 20, CAUSE_OUTSIDE);
		if (at + 10 > done_at) {
			if (done_at)
				sketch_wake(&sketch, feeder, worker, woken_at, done_at - woken_at);
			woken_at = done_at = at + 10;
		}
		done_at += (int)job % long_every ? 600 : 6000;
	}
	sketch_load(&sketch, SECONDS(8), &workload);
	replay->options.settings.dialect = RTAPP_UPSTREAM;
	replay_emit(replay, &workload);
	replay_events(replay, "worker", "run", runs);
}

static void jobs_that_were_done_in_one_burst_are_told_apart(void **state)
{
	AUTO_VEC time_vec runs = { 0 };
	NEW_REPLAY(replay);

	emit_queued_jobs(&replay, &runs, INT32_MAX);
	assert_true(runs.len);
	vec_each(us, &runs)
		assert_near(*us, 600, 0.05);
}

static void a_long_job_keeps_its_length_with_others_queued_behind_it(void **state)
{
	AUTO_VEC time_vec runs = { 0 };
	NEW_REPLAY(replay);
	double longest = 0;

	emit_queued_jobs(&replay, &runs, 50);
	vec_each(us, &runs)
		longest = fmax(longest, *us);
	assert_near(longest, 6000, 0.1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_halves_replay_in_order),
		cmocka_unit_test(a_rare_pause_stops_the_world_at_its_own_rate),
		cmocka_unit_test(arrivals_keep_a_clock_and_sleeps_a_duration),
		cmocka_unit_test(a_lock_is_contended_for),
		cmocka_unit_test(jobs_that_were_done_in_one_burst_are_told_apart),
		cmocka_unit_test(a_long_job_keeps_its_length_with_others_queued_behind_it),
		cmocka_unit_test(short_lived_threads_keep_their_load),
		cmocka_unit_test(a_thousand_connections_share_a_few_tasks_and_their_clocks),
		cmocka_unit_test(a_thousand_threads_that_wake_at_random_are_one_group),
		cmocka_unit_test(the_size_limit_holds_or_is_said_not_to),
		cmocka_unit_test(a_hole_is_neither_sleep_nor_linked_across),
		cmocka_unit_test(exact_follows_every_event_once),
		cmocka_unit_test(what_ifs_scale_what_they_name),
		cmocka_unit_test(affinity_and_names_are_kept_as_asked),
		cmocka_unit_test(work_that_1_0_cannot_queue_is_told_of),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
