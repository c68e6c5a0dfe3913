// SPDX-License-Identifier: GPL-2.0-or-later
/* A component's wake-ups in time order, and its totals over any part of the timeline. */
#pragma once

#include "model/metrics/profile.h"
#include "model/sample/timeline.h"

/* The wake-up that begins an activation. */
struct indexed_wakeup {
	int64_t time_ns;
	int64_t work_ns, end_ns; /* of the activation that it began */
	bool ends_idle;		 /* none of the component's threads was runnable */
};

/*
 * A rate class is what has a rate and a utilisation of its own: a lasting thread, or a whole group
 * if its threads come and go or are very many.
 */
struct wakeup_index {
	const struct timeline *timeline;
	struct wake_component component; /* a copy */
	int64_t length_ns;
	VEC(struct indexed_wakeup) wakeups;
	index_vec rate_class_of; /* by position in the component */
	uint32_t rate_classes;
	struct profile profile;
};

typedef VEC(struct wakeup_index) wakeup_index_vec;

struct rate_class_total {
	double work_ns, activations;
};

struct usage {
	struct rate_class_total *by_rate_class;
	struct rate_class_total all;
	double length_ns;
};

void wakeup_index_init(struct wakeup_index *index, const struct timeline *timeline,
		       const struct wake_component *component);
void wakeup_index_deinit(struct wakeup_index *index);

bool group_is_one_rate_class(const struct group *group);

/* How many wake-ups came before a time. */
size_t wakeups_before(const struct wakeup_index *index, int64_t time_ns);
size_t wakeups_within(const struct wakeup_index *index, struct span span);

void usage_init(struct usage *usage, const struct wakeup_index *index);
void usage_add(struct usage *usage, const struct wakeup_index *index, struct span span);
void usage_deinit(struct usage *usage);

/* How far the rate classes' utilisations and rates are apart: 0 for the same, up to 2. */
double usage_distance(const struct usage *a, const struct usage *b,
		      const struct wakeup_index *index);
