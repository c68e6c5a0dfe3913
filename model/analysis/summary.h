// SPDX-License-Identifier: GPL-2.0-or-later
/* Totals for each thread and each edge, from one pass over a trace. */
#pragma once

#include "model/analysis/tallies.h"
#include "model/analysis/traffic.h"
#include "model/params.h"

struct thread_summary {
	struct span life; /* the part of the summary's span in which it was traced */
	bool exited;

	/* These five add up to the length of `life`. */
	int64_t run_ns, sleep_ns, io_ns, preempt_ns, runqueue_ns;

	int64_t stolen_ns; /* the part of preempt_ns in which it had not been switched out */

	uint64_t activations;
	uint64_t by_cause[CAUSE_COUNT];
	uint64_t lock_waits;		 /* the part of CAUSE_PEER that was a lock's hand-over */
	uint64_t polled_waits;		 /* the part that found it in epoll, poll or select */
	uint64_t deadline_waits;	 /* the part of CAUSE_TIMER that had an absolute time */
	int64_t blocked_ns[CAUSE_COUNT]; /* before the activations of each cause */
	uint64_t yields;
	uint32_t children;
	uint64_t usual_futex; /* at which most of its waits ended, locks aside, if there is one */
	uint64_t active_bins; /* a bit for each 64th of the span in which it was woken */

	/* Between timer wake-ups: the sum of the intervals, and of the changes from one to the
	 * next. */
	int64_t interval_ns, interval_change_ns;
	/* The same change, for the lengths of the sleeps that those wake-ups ended. */
	int64_t sleep_change_ns;
};

/* The wake-ups of one thread by another, by one mechanism. */
struct edge {
	uint32_t waker, wakee;
	enum via via;
	uint64_t count;
	uint64_t lock_count; /* the part of `count` that was a lock's hand-over */
	int64_t blocked_ns;  /* before the others */
};

/* A part of the span in which records were lost. */
struct hole {
	struct span span;
	int64_t earlier_ns; /* the length of those before it */
};

struct summary {
	const struct trace *trace;
	struct span span;
	VEC(struct thread_summary) threads; /* by id */
	VEC(struct edge) edges;		    /* sorted by waker, wakee and mechanism */
	tally_vec lock_waits;		    /* of TALLY_BLOCK, by thread and futex */
	uint64_t activations;
	int64_t run_ns;
	uint32_t cpus; /* that the threads ran on */
	VEC(struct hole) holes;
	struct traffic traffic;
	VEC(struct slice) kept_slices; /* a bounded run, by wake-up, for what totals cannot tell */
};

/*
 * Unless `whole` is NULL, the same pass makes it the summary of all the trace. summary_deinit() is
 * due even after a failure.
 */
struct error *summary_init(struct summary *summary, struct trace *trace, struct span span,
			   struct summary *whole);
void summary_deinit(struct summary *summary);

/* Adds all but `life`, and the fields that describe one thread. */
void thread_summary_add(struct thread_summary *sum, const struct thread_summary *thread);

/* From the span's start to this time, without the holes. */
int64_t summary_elapsed_ns(const struct summary *summary, int64_t time_ns);

static inline double summary_per_s(const struct summary *summary, double count)
{
	return ratio(count * NS_PER_S, summary_elapsed_ns(summary, summary->span.to_ns));
}

/* A total time as a mean number of threads. */
static inline double summary_share(const struct summary *summary, double ns)
{
	return summary_per_s(summary, ns) / NS_PER_S;
}

/* A condition variable of glibc's uses two neighbouring words by turns. */
static inline uint64_t futex_object(uint64_t address)
{
	return address & ~UINT64_C(7);
}

static inline bool thread_is_present(const struct thread_summary *thread)
{
	return span_length(thread->life) > 0 || thread->activations;
}

/* Wake-ups, without the first activation of a thread that was born or found running. */
static inline uint64_t thread_wakeups(const struct thread_summary *thread)
{
	return thread->activations - thread->by_cause[CAUSE_BIRTH] -
	       thread->by_cause[CAUSE_UNKNOWN];
}

static inline double thread_runnable_ns(const struct thread_summary *thread)
{
	return (double)thread->run_ns + thread->preempt_ns + thread->runqueue_ns;
}

/* Unlike `life`, this is also right for a sum. */
static inline double thread_life_ns(const struct thread_summary *thread)
{
	return thread_runnable_ns(thread) + thread->sleep_ns + thread->io_ns;
}

static inline bool thread_is_periodic(const struct thread_summary *thread)
{
	return 2 * thread->by_cause[CAUSE_TIMER] >
		       thread_wakeups(thread) - thread->by_cause[CAUSE_PEER] &&
	       thread->interval_change_ns < PERIODIC_CHANGE_SHARE * thread->interval_ns;
}

/* Of those from outside: no clock leaves gaps that are shorter than the timer slack. */
static inline bool wakeups_follow_replies(const struct thread_summary *thread)
{
	return thread->by_cause[CAUSE_OUTSIDE] > FEW_WAKEUPS &&
	       thread->blocked_ns[CAUSE_OUTSIDE] <
		       TIMER_SLACK_NS * (double)thread->by_cause[CAUSE_OUTSIDE];
}

/* Lock hand-overs cut bursts up at random, so they are not counted. */
static inline uint64_t thread_bursts(const struct thread_summary *thread)
{
	return MAX(thread->activations - thread->lock_waits, 1);
}

/* Whether it lived for so little of the span that it is one of a series of short-lived threads. */
static inline bool thread_is_transient(const struct summary *summary, uint32_t id)
{
	const struct thread_summary *thread = &summary->threads.at[id];

	return (summary->trace->threads.at[id].born || thread->exited) &&
	       span_length(thread->life) < TRANSIENT_LIFE_SHARE * span_length(summary->span);
}

/*
 * Many programs keep a deadline by working out how long to sleep. Then the lengths of the sleeps
 * vary about as much as the intervals between wake-ups do: 0.85 to 1 times for paced pgbench,
 * against 0.15 to 0.3 for a client that calls usleep().
 */
static inline bool thread_keeps_a_clock(const struct thread_summary *thread)
{
	return thread->sleep_change_ns > PACED_SLEEP_CHANGE * thread->interval_change_ns &&
	       thread->sleep_change_ns > PACED_SLEEP_SHARE * thread->interval_ns;
}
