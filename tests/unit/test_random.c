// SPDX-License-Identifier: GPL-2.0-or-later
/* What holds for any workload. */
#include "tests/unit/random.h"
#include "tests/unit/replay.h"

enum {
	SEEDS = 120,
	FIRST_REPLAYED = 13, /* 19 and 20 have pools that stall late if they are resized */
	LAST_REPLAYED = 20,
};

static void load_random(struct workload *workload, unsigned seed, struct span span)
{
	struct sketch sketch;
	double duration = sketch_at_random(&sketch, seed);

	*workload = (struct workload){ 0 };
	assert_ok(trace_open_fd(&workload->trace, sketch_write(&sketch, duration), "random"));
	assert_ok(workload_analyse(workload, span, NULL));
}

/* Each of these takes the next of what was written. */
static void check_slices(void *context, const struct slice *slices, size_t count)
{
	struct sketch *written = context;

	for (size_t i = 0; i < count; i++) {
		assert_true(written->slices.len);
		assert_same_slice(&slices[i], written->slices.at);
		assert_int_equal(slices[i].after_hole, written->slices.at->after_hole);
		written->slices.at++;
		written->slices.len--;
	}
}

static void check_tally(void *context, const struct tally *tally)
{
	struct sketch *written = context;

	assert_true(written->tallies.len--);
	assert_memory_equal(tally, written->tallies.at++, sizeof(*tally));
}

static void assert_same_thread(const struct thread *a, const struct thread *b)
{
	assert_memory_equal(a, b, offsetof(struct thread, name) + sizeof(a->name));
	assert_true(sched_params_equal(&a->sched, &b->sched));
	assert_string_equal(a->affinity, b->affinity);
	assert_string_equal(a->cgroup, b->cgroup);
}

static void assert_same_location(const struct location *a, const struct location *b)
{
	assert_string_equal(a->module, b->module);
	assert_int_equal(a->offset, b->offset);
	assert_int_equal(a->frames.len, b->frames.len);
	for (size_t i = 0; i < a->frames.len; i++) {
		assert_string_equal(a->frames.at[i].function, b->frames.at[i].function);
		assert_string_equal(a->frames.at[i].file, b->frames.at[i].file);
		assert_int_equal(a->frames.at[i].line, b->frames.at[i].line);
	}
}

static void assert_holds(struct trace *trace, struct sketch written)
{
	CLEANUP(backtraces_deinit) struct backtraces backtraces = { 0 };

	trace_scan(trace, check_slices, &written);
	trace_scan_details(trace, &backtraces, check_tally, &written);
	assert_true(trace->complete);
	assert_int_equal(written.slices.len + written.tallies.len, 0);
	assert_int_equal(trace->machine.captured, written.captured);
	assert_int_equal(trace->losses.len, written.loss.count > 0);
	vec_each(loss, &trace->losses)
		assert_memory_equal(loss, &written.loss, sizeof(*loss));
	assert_int_equal(trace->threads.len, written.threads.len);
	vec_each(thread, &written.threads)
		assert_same_thread(thread, &trace->threads.at[thread->id]);
	assert_int_equal(backtraces.locations.len, written.locations.len);
	vec_each(location, &written.locations)
		assert_same_location(location, &backtraces.locations.at[location->id]);
	assert_int_equal(backtraces.stacks.len, written.stacks.len);
	vec_each(stack, &written.stacks) {
		const index_vec *found = &backtraces.stacks.at[stack->id].locations;

		assert_int_equal(found->len, stack->locations.len);
		assert_memory_equal(found->at, stack->locations.at, found->len * sizeof(uint32_t));
	}
}

static void writing_and_reading_changes_nothing(void **state)
{
	for (unsigned seed = 1; seed <= SEEDS; seed++) {
		CLEANUP(trace_deinit) struct trace trace = { 0 };
		struct sketch sketch, twin;
		double duration = sketch_at_random(&sketch, seed);

		sketch_at_random(&twin, seed);
		assert_ok(trace_open_fd(&trace, sketch_write(&sketch, duration), "random"));
		assert_int_equal(trace.duration_ns, US(duration));
		assert_holds(&trace, twin);
		sketch_deinit(&twin);
	}
}

static void assert_times_add_up(const struct summary *summary)
{
	vec_each(thread, &summary->threads) {
		assert_true((thread->run_ns | thread->sleep_ns | thread->io_ns |
			     thread->preempt_ns | thread->runqueue_ns) >= 0);
		assert_int_equal(thread->run_ns + thread->sleep_ns + thread->io_ns +
					 thread->preempt_ns + thread->runqueue_ns,
				 span_length(thread->life));
		if (!summary->trace->threads.at[thread - summary->threads.at].born)
			assert_memory_equal(&thread->life, &summary->span, sizeof(struct span));
	}
}

static void the_five_times_add_up_in_any_span(void **state)
{
	for (unsigned seed = 1; seed <= SEEDS; seed++) {
		CLEANUP(workload_deinit) struct workload whole;
		CLEANUP(workload_deinit) struct workload before;
		CLEANUP(workload_deinit) struct workload after;
		int64_t cut_ns;

		load_random(&whole, seed, WHOLE_TRACE);
		cut_ns = whole.trace.duration_ns / 40 * (1 + seed % 39);
		load_random(&before, seed, (struct span){ 0, cut_ns });
		load_random(&after, seed, (struct span){ cut_ns, TRACE_MAX_NS });
		assert_times_add_up(&whole.summary);
		assert_times_add_up(&before.summary);
		assert_times_add_up(&after.summary);
		for (size_t id = 0; id < whole.trace.threads.len; id++) {
			const struct thread_summary *all = &whole.summary.threads.at[id],
						    *a = &before.summary.threads.at[id],
						    *b = &after.summary.threads.at[id];

			assert_int_equal(a->activations + b->activations, all->activations);
			assert_int_equal(span_length(a->life) + span_length(b->life),
					 span_length(all->life));
		}
	}
}

static void assert_fits(struct workload *workload, const struct dialect *dialect, bool exact,
			uint32_t threads)
{
	NEW_REPLAY(replay);

	replay.options.settings.dialect = dialect;
	replay.options.max_size = 16000;
	replay.options.exact = exact;
	if (threads)
		memcpy(vec_push(&replay.options.what_ifs.threads, { .threads = threads })->group,
		       workload->grouping.groups.at[0].name, GROUP_NAME_SIZE);
	replay_emit(&replay, workload);
	assert_true(exact || strlen(replay.text) <= 16000);
}

/* tests/live/replay_random.sh plays these seeds on the real rt-app. */
static void every_file_fits(void **state)
{
	for (unsigned seed = FIRST_REPLAYED; seed <= LAST_REPLAYED; seed++) {
		CLEANUP(workload_deinit) struct workload workload;

		load_random(&workload, seed, WHOLE_TRACE);
		for (int upstream = 0; upstream < 2; upstream++) {
			const struct dialect *dialect = upstream ? RTAPP_UPSTREAM : RTAPP_1_0;

			assert_fits(&workload, dialect, false, 0);
			assert_fits(&workload, dialect, true, 0);
			assert_fits(&workload, dialect, false, 5);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(writing_and_reading_changes_nothing),
		cmocka_unit_test(the_five_times_add_up_in_any_span),
		cmocka_unit_test(every_file_fits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
