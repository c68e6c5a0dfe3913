// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/made_up_logs.h"

#define OPEN(tasks) "{'wlsynth': {'unit': 'requests', 'loop': 'open'}, 'tasks': {" tasks "}}"
#define CLOSED(latency, tasks)                                                                     \
	"{'wlsynth': {'unit': 'requests', 'loop': 'closed', 'latency': " #latency                  \
	"}, 'tasks': {" tasks "}}"
#define ARRIVAL "'timer_arrival': {'ref': 'unique', 'period': 1000, 'mode': 'absolute'}"

/* Adds a line that starts where the thread's last one ended. Its timer, if any, is due at due_us.
 */
static void log_until(struct made_up *replay, size_t thread, int64_t end_us, int64_t due_us)
{
	thread_log *log = &replay->logs.threads.at[thread];
	int64_t start_us = log->len ? vec_last(log)->end_us : ZERO_US;

	vec_push(log, (struct log_line){ start_us, ZERO_US + end_us, ZERO_US + due_us - start_us });
}

static void log_ends(struct made_up *replay, size_t thread, const int64_t *ends_us)
{
	while (*ends_us)
		log_until(replay, thread, *ends_us++, 0);
}

#define LOG(replay, thread, ...) log_ends(&(replay), thread, (int64_t[]){ __VA_ARGS__, 0 })

static struct error *try_score(struct made_up *replay, int64_t from_us, int64_t to_us,
			       struct score *score)
{
	return score_logs(score, &replay->plan, &replay->logs, from_us * NS_PER_US,
			  (to_us - from_us) * NS_PER_US);
}

static struct score score_of(struct made_up *replay, int64_t from_us, int64_t to_us)
{
	struct score score;

	assert_succeeds(try_score(replay, from_us, to_us, &score));
	return score;
}

#define assert_us(score, percentile, us)                                                           \
	assert_int_equal((score).latency_ns[percentile], (us)*NS_PER_US)

static void percentiles_count_from_the_due_time(void **state)
{
	MADE_UP(replay, OPEN("'a': {" ARRIVAL ", 'run': 1}"));
	struct score score;

	/* The warm-up's units take 5 us; the next thousand take 1 to 1,000 us. */
	for (int i = 1; i <= 1100; i++)
		log_until(&replay, 0, 1000 * i + (i <= 100 ? 5 : 1101 - i), 1000 * i);
	score = score_of(&replay, 100500, 1100500);
	assert_true(score.throughput == 1000);
	assert_int_equal(score.unfinished, 0);
	assert_us(score, LATENCY_P50, 500);
	assert_us(score, LATENCY_P99, 990);
	assert_us(score, LATENCY_P999, 999);
	assert_us(score, LATENCY_MAX, 1000);
}

static void a_unit_arrives_when_its_sleep_is_due_to_end(void **state)
{
	static const char file[] = OPEN("'a': {'sleep_arrival': 2000, 'sem_post': 'q'},"
					"'b': {'sem_wait': 'q', 'run': 1}");
	CLEANUP(made_up_deinit) struct made_up replay;
	struct score score;

	/* At twice the load, units are due at 1,000 and 2,050 us, and an unplayed one at 3,100. */
	assert_succeeds(made_up_init(&replay, file, 2));
	LOG(replay, 0, 1050, 2100);
	LOG(replay, 1, 1200, 2350);
	score = score_of(&replay, 0, 3900);
	assert_int_equal(score.units, 2);
	assert_int_equal(score.unfinished, 1);
	assert_us(score, LATENCY_P50, 300);
	assert_us(score, LATENCY_MAX, 800);
}

static void a_generators_unit_arrives_when_it_is_posted(void **state)
{
	MADE_UP(replay, OPEN("'a': {'sleep': 1000, 'sem_post_arrival': 'q'},"
			     "'b': {'sem_wait': 'q', 'run': 1}"));
	struct score score;

	/* The generator is 400 us late for the first, and slow to return from the second. */
	LOG(replay, 0, 1400, 1410, 2500, 2900);
	LOG(replay, 1, 1500, 2700);
	score = score_of(&replay, 0, 3000);
	assert_int_equal(score.units, 2);
	assert_us(score, LATENCY_P50, 100);
	assert_us(score, LATENCY_MAX, 200);
}

