// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/simulator.h"
#include "tests/unit/sketch.h"

/* clang-format off */
#define RUN(us) { .kind = OP_RUN, .ns = US(us) }
#define CLOCK(us) { .kind = OP_CLOCK, .ns = US(us) }
#define AWAIT { .kind = OP_AWAIT }
#define POST(task) { .kind = OP_POST, .target = (task) }
#define MEET(point) { .kind = OP_MEET, .target = (point) }
/* clang-format on */

#define TASK(script, queues, ...)                                                                  \
	add_task(script, queues, (struct op[]){ __VA_ARGS__ },                                     \
		 ARRAY_SIZE(((struct op[]){ __VA_ARGS__ })))

/* Each task is meant to go round once a millisecond. */
static void add_task(struct script *script, bool queues, const struct op *ops, size_t count)
{
	struct task *task = vec_push(&script->tasks, { .instances = 1, .queues = queues });
	struct phase *phase = vec_push(&task->phases, { .repeats = 1 });

	for (size_t i = 0; i < count; i++) {
		vec_push(&phase->ops, ops[i]);
		task->waits_per_s += 1000 * op_waits(&ops[i]);
	}
}

/* Returns how the last task fared, or a progress of -1 if the script stalled. */
static struct dry_task play(struct script *script)
{
	struct dry_machine machine = { .cpus = 2,
				       .costs = { .scale = 1 },
				       .threads = &(struct thread){ 0 } };
	CLEANUP(simulation_deinit) struct simulation run;

	script->pass_ns = NS_PER_MS;
	script->meetings = 2;
	simulation_init(&run, script, &machine, NS_PER_S);
	script_deinit(script);
	return run.stalls ? (struct dry_task){ .progress = -1 } : *vec_last(&run.tasks);
}

static struct dry_task play_early_reply(bool queues)
{
	struct script script = { 0 };

	TASK(&script, queues, CLOCK(1000), POST(1), RUN(300), AWAIT);
	TASK(&script, queues, AWAIT, RUN(50), POST(0));
	return play(&script);
}

static void one_lost_signal_stops_a_cycle(void **state)
{
	assert_true(play_early_reply(false).progress < 0);
	assert_near(play_early_reply(true).progress, 1, 0.01);
}

static void barriers_in_opposite_orders_deadlock(void **state)
{
	struct script script = { 0 };

	TASK(&script, false, RUN(1000), MEET(0), MEET(1));
	TASK(&script, false, MEET(1), MEET(0));
	assert_true(play(&script).progress < 0);
	TASK(&script, false, RUN(1000), MEET(0), MEET(1));
	TASK(&script, false, MEET(0), MEET(1));
	assert_near(play(&script).progress, 1, 0.05);
}

static void a_part_that_dies_is_found_while_the_rest_goes_on(void **state)
{
	struct script script = { 0 };

	TASK(&script, true, AWAIT, POST(1));
	TASK(&script, true, AWAIT, POST(0));
	TASK(&script, true, CLOCK(1000), RUN(100));
	assert_true(play(&script).progress < 0);
}

static void a_busy_consumer_misses_signals(void **state)
{
	struct script script = { 0 };
	struct dry_task consumer;

	TASK(&script, false, CLOCK(1000), POST(1));
	TASK(&script, false, AWAIT, RUN(1500));
	consumer = play(&script);
	assert_near(consumer.progress, 0.5, 0.02);
	assert_near(consumer.early, 0.5, 0.02);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_lost_signal_stops_a_cycle),
		cmocka_unit_test(barriers_in_opposite_orders_deadlock),
		cmocka_unit_test(a_part_that_dies_is_found_while_the_rest_goes_on),
		cmocka_unit_test(a_busy_consumer_misses_signals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
