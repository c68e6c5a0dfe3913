// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/metrics/comparison.h"

#include <math.h>

#include "model/params.h"

/* Namesakes that behave less alike than this, from 0 to 1, stay unpaired. */
#define NAMESAKE_DISTANCE 0.6

enum {
	MOST_MATCHES = 1 << 22, /* every two groups could be alike */
	PLACE_REACH = 6,	/* in links: how far a group's place is followed each way */
};

struct match {
	double unlikeness;
	uint32_t a, b;
};

/* A way to pair groups. It gives 0 for the likest, and INFINITY for two that are no pair. */
typedef double pairing_rule(const struct comparison *comparison, const struct group_outcome *a,
			    const struct group_outcome *b);

static bool are_two_traces(const struct comparison *comparison)
{
	return comparison->sides[0]->has_own_names && comparison->sides[1]->has_own_names;
}

/* The letters of namesakes follow the order of their threads, which the next trace need not keep.
 */
static double by_name(const struct comparison *comparison, const struct group_outcome *a,
		      const struct group_outcome *b)
{
	if (are_two_traces(comparison) && (a->traits.has_namesakes || b->traits.has_namesakes))
		return INFINITY;
	return strcmp(a->name, b->name) == 0 ? 0 : INFINITY;
}

/* By what stays the same when the program's load changes. */
static double behaviour_gap(const struct group_outcome *a, const struct group_outcome *b)
{
	const struct group_traits *x = &a->traits, *y = &b->traits;
	double cause_gap = 0;

	if (strcmp(x->stem, y->stem) != 0)
		return 1;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		cause_gap += fabs(x->cause_shares[cause] - y->cause_shares[cause]) / 2;
	return (cause_gap + relative_gap(x->burst_ns, y->burst_ns) +
		relative_gap(x->work_share + NEGLIGIBLE_UTILISATION,
			     y->work_share + NEGLIGIBLE_UTILISATION) +
		relative_gap(x->wakeup_share + NEGLIGIBLE_UTILISATION,
			     y->wakeup_share + NEGLIGIBLE_UTILISATION) +
		relative_gap(a->threads, b->threads)) /
	       5;
}

/* Compares their main wakers, and those groups' in turn, each at half the weight; or wakees. */
static double place_gap(const struct comparison *comparison, const struct group_outcome *a,
			const struct group_outcome *b, enum direction direction)
{
	double gap = 0, weight = 0.25;

	for (int step = 0; step < PLACE_REACH; step++) {
		uint32_t x = a->traits.main_peer[direction], y = b->traits.main_peer[direction];

		if (x == NONE || y == NONE)
			return gap + (x == y ? 0 : weight);
		a = &comparison->sides[0]->groups.at[x];
		b = &comparison->sides[1]->groups.at[y];
		gap += weight * behaviour_gap(a, b);
		weight /= 2;
	}
	return gap;
}

static double among_namesakes(const struct comparison *comparison, const struct group_outcome *a,
			      const struct group_outcome *b)
{
	double gap = behaviour_gap(a, b);

	if (gap > NAMESAKE_DISTANCE)
		return INFINITY;
	return gap + place_gap(comparison, a, b, UPSTREAM) +
	       place_gap(comparison, a, b, DOWNSTREAM);
}

/* Rate and utilisation each weigh twice as much as size. */
static double by_load(const struct comparison *comparison, const struct group_outcome *a,
		      const struct group_outcome *b)
{
	const struct observation *x = comparison->sides[0], *y = comparison->sides[1];
	double gap = (2 * relative_gap(outcome_rate(x, a) + NEGLIGIBLE_WAKEUPS_PER_S,
				       outcome_rate(y, b) + NEGLIGIBLE_WAKEUPS_PER_S) +
		      2 * relative_gap(outcome_utilisation(x, a) + NEGLIGIBLE_UTILISATION,
				       outcome_utilisation(y, b) + NEGLIGIBLE_UTILISATION) +
		      relative_gap(a->threads, b->threads)) /
		     5;

	return gap <= PAIRING_DISTANCE ? gap : INFINITY;
}

static int compare_matches(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return COMPARE(a->unlikeness, b->unlikeness) ?: COMPARE(a->a, b->a) ?: COMPARE(a->b, b->b);
}

/* Pairs off the free groups, the likest first. */
static void pair_off(struct comparison *comparison, bool *taken, pairing_rule *unlikeness)
{
	const struct observation *second = comparison->sides[1];
	AUTO_VEC VEC(struct match) matches = { 0 };

	for (uint32_t a = 0; a < comparison->pairings.len; a++) {
		const struct pairing *pairing = &comparison->pairings.at[a];

		for (uint32_t b = 0; b < second->groups.len && !pairing->sides[1]; b++) {
			double score = taken[b] ? INFINITY
						: unlikeness(comparison, pairing->sides[0],
							     &second->groups.at[b]);

			if (isfinite(score) && matches.len < MOST_MATCHES)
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
	pair_off(comparison, taken, by_name);
	if (are_two_traces(comparison))
		pair_off(comparison, taken, among_namesakes);
	pair_off(comparison, taken, by_load);
	for (size_t i = 0; i < b->groups.len; i++) {
		if (!taken[i])
			vec_push(&comparison->pairings, { { NULL, &b->groups.at[i] } });
	}
}

void comparison_deinit(struct comparison *comparison)
{
	vec_free(&comparison->pairings);
}
