// SPDX-License-Identifier: GPL-2.0-or-later
/* Who delayed whom. */
#include "tests/unit/replay.h"

#include "core/interval_filter.h"
#include "model/stalls/stalls.h"

#define STALLS(name) CLEANUP(stalls_deinit) struct stalls name

static void add_interval(struct sketch *sketch, enum interval_kind kind, uint32_t cpu, double from,
			 double to, uint32_t thread, const char *name)
{
	struct cpu_interval *interval = vec_push(
		&sketch->intervals, { { US(from), US(to) }, thread, cpu, kind, .prio = 49 });

	snprintf(interval->name, sizeof(interval->name), "%s", name);
}

/* "frames" ticks every 10 ms, and at 500 ms waits 8 ms for CPU 0. */
static uint32_t sketch_frames_thread(struct sketch *sketch)
{
	uint32_t frames = sketch_thread(sketch, "frames");

	for (int at = 10000; at < SECONDS(0.99); at += 10000) {
		struct slice *slice = sketch_tick(sketch, frames, at + 8000 * (at == 500000), 1000);

		slice->ready_ns = US(at);
		slice->cpu = 0;
	}
	return frames;
}

static void assert_culprit(const struct cpu_wait *wait, size_t place, enum culprit_kind kind,
			   const char *name, double us)
{
	assert_true(place < wait->culprits.len);
	assert_int_equal(wait->culprits.at[place].kind, kind);
	assert_string_equal(wait->culprits.at[place].name, name);
	assert_int_equal(wait->culprits.at[place].ns, US(us));
}

static void a_wait_is_shared_out_among_all_that_had_the_cpu(void **state)
{
	struct sketch sketch = { 0 };
	const struct cpu_wait *wait;
	WORKLOAD(workload);
	STALLS(stalls);

	sketch_frames_thread(&sketch);
	sketch_tick(&sketch, sketch_thread(&sketch, "peer"), 505000, 2500)->cpu = 0;
	add_interval(&sketch, INTERVAL_NEIGHBOUR, 0, 499000, 505000, 77, "hog");
	add_interval(&sketch, INTERVAL_INTERRUPT, 0, 501000, 502000, 0, "");
	add_interval(&sketch, INTERVAL_NEIGHBOUR, 1, 499000, 505000, 78, "elsewhere");
	add_interval(&sketch, INTERVAL_IDLE, 2, 503000, 520000, 0, "");
	sketch_load(&sketch, SECONDS(1), &workload);
	stalls_init(&stalls, &workload, (struct stall_wishes){ .worst = 1 });
	assert_int_equal(stalls.delays.len, 1);
	wait = &stalls.delays.at[0].wait;
	assert_int_equal(wait->span.from_ns, US(500000));
	assert_culprit(wait, 0, CULPRIT_NEIGHBOUR, "hog", 4000);
	assert_culprit(wait, 1, CULPRIT_THREAD, "peer", 2500);
	assert_culprit(wait, 2, CULPRIT_INTERRUPTS, "", 1000);
	assert_culprit(wait, 3, CULPRIT_UNKNOWN, "", 500);
	assert_int_equal(wait->idle_cpu, 2);
	assert_int_equal(wait->idle_ns, US(5000));
	assert_int_equal(stalls.delays.at[0].cut.from_ns, US(450000));
	assert_string_equal(stalls.groups.at[0].culprits.at[0].name, "hog");
	assert_near(stalls.groups.at[0].culprits.at[0].ns, US(4000), 0.02);
}

/* A third thread puts more than a block of slices between the culprit's and the waiter's. */
static void a_culprit_is_found_in_an_earlier_block(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t waiter = sketch_thread(&sketch, "waiter"), hog = sketch_thread(&sketch, "hog");
	uint32_t chatter = sketch_thread(&sketch, "chatter");
	const culprit_vec *culprits;
	WORKLOAD(workload);
	STALLS(stalls);

	for (int at = 0; at < SECONDS(0.9); at += 5)
		sketch_tick(&sketch, chatter, at, 1);
	sketch_tick(&sketch, hog, 200000, 100000)->cpu = 0;
	sketch_tick(&sketch, waiter, 300000, 500000)->ready_ns = US(200000);
	sketch_load(&sketch, SECONDS(1), &workload);
	stalls_init(&stalls, &workload, (struct stall_wishes){ 0 });
	culprits = &stalls.groups.at[waiter].culprits;
	assert_int_equal(culprits->len, 1);
	assert_int_equal(culprits->at[0].kind, CULPRIT_THREAD);
	assert_int_equal(culprits->at[0].id, hog);
	assert_int_equal(culprits->at[0].ns, US(100000));
}

static void a_cpu_that_is_not_allowed_may_idle(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t frames = sketch_frames_thread(&sketch);
	WORKLOAD(workload);
	STALLS(stalls);

	sketch.threads.at[frames].affinity = "0-1";
	add_interval(&sketch, INTERVAL_IDLE, 2, 503000, 520000, 0, "");
	sketch_load(&sketch, SECONDS(1), &workload);
	stalls_init(&stalls, &workload, (struct stall_wishes){ .worst = 1 });
	assert_int_equal(stalls.delays.at[0].wait.idle_ns, 0);
}

