// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a player plays: threads, the script that each repeats, and the queues between them. It
 * points at no trace, and is free of any dialect's vocabulary.
 */
#pragma once

#include "model/analysis/unit.h"

enum step_kind {
	STEP_RUN,
	STEP_SLEEP,
	STEP_IO,   /* a sleep within a unit of work */
	STEP_TICK, /* advances the task's clock, and waits for that time */
	STEP_PACE, /* the same, but a clock that is behind starts again from now */
	STEP_YIELD,
	STEP_RECEIVE,
	STEP_SEND,
	STEP_LOCK,
	STEP_UNLOCK,
	STEP_BARRIER, /* waits for all threads that have this step */
	STEP_DONE,    /* `amount` units of a closed loop end here */
};

struct step {
	enum step_kind kind;
	uint32_t target; /* a queue or a lock */
	double amount;	 /* nanoseconds */
	bool is_arrival; /* a unit of an open loop begins with this send, or at this wait's end */
	bool begins_visit;
	bool is_hold; /* work under a lock, whose length was measured */
};

typedef VEC(struct step) step_vec;

struct phase {
	step_vec steps;
	uint64_t repeats;
};

typedef VEC(struct phase) phase_vec;

/* Threads that play the same script. */
struct task {
	char name[THREAD_NAME_SIZE]; /* of its first traced thread */
	uint32_t group;
	uint32_t instances;
	struct sched_params sched;
	uint32_t traced_policy; /* where the dialect lacks it; otherwise 0 */
	char *affinity;		/* a CPU list; empty if it may run anywhere */
	int64_t delay_ns;	/* before its first phase */
	phase_vec phases;
	bool is_idle;
	bool is_starter; /* no thread of the program: it sends the first messages */
	bool plays_once;
	bool shares_clock;  /* its threads take turns at one */
	bool is_born;	    /* each visit is the life of a new thread */
	bool is_process;    /* its traced thread was the first of its process */
	bool is_per_client; /* it has more threads if there are more clients */
	/* What its threads together are meant to do, where a load of 1 is a CPU. */
	double visits_per_s, load, units_per_s;
	double visits_per_wakeup; /* as traced */
};

/* The model makes only queues that count; the others are what a player may have in their place. */
enum queue_kind {
	QUEUE_COUNTING, /* keeps a message until it is received */
	QUEUE_SIGNAL,	/* drops a message that finds no waiter */
	QUEUE_BARRIER,	/* sender and receiver both wait until the other has come */
};

struct queue {
	enum queue_kind kind;
	uint32_t task;	  /* that reads it; for credit, the first that returns it */
	uint32_t credit;  /* the queue on which each of its messages is answered, or NONE */
	uint32_t initial; /* messages that it holds at the start */
	uint32_t tokens;  /* of credit, in all; of a stream, its own share */
	uint32_t readers; /* threads, if a dialect has counted them */
	bool is_credit, is_stream, is_per_client;
	bool shares_credit; /* with the queues of other threads of its group */
	bool carries_units; /* otherwise a sender keeps its unit */
	bool is_guarded;    /* by a mutex, with a condition to wait on */
	bool is_polled;
	enum via via;
};

struct program_group {
	char name[GROUP_NAME_SIZE];
	enum role role;
	bool is_neighbour;  /* it was not traced, but competed for the CPUs */
	uint32_t cpu_group; /* a number among the program's, or 0 */
	uint32_t process;   /* numbered from 0; NONE if its threads are in several */
};

struct program_unit {
	enum loop loop;
	const char *name;
	double per_s; /* as traced */
	uint32_t clients;
	double think_ns;
	bool has_latency, is_periodic;
};

struct program {
	VEC(struct task) tasks; /* senders come before their receivers, unless it is exact */
	VEC(struct queue) queues;
	shared_lock_vec locks;
	struct program_unit unit;
	VEC(struct program_group) groups;
	cpu_group_vec cpu_groups;
	uint32_t cpus, online_cpus; /* that it is meant to load, and that the traced machine had */
	int64_t timer_slack_ns;	    /* that its sleeps leave room for */
	bool is_exact;
};

void program_deinit(struct program *program);
void task_deinit(struct task *task);

/* A task for these traced threads, with no steps yet. */
struct task task_for_threads(const struct grouping *grouping, const uint32_t *threads,
			     size_t count);
/* Gives the task a queue that nobody sends to, and has it wait there. */
void program_make_idle(struct program *program, uint32_t task);

/* The steps of the last phase, which is a new one unless both play once. */
step_vec *task_open_phase(struct task *task, uint64_t repeats);
/* Joins work to work. */
void steps_append(step_vec *steps, struct step step);
/* Over one pass through its phases. */
double task_sum(const struct task *task, enum step_kind kind);
double task_count_visits(const struct task *task);
bool task_has(const struct task *task, enum step_kind kind);
void task_scale(struct task *task, enum step_kind kind, double factor);
/* Where CPU time is the unit, it is counted as it is used, also within a long burst. */
void task_mark_work(struct task *task);
/* A transaction's round trips become a loop, with the mean of their times. */
void task_fold_round_trips(struct task *task);

static inline bool step_is_message(const struct step *step)
{
	return step->kind == STEP_SEND || step->kind == STEP_RECEIVE;
}

static inline bool step_is_timed(const struct step *step)
{
	return step->kind >= STEP_SLEEP && step->kind <= STEP_PACE;
}

#define task_each_step(step, task)                                                                 \
	vec_each(phase_, &(task)->phases)                                                          \
		vec_each(step, &phase_->steps)
