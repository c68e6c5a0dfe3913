// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/simulator.h"
#include "tests/unit/sketch.h"

/* clang-format off */
#define RUN(us) { .kind = STEP_RUN, .ns = US(us) }
#define TIMER(us) { .kind = STEP_TIMER, .period_ns = US(us) }
#define RECEIVE(channel) { .kind = STEP_RECEIVE, .target = (channel) }
#define SEND(channel) { .kind = STEP_SEND, .target = (channel) }
/* clang-format on */

#define TASK(component, ...)                                                                       \
	add_task(component, (struct step[]){ __VA_ARGS__ },                                        \
		 ARRAY_SIZE(((struct step[]){ __VA_ARGS__ })))

/* Each task is meant to go round once a millisecond. */
static void add_task(struct component *component, const struct step *steps, size_t count)
{
	struct task *task = component_add_task(component, (struct task){ .instances = 1 });
	struct phase *phase = vec_push(&task->phases, { .repeats = 1, .plays = 1 });

	for (size_t i = 0; i < count; i++)
		vec_push(&phase->steps, steps[i]);
}

/* Returns how the last task fared, or a progress of -1 if the component stalled. */
static struct task_outcome play(struct component *component, enum channel_kind kind)
{
	CLEANUP(simulation_deinit) struct simulation run;

	vec_each(channel, &component->channels)
		channel->kind = kind;
	component->pass_ns = NS_PER_MS;
	component_count_waits(component);
	simulate(&run, component, 1, &(struct host){ .cpus = 2, .cost_scale = 1 }, NS_PER_S);
	component_deinit(component);
	return run.stalls ? (struct task_outcome){ .progress = -1 } : *vec_last(&run.tasks);
}

static struct task_outcome play_early_reply(enum channel_kind kind)
{
	struct component component = { 0 };

	TASK(&component, TIMER(1000), SEND(1), RUN(300), RECEIVE(0));
	TASK(&component, RECEIVE(1), RUN(50), SEND(0));
	return play(&component, kind);
}

static void one_lost_signal_stops_a_cycle(void **state)
{
	assert_true(play_early_reply(CHANNEL_SIGNAL).progress < 0);
	assert_near(play_early_reply(CHANNEL_QUEUE).progress, 1, 0.01);
}

static void barriers_in_opposite_orders_deadlock(void **state)
{
	struct component component = { 0 };

	TASK(&component, RUN(1000), SEND(0), SEND(1));
	TASK(&component, RECEIVE(1), RECEIVE(0));
	assert_true(play(&component, CHANNEL_BARRIER).progress < 0);
	TASK(&component, RUN(1000), SEND(0), SEND(1));
	TASK(&component, RECEIVE(0), RECEIVE(1));
	assert_near(play(&component, CHANNEL_BARRIER).progress, 1, 0.05);
}

static void a_part_that_dies_is_found_while_the_rest_goes_on(void **state)
{
	struct component component = { 0 };

	TASK(&component, RECEIVE(0), SEND(1));
	TASK(&component, RECEIVE(1), SEND(0));
	TASK(&component, TIMER(1000), RUN(100));
	assert_true(play(&component, CHANNEL_QUEUE).progress < 0);
}

static void a_busy_consumer_misses_signals(void **state)
{
	struct component component = { 0 };
	struct task_outcome consumer;

	TASK(&component, TIMER(1000), SEND(1));
	TASK(&component, RECEIVE(1), RUN(1500));
	consumer = play(&component, CHANNEL_SIGNAL);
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
