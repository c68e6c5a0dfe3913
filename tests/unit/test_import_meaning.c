// SPDX-License-Identifier: GPL-2.0-or-later
/* What an import makes of events, above all of missing ones. Threads 1 to 3 are a, b and c. */
#include "model/analysis/slice_work.h"
#include "tests/unit/imported.h"

struct text {
	byte_vec bytes;
	const char *flags;
	struct imported imported;
};

#define TEXT(name, context) CLEANUP(text_deinit) struct text name = { .flags = (context) }

static const char *const names[] = { "swapper", "a", "b", "c", "kworker/0:1" };

static void text_deinit(struct text *text)
{
	vec_free(&text->bytes);
	imported_deinit(&text->imported);
}

static void say(struct text *text, char *line)
{
	put_raw(&text->bytes, line, strlen(line));
	free(line);
}

static void event(struct text *text, int us, int cpu, int current, const char *flags, char *rest)
{
	say(text, must_printf("%s-%d (%d) [%03d] %s %d.%06d: %s\n", names[current], current,
			      current >= 3 ? current : !!current, cpu, *text->flags ? flags : "",
			      100 + us / 1000000, us % 1000000, rest));
	free(rest);
}

static void change(struct text *text, int us, int cpu, int prev, const char *state, int next)
{
	event(text, us, cpu, prev, "d..2",
	      must_printf("sched_switch: %s:%d [120] %s ==> %s:%d [120]", names[prev], prev, state,
			  names[next], next));
}

static void wake(struct text *text, int us, int cpu, int current, const char *flags, int wakee)
{
	event(text, us, cpu, current, flags,
	      must_printf("sched_waking: comm=%s pid=%d prio=120 target_cpu=000", names[wakee],
			  wakee));
}

static const char *schedule(struct text *text, const struct selection *selection)
{
	imported_deinit(&text->imported);
	import_bytes(&text->imported, text->bytes.at, text->bytes.len, selection);
	return text->imported.schedule;
}

static size_t count(const struct text *text, uint32_t tid, enum cause cause)
{
	size_t found = 0;

	vec_each(slice, &text->imported.slices)
		found += text->imported.trace.threads.at[slice->thread].tid == tid &&
			 slice->cause == cause;
	return found;
}

static void a_wakeup_before_the_switch_out_is_kept(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 0, "R", 1);
	change(&text, 0, 1, 0, "R", 2);
	wake(&text, 10, 1, 2, "d..2", 1);
	change(&text, 11, 0, 1, "S", 0);
	change(&text, 15, 0, 0, "R", 1);
	assert_holds(schedule(&text, NULL), "a 11 15 15 peer<b running");
}

static void a_missing_switch_in_is_made_good(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 1, "S", 0);
	wake(&text, 100, 1, 2, "d..2", 1);
	change(&text, 200, 0, 1, "S", 0);
	wake(&text, 300, 1, 2, "d..2", 1);
	event(&text, 399, 0, 1, "d..2",
	      must_strdup("sched_stat_runtime: comm=a pid=1 runtime=70000 [ns]"));
	change(&text, 400, 0, 1, "S", 0);
	assert_string_equal(
		schedule(&text, NULL),
		"a 0 0 0 unknown sleep; a 100 100 200 peer<b sleep; a 300 330 400 peer<b sleep; b 0 0 400 unknown running; ");
}

static void an_interrupt_during_a_switch_does_not_undo_it(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 1, "S", 2);
	wake(&text, 60, 0, 1, "d.h2", 3);
	change(&text, 500, 0, 2, "S", 3);
	assert_string_equal(
		schedule(&text, NULL),
		"a 0 0 0 unknown sleep; b 0 0 500 unknown sleep; c 60 500 500 timer running; ");
}

static void lost_events_are_a_hole(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 0, "R", 1);
	wake(&text, 50, 0, 1, "d..2", 2);
	say(&text, must_strdup("CPU:0 [LOST 700 EVENTS]\n"));
	change(&text, 900, 0, 0, "R", 1);
	change(&text, 950, 0, 1, "S", 0);
	assert_holds(schedule(&text, NULL),
		     "a 0 0 50 unknown sleep; a 50 50 100 unknown sleep after a hole; ");
	assert_int_equal(text.imported.trace.lost, 700);
	assert_int_equal(text.imported.trace.losses.at[0].from_ns, US(50));
	assert_int_equal(text.imported.trace.duration_ns, US(100));
	assert_null(strstr(text.imported.schedule, "peer"));
	say(&text, must_strdup("instance: CPU:0 [5 EVENTS DROPPED]\n"));
	schedule(&text, NULL);
	assert_int_equal(text.imported.trace.lost, 705);
}

