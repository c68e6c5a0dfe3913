// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/lower.h"

#include <math.h>

#include "emit/lower/message_loops.h"
#include "emit/lower/search.h"
#include "emit/lower/timers.h"

static struct error *choose_candidate(struct candidate *candidate, const struct lowering *lowering,
				      const struct component *component,
				      const struct encoding *earlier)
{
	AUTO_FREE bool *pooled = NEW(bool, lowering->program->groups.len);

	if (component->by_messages) {
		component_copy(&candidate->component, component);
		lower_message_loop(&candidate->component, lowering);
		return NULL;
	}
	if (component->is_idle) {
		component_copy(&candidate->component, component);
		vec_each(channel, &candidate->component.channels)
			channel->kind = lowering->settings->dialect->has_queues ? CHANNEL_QUEUE
										: CHANNEL_SIGNAL;
		return NULL;
	}
	if (earlier && (earlier->pools || !choose_pools(lowering, component, false, pooled))) {
		TRY(candidate_init(candidate, lowering, component, *earlier));
		if (!isinf(candidate->error))
			return NULL;
		candidate_deinit(candidate);
	}
	return find_best_candidate(candidate, lowering, component);
}

static struct error *add_component(struct lowered *lowered, const struct lowering *lowering,
				   const struct component *component,
				   const struct encoding *earlier)
{
	CLEANUP(candidate_deinit) struct candidate candidate = { 0 };
	double waits_per_s;

	TRY(choose_candidate(&candidate, lowering, component, earlier));
	if (!component->by_messages)
		apply_what_ifs(&candidate.component, &lowering->what_ifs);
	vec_each(task, &candidate.component.tasks)
		task->sched = dialect_sched(lowering->settings->dialect, &task->sched);
	waits_per_s = component_waits_per_s(&candidate.component);
	lowered->compromises.cut += waits_per_s * candidate.compromises.cut;
	lowered->compromises.ordered_locks += waits_per_s * candidate.compromises.ordered_locks;
	lowered->compromises.unqueued += waits_per_s * candidate.compromises.unqueued;
	vec_push(&lowered->encodings, candidate.encoding);
	vec_push(&lowered->program.components, candidate.component);
	candidate.component = (struct component){ 0 };
	return NULL;
}

struct error *lower(struct lowered *lowered, const struct lowering *lowering,
		    const struct lowered *earlier)
{
	struct program *program = &lowered->program;
	double *shares[] = { &lowered->compromises.cut, &lowered->compromises.ordered_locks,
			     &lowered->compromises.unqueued, &lowered->shortfall.bursts,
			     &lowered->shortfall.sleeps };
	double waits_per_s = 0;

	*lowered = (struct lowered){ .program = *lowering->program };
	program->components = (component_vec){ 0 };
	vec_unshare(&program->groups);
	if (program->unit.loop == LOOP_OPEN)
		program->unit.per_s *= lowering->what_ifs.rate;
	for (size_t i = 0; i < lowering->program->components.len; i++)
		TRY(add_component(lowered, lowering, &lowering->program->components.at[i],
				  earlier ? &earlier->encodings.at[i] : NULL));
	if (lowering->settings->duration_s > 0)
		wake_tasks_at(program->components.at, program->components.len,
			      lowering->settings->duration_s * NS_PER_S + PROMPT_END_NS / 2);
	vec_each(component, &program->components) {
		deduct_overhead(component, &program->host, &lowered->shortfall);
		waits_per_s += component_waits_per_s(component);
	}
	for (size_t i = 0; i < ARRAY_SIZE(shares); i++)
		*shares[i] = ratio(*shares[i], waits_per_s);
	return NULL;
}

void lowered_deinit(struct lowered *lowered)
{
	program_deinit(&lowered->program);
	vec_free(&lowered->encodings);
}
