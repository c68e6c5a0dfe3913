// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/simulator.h"

#include <math.h>

#include "sim/costs.h"
#include "sim/units.h"
#include "sim/waitqueue.h"

struct channel_state {
	const struct program_channel *channel;
	struct waitqueue receivers;
	uint64_t queued;
	uint32_t batch, signalled; /* counts of receivers: see send_signal() */
	struct waitqueue senders;
	bool passes_units;
	struct unit_queue units;
	struct sim_mutex mutex; /* a barrier is a condition variable, signalled under this */
};

struct task_state {
	const struct task *task;
	const struct component *component;
	size_t first_task, first_channel, first_mutex; /* of the component */
	int64_t clock_ns;
	int64_t moved_ns; /* when one of its threads last played a step */
	int64_t work_ns;
	uint64_t waits, early;
	uint32_t queued, finished; /* how many of its threads, at the end */
};

enum barrier_stage {
	BARRIER_ENTER,
	BARRIER_ARRIVE,
	BARRIER_RETURN,
	BARRIER_LEAVE
};

struct sim_thread {
	struct task_state *task;
	int64_t own_clock_ns;
	size_t phase, step;
	uint64_t repeat;
	enum barrier_stage stage;
	struct channel_state *signalled_on; /* until it has run */
	uint32_t unit;			    /* that it works on */
	struct unit_queue *next_unit_in;    /* if it has received since it last ran */
	bool finished;
};

struct simulator {
	struct machine_state machine;
	VEC(struct task_state) tasks;
	VEC(struct sim_thread) threads;
	VEC(struct channel_state) channels;
	VEC(struct sim_mutex) mutexes;
	unit_vec arrived;
	uint64_t held_up, units;
	double waits_left; /* a program that runs away from its plan has then shown enough */
};

static void sleep_until(struct simulator *sim, uint32_t id, int64_t time_ns)
{
	scheduler_block(&sim->machine.scheduler, id);
	charge_block(&sim->machine, id, time_ns);
	scheduler_wake_at(&sim->machine.scheduler, id,
			  time_ns + timer_slack_ns(&sim->threads.at[id].task->task->sched));
}

static void pass_unit(struct channel_state *channel, const struct sim_thread *sender)
{
	if (channel->passes_units)
		vec_push(&channel->units.units, sender->unit);
}

static bool pass_barrier(struct simulator *sim, struct channel_state *barrier, bool is_sender,
			 uint32_t id)
{
	struct sim_thread *thread = &sim->threads.at[id];

	switch (thread->stage) {
	case BARRIER_ENTER:
	case BARRIER_RETURN:
		thread->stage += sim_mutex_try(&sim->machine, &barrier->mutex, id);
		return false;
	case BARRIER_ARRIVE:
		thread->stage = BARRIER_LEAVE;
		if (is_sender)
			pass_unit(barrier, thread);
		if (waitqueue_wake(&sim->machine, &barrier->receivers, id) != NONE)
			return false;
		thread->stage = BARRIER_RETURN;
		thread->task->early += is_sender;
		waitqueue_wait(&sim->machine, &barrier->receivers, id);
		sim_mutex_unlock(&sim->machine, &barrier->mutex, id);
		return false;
	default:
		thread->stage = BARRIER_ENTER;
		sim_mutex_unlock(&sim->machine, &barrier->mutex, id);
		return true;
	}
}

/*
 * Before 2.41, glibc signals a condition variable's waiters in batches, and a sender that is to
 * start a new batch blocks until all of the last one have run.
 */
static bool send_signal(struct simulator *sim, struct channel_state *channel,
			const struct step *step, uint32_t id)
{
	if (!channel->receivers.length) {
		sim->tasks.at[sim->threads.at[id].task->first_task + channel->channel->receiver]
			.early += !step->is_redundant;
		return true;
	}
	if (!channel->batch && channel->signalled) {
		sim->held_up++;
		waitqueue_wait(&sim->machine, &channel->senders, id);
		return false;
	}
	channel->batch = (channel->batch ?: channel->receivers.length) - 1;
	channel->signalled++;
	pass_unit(channel, &sim->threads.at[id]);
	sim->threads.at[waitqueue_wake(&sim->machine, &channel->receivers, id)].signalled_on =
		channel;
	return true;
}

static bool use_channel(struct simulator *sim, const struct step *step, uint32_t id)
{
	struct channel_state *channel =
		&sim->channels.at[sim->threads.at[id].task->first_channel + step->target];

	if (channel->channel->kind == CHANNEL_BARRIER) {
		if (!pass_barrier(sim, channel, step->kind == STEP_SEND, id))
			return false;
	} else if (step->kind == STEP_RECEIVE && channel->queued) {
		channel->queued--;
		if (channel->channel->capacity)
			waitqueue_wake(&sim->machine, &channel->senders, id);
	} else if (step->kind == STEP_RECEIVE) {
		waitqueue_wait(&sim->machine, &channel->receivers, id);
	} else if (channel->channel->kind == CHANNEL_SIGNAL) {
		return send_signal(sim, channel, step, id);
	} else if (channel->channel->capacity && channel->queued >= channel->channel->capacity) {
		waitqueue_wait(&sim->machine, &channel->senders, id);
		return false;
	} else {
		pass_unit(channel, &sim->threads.at[id]);
		channel->queued += waitqueue_wake(&sim->machine, &channel->receivers, id) == NONE;
	}
	if (step->kind == STEP_RECEIVE && channel->passes_units)
		sim->threads.at[id].next_unit_in = &channel->units;
	return true;
}

