// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/wake_component.h"

#include "model/analysis/graph.h"

void wake_component_add(struct wake_component *component, const struct workload *workload,
			uint32_t thread)
{
	vec_push(&component->threads, thread);
	component->activations += workload->summary.threads.at[thread].activations;
}

static int compare_ids(const void *left, const void *right)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

uint32_t wake_component_find(const struct wake_component *component, uint32_t thread)
{
	const uint32_t *found = bsearch(&thread, component->threads.at, component->threads.len,
					sizeof(thread), compare_ids);

	return found ? found - component->threads.at : NONE;
}

struct error *find_wake_components(const struct workload *workload, size_t most_solos,
				   const bool *keep_whole, const bool *in_message_loop,
				   wake_component_vec *components)
{
	const struct grouping *grouping = &workload->grouping;
	AUTO_FREE uint32_t *component_of = NEW(uint32_t, grouping->groups.len);
	AUTO_FREE uint32_t *number_of =
		NEW(uint32_t, grouping->groups.len); /* by component, from 1 */
	AUTO_FREE bool *linked = NEW(bool, grouping->groups.len);
	AUTO_VEC arc_vec arcs = { 0 };
	uint32_t count;

	vec_each(link, &grouping->links) {
		if (link->kind == LINK_RARE ||
		    in_message_loop[link->from] != in_message_loop[link->to])
			continue;
		vec_push(&arcs, { link->from, link->to });
		linked[link->from] = linked[link->to] = true;
	}
	vec_each(group, &workload->unit.path) {
		if (in_message_loop[*group])
			vec_push(&arcs, { workload->unit.sources.at[0], *group });
	}
	TRY(graph_components(grouping->groups.len, &arcs, CONNECTED_WEAKLY, component_of, &count));
	for (uint32_t id = 0; id < workload->trace.threads.len; id++) {
		uint32_t index = grouping->group_of[id];
		const struct group *group = index == NONE ? NULL : &grouping->groups.at[index];
		bool solo;

		if (!group || group->role == ROLE_IDLE)
			continue;
		solo = group->role == ROLE_PERIODIC && !linked[index] && !group->transient &&
		       group->threads.len <= most_solos && !keep_whole[index] &&
		       !in_message_loop[index];
		if (solo || !number_of[component_of[index]]) {
			vec_push(components,
				 { .solo = solo, .by_messages = in_message_loop[index] });
			number_of[component_of[index]] = components->len;
		}
		wake_component_add(&components->at[number_of[component_of[index]] - 1], workload,
				   id);
	}
	return NULL;
}

void wake_components_deinit(wake_component_vec *components)
{
	vec_each(component, components)
		vec_free(&component->threads);
	vec_free(components);
}