static void a_post_goes_to_the_wait_that_returned_first(void **state)
{
	MADE_UP(replay, OPEN("'a': {" ARRIVAL ", 'sem_post': 'q'},"
			     "'b': {'instance': 2, 'sem_wait': 'q', 'run': 1, 'sleep_io': 9}"));
	struct score score;

	for (int i = 1; i <= 3; i++)
		log_until(&replay, 0, 1000 * i + 10, 1000 * i);
	/* The second worker steals two units from the first, which has waited longer. */
	LOG(replay, 1, 3020, 3700);
	LOG(replay, 2, 1020, 1100, 2020, 2300);
	score = score_of(&replay, 0, 3900);
	assert_int_equal(score.units, 3);
	assert_us(score, LATENCY_P50, 300);
	assert_us(score, LATENCY_MAX, 700);
}

static void a_unit_ends_with_its_last_holder(void **state)
{
	MADE_UP(replay, OPEN("'a': {" ARRIVAL ", 'unlock_post': 'q', 'run': 1},"
			     "'b': {'lock_wait': 'q', 'lock': 'm', 'barrier_post': 'q'},"
			     "'c': {'barrier_wait': 'q', 'run': 1, 'sleep': 5, 'run1': 1}"));
	struct score score;

	log_until(&replay, 0, 1010, 1000);
	log_until(&replay, 0, 2800, 2000);
	LOG(replay, 1, 1050, 2050);
	LOG(replay, 2, 1200, 1900, 2200, 2950); /* what follows the sleep is no part of the unit */
	score = score_of(&replay, 0, 2990);
	assert_int_equal(score.units, 2);
	assert_us(score, LATENCY_P50, 200);
	assert_us(score, LATENCY_MAX, 800);
}

static void posts_of_several_threads_queue_by_time(void **state)
{
	MADE_UP(replay, OPEN("'a': {'instance': 2, " ARRIVAL ", 'run': 1, 'sem_post': 'q'},"
			     "'b': {'sem_wait': 'q', 'run': 1}"));
	struct score score;

	log_until(&replay, 0, 1500, 1000); /* its post is sent, and not yet logged */
	log_until(&replay, 1, 1210, 1200);
	LOG(replay, 1, 1220);
	LOG(replay, 2, 1300, 1600);
	score = score_of(&replay, 0, 1900);
	assert_int_equal(score.units, 1);
	assert_int_equal(score.unfinished, 1);
	assert_us(score, LATENCY_P50, 100);
	assert_us(score, LATENCY_MAX, 900);
}

static void a_signal_without_a_waiter_loses_its_unit(void **state)
{
	MADE_UP(replay, OPEN("'a': {" ARRIVAL ", 'signal': 'b'}, 'b': {'suspend': 'b', 'run': 1}"));
	struct score score;

	for (int i = 1; i <= 4; i++) {
		log_until(&replay, 0, 1000 * i + 10, 1000 * i);
		LOG(replay, 0, 1000 * i + 20);
	}
	LOG(replay, 1, 1030, 2500, 3030, 3100, 4030, 4200);
	score = score_of(&replay, 0, 4900);
	assert_int_equal(score.units, 3);
	assert_int_equal(score.lost, 1);
	assert_true(score_lost_share(&score) == 0.25);
	assert_us(score, LATENCY_P50, 200);
	assert_us(score, LATENCY_MAX, 1500);
}

static void a_broadcast_reaches_every_waiter(void **state)
{
	MADE_UP(replay, OPEN("'a': {" ARRIVAL ", 'broad': 'b'},"
			     "'b': {'instance': 2, 'suspend': 'b', 'run': 1}"));

	log_until(&replay, 0, 1010, 1000);
	LOG(replay, 0, 1020);
	LOG(replay, 1, 1030, 1100);
	LOG(replay, 2, 1040, 1600);
	assert_us(score_of(&replay, 0, 1900), LATENCY_MAX, 600);
}

static void queued_units_stay_in_the_tail(void **state)
{
	MADE_UP(replay,
		OPEN("'a': {" ARRIVAL ", 'sem_post': 'q'}, 'b': {'sem_wait': 'q', 'run': 1}"));
	struct score score;

	for (int i = 1; i <= 9; i++)
		log_until(&replay, 0, 1000 * i + 10, 1000 * i);
	LOG(replay, 1, 1100);
	score = score_of(&replay, 0, 9500);
	assert_int_equal(score.units, 1);
	assert_int_equal(score.unfinished, 8);
	assert_us(score, LATENCY_MAX, 7500);
}

static void a_late_thread_misses_deadlines_that_it_never_reached(void **state)
{
	MADE_UP(replay, "{'tasks': {'a': {'timer': {'ref': 'unique', 'period': 1000, "
			"'mode': 'absolute'}, 'run': 1}}}");
	struct score score;

	log_until(&replay, 0, 1900, 1000);
	log_until(&replay, 0, 4500, 2000);
	score = score_of(&replay, 0, 6500);
	assert_string_equal(replay.app.unit, "arrivals");
	assert_int_equal(score.units, 2);
	assert_int_equal(score.unfinished, 4);
	assert_int_equal(score.missed_deadlines, 4); /* due at 2, 3, 4 and 5 ms */
	assert_us(score, LATENCY_MAX, 3500);
}

