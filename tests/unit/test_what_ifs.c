// SPDX-License-Identifier: GPL-2.0-or-later
/* What-ifs do what they say, and emit tells what they reach. */
#include "tests/unit/conversations.h"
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

static uint32_t count_threads(const struct replay *replay, const char *group)
{
	const struct program *program = &replay->emitted.program;
	uint32_t threads = 0;

	vec_each(task, &program->tasks) {
		if (!task->is_starter && strcmp(program->groups.at[task->group].name, group) == 0)
			threads += task->instances;
	}
	return threads;
}

static void assert_growth(struct workload *workload, double growth, const char *note)
{
	for (int upstream = 0; upstream < 2; upstream++) {
		NEW_REPLAY(replay);
		double traced = ratio(workload->summary.run_ns, SECONDS(2) * NS_PER_US);

		replay.options.settings.dialect = upstream ? RTAPP_UPSTREAM : RTAPP_1_0;
		vec_push(&replay.options.what_ifs.threads, { "worker", 16 });
		replay_emit(&replay, workload);
		assert_int_equal(count_threads(&replay, "worker"), 16);
		assert_near(replay_pace(&replay, 16).load, growth * traced, 0.15);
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
	doubled.options.what_ifs.rate = 2;
	replay_emit(&doubled, &workload);
	assert_near(replay_pace(&doubled, 4).load, 2 * replay_pace(&plain, 4).load, 0.1);
	assert_noted(&doubled, "predicted load");
	assert_null(strstr(doubled.notes, "traced rate"));

	overloaded.options.what_ifs.rate = 100;
	replay_emit(&overloaded, &workload);
	assert_noted(&overloaded, "cannot keep up: its threads are busy all the time");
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
	replay.options.what_ifs.rate = 2;
	replay_emit(&replay, &workload);
	assert_noted(&replay, "times its traced rate, not 2: the loop is closed");
}

static void clients_set_the_units_in_flight(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(one);
	NEW_REPLAY(many);

	load_closed_service(&workload, (struct service){ .connections = 8, .round_trips = 1 });
	one.options.settings.dialect = many.options.settings.dialect = RTAPP_UPSTREAM;
	one.options.what_ifs.clients = 1;
	many.options.what_ifs.clients = 64;
	replay_emit(&one, &workload);
	replay_emit(&many, &workload);
	assert_near(replay_pace(&one, 2).units_per_s, 1e6 / 150, 0.1);
	assert_near(replay_pace(&many, 2).units_per_s, 1e6 / 100, 0.1);
	assert_non_null(strstr(many.text, "\"clients\": 64"));
}

static void the_user_says_what_the_unit_and_the_loop_are(void **state)
{
	for (int upstream = 0; upstream < 2; upstream++) {
		WORKLOAD(pipeline);
		WORKLOAD(service);
		WORKLOAD(pool);
		NEW_REPLAY(by_sink);
		NEW_REPLAY(opened);
		NEW_REPLAY(closed);

		by_sink.options.settings.dialect = opened.options.settings.dialect =
			closed.options.settings.dialect = upstream ? RTAPP_UPSTREAM : RTAPP_1_0;
		load_pipeline(&pipeline);
		pipeline.hints.unit_group = "sink";
		replay_emit(&by_sink, &pipeline);
		assert_near(pipeline.unit.per_s, 500, 0.01);
		assert_near(replay_pace(&by_sink, 1).units_per_s, 1e6 / 2100, 0.1);

		load_closed_service(&service,
				    (struct service){ .connections = 8, .round_trips = 1 });
		service.hints.loop = LOOP_OPEN;
		replay_emit(&opened, &service);
		assert_int_equal(service.unit.loop, LOOP_OPEN);
		assert_near(replay_pace(&opened, 16).units_per_s, 1e6 / 150, 0.1);

		load_pool(&pool, SECONDS(2));
		pool.hints.loop = LOOP_CLOSED;
		replay_emit(&closed, &pool);
		assert_int_equal(pool.unit.loop, LOOP_CLOSED);
		assert_string_equal(pool.unit.name, "requests");
		assert_near(replay_pace(&closed, 4).units_per_s, 1000, 0.15);
	}
}

static void an_open_loop_has_no_clients_to_set(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);
	struct error *error;

	load_pool(&workload, SECONDS(1));
	replay.options.what_ifs.clients = 4;
	error = emit(&replay.emitted, &workload, &replay.options);
	assert_non_null(error);
	assert_int_equal(error->code, ERROR_NO_CLIENTS);
	error_free(error);
}

/* A server with a thread on each CPU, which is half busy. */
static void load_half_busy_machine(struct workload *workload, uint32_t cpus)
{
	struct sketch sketch = { 0 };

	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		uint32_t worker = sketch_thread(&sketch, "worker");

		for (int at = 0; at < SECONDS(0.996); at += 4000)
			sketch_run(&sketch, worker, at + 1900 * sketch_random(&sketch), 2000,
				   CAUSE_OUTSIDE);
	}
	sketch_load(&sketch, SECONDS(1), workload);
}

static void other_cpus_are_loaded_as_the_traced_ones_were(void **state)
{
	static const uint32_t sizes[][2] = { { 64, 2 }, { 2, 64 } };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		uint32_t traced = sizes[i / 2][0], wanted = sizes[i / 2][1];
		WORKLOAD(workload);
		NEW_REPLAY(replay);

		load_half_busy_machine(&workload, traced);
		replay.options.settings.dialect = i % 2 ? RTAPP_UPSTREAM : RTAPP_1_0;
		replay.options.what_ifs.cpus = wanted;
		replay_emit(&replay, &workload);
		assert_int_equal(count_threads(&replay, "worker"), wanted);
		assert_near(replay_pace(&replay, wanted).load, wanted / 2.0, 0.05);
	}
}

static void probes_are_told_of(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(plain);
	NEW_REPLAY(probed);

	load_pool(&workload, SECONDS(1));
	workload.trace.machine.captured = CAPTURE_HANDOFFS | CAPTURE_INTERVALS;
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
		cmocka_unit_test(clients_set_the_units_in_flight),
		cmocka_unit_test(the_user_says_what_the_unit_and_the_loop_are),
		cmocka_unit_test(an_open_loop_has_no_clients_to_set),
		cmocka_unit_test(other_cpus_are_loaded_as_the_traced_ones_were),
		cmocka_unit_test(probes_are_told_of),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
