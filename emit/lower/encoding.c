// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/encoding.h"

#include "emit/lower/births.h"
#include "emit/lower/cycles.h"
#include "emit/lower/handoffs.h"
#include "emit/lower/pools.h"
#include "emit/lower/timers.h"

static size_t count_lasting_tasks(const struct program *program)
{
	size_t count = 0;

	program_each_task(task, program)
		count += !program->groups.at[task->group].transient;
	return count;
}

bool choose_pools(const struct lowering *lowering, const struct component *component, bool pools,
		  bool *pooled)
{
	const struct program *program = lowering->program;
	AUTO_FREE const char **affinity = NEW(const char *, program->groups.len);
	AUTO_FREE bool *differs = NEW(bool, program->groups.len);
	bool is_crowded = component->tasks.len > 1 &&
			  count_lasting_tasks(program) > lowering->most_tasks,
	     any = false;

	vec_each(task, &component->tasks) {
		affinity[task->group] = affinity[task->group] ?: task->affinity;
		differs[task->group] |= lowering->settings->keep_affinity &&
					strcmp(affinity[task->group], task->affinity) != 0;
	}
	vec_each(task, &component->tasks) {
		const struct program_group *group = &program->groups.at[task->group];
		bool is_pool = (group->role == ROLE_CONSUMER || group->role == ROLE_STAGE ||
				(group->role == ROLE_SERVER && task_has(task, STEP_RECEIVE)) ||
				group->transient) &&
			       task->group_threads > 1 && !differs[task->group] &&
			       !(group->transient && lowering->settings->dialect->has_mechanisms);
		bool must_share = is_crowded && !group->transient && !differs[task->group] &&
				  task->group_threads > CROWDED_GROUP_THREADS;

		pooled[task->group] =
			lowering->what_ifs.threads[task->group] ||
			(!component->plays_once && (must_share || (pools && is_pool)));
		any |= pooled[task->group];
	}
	return any;
}

static double share_of_waits(const struct component *component, bool (*counts)(const struct step *))
{
	double counted = 0, waits = 0;

	vec_each(task, &component->tasks) {
		vec_each(phase, &task->phases) {
			vec_each(step, &phase->steps) {
				if (step->is_padding ||
				    !(step_waits(step) ||
				      (step->kind == STEP_LOCK && step->handoff)))
					continue;
				waits += phase->plays;
				counted += phase->plays * counts(step);
			}
		}
	}
	return ratio(counted, waits);
}

static bool is_lock_wait(const struct step *step)
{
	return step->kind == STEP_LOCK;
}

static bool is_birth(const struct step *step)
{
	return step->is_birth;
}

static bool is_short_gap(const struct step *step)
{
	return step->kind == STEP_TIMER && step->ns < TIMER_SLACK_NS;
}

static bool lost_its_peer(const struct step *step)
{
	return step->lost_its_peer;
}

double approximation_reach(const struct component *component, enum approximation approximation)
{
	return share_of_waits(component, approximation == ORDERED_LOCKS	 ? is_lock_wait
					 : approximation == TIMED_BIRTHS ? is_birth
									 : is_short_gap);
}

/* A pool sends only about as many messages as were traced, and one too few would stop a clock. */
static bool rarely_waits_for_pool(const struct component *component,
				  const struct program_channel *channel)
{
	double receives = 0, waits = 0;

	if (!channel->may_pile_up)
		return false;
	vec_each(phase, &component->tasks.at[channel->receiver].phases) {
		vec_each(step, &phase->steps) {
			receives += phase->plays * (step->kind == STEP_RECEIVE);
			waits += phase->plays * step_waits(step);
		}
	}
	return receives < RARE_POOL_WAIT_SHARE * waits;
}

static struct error *couple(struct component *component, const struct dialect *dialect,
			    enum coupling coupling)
{
	AUTO_FREE bool *self_timed = NEW(bool, component->tasks.len);

	vec_each(channel, &component->channels) {
		bool must_queue = dialect->has_queues && dialect->lacks_shared_signals &&
				  component->tasks.at[channel->receiver].is_pool;

		channel->kind =
			coupling == COUPLING_QUEUE || must_queue ? CHANNEL_QUEUE : CHANNEL_SIGNAL;
		self_timed[channel->receiver] =
			coupling == COUPLING_NONE ||
			(coupling == COUPLING_QUEUE && rarely_waits_for_pool(component, channel));
	}
	if (coupling == COUPLING_SIGNAL)
		TRY(choose_self_timed_tasks(component, self_timed));
	replace_receives_with_sleeps(component, self_timed);
	if (coupling == COUPLING_BARRIER)
		use_barriers(component);
	return NULL;
}

static void fit_timers(struct component *component, const struct lowering *lowering,
		       struct encoding encoding)
{
	const struct program_unit *unit = &lowering->program->unit;
	struct task *clocked = NULL;
	size_t clocks = 0;

	vec_each(task, &component->tasks) {
		/* A task that is fed at random does not keep step with a clock. */
		if (lowering->settings->dialect->is_simulator ||
		    (lowering->settings->dialect->has_mechanisms && task_has_birth(task)) ||
		    ((encoding.coupling == COUPLING_SIGNAL || task->is_pool) &&
		     task_has(task, STEP_RECEIVE)))
			task_drop_clock(task);
		if (encoding.approximations & FORCED_GAPS)
			task_force_short_gaps(task);
		task_pad_iterations(task, component->plays_once);
		if (unit->has_outside_client)
			task_join_short_sleeps(task);
	}
	component_count_waits(component);
	vec_each(task, &component->tasks) {
		task_join_phases(task, component->plays_once);
		/* One that has nothing to do must still have a step. */
		if (!task->phases.len) {
			struct phase *phase = vec_push(&task->phases, { .repeats = 1 });

			vec_push(&phase->steps,
				 { .kind = STEP_RECEIVE, .target = task - component->tasks.at });
		}
		if (task_has(task, STEP_TIMER)) {
			clocked = task;
			clocks++;
		}
	}
	/* Several clocks have to stay exactly in step with each other. */
	if (clocks == 1 && !component->plays_once)
		task_steady_clock(clocked);
}

struct error *encode(struct component *component, const struct lowering *lowering,
		     struct encoding encoding, struct compromises *compromises)
{
	AUTO_FREE bool *pooled = NEW(bool, lowering->program->groups.len);

	*compromises = (struct compromises){ 0 };
	if (encoding.coupling != COUPLING_QUEUE)
		drop_inferred_handoffs(component);
	if (encoding.approximations & ORDERED_LOCKS || lowering->settings->dialect->is_simulator) {
		compromises->ordered_locks = approximation_reach(component, ORDERED_LOCKS);
		order_locks(component);
	}
	if (encoding.approximations & TIMED_BIRTHS)
		time_births(component);
	if (choose_pools(lowering, component, encoding.pools, pooled))
		pool_tasks(component, lowering->program, pooled);
	TRY(couple(component, lowering->settings->dialect, encoding.coupling));
	compromises->cut = share_of_waits(component, lost_its_peer);
	fit_timers(component, lowering, encoding);
	if (lowering->settings->dialect->has_mechanisms)
		separate_births(component);
	return NULL;
}
