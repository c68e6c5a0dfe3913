// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The model's whole result: threads, what each does in order, and the channels between them. It
 * points at no trace, so that the simulator or a writer can play it with nothing else.
 */
#pragma once

#include "model/metrics/profile.h"
#include "model/sample/cohorts.h"

enum step_kind {
	STEP_RUN,   /* works for `ns` */
	STEP_SLEEP, /* blocks for `ns` */
	STEP_IO,    /* the same, but it does not set the rate at which work arrives */
	STEP_TIMER, /* advances the task's clock by `period_ns`, and waits for that time */
	STEP_RECEIVE,
	STEP_SEND,
	STEP_LOCK,
	STEP_UNLOCK,
};

struct step {
	enum step_kind kind;
	uint32_t target;    /* a channel or a mutex of the component */
	uint32_t handoff;   /* from 1, and the same at both ends of one traced wake-up; or 0 */
	bool is_birth;	    /* the hand-off created its receiver */
	bool is_inferred;   /* the hand-off found its receiver busy, and so was not seen */
	bool is_redundant;  /* a send that makes up for others that are lost */
	bool is_padding;    /* a wait that only fills the iteration up to its length */
	bool lost_its_peer; /* a timed wait that a peer ended in the trace */
	bool is_arrival;    /* a timed wait's end, or a send, begins a unit of an open loop */
	uint32_t units;	    /* of a closed loop, that have ended when the thread gets here */
	bool is_drawn;	    /* its work is only the mean: see a task's work_factors */
	uint32_t yields;    /* during its work */
	int64_t spin_ns;    /* before a receive blocks, if no message comes meanwhile */
	int64_t ns;	    /* the work, or for how long a wait blocked in the trace */
	int64_t at_ns;	    /* when the wait ended there, from the iteration's start */
	int64_t period_ns;
};

typedef VEC(struct step) step_vec;

/* An iteration, repeated. */
struct phase {
	step_vec steps;
	uint64_t repeats;
	double plays;	   /* how often the task's threads together play it in one pass */
	int64_t length_ns; /* of an iteration that goes as it was traced */
	int64_t tail_ns;   /* the end of that, for which the thread is blocked */
};

typedef VEC(struct phase) phase_vec;

enum {
	WORK_STRATA = 12
};

/* Where each stratum of a distribution ends, in thousandths. They narrow towards the tail. */
static const uint16_t work_strata_ends[WORK_STRATA] = { 100, 200, 300, 400, 500, 600,
							700, 800, 900, 970, 995, 1000 };

/* Threads that play the same phases. They share one clock, unless they have their own. */
struct task {
	char name[THREAD_NAME_SIZE]; /* of the traced thread, or the first of them */
	uint32_t thread;	     /* its id */
	uint32_t group;
	uint32_t group_threads; /* how many of the group's threads the component stands for */
	struct sched_params sched;
	char *affinity; /* a CPU list; empty if it may run anywhere */

	uint32_t instances;
	bool is_pool; /* it plays all of `group_threads` */
	bool has_own_clocks;
	bool plays_once;  /* although the others of its component go on */
	bool is_born;	  /* each pass is the life of a new thread */
	bool is_process;  /* the traced thread was the first of its process */
	int64_t delay_ns; /* before its first phase */
	phase_vec phases;
	double waits_per_s; /* that its threads together are meant to get through */
	double load;	    /* that they are predicted to bring, where 1 is a CPU; or NAN */

	struct switches traced_switches;  /* that the work of a pass of messages includes */
	double work_factors[WORK_STRATA]; /* a message's work over the mean, by stratum; or zeroes
					   */
};

/* The model makes only queues; the others are what a player may offer in their place. */
enum channel_kind {
	CHANNEL_QUEUE,	 /* keeps a message until it is received */
	CHANNEL_SIGNAL,	 /* a condition variable: drops a message that finds no waiter */
	CHANNEL_BARRIER, /* sender and receiver both wait until the other has come */
	CHANNEL_BIRTH,	 /* a message creates its receiver */
};

struct program_channel {
	enum channel_kind kind;
	uint32_t receiver; /* a task */
	uint32_t initial;  /* messages that it holds at the start */
	uint32_t capacity; /* past this many a sender waits; 0 for no limit */
	bool may_pile_up;  /* it is sent only about as many messages as its receiver takes */
};

