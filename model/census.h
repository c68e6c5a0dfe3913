// SPDX-License-Identifier: GPL-2.0-or-later
/* An ensemble's wake-ups in time order, and its totals over any part of the timeline. */
#pragma once

#include "model/profile.h"
#include "model/timeline.h"

/* The wake-up that begins an activation. */
struct onset {
	int64_t time_ns;
	int64_t work_ns;	/* of the activation that it began */
	uint32_t runnable;	/* how many threads were, just before */
	uint32_t runnable_hash; /* of which ones */
};

/*
 * A voice is what has a rate and a utilisation of its own: a lasting thread, or a whole group if
 * its threads come and go or are very many.
 */
struct census {
	const struct timeline *timeline;
	struct ensemble ensemble; /* a copy */
	int64_t length_ns;
	VEC(struct onset) wakeups;
	index_vec voice_of; /* by position in the ensemble */
	uint32_t voices;
};

typedef VEC(struct census) census_vec;

struct voice_total {
	double work_ns, activations;
};

struct usage {
	struct voice_total *by_voice;
	struct voice_total all;
	double length_ns;
};

void census_init(struct census *census, const struct timeline *timeline,
		 const struct ensemble *ensemble);
void census_deinit(struct census *census);
void censuses_deinit(census_vec *censuses);

/* Initialises `profile` as that of the ensemble. */
void census_profile(const struct census *census, struct profile *profile);

/* How many wake-ups came before a time. */
size_t census_count_before(const struct census *census, int64_t time_ns);
size_t census_count_within(const struct census *census, struct span span);

/* The time of a wake-up; the timeline's ends stand for the first, and for one past the last. */
int64_t census_time_of(const struct census *census, size_t index);

void usage_init(struct usage *usage, const struct census *census);
void usage_add(struct usage *usage, const struct census *census, struct span span);
void usage_deinit(struct usage *usage);

/* How far the voices' utilisations and rates are apart: 0 for the same, up to 2. */
double usage_distance(const struct usage *a, const struct usage *b, const struct census *census);
