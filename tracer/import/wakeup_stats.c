// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/wakeup_stats.h"

#include <math.h>

#include "core/table.h"

/* A timer repeats its interval, or its length, to within this share and this much slack. */
static const double REPEAT_SHARE = 0.02, REPEAT_SLACK_NS = 100 * NS_PER_US;

/* Shares of a thread's wake-ups that show it to be woken by interrupts. */
static const double IDLE_SHARE = 0.1, LOCAL_SHARE = 0.8;

enum {
	FEW_WAKEUPS = 8, /* too few to judge a thread by */
	MOST_EDGES = 1 << 20,
};

struct ambiguous_edge {
	uint64_t key;
	uint64_t count;
	UT_hash_handle hh;
};

void wakeup_stats_deinit(struct wakeup_stats *stats)
{
	table_take_each(edge, stats->edges)
		free(edge);
	vec_free(&stats->tasks);
}

/* A softirq may be delivering the current thread's own packet over loopback. */
static bool has_ambiguous_context(const struct raw_slice *raw)
{
	return raw->origin == ORIGIN_UNKNOWN || (raw->origin == ORIGIN_SOFTIRQ && !raw->after_io);
}

static uint64_t key_of(const struct slice *slice)
{
	return (uint64_t)slice->waker << 32 | slice->thread;
}

static struct ambiguous_edge *find_edge(const struct wakeup_stats *stats, const struct slice *slice)
{
	uint64_t key = key_of(slice);
	struct ambiguous_edge *edge;

	HASH_FIND(hh, stats->edges, &key, sizeof(key), edge);
	return edge;
}

static void count_edge(struct wakeup_stats *stats, const struct slice *slice)
{
	struct ambiguous_edge *edge = find_edge(stats, slice);

	if (!edge && HASH_COUNT(stats->edges) < MOST_EDGES) {
		edge = NEW(struct ambiguous_edge, 1);
		edge->key = key_of(slice);
		HASH_ADD(hh, stats->edges, key, sizeof(edge->key), edge);
	}
	if (edge)
		edge->count++;
}

/* The first wake-up has no interval, and the second no change. */
static void note_value(struct jitter *jitter, int64_t value_ns, uint64_t wakeups)
{
	if (wakeups > 2) {
		double change_ns = (double)llabs(value_ns - jitter->last_ns);

		jitter->repeats += change_ns <= REPEAT_SHARE * (double)value_ns +
							fmin(REPEAT_SLACK_NS, (double)value_ns / 8);
		jitter->change_ns += change_ns;
	}
	jitter->last_ns = value_ns;
}

void wakeup_stats_add(void *context, const struct raw_slice *raw)
{
	const struct slice *slice = &raw->slice;
	struct wakeup_stats *stats = context;
	struct task_wakeups *task;

	vec_extend(&stats->tasks, slice->thread + 1);
	task = &stats->tasks.at[slice->thread];
	task->run_ns += slice->end_ns - slice->start_ns;
	if (slice->cause != CAUSE_PEER)
		return;
	if (!task->wakeups++)
		task->active.from_ns = slice->ready_ns;
	task->active.to_ns = slice->ready_ns;
	task->local_wakeups += raw->woken_locally;
	if (has_ambiguous_context(raw) && slice->waker == NONE)
		task->idle_wakeups++;
	else if (has_ambiguous_context(raw))
		count_edge(stats, slice);
	if (raw->after_io)
		return;
	task->sleep_count++;
	note_value(&task->intervals, slice->ready_ns - task->woken_ns, task->sleep_count);
	note_value(&task->sleeps, raw->blocked_ns, task->sleep_count);
	task->woken_ns = slice->ready_ns;
}

static bool is_periodic(const struct task_wakeups *task)
{
	return MAX(task->intervals.repeats, task->sleeps.repeats) >
	       (MAX(task->sleep_count, 2) - 2) / 2;
}

