// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/random.h"

enum {
	MOST_THREADS = 12
};

struct dice {
	struct sketch *sketch;
	int64_t tick_ns; /* times are multiples of this */
	int64_t duration_ns;
	double sociability;
	uint32_t waker; /* the thread that last began to run */
	struct slice last[MOST_THREADS];
};

static uint32_t below(const struct dice *dice, uint32_t count)
{
	return (uint32_t)(count * sketch_random(dice->sketch));
}

static bool chance(const struct dice *dice, double share)
{
	return sketch_random(dice->sketch) < share;
}

/* Mostly short, and often 0 when ticks are coarse. */
static int64_t up_to(const struct dice *dice, int64_t most_ns)
{
	double share = sketch_random(dice->sketch);

	share *= sketch_random(dice->sketch);
	return (int64_t)(most_ns * share) / dice->tick_ns * dice->tick_ns;
}

/* None of these policies needs root. */
static void add_thread(struct dice *dice)
{
	static const char *const names[] = { "a", "b", "c", "../d" };
	static const enum policy policies[] = { POLICY_OTHER, POLICY_BATCH, POLICY_IDLE };
	uint32_t id = sketch_thread(dice->sketch, names[below(dice, ARRAY_SIZE(names))]);
	struct thread *thread = &dice->sketch->threads.at[id];

	thread->affinity = chance(dice, 0.2) ? "0" : "";
	thread->cgroup = chance(dice, 0.5) ? "/a/b" : "";
	if (chance(dice, 0.2)) {
		thread->sched.policy = policies[below(dice, ARRAY_SIZE(policies))];
		thread->sched.priority = (int32_t)below(dice, 20);
	}
	thread->born = id && chance(dice, 0.2);
	thread->in_io = !thread->born && chance(dice, 0.2);
	if (thread->born) {
		thread->parent = 0;
		thread->first_ns = thread->since_ns = up_to(dice, dice->duration_ns);
	}
	dice->last[id] =
		(struct slice){ .thread = NONE, .end_ns = thread->first_ns, .ending = END_SLEEP };
}

static void choose_cause(struct dice *dice, struct slice *slice)
{
	const struct thread *thread = &dice->sketch->threads.at[slice->thread];

	if (thread->born && dice->last[slice->thread].thread == NONE) {
		slice->cause = CAUSE_BIRTH;
		slice->waker = thread->parent;
		slice->ready_ns = thread->first_ns;
	} else if (dice->waker != slice->thread &&
		   slice->ready_ns <= dice->last[dice->waker].end_ns &&
		   chance(dice, dice->sociability)) {
		slice->cause = CAUSE_PEER;
		slice->waker = dice->waker;
		slice->via = below(dice, VIA_COUNT);
		slice->wait = chance(dice, 0.1) ? WAIT_LOCK : WAIT_OTHER;
		slice->object = 4 + slice->thread % 2 * 4;
	} else {
		slice->cause = chance(dice, 0.02) ? CAUSE_UNKNOWN : CAUSE_TIMER + below(dice, 3);
		slice->wait = below(dice, WAIT_LOCK);
	}
}

static enum ending choose_ending(const struct dice *dice, uint32_t id)
{
	if (dice->sketch->threads.at[id].born && chance(dice, 0.05))
		return END_EXIT;
	if (chance(dice, 0.15))
		return chance(dice, 0.8) ? END_PREEMPTED : END_RUNNING;
	return chance(dice, 0.1) ? END_IO : END_SLEEP;
}

static void add_activation(struct dice *dice, uint32_t id, int64_t at_ns)
{
	struct slice slice = { .ready_ns = at_ns, .thread = id, .waker = NONE };

	choose_cause(dice, &slice);
	do {
		slice.start_ns = slice.ready_ns + up_to(dice, US(50));
		slice.end_ns = MAX(slice.start_ns + up_to(dice, US(600)),
				   dice->last[id].end_ns + dice->tick_ns);
		if (slice.end_ns > dice->duration_ns)
			return;
		slice.clock_ns = slice.end_ns - slice.start_ns;
		/* Only wlsynth's own recordings have the CPU clock, and only imports a frequency.
		 */
		if (dice->tick_ns == 1)
			slice.clock_ns += up_to(dice, US(3)) - up_to(dice, slice.clock_ns / 10);
		else if (chance(dice, 0.3))
			slice.slowdown = below(dice, SPEED_FULL);
		slice.cpu = id;
		slice.ending = choose_ending(dice, id);
		slice.after_hole = slice.cause != CAUSE_RESUMED && chance(dice, 0.01);
		dice->last[id] = *vec_push(&dice->sketch->slices, slice);
		dice->waker = id;
		slice = (struct slice){ .ready_ns = slice.end_ns, .thread = id, .waker = NONE };
	} while (!ending_blocks(dice->last[id].ending));
}

static void add_details(struct dice *dice)
{
	struct sketch *sketch = dice->sketch;

	sketch->captured = CAPTURE_SYSCALLS | CAPTURE_STACKS | CAPTURE_MEMORY;
	sketch_stack(sketch, "libc.so.6|read", "app|serve|app.c");
	sketch_stack(sketch, "app");
	for (int i = 0; i < 40; i++) {
		struct tally *tally = vec_push(&sketch->tallies, { .key.label = "read" });

		tally->key.kind = below(dice, TALLY_KIND_COUNT);
		tally->key.thread = below(dice, sketch->threads.len);
		tally->key.wakee = below(dice, sketch->threads.len);
		tally->key.stack = below(dice, 3) - 1;
		tally->key.wakee_stack = below(dice, 3) - 1;
		tally->key.via = below(dice, VIA_COUNT);
		tally->span.from_ns = up_to(dice, dice->duration_ns / 2);
		tally->span.to_ns = tally->span.from_ns + up_to(dice, dice->duration_ns / 2);
		for (int amount = 0; amount < TALLY_AMOUNTS; amount++)
			tally->amounts[amount] = INT64_MAX >> below(dice, 64);
	}
}

double sketch_at_random(struct sketch *sketch, unsigned seed)
{
	static const int64_t ticks_ns[] = { 1, US(1), US(100) };
	double duration = seed % 2 ? 200000 : 4000;
	struct dice dice = { .sketch = sketch,
			     .tick_ns = ticks_ns[seed % ARRAY_SIZE(ticks_ns)],
			     .duration_ns = US(duration) };

	*sketch = (struct sketch){ .seed = seed * 2654435761U };
	dice.sociability = 1.3 * sketch_random(sketch);
	for (uint32_t count = 2 + below(&dice, MOST_THREADS - 1); count; count--)
		add_thread(&dice);
	for (int64_t at_ns = 0; at_ns < dice.duration_ns; at_ns += up_to(&dice, US(400))) {
		uint32_t id = below(&dice, sketch->threads.len);
		const struct slice *last = &dice.last[id];

		if (last->end_ns <= at_ns && (last->ending == END_SLEEP || last->ending == END_IO))
			add_activation(&dice, id, at_ns);
	}
	if (chance(&dice, 0.3))
		sketch->loss = (struct loss){ dice.duration_ns / 4, dice.duration_ns / 3, 100 };
	add_details(&dice);
	sketch_sort(sketch);
	return duration;
}
