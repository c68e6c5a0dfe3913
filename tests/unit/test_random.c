// SPDX-License-Identifier: GPL-2.0-or-later
/* Whatever the wake graph, emit writes a file that fits and does not stall. */
#include "tests/unit/replay.h"

enum {
	SEEDS = 12,
	MOST_THREADS = 12,
	DURATION = 400000
};

/* Each activation may wake a random sleeper. Sleepers that nobody wakes time out. */
static void load_random(struct workload *workload, unsigned seed)
{
	static const char *const names[] = { "a", "b", "c" };
	struct sketch sketch = { .seed = seed * 7919 };
	uint32_t threads = 2 + (uint32_t)((MOST_THREADS - 2) * sketch_random(&sketch)),
		 waker = NONE;
	double free_at[MOST_THREADS] = { 0 }, sociability = sketch_random(&sketch) * 1.3;

	for (uint32_t id = 0; id < threads; id++)
		sketch_thread(&sketch, names[(int)(3 * sketch_random(&sketch))]);
	for (double at = 1; at < DURATION - 2000;) {
		uint32_t id = (uint32_t)(threads * sketch_random(&sketch));
		double work = 20 + 600 * sketch_random(&sketch) * sketch_random(&sketch);
		bool by_peer = waker != NONE && at < free_at[waker] &&
			       sketch_random(&sketch) < sociability;

		if (free_at[id] < at) {
			struct slice *slice =
				by_peer ? sketch_wake(&sketch, waker, id, at, work)
					: sketch_run(&sketch, id, at, work,
						     CAUSE_TIMER +
							     (int)(3 * sketch_random(&sketch)));

			slice->wait =
				by_peer && sketch_random(&sketch) < 0.1 ? WAIT_LOCK : WAIT_OTHER;
			slice->object = 4 + id % 2 * 4;
			free_at[id] = at + work;
			waker = id;
		}
		at += 1 + (int)(work * sketch_random(&sketch));
	}
	sketch_load(&sketch, DURATION, workload);
}

static void assert_replays(struct workload *workload, enum dialect dialect, bool exact,
			   uint32_t threads)
{
	CLEANUP(dry_run_deinit) struct dry_run run = { 0 };
	NEW_REPLAY(replay);

	replay.options.settings.dialect = dialect;
	replay.options.max_size = 16000;
	replay.options.exact = exact;
	if (threads)
		memcpy(vec_push(&replay.options.thread_counts, { .threads = threads })->group,
		       workload->grouping.groups.at[0].name, GROUP_NAME_SIZE);
	replay_emit(&replay, workload);
	assert_true(exact || strlen(replay.text) <= 16000);
	dry_run_init(&run, &replay.script, &replay.plan.production.machine, NS_PER_S);
	assert_false(run.stalls);
}

static void random_workloads_replay(void **state)
{
	for (unsigned seed = 1; seed <= SEEDS; seed++) {
		CLEANUP(workload_deinit) struct workload workload;

		load_random(&workload, seed);
		vec_each(thread, &workload.summary.threads)
			assert_int_equal(thread->run_ns + thread->sleep_ns + thread->io_ns +
						 thread->preempt_ns + thread->runqueue_ns,
					 US(DURATION));
		for (enum dialect dialect = DIALECT_1_0; dialect <= DIALECT_UPSTREAM; dialect++) {
			assert_replays(&workload, dialect, false, 0);
			assert_replays(&workload, dialect, true, 0);
			assert_replays(&workload, dialect, false, 5);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(random_workloads_replay) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
