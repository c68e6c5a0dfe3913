// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/ensemble.h"

#include "model/graph.h"

void ensemble_add(struct ensemble *ensemble, const struct workload *workload, uint32_t thread)
{
	vec_push(&ensemble->threads, thread);
	ensemble->activations += workload->summary.threads.at[thread].activations;
	ensemble->run_ns = add_times(ensemble->run_ns, workload->summary.threads.at[thread].run_ns);
}

static int compare_ids(const void *left, const void *right)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

uint32_t ensemble_find(const struct ensemble *ensemble, uint32_t thread)
{
	const uint32_t *found = bsearch(&thread, ensemble->threads.at, ensemble->threads.len,
					sizeof(thread), compare_ids);

	return found ? found - ensemble->threads.at : NONE;
}

/* A few wake-ups still matter to threads that have hardly any others. */
static bool binds(const struct grouping *grouping, const struct link *link)
{
	const struct group *from = &grouping->groups.at[link->from],
			   *to = &grouping->groups.at[link->to];

	return link->kind != LINK_RARE ||
	       (from->role != ROLE_IDLE && to->role != ROLE_IDLE &&
		4 * link->count >= MIN(from->totals.activations, to->totals.activations));
}

struct error *find_ensembles(const struct workload *workload, size_t most_solos,
			     const uint32_t *keep_whole, ensemble_vec *ensembles)
{
	const struct grouping *grouping = &workload->grouping;
	AUTO_FREE uint32_t *component_of = NEW(uint32_t, grouping->groups.len);
	AUTO_FREE uint32_t *number_of =
		NEW(uint32_t, grouping->groups.len); /* by component, from 1 */
	AUTO_FREE bool *linked = NEW(bool, grouping->groups.len);
	AUTO_VEC arc_vec arcs = { 0 };
	uint32_t components;

	vec_each(link, &grouping->links) {
		if (!binds(grouping, link))
			continue;
		vec_push(&arcs, { link->from, link->to });
		linked[link->from] = linked[link->to] = true;
	}
	TRY(graph_components(grouping->groups.len, &arcs, CONNECTED_WEAKLY, component_of,
			     &components));
	for (uint32_t id = 0; id < workload->trace.threads.len; id++) {
		uint32_t index = grouping->group_of[id];
		const struct group *group = index == NONE ? NULL : &grouping->groups.at[index];
		bool solo;

		if (!group || group->role == ROLE_IDLE)
			continue;
		solo = group->role == ROLE_PERIODIC && !linked[index] && !group->transient &&
		       group->threads.len <= most_solos && !keep_whole[index];
		if (solo || !number_of[component_of[index]]) {
			vec_push(ensembles, { .solo = solo });
			number_of[component_of[index]] = ensembles->len;
		}
		ensemble_add(&ensembles->at[number_of[component_of[index]] - 1], workload, id);
	}
	return NULL;
}

void ensembles_deinit(ensemble_vec *ensembles)
{
	vec_each(ensemble, ensembles)
		vec_free(&ensemble->threads);
	vec_free(ensembles);
}