static int64_t *clock_of(struct sim_thread *thread)
{
	return thread->task->task->has_own_clocks ? &thread->own_clock_ns : &thread->task->clock_ns;
}

static void begin_or_end_unit(struct simulator *sim, const struct step *step, uint32_t id)
{
	struct sim_thread *thread = &sim->threads.at[id];
	int64_t arrival_ns = step->kind == STEP_TIMER	? *clock_of(thread) + step->period_ns
			     : step->kind == STEP_SLEEP ? sim->machine.scheduler.now_ns + step->ns
							: sim->machine.scheduler.now_ns;

	if (step->is_arrival)
		thread->unit = unit_arrive(&sim->arrived, arrival_ns);
	else if (step->kind == STEP_SLEEP || step->kind == STEP_TIMER)
		thread->unit = 0;
}

/* Returns whether the step is done; if not, the thread plays it again when it next runs. */
static bool play(struct simulator *sim, const struct step *step, uint32_t id)
{
	struct scheduler *scheduler = &sim->machine.scheduler;
	struct task_state *task = sim->threads.at[id].task;
	int64_t *clock_ns = clock_of(&sim->threads.at[id]);

	begin_or_end_unit(sim, step, id);
	switch (step->kind) {
	case STEP_RUN:
		scheduler->threads.at[id].work_ns += step->ns;
		break;
	case STEP_SLEEP:
	case STEP_IO:
		sleep_until(sim, id, scheduler->now_ns + step->ns);
		break;
	case STEP_TIMER:
		*clock_ns += step->period_ns;
		if (*clock_ns > scheduler->now_ns)
			sleep_until(sim, id, *clock_ns);
		break;
	case STEP_RECEIVE:
	case STEP_SEND:
		return use_channel(sim, step, id);
	case STEP_LOCK:
		return sim_mutex_try(&sim->machine,
				     &sim->mutexes.at[task->first_mutex + step->target], id);
	case STEP_UNLOCK:
		sim_mutex_unlock(&sim->machine, &sim->mutexes.at[task->first_mutex + step->target],
				 id);
		break;
	}
	return true;
}

static void advance_thread(struct simulator *sim, uint32_t id)
{
	struct sim_thread *thread = &sim->threads.at[id];
	const phase_vec *phases = &thread->task->task->phases;
	const struct phase *phase = &phases->at[thread->phase];

	if (thread->signalled_on && !--thread->signalled_on->signalled) {
		while (waitqueue_wake(&sim->machine, &thread->signalled_on->senders, id) != NONE)
			continue;
	}
	thread->signalled_on = NULL;
	if (thread->next_unit_in)
		thread->unit = unit_take(thread->next_unit_in);
	thread->next_unit_in = NULL;
	unit_reach(&sim->arrived, thread->unit, sim->machine.scheduler.now_ns);
	if (thread->finished) {
		scheduler_block(&sim->machine.scheduler, id);
		return;
	}
	thread->task->moved_ns = sim->machine.scheduler.now_ns;
	sim->machine.scheduler.threads.at[id].work_ns = STEP_NS;
	if (phase->steps.len) {
		const struct step *step = &phase->steps.at[thread->step];

		if (thread->task->task->is_born && thread->step == 1)
			scheduler_renew(&sim->machine.scheduler, id);
		if (!play(sim, step, id))
			return;
		thread->task->waits += step_waits(step);
		if (step_waits(step) && --sim->waits_left < 0)
			sim->machine.scheduler.events_left = 0;
		sim->units += step->units + step->is_arrival;
		thread->step = (thread->step + 1) % phase->steps.len;
		if (thread->step || ++thread->repeat < phase->repeats)
			return;
	}
	thread->repeat = 0;
	thread->phase = (thread->phase + 1) % phases->len;
	thread->finished = !thread->phase &&
			   (thread->task->component->plays_once || thread->task->task->plays_once);
}

