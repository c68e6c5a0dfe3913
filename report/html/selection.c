// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/html/selection.h"

enum {
	MOST_GROUPS = 500,
	MOST_THREADS = 2000,
};

struct candidate {
	uint32_t index;
	bool busiest_in_group;
	int64_t run_ns;
};

typedef VEC(struct candidate) candidate_vec;

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->busiest_in_group != b->busiest_in_group)
		return a->busiest_in_group ? -1 : 1;
	return COMPARE(b->run_ns, a->run_ns) ?: COMPARE(a->index, b->index);
}

/* Appends the best candidates' indices to `chosen`, and returns the position of each index. */
static uint32_t *choose(candidate_vec *candidates, size_t most, size_t indices, index_vec *chosen)
{
	uint32_t *position = NEW(uint32_t, indices);

	vec_sort(candidates, compare_candidates);
	for (size_t i = 0; i < MIN(candidates->len, most); i++)
		position[candidates->at[i].index] = true;
	for (uint32_t index = 0; index < indices; index++) {
		position[index] = position[index] ? chosen->len : NONE;
		if (position[index] != NONE)
			vec_push(chosen, index);
	}
	return position;
}

static void add_members(candidate_vec *candidates, const struct group *group,
			const struct summary *summary)
{
	size_t busiest = candidates->len;

	vec_each(id, &group->threads) {
		vec_push(candidates, { .index = *id, .run_ns = summary->threads.at[*id].run_ns });
		if (vec_last(candidates)->run_ns > candidates->at[busiest].run_ns)
			busiest = candidates->len - 1;
	}
	if (busiest < candidates->len)
		candidates->at[busiest].busiest_in_group = true;
}

void selection_init(struct selection *selection, const struct workload *workload)
{
	const struct grouping *grouping = &workload->grouping;
	AUTO_VEC candidate_vec groups = { 0 };
	AUTO_VEC candidate_vec threads = { 0 };

	*selection = (struct selection){ 0 };
	vec_each(group, &grouping->groups) {
		vec_push(&groups, { .index = groups.len, .run_ns = group->totals.run_ns });
		selection->threads_present += group->threads.len;
	}
	selection->group_position = choose(&groups, MOST_GROUPS, groups.len, &selection->groups);
	vec_each(index, &selection->groups)
		add_members(&threads, &grouping->groups.at[*index], &workload->summary);
	selection->thread_position =
		choose(&threads, MOST_THREADS, workload->trace.threads.len, &selection->threads);
}

void selection_deinit(struct selection *selection)
{
	vec_free(&selection->groups);
	vec_free(&selection->threads);
	free(selection->group_position);
	free(selection->thread_position);
}