static int64_t run_ns_of(const struct text *text, uint32_t tid)
{
	int64_t sum_ns = 0;

	vec_each(slice, &text->imported.slices)
		sum_ns += text->imported.trace.threads.at[slice->thread].tid == tid
				  ? slice->clock_ns
				  : 0;
	return sum_ns;
}

/* a and b each work a fifth of the time, on a CPU of their own. c never leaves its CPU. */
static void one_cpus_hole_is_cut_out_of_all(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 2, 0, "R", 3);
	for (int i = 0; i < 100; i++) {
		for (int cpu = i >= 30 && i < 80; cpu < 2; cpu++) {
			change(&text, 1000 * i, cpu, 0, "R", 1 + cpu);
			change(&text, 1000 * i + 200, cpu, 1 + cpu, "S", 0);
		}
		if (i == 50)
			say(&text, must_strdup("CPU:0 [LOST 3 EVENTS]\n"));
	}
	schedule(&text, NULL);
	assert_holds(text.imported.notices, "lost events in 1 place");
	assert_int_equal(text.imported.trace.duration_ns, US(48400));
	assert_int_equal(run_ns_of(&text, 1), US(10000));
	assert_int_equal(run_ns_of(&text, 2), US(10000));
	assert_int_equal(run_ns_of(&text, 3), US(48400));
}

static void a_thread_on_two_cpus_is_a_loss(void **state)
{
	TEXT(text, "flags");

	for (int us = 0; us < 1000000; us += 100000) {
		change(&text, us, 0, 0, "R", 1);
		change(&text, us + 20000, 1, 0, "R", 1);
		for (int cpu = 0; cpu < 2; cpu++) {
			event(&text, us + 80000 + 10000 * cpu, cpu, 1, "d..2",
			      must_strdup(
				      "sched_stat_runtime: comm=a pid=1 runtime=75000000 [ns]"));
			change(&text, us + 80000 + 10000 * cpu, cpu, 1, "S", 0);
		}
	}
	schedule(&text, NULL);
	assert_holds(text.imported.notices, "on two CPUs at once 10 times");
	assert_int_equal(text.imported.trace.lost, 10);
	assert_in_range(run_ns_of(&text, 1), US(700000), text.imported.trace.duration_ns);
}

static void give_birth(struct text *text, int parent, int child, const char *flags)
{
	say(text,
	    must_printf(
		    "x-%d [000] d..2 100.0: task_newtask: pid=%d comm=x clone_flags=%s oom_score_adj=0\n",
		    parent, child, flags));
}

static void run_as(struct text *text, const char *name, int tid)
{
	say(text,
	    must_printf(
		    "x-0 [000] d..2 100.%06d: sched_switch: swapper:0 [120] R ==> %s:%d [120]\n"
		    "x-%d [000] d..2 100.%06d: sched_switch: %s:%d [120] S ==> swapper:0 [120]\n",
		    2 * tid, name, tid, tid, 2 * tid + 1, name, tid));
}

static void a_parent_tells_more_than_a_name(void **state)
{
	TEXT(text, "flags");

	give_birth(&text, 1, 10, "1200000");
	give_birth(&text, 2, 11, "800700");
	run_as(&text, "rcu_server", 10);
	run_as(&text, "vendor_thread", 11);
	run_as(&text, "rcu_preempt", 12);
	run_as(&text, "watchdogd", 13);
	assert_holds(schedule(&text, NULL), "rcu_server");
	assert_holds(text.imported.schedule, "watchdogd");
	assert_null(strstr(text.imported.schedule, "vendor_thread"));
	assert_null(strstr(text.imported.schedule, "rcu_preempt"));
}

static void a_forked_process_has_its_tgid(void **state)
{
	uint32_t tgid = 20;
	const struct selection selection = { .tgids = { &tgid, 1 } };
	TEXT(text, "flags");

	give_birth(&text, 10, 20, "1200000");
	give_birth(&text, 20, 21, "3d0f00");
	give_birth(&text, 21, 22, "1200000");
	for (int tid = 20; tid < 23; tid++)
		run_as(&text, "job", tid);
	schedule(&text, &selection);
	assert_int_equal(text.imported.trace.threads.len, 2);
	assert_int_equal(text.imported.trace.threads.at[1].tgid, 20);
	tgid = 10;
	schedule(&text, &selection);
	assert_holds(text.imported.error, "no tgid column");
}

