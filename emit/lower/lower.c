// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/lower.h"

#include <math.h>

#include "emit/lower/affinity.h"
#include "emit/lower/message_loops.h"
#include "emit/lower/search.h"
#include "emit/lower/shared_work.h"
#include "emit/lower/stagger.h"
#include "emit/lower/steady.h"
#include "emit/lower/timers.h"

/* They wait for a message that never comes, or where they cannot share one, for a distant tick. */
static void lower_idle_tasks(struct component *component, const struct dialect *dialect)
{
	if (dialect->has_queues)
		return;
	vec_each(channel, &component->channels)
		channel->kind = CHANNEL_SIGNAL;
	vec_each(task, &component->tasks) {
		if (dialect->lacks_shared_signals)
			task->phases.at[0].steps.at[0] = (struct step){
				.kind = STEP_TIMER, .is_padding = true, .period_ns = LONGEST_WAIT_NS
			};
	}
}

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
		lower_idle_tasks(&candidate->component, lowering->settings->dialect);
		return NULL;
	}
	/* Without hand-offs nothing can stall, so there is nothing to simulate anew. */
	if (earlier && !component->handoffs && component->tasks.len == 1) {
		candidate->encoding = *earlier;
		component_copy(&candidate->component, component);
		return encode(&candidate->component, lowering, *earlier, &candidate->compromises);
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
	if (!component->by_messages) {
		divide_shared_work(&candidate.component, component, lowering);
		apply_what_ifs(&candidate.component, lowering->program, &lowering->what_ifs);
	}
	if (lowering->settings->keep_affinity)
		assign_affinities(&candidate.component, lowering->program);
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

	*lowered = (struct lowered){ 0 };
	program_copy_without_components(program, lowering->program);
	if (program->unit.loop == LOOP_OPEN)
		program->unit.per_s *= lowering->what_ifs.rate;
	for (size_t i = 0; i < lowering->program->components.len; i++)
		TRY(add_component(lowered, lowering, &lowering->program->components.at[i],
				  earlier ? &earlier->encodings.at[i] : NULL));
	end_promptly(program->components.at, program->components.len, lowering->settings);
	vec_each(component, &program->components) {
		fold_steady_phases(component);
		deduct_overhead(component, &program->host,
				!lowering->settings->dialect->is_simulator, &lowered->shortfall);
		stagger_pools(component, lowering->settings->dialect);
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
