// SPDX-License-Identifier: GPL-2.0-or-later
/* One window of a component's timeline, as what each thread waited for, did, and woke. */
#pragma once

#include "model/metrics/profile.h"
#include "model/sample/timeline.h"

/* What a burst of work waits for. */
enum trigger {
	TRIGGER_NONE,  /* it was under way when the window began */
	TRIGGER_CLOCK, /* a point in time: a deadline, or an arrival from outside the component */
	TRIGGER_SLEEP, /* the end of a duration */
	TRIGGER_IO,
	TRIGGER_PEER,
	TRIGGER_LOCK,
};

/* A wake-up sent during a burst. */
struct post {
	int64_t time_ns;
	double position; /* in the burst's work, from 0 to 1 */
	uint32_t wakee;
	uint32_t handoff; /* the same number as in the burst that it triggers */
	bool unlocks, births, is_inferred;
	uint64_t object;
	double held_from; /* if it unlocks: the position at which the wakee began to wait */
};

struct burst {
	enum trigger trigger;
	int64_t ready_ns, end_ns; /* from the window's start */
	int64_t blocked_ns;	  /* before ready_ns, as far as the window goes back */
	double work_ns;
	bool whole; /* not cut by either end of the window */
	bool birth;
	bool is_inferred; /* a later part of a traced burst: see queued_items.h */
	bool foreign;	  /* a peer woke it, but one that the excerpt lacks */
	uint32_t handoff;
	uint64_t object;
	VEC(struct post) posts; /* in order */
	share_vec yields;	/* positions in its work, in order */
};

typedef VEC(struct burst) burst_vec;

struct thread_excerpt {
	uint32_t id;
	burst_vec bursts;
};

struct excerpt {
	int64_t length_ns;
	uint32_t handoffs;
	VEC(struct thread_excerpt) threads; /* by ascending id; only those with bursts */
};

void excerpt_init(struct excerpt *excerpt, const struct timeline *timeline,
		  const struct wake_component *component, struct span window);
void excerpt_deinit(struct excerpt *excerpt);

struct thread_excerpt *excerpt_find(const struct excerpt *excerpt, uint32_t thread);
