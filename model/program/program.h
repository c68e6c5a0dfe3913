// SPDX-License-Identifier: GPL-2.0-or-later
/* What a replay's threads do, in order, free of any replayer's vocabulary. */
#pragma once

#include "core/format/trace.h"

enum op_kind {
	OP_RUN,	  /* works for `ns` */
	OP_SLEEP, /* blocks for `ns` */
	OP_IO,	  /* the same, but no part of the rate at which work arrives */
	OP_CLOCK, /* advances the task's clock by `ns`, and blocks until then unless that has passed
		   */
	OP_AWAIT, /* blocks on the task's inbox */
	OP_POST,  /* wakes one thread of task `target` */
	OP_MEET,  /* blocks until the one other user of meeting point `target` comes too */
	OP_LOCK,  /* takes mutex `target` */
	OP_UNLOCK,
};

struct op {
	enum op_kind kind;
	uint32_t target;
	int64_t ns;  /* of a wait for a peer: how long it took in the trace */
	bool waking; /* of OP_MEET: this side is expected to come second */
	bool to_all; /* of OP_POST: it wakes every thread that waits */
	bool spare;  /* of OP_POST: it makes up for others that are lost */
};

typedef VEC(struct op) op_vec;

struct phase {
	uint64_t repeats;
	op_vec ops;
};

struct task {
	uint32_t thread;    /* the traced thread that it stands for, or the first of them */
	bool pooled;	    /* it stands for its whole group */
	uint32_t instances; /* threads that play it; they share its inbox and its clock */
	bool queues;	    /* its inbox keeps a post that finds nobody waiting */
	int64_t delay_ns;   /* before its first phase */
	VEC(struct phase) phases;
	double waits_per_s; /* how many waits its threads are meant to get through together */
};

/* Shares of the component's wake-ups that a script does not replay as they were. */
struct compromises {
	double cut;	      /* by a peer, but replayed on a timer */
	double ordered_locks; /* lock hand-overs replayed in their traced order */
};

struct script {
	VEC(struct task) tasks;
	uint32_t meetings, mutexes; /* how many of each the ops name */
	int64_t pass_ns;	    /* how long one pass through the phases is meant to take */
	bool once;		    /* or else the tasks start over after their last phase */
	struct compromises compromises;
};

void script_deinit(struct script *script);
void script_copy(struct script *copy, const struct script *script);

/* Moves the tasks of `more` to the end of `script`, renumbering what they refer to. */
void script_append(struct script *script, struct script *more);

bool task_has(const struct task *task, enum op_kind kind);

/* Whether the op is where an activation is meant to begin. */
static inline bool op_waits(const struct op *op)
{
	return op->kind == OP_SLEEP || op->kind == OP_IO || op->kind == OP_CLOCK ||
	       op->kind == OP_AWAIT || (op->kind == OP_MEET && !op->waking);
}

#define task_each_op(op, task)                                                                     \
	vec_each(phase_, &(task)->phases)                                                          \
		vec_each(op, &phase_->ops)