static void a_thread_that_was_moved_waited_where_it_was(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t frames = sketch_frames_thread(&sketch);
	WORKLOAD(workload);
	STALLS(stalls);

	add_interval(&sketch, INTERVAL_QUEUED, 3, 500000, 507900, frames, "");
	add_interval(&sketch, INTERVAL_NEIGHBOUR, 3, 400000, 600000, 77, "hog");
	add_interval(&sketch, INTERVAL_IDLE, 0, 491000, 508000, 0, "");
	sketch_load(&sketch, SECONDS(1), &workload);
	stalls_init(&stalls, &workload, (struct stall_wishes){ .worst = 1 });
	assert_int_equal(stalls.delays.at[0].wait.cpu, 3);
	assert_culprit(&stalls.delays.at[0].wait, 0, CULPRIT_NEIGHBOUR, "hog", 7900);
	assert_culprit(&stalls.delays.at[0].wait, 1, CULPRIT_IDLE, "", 100);
	assert_int_equal(stalls.delays.at[0].wait.idle_ns, US(8000));
}

/* Each 50 ms "holder" takes a lock that "frames" then waits for. Once, it loses its CPU meanwhile.
 */
static void a_slow_request_leads_back_to_a_preempted_holder(void **state)
{
	struct sketch sketch = { 0 };
	uint32_t frames = sketch_thread(&sketch, "frames"),
		 holder = sketch_thread(&sketch, "holder");
	const struct slow_request *request;
	WORKLOAD(workload);
	STALLS(stalls);

	for (int at = 10000; at < SECONDS(0.95); at += 50000) {
		int lost = at == 510000 ? 30000 : 0;
		struct slice *slice;

		sketch_tick(&sketch, holder, at, 200)->ending = END_PREEMPTED;
		sketch_run(&sketch, holder, at + 200 + lost, 300, CAUSE_RESUMED)->ready_ns =
			US(at + 200);
		sketch_tick(&sketch, frames, at + 100, 50);
		slice = sketch_wake(&sketch, holder, frames, at + 450 + lost, 2000);
		slice->wait = WAIT_LOCK;
	}
	add_interval(&sketch, INTERVAL_NEIGHBOUR, holder, 510200, 540200, 77, "hog");
	sketch_load(&sketch, SECONDS(1), &workload);
	stalls_init(&stalls, &workload, (struct stall_wishes){ .worst = 1 });
	assert_int_equal(stalls.requests.len, 1);
	request = stalls.requests.at;
	assert_int_equal(request->last_thread, frames);
	assert_int_equal(span_length(request->span), US(32350));
	assert_int_equal(request->chain.len, 2);
	assert_int_equal(request->chain.at[0].blocked_ns, US(30300));
	assert_int_equal(request->chain.at[1].first.thread, holder);
	assert_culprit(&request->chain.at[1].longest_wait, 0, CULPRIT_NEIGHBOUR, "hog", 30000);
}

static void a_neighbour_is_a_task_of_its_own(void **state)
{
	struct sketch sketch = { .captured = CAPTURE_INTERVALS };
	WORKLOAD(workload);
	NEW_REPLAY(replay);
	NEW_REPLAY(alone);

	sketch_frames_thread(&sketch);
	add_interval(&sketch, INTERVAL_NEIGHBOUR, 0, 499000, 508000, 77, "hog");
	sketch_load(&sketch, SECONDS(1), &workload);
	replay.options.neighbours = replay.options.settings.keep_affinity = true;
	replay_emit(&replay, &workload);
	assert_string_equal(setting(&replay, "hog", "priority"), "50");
	assert_string_equal(setting(&replay, "hog", "cpus"), "[ 0 ]");
	assert_near(sum_of(&replay, "hog", "run"), 9000, 0.01);
	assert_int_equal(sum_of(&replay, "hog", "timer"), SECONDS(1));
	replay_emit(&alone, &workload);
	assert_null(strstr(alone.text, "hog"));
}

static void append_name(void *names, const struct cpu_interval *interval)
{
	((char *)names)[strlen(names)] = interval->name[0];
}

static void only_intervals_that_bear_on_a_wait_are_kept(void **state)
{
	char names[16] = "";
	CLEANUP(interval_filter_deinit)
	struct interval_filter filter = { .keep = append_name, .context = names };
	const struct slice slice = { .ready_ns = US(2000),
				     .start_ns = US(5000),
				     .end_ns = US(6000) };

	interval_filter_add(&filter, &(struct cpu_interval){ { 0, US(1000) }, .name = "before" });
	interval_filter_add(&filter,
			    &(struct cpu_interval){ { US(1000), US(5000) }, .name = "during" });
	interval_filter_add(&filter,
			    &(struct cpu_interval){ { 0, US(3000) }, .cpu = 1, .name = "other" });
	interval_filter_note_slice(&filter, &slice);
	interval_filter_note_slice(&filter, &slice);
	interval_filter_add(&filter, &(struct cpu_interval){ { US(3000), US(9000) },
							     .cpu = 1,
							     .kind = INTERVAL_IDLE,
							     .name = "idle" });
	interval_filter_add(&filter,
			    &(struct cpu_interval){ { US(6000), US(7000) }, .name = "after" });
	assert_string_equal(names, "di");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_is_shared_out_among_all_that_had_the_cpu),
		cmocka_unit_test(a_culprit_is_found_in_an_earlier_block),
		cmocka_unit_test(a_cpu_that_is_not_allowed_may_idle),
		cmocka_unit_test(a_thread_that_was_moved_waited_where_it_was),
		cmocka_unit_test(a_slow_request_leads_back_to_a_preempted_holder),
		cmocka_unit_test(a_neighbour_is_a_task_of_its_own),
		cmocka_unit_test(only_intervals_that_bear_on_a_wait_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