static void a_closed_loop_weighs_intervals_by_their_units(void **state)
{
	MADE_UP(replay, CLOSED(true, "'a': {'instance': 2, 'run': 600, 'done': 9, 'run1': 600,"
				     "'done1': 1}, 'b': {'run': 5}"));
	struct score score;

	LOG(replay, 0, 500, 1500, 1700, 2400, 3100);
	LOG(replay, 1, 100, 900, 1200);
	score = score_of(&replay, 1000, 3000);
	assert_true(score.throughput == 10000);
	assert_us(score, LATENCY_P50, 300);
	assert_us(score, LATENCY_MAX, 1000);
}

static void a_replay_that_stops_is_hung(void **state)
{
	MADE_UP(closed, CLOSED(false, "'a': {'run': 1000, 'done': 1}"));
	MADE_UP(open,
		OPEN("'a': {" ARRIVAL ", 'sem_post': 'q'}, 'b': {'sem_wait': 'q', 'run': 1}"));
	struct score score;

	assert_fails(try_score(&closed, 0, 1000000, &score), "hung");
	for (int i = 1; i <= 1000; i++)
		log_until(&open, 0, 1000 * i + 10, 1000 * i);
	for (int i = 1; i <= 500; i++) {
		LOG(closed, 0, 1000 * i);
		LOG(open, 1, 1000 * i + 50);
	}
	assert_fails(try_score(&closed, 0, 1000000, &score), "no requests after 500 ms");
	assert_fails(try_score(&open, 0, 1000000, &score), "no requests after 500 ms");
	assert_int_equal(score_of(&closed, 0, 600000).units, 500);
}

static void a_pause_between_arrivals_is_no_hang(void **state)
{
	MADE_UP(replay, OPEN("'a': {" ARRIVAL ", 'run': 1, 'timer': {'ref': 'unique', "
			     "'period': 5000000}}"));

	log_until(&replay, 0, 1010, 1000);
	assert_int_equal(score_of(&replay, 0, 2000000).units, 1);
}

static void a_replay_that_ends_early_is_no_score(void **state)
{
	MADE_UP(replay, "{'tasks': {'a': {'loop': 2, 'run': 1000}}}");
	struct score score;

	LOG(replay, 0, 1000, 2000);
	assert_fails(try_score(&replay, 0, 5000, &score), "ended after 2.00 ms");
}

static void a_log_is_read_up_to_where_it_is_torn(void **state)
{
	static const char *const endings[] = { "", "0 1 2 10 30 40 0 0 0 0 0", "0 1 2 10 30\n",
					       "0 1 2 10 10 20 0 -4 0 0 0\n" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		AUTO_FREE char *text = must_printf("# Policy\n#idx\n0 1 2 10 10 20 0 -4 0 0 0\n"
						   "0 1 2 10 20 30 0 7 0 0 0\n%s",
						   endings[i]);
		FILE *file = fmemopen(text, strlen(text), "r");
		AUTO_VEC thread_log log = { 0 };

		thread_log_read(&log, file);
		fclose(file);
		assert_int_equal(log.len, 2);
		assert_int_equal(log.at[0].slack_us, -4);
		assert_int_equal(log.at[1].end_us, 30);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_count_from_the_due_time),
		cmocka_unit_test(a_unit_arrives_when_its_sleep_is_due_to_end),
		cmocka_unit_test(a_generators_unit_arrives_when_it_is_posted),
		cmocka_unit_test(a_post_goes_to_the_wait_that_returned_first),
		cmocka_unit_test(a_unit_ends_with_its_last_holder),
		cmocka_unit_test(posts_of_several_threads_queue_by_time),
		cmocka_unit_test(a_signal_without_a_waiter_loses_its_unit),
		cmocka_unit_test(a_broadcast_reaches_every_waiter),
		cmocka_unit_test(queued_units_stay_in_the_tail),
		cmocka_unit_test(a_late_thread_misses_deadlines_that_it_never_reached),
		cmocka_unit_test(a_closed_loop_weighs_intervals_by_their_units),
		cmocka_unit_test(a_replay_that_stops_is_hung),
		cmocka_unit_test(a_pause_between_arrivals_is_no_hang),
		cmocka_unit_test(a_replay_that_ends_early_is_no_score),
		cmocka_unit_test(a_log_is_read_up_to_where_it_is_torn),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
