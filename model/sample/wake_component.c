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

/* Returns whether the group has any. */
static bool add_cohorts(const struct workload *workload, const struct group *group, size_t most,
			wake_component_vec *components)
{
	AUTO_VEC cohort_vec cohorts = { 0 };

	find_cohorts(workload, group, most, &cohorts);
	vec_each(cohort, &cohorts)
		wake_component_add(vec_push(components, { .solo = true, .cohort = *cohort }),
				   workload, cohort->model);
	return cohorts.len;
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
	AUTO_FREE bool *has_solos = NEW(bool, grouping->groups.len);
	AUTO_FREE bool *has_cohorts = NEW(bool, grouping->groups.len);
	AUTO_VEC index_vec large = { 0 };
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
	vec_each(group, &grouping->groups) {
		size_t index = group - grouping->groups.at;

		if (group->role != ROLE_PERIODIC || linked[index] || group->transient ||
		    keep_whole[index] || in_message_loop[index])
			continue;
		has_solos[index] = group->threads.len <= most_solos;
		if (most_solos && !has_solos[index])
			vec_push(&large, index);
	}
	vec_each(index, &large)
		has_cohorts[*index] =
			add_cohorts(workload, &grouping->groups.at[*index],
				    CLAMP(most_solos / large.len, 1, MOST_COHORTS), components);
	for (uint32_t id = 0; id < workload->trace.threads.len; id++) {
		uint32_t index = grouping->group_of[id];
		const struct group *group = index == NONE ? NULL : &grouping->groups.at[index];

		if (!group || group->role == ROLE_IDLE || has_cohorts[index])
			continue;
		if (has_solos[index] || !number_of[component_of[index]]) {
			vec_push(components, { .solo = has_solos[index],
					       .by_messages = in_message_loop[index] });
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