static void an_overrun_trace_starts_with_its_last_buffer(void **state)
{
	TEXT(text, "flags");

	for (int i = 0; i < 20; i++) {
		change(&text, i * 100, 0, i % 2, "R", !(i % 2));
		if (i >= 10)
			change(&text, i * 100, 1, i % 2 * 2, "R", !(i % 2) * 2);
	}
	change(&text, 1950, 2, 0, "R", 3);
	change(&text, 2000, 2, 3, "S", 0);
	schedule(&text, NULL);
	assert_int_equal(text.imported.trace.duration_ns, US(2000));
	say(&text, must_strdup("##### CPU 1 buffer started ####\n"));
	schedule(&text, NULL);
	assert_int_equal(text.imported.trace.duration_ns, US(1000));
}

static void a_reused_tid_is_a_new_thread(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 0, "R", 2);
	change(&text, 10, 0, 2, "X", 1);
	event(&text, 20, 0, 1, "....",
	      must_strdup("task_newtask: pid=2 comm=a clone_flags=3d0f00 oom_score_adj=0"));
	event(&text, 21, 0, 1, "....",
	      must_strdup("sched_process_fork: comm=a pid=1 child_comm=a child_pid=2"));
	event(&text, 22, 0, 1, "d..2",
	      must_strdup("sched_wakeup_new: comm=a pid=2 prio=120 target_cpu=000"));
	change(&text, 30, 0, 1, "S", 2);
	assert_holds(schedule(&text, NULL), "b 20 30 30 birth<a running");
	assert_int_equal(text.imported.trace.threads.len, 3);
	assert_int_equal(text.imported.trace.threads.at[2].tgid, 1);
}

/* Every millisecond a timer wakes b, which wakes c. Half of the time it lands on a. */
static void tick(struct text *text, const char *interrupt)
{
	for (int i = 0; i < 100; i++) {
		int us = i * 1000;

		change(text, us, 0, i % 2, "R", !(i % 2));
		wake(text, us + 500, 0, !(i % 2), interrupt, 2);
		change(text, us + 510, 1, 0, "R", 2);
		wake(text, us + 520 + i % 7 * 20, 1, 2, "d..2", 3);
		change(text, us + 530 + i % 7 * 20, 1, 2, "S", 3);
		change(text, us + 700, 1, 3, "S", 0);
	}
	schedule(text, NULL);
}

static void an_interrupt_is_not_blamed_on_the_thread_it_landed_on(void **state)
{
	TEXT(flagged, "flags");
	TEXT(realtime, "flags");
	TEXT(bare, "");
	TEXT(network, "flags");

	tick(&realtime, "d..h2..");
	assert_int_equal(count(&realtime, 2, CAUSE_TIMER), 100);
	tick(&flagged, "d.h2");
	tick(&bare, "");
	tick(&network, "d.s2");
	assert_int_equal(count(&flagged, 2, CAUSE_TIMER), 100);
	assert_int_equal(count(&bare, 2, CAUSE_TIMER), 100);
	assert_int_equal(count(&bare, 3, CAUSE_PEER), 100);
	assert_int_equal(count(&network, 2, CAUSE_OUTSIDE), 100);
	vec_each(slice, &flagged.imported.slices)
		assert_true(slice->cause != CAUSE_TIMER || slice->wait == WAIT_DEADLINE);
}

static void a_timer_shows_on_a_cpu_that_is_never_idle(void **state)
{
	for (int cpu = 0; cpu < 2; cpu++) {
		TEXT(text, "");

		for (int us = 0; us < 100000; us += 1000) {
			wake(&text, us, 0, 1, "", 2);
			change(&text, us + 5, cpu, !cpu, "R", 2);
			change(&text, us + 50, cpu, 2, "S", !cpu);
		}
		schedule(&text, NULL);
		assert_int_equal(count(&text, 2, cpu ? CAUSE_PEER : CAUSE_TIMER), 100);
	}
}

static void interrupt_events_stand_in_for_flags(void **state)
{
	TEXT(text, "");

	change(&text, 0, 0, 2, "S", 1);
	event(&text, 1, 0, 1, "", must_strdup("irq_handler_exit: irq=30 ret=handled"));
	event(&text, 10, 0, 1, "", must_strdup("irq_handler_entry: irq=30 name=gpu"));
	wake(&text, 11, 0, 1, "", 2);
	event(&text, 12, 0, 1, "", must_strdup("irq_handler_exit: irq=30 ret=handled"));
	wake(&text, 13, 0, 1, "", 3);
	change(&text, 20, 0, 1, "S", 2);
	assert_holds(schedule(&text, NULL),
		     "b 11 20 20 outside running; c 13 20 20 peer<a preempted");
}

