// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/metrics/comparison.h"

#include <math.h>

#include "model/params.h"

/* Every two groups could be alike. */
enum {
	MOST_MATCHES = 1 << 22
};

struct match {
	double unlikeness;
	uint32_t a, b;
};

static double unlikeness(const struct comparison *comparison, const struct group_outcome *a,
			 const struct group_outcome *b)
{
	const struct observation *x = comparison->sides[0], *y = comparison->sides[1];

	if (strcmp(a->name, b->name) == 0)
		return -1;
	/* Rate and utilisation each weigh twice as much as size. */
	return (2 * relative_gap(outcome_rate(x, a) + NEGLIGIBLE_WAKEUPS_PER_S,
				 outcome_rate(y, b) + NEGLIGIBLE_WAKEUPS_PER_S) +
		2 * relative_gap(outcome_utilisation(x, a) + NEGLIGIBLE_UTILISATION,
				 outcome_utilisation(y, b) + NEGLIGIBLE_UTILISATION) +
		relative_gap(a->threads, b->threads)) /
	       5;
}

static int compare_matches(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return COMPARE(a->unlikeness, b->unlikeness) ?: COMPARE(a->a, b->a) ?: COMPARE(a->b, b->b);
}

/* Pairs off the free groups that are no more unlike than `limit`, the likest first. */
static void pair_off(struct comparison *comparison, bool *taken, double limit)
{
	const struct observation *second = comparison->sides[1];
	AUTO_VEC VEC(struct match) matches = { 0 };

	for (uint32_t a = 0; a < comparison->pairings.len; a++) {
		const struct pairing *pairing = &comparison->pairings.at[a];

		for (uint32_t b = 0; b < second->groups.len && !pairing->sides[1]; b++) {
			double score = taken[b] ? INFINITY
						: unlikeness(comparison, pairing->sides[0],
							     &second->groups.at[b]);

			if (score <= limit && matches.len < MOST_MATCHES)
				vec_push(&matches, { score, a, b });
		}
	}
	vec_sort(&matches, compare_matches);
	vec_each(match, &matches) {
		if (taken[match->b] || comparison->pairings.at[match->a].sides[1])
			continue;
		comparison->pairings.at[match->a].sides[1] = &second->groups.at[match->b];
		taken[match->b] = true;
	}
}

void comparison_init(struct comparison *comparison, const struct observation *a,
		     const struct observation *b)
{
	AUTO_FREE bool *taken = NEW(bool, b->groups.len);

	*comparison = (struct comparison){ .sides = { a, b },
					   .distance = profile_distance(&a->profile, &b->profile) };
	vec_each(group, &a->groups)
		vec_push(&comparison->pairings, { { group, NULL } });
	pair_off(comparison, taken, -1);
	pair_off(comparison, taken, PAIRING_DISTANCE);
	for (size_t i = 0; i < b->groups.len; i++) {
		if (!taken[i])
			vec_push(&comparison->pairings, { { NULL, &b->groups.at[i] } });
	}
}

void comparison_deinit(struct comparison *comparison)
{
	vec_free(&comparison->pairings);
}