/* Tasks that wait only for each other. Channel i is task i's inbox. */
struct component {
	VEC(struct task) tasks;
	VEC(struct program_channel) channels;
	uint32_t mutexes, handoffs; /* how many the steps name */
	uint32_t segments;	    /* lasting kinds of behaviour that it plays in turn */
	int64_t pass_ns;	    /* how long one pass through the phases is meant to take */
	bool plays_once;	    /* or else the tasks start over after their last phase */
	bool is_idle;		    /* its tasks wait for messages that never come */
	bool by_messages;      /* a step for each message, and not for each wake-up; one phase */
	struct cohort cohort;  /* that its one task stands for */
	struct profile traced; /* what playing it should look like */
};

typedef VEC(struct component) component_vec;

/* The machine, as the traced threads found it. */
struct host {
	uint32_t cpus, online_cpus; /* that they ran on, and that it had */
	int64_t idle_exit_ns;	    /* from a wake-up to running on an idle CPU */
	double idle_share;	    /* of those CPUs' time */
	double idle_ns;		    /* how long a CPU idled between activations, on average */
	double cost_scale;	    /* of blocking and waking, against the figures in params.h */
};

struct program_group {
	char name[GROUP_NAME_SIZE];
	enum role role;
	bool transient;
	bool is_handed_work;	/* by peers or from outside, so that more threads would share it */
	bool is_neighbour;	/* it was not traced, but competed for the CPUs */
	enum via woken_via;	/* most often */
	bool polls;		/* it mostly waited for its peers in epoll, poll or select */
	uint32_t cpu_group;	/* a number among the program's, or 0 */
	uint32_t process;	/* numbered from 0; NONE if its threads are in several */
	VEC(char *) affinities; /* of its threads */
};

/* What the steps' arrivals or units count. */
struct program_unit {
	enum loop loop;
	const char *name;
	double per_s;
	bool has_latency, is_periodic;
	bool has_outside_client; /* in a closed loop; its pauses are the sleeps of the steps with
				    units */
};

struct program {
	component_vec components;
	struct program_unit unit;
	VEC(struct program_group) groups;
	cpu_group_vec cpu_groups;
	struct host host;
	int64_t traced_ns;
	double left_out_share;	/* of the CPU time: in lasting threads that have no task */
	double transient_share; /* of the CPU time: in short-lived threads */
};

void program_deinit(struct program *program);
void program_copy_without_components(struct program *copy, const struct program *program);
void component_deinit(struct component *component);
void component_copy(struct component *copy, const struct component *component);
void task_deinit(struct task *task);

/* One of the pool's threads, with one phase that has no steps yet. */
struct task task_for_instance(const struct task *pool);

/* Adds the task with its inbox. The address holds until the next is added. */
struct task *component_add_task(struct component *component, struct task task);

/* Sets each task's waits_per_s from its steps. */
void component_count_waits(struct component *component);
double component_waits_per_s(const struct component *component);

bool program_marks_units(const struct program *program);

/* A client keeps its unit while it waits for a reply. Nor may one go where messages pile up. */
static inline bool channel_passes_units(const struct component *component,
					const struct program_channel *channel)
{
	return !component->by_messages && !channel->may_pile_up;
}

/* Appends a step, joining it to the one before if both are work. */
void steps_append(step_vec *steps, struct step step);

bool task_has(const struct task *task, enum step_kind kind);

/*
 * Ends each iteration with the wait that gives it its length, and sets the timers' periods. Call it
 * again after changing the kind of a wait.
 */
void task_pad_iterations(struct task *task, bool plays_once);

static inline bool step_is_timed(const struct step *step)
{
	return step->kind == STEP_SLEEP || step->kind == STEP_IO || step->kind == STEP_TIMER;
}

static inline bool step_has_time(const struct step *step)
{
	return step->kind == STEP_RUN || step_is_timed(step);
}

static inline bool steps_differ_only_in_time(const struct step *a, const struct step *b)
{
	return a->kind == b->kind && (step_has_time(a) || a->target == b->target) &&
	       a->is_arrival == b->is_arrival && a->yields == b->yields && a->spin_ns == b->spin_ns;
}

/* What a timed step asks to wait for. */
static inline int64_t step_wait_ns(const struct step *step)
{
	return step->kind == STEP_TIMER ? step->period_ns : step->ns;
}

/* Whether an activation is meant to begin there. */
static inline bool step_waits(const struct step *step)
{
	return step_is_timed(step) || step->kind == STEP_RECEIVE;
}

#define task_each_step(step, task)                                                                 \
	vec_each(phase_, &(task)->phases)                                                          \
		vec_each(step, &phase_->steps)

#define program_each_task(task, program)                                                           \
	vec_each(component_, &(program)->components)                                               \
		vec_each(task, &component_->tasks)