/* Where no CPU is ever idle, a timer is recognised by firing on the CPU where its thread slept. */
static bool is_woken_by_interrupts(const struct wakeup_stats *stats,
				   const struct task_wakeups *task)
{
	double wakeups = (double)task->wakeups;

	return task->wakeups >= FEW_WAKEUPS &&
	       ((double)task->idle_wakeups >= IDLE_SHARE * wakeups ||
		(!event_log_has_timers(stats->log) && is_periodic(task) &&
		 (double)task->local_wakeups >= LOCAL_SHARE * wakeups));
}

/*
 * Interrupts hit a thread in proportion to its CPU time. If it is current at far more of the
 * wakee's wake-ups than that predicts, it sent them.
 */
static bool is_beyond_chance(const struct wakeup_stats *stats, const struct slice *slice)
{
	const struct task_wakeups *wakee = &stats->tasks.at[slice->thread];
	const struct ambiguous_edge *edge = find_edge(stats, slice);
	int64_t run_ns = slice->waker < stats->tasks.len ? stats->tasks.at[slice->waker].run_ns : 0;
	double wakeups = (double)wakee->wakeups;
	double chance = wakeups *
			ratio((double)run_ns, (double)(span_length(wakee->active) - wakee->run_ns));

	return !edge || !is_woken_by_interrupts(stats, wakee) ||
	       (double)edge->count >
		       fmin(3 * (chance + sqrt(chance)), (chance + 1.1 * wakeups) / 2);
}

/*
 * Devices wake sleepers through softirqs and kernel threads, so a bare hardirq is nearly always a
 * timer's. Under sched_wakeup alone it may also be another CPU's wake-up IPI.
 */
static bool is_timer(const struct wakeup_stats *stats, const struct raw_slice *raw)
{
	const struct task_wakeups *task = &stats->tasks.at[raw->slice.thread];

	if (raw->origin == ORIGIN_TIMER ||
	    (raw->origin == ORIGIN_HARDIRQ && stats->log->counts[EVENT_WAKING]))
		return true;
	return (raw->origin == ORIGIN_UNSEEN ||
		(raw->origin == ORIGIN_UNKNOWN && !event_log_has_timers(stats->log)) ||
		raw->origin == ORIGIN_HARDIRQ) &&
	       is_periodic(task);
}

struct slice wakeup_stats_classify(const struct wakeup_stats *stats, const struct raw_slice *raw,
				   bool waker_is_peer)
{
	const struct task_wakeups *task = &stats->tasks.at[raw->slice.thread];
	struct slice slice = raw->slice;
	bool by_thread;

	if (slice.cause != CAUSE_PEER)
		return slice;
	by_thread = slice.waker != NONE && slice.waker != slice.thread &&
		    (raw->origin == ORIGIN_TASK ||
		     (raw->origin == ORIGIN_UNKNOWN && event_log_has_all_interrupts(stats->log)) ||
		     (has_ambiguous_context(raw) && is_beyond_chance(stats, &slice)));
	if (by_thread && waker_is_peer) {
		slice.via = raw->origin == ORIGIN_SOFTIRQ ? VIA_SOCKET : VIA_UNKNOWN;
		/* As the tracer has it. PREEMPT_RT's sleeping spinlocks are such waits too. */
		slice.wait = raw->after_io ? WAIT_LOCK : WAIT_OTHER;
		return slice;
	}
	slice.waker = NONE;
	if (raw->after_io) {
		slice.cause = CAUSE_IO;
	} else if (raw->origin == ORIGIN_UNSEEN && event_log_has_wakeups(stats->log)) {
		slice.cause = CAUSE_UNKNOWN;
	} else if (!by_thread && is_timer(stats, raw)) {
		slice.cause = CAUSE_TIMER;
		slice.wait = task->intervals.change_ns <= task->sleeps.change_ns ? WAIT_DEADLINE
										 : WAIT_DURATION;
	} else {
		slice.cause = CAUSE_OUTSIDE;
	}
	return slice;
}
