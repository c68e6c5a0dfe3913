// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/component.h"

#include "model/analysis/graph.h"

void component_add(struct component *component, const struct workload *workload, uint32_t thread)
{
	vec_push(&component->threads, thread);
	component->activations += workload->summary.threads.at[thread].activations;
	component->run_ns =
		add_times(component->run_ns, workload->summary.threads.at[thread].run_ns);
}

static int compare_ids(const void *left, const void *right)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

uint32_t component_find(const struct component *component, uint32_t thread)
{
	const uint32_t *found = bsearch(&thread, component->threads.at, component->threads.len,
					sizeof(thread), compare_ids);

	return found ? found - component->threads.at : NONE;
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

struct error *find_components(const struct workload *workload, size_t most_solos,
			      const uint32_t *keep_whole, component_vec *components)
{
	const struct grouping *grouping = &workload->grouping;
	AUTO_FREE uint32_t *component_of = NEW(uint32_t, grouping->groups.len);
	AUTO_FREE uint32_t *number_of =
		NEW(uint32_t, grouping->groups.len); /* by component, from 1 */
	AUTO_FREE bool *linked = NEW(bool, grouping->groups.len);
	AUTO_VEC arc_vec arcs = { 0 };
	uint32_t count;

	vec_each(link, &grouping->links) {
		if (!binds(grouping, link))
			continue;
		vec_push(&arcs, { link->from, link->to });
		linked[link->from] = linked[link->to] = true;
	}
	TRY(graph_components(grouping->groups.len, &arcs, CONNECTED_WEAKLY, component_of, &count));
	for (uint32_t id = 0; id < workload->trace.threads.len; id++) {
		uint32_t index = grouping->group_of[id];
		const struct group *group = index == NONE ? NULL : &grouping->groups.at[index];
		bool solo;

		if (!group || group->role == ROLE_IDLE)
			continue;
		solo = group->role == ROLE_PERIODIC && !linked[index] && !group->transient &&
		       group->threads.len <= most_solos && !keep_whole[index];
		if (solo || !number_of[component_of[index]]) {
			vec_push(components, { .solo = solo });
			number_of[component_of[index]] = components->len;
		}
		component_add(&components->at[number_of[component_of[index]] - 1], workload, id);
	}
	return NULL;
}

void components_deinit(component_vec *components)
{
	vec_each(component, components)
		vec_free(&component->threads);
	vec_free(components);
}