static void an_interrupt_shows_without_its_exit(void **state)
{
	static const char *const entries[] = { "hrtimer_expire_entry: hrtimer=0x1",
					       "local_timer_entry: vector=236",
					       "timer_expire_entry: timer=0x1" };

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		TEXT(text, "");

		change(&text, 0, 0, 2, "S", 1);
		event(&text, 10, 0, 1, "", must_strdup(entries[i]));
		wake(&text, 11, 0, 1, "", 2);
		wake(&text, 13, 0, 1, "", 3);
		change(&text, 20, 0, 1, "S", 2);
		assert_holds(schedule(&text, NULL),
			     "b 11 20 20 timer running; c 13 20 20 peer<a preempted");
	}
}

static void a_sleeping_lock_is_no_work(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 2, "D", 1);
	wake(&text, 10, 0, 1, "d...2..", 2);
	change(&text, 20, 0, 1, "S", 2);
	assert_holds(schedule(&text, NULL), "b 10 20 20 peer<a");
	assert_int_equal(vec_last(&text.imported.slices)->wait, WAIT_LOCK);
}

/* The second CPU's clock is 30 us behind, so b starts there before a wakes it. */
static void a_wakeup_that_skew_makes_late_is_kept(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 0, "R", 1);
	change(&text, 0, 1, 2, "S", 0);
	for (int us = 1000; us < 9000; us += 1000) {
		change(&text, us - 20, 1, 0, "R", 2);
		wake(&text, us, 0, 1, "d..2", 2);
		change(&text, us + 100, 1, 2, "S", 0);
	}
	assert_holds(schedule(&text, NULL), "b 1000 1000 1120 peer<a sleep");
	assert_int_equal(count(&text, 2, CAUSE_PEER), 8);
	assert_holds(text.imported.notices, "clock skew of at least 20.0 us");
}

static void a_missing_wakeup_is_no_skew(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 2, "S", 0);
	change(&text, 0, 1, 1, "S", 0);
	for (int us = 1000; us < 9000; us += 1000) {
		change(&text, us, 1, 0, "R", 1);
		if (us != 5000)
			wake(&text, us + 10, 1, 1, "d..2", 2);
		change(&text, us + 20, 0, 0, "R", 2);
		change(&text, us + 30, 1, 1, "S", 0);
		wake(&text, us + 990, 0, 2, "d..2", 1);
		change(&text, us + 995, 0, 2, "S", 0);
	}
	assert_holds(schedule(&text, NULL), "b 1010 1020 1995 peer<a sleep");
	assert_null(strstr(text.imported.notices, "skew"));
}

static void without_wakeups_timing_is_kept(void **state)
{
	TEXT(text, "flags");

	for (int i = 0; i < 10; i++) {
		change(&text, i * 1000, 0, 0, "R", 1);
		change(&text, i * 1000 + 100, 0, 1, "S", 0);
	}
	schedule(&text, NULL);
	assert_int_equal(count(&text, 1, CAUSE_TIMER), 9);
	assert_holds(text.imported.notices, "timing alone");
}

static void work_is_scaled_to_the_top_frequency(void **state)
{
	TEXT(text, "flags");
	const struct slice *slices;

	event(&text, 0, 1, 0, "....", must_strdup("cpu_frequency: state=500000 cpu_id=0"));
	change(&text, 10, 0, 0, "R", 1);
	change(&text, 1010, 0, 1, "S", 2);
	event(&text, 1510, 1, 0, "....",
	      must_strdup("tracing_mark_write: cpu_frequency_devlib:  state=2000000 cpu_id=0"));
	change(&text, 2010, 0, 2, "S", 3);
	change(&text, 3010, 0, 3, "S", 0);
	assert_holds(schedule(&text, NULL), "a 0 0 1000");
	slices = text.imported.slices.at;
	assert_int_equal(slice_work(&text.imported.trace.machine, &slices[0]), US(250));
	assert_int_equal(slice_work(&text.imported.trace.machine, &slices[1]), US(625));
	assert_int_equal(slice_work(&text.imported.trace.machine, &slices[2]), US(1000));
}

