// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/habits.h"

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

struct doubtful_edge {
	uint64_t key;
	uint64_t count;
	UT_hash_handle hh;
};

void habits_deinit(struct habits *habits)
{
	table_take_each(edge, habits->edges)
		free(edge);
	vec_free(&habits->tasks);
}

/* A softirq may be delivering the current thread's own packet over loopback. */
static bool is_doubtful(const struct stay *stay)
{
	return stay->origin == ORIGIN_UNKNOWN ||
	       (stay->origin == ORIGIN_SOFTIRQ && !stay->after_io);
}

static uint64_t key_of(const struct slice *slice)
{
	return (uint64_t)slice->waker << 32 | slice->thread;
}

static struct doubtful_edge *find_edge(const struct habits *habits, const struct slice *slice)
{
	uint64_t key = key_of(slice);
	struct doubtful_edge *edge;

	HASH_FIND(hh, habits->edges, &key, sizeof(key), edge);
	return edge;
}

static void count_edge(struct habits *habits, const struct slice *slice)
{
	struct doubtful_edge *edge = find_edge(habits, slice);

	if (!edge && HASH_COUNT(habits->edges) < MOST_EDGES) {
		edge = NEW(struct doubtful_edge, 1);
		edge->key = key_of(slice);
		HASH_ADD(hh, habits->edges, key, sizeof(edge->key), edge);
	}
	if (edge)
		edge->count++;
}

/* The first wake-up has no interval, and the second no change. */
static void note_value(struct steadiness *steadiness, int64_t value_ns, uint64_t wakeups)
{
	if (wakeups > 2) {
		double change_ns = (double)llabs(value_ns - steadiness->last_ns);

		steadiness->repeats +=
			change_ns <= REPEAT_SHARE * (double)value_ns +
					     fmin(REPEAT_SLACK_NS, (double)value_ns / 8);
		steadiness->change_ns += change_ns;
	}
	steadiness->last_ns = value_ns;
}

void habits_note(void *context, const struct stay *stay)
{
	const struct slice *slice = &stay->slice;
	struct habits *habits = context;
	struct habit *habit;

	vec_extend(&habits->tasks, slice->thread + 1);
	habit = &habits->tasks.at[slice->thread];
	habit->run_ns += slice->end_ns - slice->start_ns;
	if (slice->cause != CAUSE_PEER)
		return;
	if (!habit->wakeups++)
		habit->active.from_ns = slice->ready_ns;
	habit->active.to_ns = slice->ready_ns;
	habit->local_wakeups += stay->woken_locally;
	if (is_doubtful(stay) && slice->waker == NONE)
		habit->idle_wakeups++;
	else if (is_doubtful(stay))
		count_edge(habits, slice);
	if (stay->after_io)
		return;
	habit->sleep_count++;
	note_value(&habit->intervals, slice->ready_ns - habit->woken_ns, habit->sleep_count);
	note_value(&habit->sleeps, stay->blocked_ns, habit->sleep_count);
	habit->woken_ns = slice->ready_ns;
}

static bool is_steady(const struct habit *habit)
{
	return MAX(habit->intervals.repeats, habit->sleeps.repeats) >
	       (MAX(habit->sleep_count, 2) - 2) / 2;
}

/* On a machine that is never idle, a timer still shows: it fires where its thread last ran. */
static bool is_woken_by_interrupts(const struct habit *habit)
{
	double wakeups = (double)habit->wakeups;

	return habit->wakeups >= FEW_WAKEUPS &&
	       ((double)habit->idle_wakeups >= IDLE_SHARE * wakeups ||
		(is_steady(habit) && (double)habit->local_wakeups >= LOCAL_SHARE * wakeups));
}

/* Interrupts land on a thread in proportion to its time on a CPU. Its own wake-ups come thicker. */
static bool is_beyond_chance(const struct habits *habits, const struct slice *slice)
{
	const struct habit *wakee = &habits->tasks.at[slice->thread];
	const struct doubtful_edge *edge = find_edge(habits, slice);
	int64_t run_ns =
		slice->waker < habits->tasks.len ? habits->tasks.at[slice->waker].run_ns : 0;
	double wakeups = (double)wakee->wakeups;
	double chance = wakeups *
			ratio((double)run_ns, (double)(span_length(wakee->active) - wakee->run_ns));

	return !edge || !is_woken_by_interrupts(wakee) ||
	       (double)edge->count >
		       fmin(3 * (chance + sqrt(chance)), (chance + 1.1 * wakeups) / 2);
}

/*
 * Devices wake sleepers through softirqs and kernel threads, so a bare hardirq is nearly always a
 * timer's. Under sched_wakeup alone it may also be another CPU's request.
 */
static bool is_timer(const struct habits *habits, const struct stay *stay)
{
	const struct habit *habit = &habits->tasks.at[stay->slice.thread];

	if (stay->origin == ORIGIN_TIMER ||
	    (stay->origin == ORIGIN_HARDIRQ && habits->journal->counts[EVENT_WAKING]))
		return true;
	return (stay->origin == ORIGIN_UNSEEN || stay->origin == ORIGIN_UNKNOWN ||
		stay->origin == ORIGIN_HARDIRQ) &&
	       is_steady(habit);
}

struct slice habits_judge(const struct habits *habits, const struct stay *stay, bool waker_is_peer)
{
	const struct habit *habit = &habits->tasks.at[stay->slice.thread];
	struct slice slice = stay->slice;
	bool by_thread;

	if (slice.cause != CAUSE_PEER)
		return slice;
	by_thread = slice.waker != NONE && slice.waker != slice.thread &&
		    (stay->origin == ORIGIN_TASK ||
		     (is_doubtful(stay) && is_beyond_chance(habits, &slice)));
	if (by_thread && waker_is_peer) {
		slice.via = stay->origin == ORIGIN_SOFTIRQ ? VIA_SOCKET : VIA_UNKNOWN;
		return slice;
	}
	slice.waker = NONE;
	if (stay->after_io) {
		slice.cause = CAUSE_IO;
	} else if (stay->origin == ORIGIN_UNSEEN && journal_has_wakeups(habits->journal)) {
		slice.cause = CAUSE_UNKNOWN;
	} else if (!by_thread && is_timer(habits, stay)) {
		slice.cause = CAUSE_TIMER;
		slice.wait = habit->intervals.change_ns <= habit->sleeps.change_ns ? WAIT_DEADLINE
										   : WAIT_DURATION;
	} else {
		slice.cause = CAUSE_OUTSIDE;
	}
	return slice;
}
