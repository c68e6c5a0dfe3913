// SPDX-License-Identifier: GPL-2.0-or-later
/* What-ifs do what they say, and emit tells what they reach. */
#include "tests/unit/replay.h"

/* As Go's do: whichever thread a request finds does half of it, and wakes another for the rest. */
static void load_runtime(struct workload *workload)
{
	struct sketch sketch = { 0 };

	for (int i = 0; i < 4; i++)
		sketch_thread(&sketch, "worker");
	for (int request = 1; request < 1990; request++) {
		uint32_t first = (uint32_t)(4 * sketch_random(&sketch));
		double at = request * 1000 + 300 * sketch_random(&sketch);

		sketch_run(&sketch, first, at, 200, CAUSE_OUTSIDE);
		sketch_wake(&sketch, first, (first + 1 + request % 3) % 4, at + 190, 200);
	}
	sketch_load(&sketch, SECONDS(2), workload);
}

/* Every 50 ms one collector is woken, and wakes the other. */
static void load_collectors(struct workload *workload)
{
	struct sketch sketch = { 0 };
	uint32_t vm = sketch_thread(&sketch, "vm");

	sketch_thread(&sketch, "worker");
	sketch_thread(&sketch, "worker");
	for (int pause = 1; pause < 40; pause++) {
		uint32_t first = 1 + pause % 2;

		sketch_tick(&sketch, vm, pause * 50000, 100);
		sketch_wake(&sketch, vm, first, pause * 50000 + 90, 5000);
		sketch_wake(&sketch, first, 3 - first, pause * 50000 + 120, 5000);
	}
	sketch_load(&sketch, SECONDS(2), workload);
}

static void load_unlinked(struct workload *workload, enum cause cause)
{
	struct sketch sketch = { 0 };

	for (uint32_t i = 0; i < 4; i++) {
		sketch_thread(&sketch, "worker");
		for (int at = 1000 * i + 100; at < SECONDS(1.99); at += 4000)
			sketch_run(&sketch, i, at, 200, cause);
	}
	sketch_load(&sketch, SECONDS(2), workload);
}

static void assert_growth(struct workload *workload, double growth, const char *note)
{
	for (int upstream = 0; upstream < 2; upstream++) {
		NEW_REPLAY(replay);
		const struct forecast *forecast = &replay.emitted.forecast;
		double traced = ratio(workload->summary.run_ns, SECONDS(2) * NS_PER_US);

		replay.options.settings.dialect = upstream ? RTAPP_UPSTREAM : RTAPP_1_0;
		vec_push(&replay.options.thread_counts, { "worker", 16 });
		replay_emit(&replay, workload);
		assert_string_equal(setting(&replay, "worker", "instance"), "16");
		assert_near(forecast->before, traced, 0.15);
		assert_near(forecast->after, growth * traced, 0.15);
		assert_noted(&replay, note);
	}
}

static void a_pool_shares_its_work(void **state)
{
	WORKLOAD(runtime);
	WORKLOAD(collectors);
	WORKLOAD(server);

	load_runtime(&runtime);
	assert_growth(&runtime, 1, "from 4 to 16 threads, which share its work");
	load_collectors(&collectors);
	assert_growth(&collectors, 1, "from 2 to 16 threads, which share its work");
	load_unlinked(&server, CAUSE_OUTSIDE);
	assert_growth(&server, 1, "which share its work");
}

static void sleepers_bring_their_own(void **state)
{
	WORKLOAD(workload);

	load_unlinked(&workload, CAUSE_TIMER);
	assert_growth(&workload, 4, "each brings its own work");
}

static void a_rate_is_reached_or_told_of(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(plain);
	NEW_REPLAY(doubled);
	NEW_REPLAY(overloaded);

	load_pool(&workload, SECONDS(2));
	replay_emit(&plain, &workload);
	assert_null(strstr(plain.notes, "predicted load"));

	doubled.options.settings.dialect = overloaded.options.settings.dialect = RTAPP_UPSTREAM;
	doubled.options.scale_rate = 2;
	replay_emit(&doubled, &workload);
	assert_near(doubled.emitted.forecast.after, 2 * doubled.emitted.forecast.before, 0.1);
	assert_noted(&doubled, "predicted load");
	assert_null(strstr(doubled.notes, "traced rate"));

	overloaded.options.scale_rate = 100;
	replay_emit(&overloaded, &workload);
	assert_noted(&overloaded, "not 100: its threads are busy all the time");
	assert_noted(&overloaded, "the file needs 5 CPUs");
}

static void a_loop_without_a_clock_is_told_of(void **state)
{
	struct sketch sketch = { 0 };
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	sketch_thread(&sketch, "ping");
	sketch_thread(&sketch, "pong");
	for (int turn = 0; turn < 4990; turn++)
		sketch_wake(&sketch, !(turn % 2), turn % 2, 200 * turn + 10, 200);
	sketch_load(&sketch, SECONDS(1), &workload);
	replay.options.settings.dialect = RTAPP_UPSTREAM;
	replay.options.scale_rate = 2;
	replay_emit(&replay, &workload);
	assert_noted(&replay, "times its traced rate, not 2: the loop is closed");
}

static void probes_are_told_of(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(plain);
	NEW_REPLAY(probed);

	load_pool(&workload, SECONDS(1));
	workload.trace.machine.captured = CAPTURE_HANDOFFS | CAPTURE_STAYS;
	replay_emit(&plain, &workload);
	assert_null(strstr(plain.notes, "probes"));
	workload.trace.machine.captured |= CAPTURE_STACKS | CAPTURE_MEMORY;
	replay_emit(&probed, &workload);
	assert_noted(&probed, "time of the probes for stacks and memory");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pool_shares_its_work),
		cmocka_unit_test(sleepers_bring_their_own),
		cmocka_unit_test(a_rate_is_reached_or_told_of),
		cmocka_unit_test(a_loop_without_a_clock_is_told_of),
		cmocka_unit_test(probes_are_told_of),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