static void threads_are_selected(void **state)
{
	TEXT(text, "flags");
	uint32_t one = 1, three = 3, nine = 9;
	regex_t pattern;

	change(&text, 0, 0, 0, "R", 4);
	for (int i = 4; i > 0; i--) {
		wake(&text, 45 - i * 10, 0, i, "d..2", i - 1);
		change(&text, 50 - i * 10, 0, i, "S", i - 1);
	}
	assert_string_equal(
		schedule(&text, NULL),
		"c 5 10 20 outside sleep; b 15 20 30 peer<c sleep; a 25 30 40 peer<b sleep; ");
	assert_holds(text.imported.notices, "10.0 us        3        3  c\n");
	assert_string_equal(schedule(&text, &(struct selection){ .tgids = { &one, 1 } }),
			    "b 15 20 30 outside sleep; a 25 30 40 peer<b sleep; ");
	assert_holds(schedule(&text, &(struct selection){ .tids = { &nine, 1 } }), "no thread 9");

	assert_int_equal(regcomp(&pattern, "^kworker", REG_EXTENDED), 0);
	assert_string_equal(
		schedule(&text, &(struct selection){ .tids = { &three, 1 }, .name = &pattern }),
		"kworker/0:1 0 0 10 unknown sleep; c 5 10 20 peer<kworker/0:1 sleep; ");
	regfree(&pattern);

	text.bytes.len = 0;
	say(&text,
	    must_strdup(
		    "a-1 [0] 1.0: sched_switch: a:1 [120] S ==> b:2 [120]\nb-2 [0] 2.0: sched_switch: b:2 [120] S ==> a:1 [120]\n"));
	assert_holds(schedule(&text, &(struct selection){ .tgids = { &one, 1 } }),
		     "no tgid column");
}

static void threads_without_a_tgid_are_warned_of(void **state)
{
	TEXT(text, "flags");
	uint32_t one = 1;

	change(&text, 0, 0, 1, "S", 2);
	change(&text, 10, 0, 2, "S", 3);
	schedule(&text, &(struct selection){ .tgids = { &one, 1 } });
	assert_null(strstr(text.imported.notices, "leaves out"));
	say(&text,
	    must_strdup("c-3 (-----) [000] 100.1: sched_switch: c:3 [120] S ==> a:1 [120]\n"));
	schedule(&text, &(struct selection){ .tgids = { &one, 1 } });
	assert_holds(text.imported.notices,
		     "leaves out 1 thread whose process input does not tell, such as 3 (c)");
}

static void a_recording_of_one_process_is_refused(void **state)
{
	TEXT(text, "");

	for (int i = 0; i < 10; i++)
		change(&text, i * 1000, 0, 1, "S", 0);
	schedule(&text, NULL);
	assert_holds(text.imported.error, "perf record -a");
}

static void a_sleeping_idle_task_alone_shifts_no_state(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 0, "S", 1);
	change(&text, 10, 0, 1, "S", 0);
	assert_string_equal(schedule(&text, NULL), "a 0 0 10 unknown sleep; ");
}

static void a_frequency_out_of_order_is_refused(void **state)
{
	TEXT(text, "flags");

	change(&text, 0, 0, 0, "R", 1);
	event(&text, 900000, 0, 1, "....", must_strdup("cpu_frequency: state=500000 cpu_id=0"));
	change(&text, 10, 0, 1, "S", 0);
	assert_holds(schedule(&text, NULL), "time goes back");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wakeup_before_the_switch_out_is_kept),
		cmocka_unit_test(a_missing_switch_in_is_made_good),
		cmocka_unit_test(an_interrupt_during_a_switch_does_not_undo_it),
		cmocka_unit_test(lost_events_are_a_hole),
		cmocka_unit_test(one_cpus_hole_is_cut_out_of_all),
		cmocka_unit_test(a_thread_on_two_cpus_is_a_loss),
		cmocka_unit_test(a_parent_tells_more_than_a_name),
		cmocka_unit_test(a_forked_process_has_its_tgid),
		cmocka_unit_test(an_overrun_trace_starts_with_its_last_buffer),
		cmocka_unit_test(a_reused_tid_is_a_new_thread),
		cmocka_unit_test(an_interrupt_is_not_blamed_on_the_thread_it_landed_on),
		cmocka_unit_test(a_timer_shows_on_a_cpu_that_is_never_idle),
		cmocka_unit_test(interrupt_events_stand_in_for_flags),
		cmocka_unit_test(an_interrupt_shows_without_its_exit),
		cmocka_unit_test(a_sleeping_lock_is_no_work),
		cmocka_unit_test(a_wakeup_that_skew_makes_late_is_kept),
		cmocka_unit_test(a_missing_wakeup_is_no_skew),
		cmocka_unit_test(without_wakeups_timing_is_kept),
		cmocka_unit_test(work_is_scaled_to_the_top_frequency),
		cmocka_unit_test(threads_are_selected),
		cmocka_unit_test(threads_without_a_tgid_are_warned_of),
		cmocka_unit_test(a_recording_of_one_process_is_refused),
		cmocka_unit_test(a_sleeping_idle_task_alone_shifts_no_state),
		cmocka_unit_test(a_frequency_out_of_order_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