static void judge(struct simulation *simulation, struct simulator *sim)
{
	int64_t length_ns = simulation->profile.span.to_ns;

	for (size_t id = 0; id < sim->threads.len; id++) {
		sim->threads.at[id].task->queued += sim->machine.is_queued[id];
		sim->threads.at[id].task->finished += sim->threads.at[id].finished;
		sim->threads.at[id].task->work_ns += sim->machine.scheduler.threads.at[id].ran_ns;
	}
	vec_each(state, &sim->tasks) {
		double meant = state->task->waits_per_s * length_ns / NS_PER_S;
		struct task_outcome *outcome =
			vec_push(&simulation->tasks,
				 { meant ? state->waits / meant : 1, ratio(state->early, meant),
				   ratio(state->work_ns, length_ns) });

		if (!meant || !state->queued ||
		    state->queued + state->finished < state->task->instances)
			continue;
		if (state->component->plays_once)
			simulation->stalls |=
				outcome->progress < STALLED_PROGRESS && meant > FEW_WAKEUPS;
		else
			simulation->stalls |= length_ns - state->moved_ns >
					      MAX(length_ns / 2, 2 * state->component->pass_ns);
	}
}

/* How many steps the component is meant to play in a time, within the simulator's bound. */
static double planned_steps(const struct component *component, int64_t length_ns)
{
	double per_pass = 0, written = 0;

	vec_each(task, &component->tasks) {
		written += task->instances;
		vec_each(phase, &task->phases) {
			per_pass += (double)task->instances * phase->repeats * phase->steps.len;
			written += phase->steps.len;
		}
	}
	return written + fmin(per_pass * ratio(length_ns, component->pass_ns), SIMULATED_STEPS);
}

static void add_component(struct simulator *sim, const struct component *component)
{
	struct task_state state = { .component = component,
				    .first_task = sim->tasks.len,
				    .first_channel = sim->channels.len,
				    .first_mutex = sim->mutexes.len };

	vec_each(task, &component->tasks) {
		state.task = task;
		state.clock_ns = task->delay_ns;
		vec_push(&sim->tasks, state);
	}
	vec_each(channel, &component->channels)
		vec_push(&sim->channels,
			 { .channel = channel,
			   .queued = channel->initial,
			   .passes_units = channel_passes_units(component, channel) });
	vec_extend(&sim->mutexes, sim->mutexes.len + component->mutexes);
}

static void simulator_deinit(struct simulator *sim)
{
	scheduler_deinit(&sim->machine.scheduler);
	free(sim->machine.next_waiter);
	free(sim->machine.is_queued);
	vec_free(&sim->tasks);
	vec_free(&sim->threads);
	vec_each(channel, &sim->channels)
		vec_free(&channel->units.units);
	vec_free(&sim->channels);
	vec_free(&sim->arrived);
	vec_free(&sim->mutexes);
}

void simulate_briefly(struct simulation *simulation, const struct component *components,
		      size_t count, const struct host *host, int64_t length_ns)
{
	CLEANUP(simulator_deinit)
	struct simulator sim = { .machine.host = host, .waits_left = SEARCH_ACTIVATIONS };
	double steps = 0;

	for (size_t i = 0; i < count; i++) {
		add_component(&sim, &components[i]);
		steps += planned_steps(&components[i], length_ns);
		sim.waits_left += components[i].by_messages
					  ? INFINITY
					  : RUNAWAY_FACTOR * component_waits_per_s(&components[i]) *
						    length_ns / NS_PER_S;
	}
	vec_each(task, &sim.tasks) {
		for (uint32_t copy = 0; copy < task->task->instances; copy++)
			vec_push(&sim.threads, { .task = task, .own_clock_ns = task->clock_ns });
	}
	sim.machine.next_waiter = NEW(uint32_t, sim.threads.len);
	sim.machine.is_queued = NEW(bool, sim.threads.len);

	*simulation = (struct simulation){ 0 };
	profile_init(&simulation->profile, (struct span){ 0, length_ns });
	scheduler_init(&sim.machine.scheduler, sim.threads.len, host->cpus, host->idle_exit_ns,
		       steps, &simulation->profile);
	for (uint32_t id = 0; id < sim.threads.len; id++)
		scheduler_wake_at(&sim.machine.scheduler, id, sim.threads.at[id].task->clock_ns);
	for (uint32_t id; (id = scheduler_next(&sim.machine.scheduler)) != NONE;)
		advance_thread(&sim, id);
	profile_close(&simulation->profile);
	judge(simulation, &sim);
	units_add_latencies(&sim.arrived, &simulation->latencies);
	simulation->held_up = sim.held_up;
	simulation->units_per_s = ratio(sim.units * 1e9, simulation->profile.span.to_ns);
}

void simulate(struct simulation *simulation, const struct component *components, size_t count,
	      const struct host *host, int64_t length_ns)
{
	int64_t pass_ns = 0;

	for (size_t i = 0; i < count; i++)
		pass_ns = MAX(pass_ns, components[i].pass_ns);
	simulate_briefly(simulation, components, count, host,
			 components->plays_once ? pass_ns
						: MAX(length_ns, SIMULATED_PASSES * pass_ns));
}

void simulation_deinit(struct simulation *simulation)
{
	histogram_deinit(&simulation->latencies);
	profile_deinit(&simulation->profile);
	vec_free(&simulation->tasks);
}
