// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/dry_run.h"

#include <math.h>

#include "core/heap.h"

struct player {
	uint32_t task;
	size_t phase, step;
	uint64_t turn;
	double clock_ns;
	uint32_t awaited; /* a gate, or NONE */
	uint32_t next_waiter;
};

/* A queue, or after those a lock. */
struct gate {
	double messages;
	uint32_t first_waiter, last_waiter;
};

struct wakeup {
	double at_ns;
	uint32_t player;
};

typedef VEC(struct wakeup) wakeup_heap;

struct machine_state {
	const struct program *program;
	VEC(struct player) players;
	VEC(struct gate) gates;
	double *shared_clocks_ns, *work_ns; /* by task */
	index_vec ready;
	wakeup_heap sleeping, working;
	double now_ns, served_ns; /* the second is what each working thread has been given */
	double units;
};

static bool is_earlier(const struct wakeup *a, const struct wakeup *b)
{
	return a->at_ns != b->at_ns ? a->at_ns < b->at_ns : a->player < b->player;
}

static const struct step *next_step(const struct program *program, struct player *player)
{
	const struct task *task = &program->tasks.at[player->task];

	if (player->step == task->phases.at[player->phase].steps.len) {
		player->step = 0;
		if (++player->turn >= task->phases.at[player->phase].repeats) {
			player->turn = 0;
			player->phase = (player->phase + 1) % task->phases.len;
			if (!player->phase && task->plays_once)
				return NULL;
		}
	}
	return &task->phases.at[player->phase].steps.at[player->step++];
}

static bool wake_waiter(struct machine_state *state, struct gate *gate)
{
	uint32_t waiter = gate->first_waiter;

	if (waiter == NONE)
		return false;
	gate->first_waiter = state->players.at[waiter].next_waiter;
	state->players.at[waiter].awaited = NONE;
	vec_push(&state->ready, waiter);
	return true;
}

/* Returns whether the thread goes on. */
static bool pass_gate(struct machine_state *state, uint32_t index, const struct step *step)
{
	bool is_lock = step->kind == STEP_LOCK || step->kind == STEP_UNLOCK;
	bool gives = step->kind == STEP_SEND || step->kind == STEP_UNLOCK;
	enum queue_kind kind =
		is_lock ? QUEUE_COUNTING : state->program->queues.at[step->target].kind;
	uint32_t number = step->target + (is_lock ? state->program->queues.len : 0);
	struct gate *gate = &state->gates.at[number];

	if ((gives || kind == QUEUE_BARRIER) && wake_waiter(state, gate))
		return true;
	if (kind != QUEUE_BARRIER && (gives || gate->messages)) {
		gate->messages += kind != QUEUE_COUNTING ? 0 : gives ? 1 : -1;
		return true;
	}
	*(gate->first_waiter == NONE ? &gate->first_waiter
				     : &state->players.at[gate->last_waiter].next_waiter) = index;
	gate->last_waiter = index;
	state->players.at[index].next_waiter = NONE;
	state->players.at[index].awaited = number;
	return false;
}

static bool take_step(struct machine_state *state, uint32_t index, const struct step *step)
{
	struct player *player = &state->players.at[index];
	const struct task *task = &state->program->tasks.at[player->task];
	double *clock_ns = task->shares_clock && step->kind == STEP_TICK
				   ? &state->shared_clocks_ns[player->task]
				   : &player->clock_ns;

	state->units += step->is_arrival + (step->kind == STEP_DONE ? step->amount : 0);
	switch (step->kind) {
	case STEP_RUN:
		state->work_ns[player->task] += step->amount;
		heap_push(&state->working, is_earlier, { state->served_ns + step->amount, index });
		return false;
	case STEP_SLEEP:
	case STEP_IO:
		heap_push(&state->sleeping, is_earlier,
			  { state->now_ns + step->amount + state->program->timer_slack_ns, index });
		return false;
	case STEP_TICK:
	case STEP_PACE:
		*clock_ns =
			fmax(*clock_ns + step->amount, step->kind == STEP_PACE ? state->now_ns : 0);
		heap_push(&state->sleeping, is_earlier, { fmax(*clock_ns, state->now_ns), index });
		return false;
	case STEP_YIELD:
	case STEP_BARRIER:
	case STEP_DONE:
		return true;
	default:
		return pass_gate(state, index, step);
	}
}

/* Moves on to the next end of a sleep or of work. False if there is none before the end. */
static bool advance(struct machine_state *state, uint32_t cpus, double end_ns)
{
	double speed = fmin(ratio(cpus, state->working.len), 1);
	double worked_ns =
		state->working.len
			? state->now_ns + (state->working.at[0].at_ns - state->served_ns) / speed
			: INFINITY;
	double slept_ns = state->sleeping.len ? state->sleeping.at[0].at_ns : INFINITY;
	double next_ns = fmin(fmin(worked_ns, slept_ns), end_ns);
	wakeup_heap *heap = worked_ns < slept_ns ? &state->working : &state->sleeping;

	state->served_ns += speed * (next_ns - state->now_ns);
	state->now_ns = next_ns;
	if (next_ns == end_ns || !heap->at)
		return false;
	vec_push(&state->ready, heap->at[0].player);
	heap_pop(heap, is_earlier);
	return true;
}

/* A gate can still open if a task that can still go on has a step there. */
static uint32_t find_stalled(const struct machine_state *state)
{
	const struct program *program = state->program;
	AUTO_FREE bool *is_live = NEW(bool, program->tasks.len);
	AUTO_FREE bool *may_open = NEW(bool, state->gates.len);
	AUTO_VEC index_vec live = { 0 };

	vec_each(player, &state->players) {
		if (player->awaited == NONE && !is_live[player->task])
			vec_push(&live, player->task);
		is_live[player->task] |= player->awaited == NONE;
	}
	for (size_t i = 0; i < live.len; i++) {
		task_each_step(step, &program->tasks.at[live.at[i]]) {
			bool opens = step->kind == STEP_SEND || step->kind == STEP_UNLOCK ||
				     (step->kind == STEP_RECEIVE &&
				      program->queues.at[step->target].kind == QUEUE_BARRIER);
			uint32_t gate = step->target +
					(step->kind == STEP_UNLOCK ? program->queues.len : 0);

			if (!opens || may_open[gate])
				continue;
			may_open[gate] = true;
			for (uint32_t waiter = state->gates.at[gate].first_waiter; waiter != NONE;
			     waiter = state->players.at[waiter].next_waiter) {
				uint32_t task = state->players.at[waiter].task;

				if (!is_live[task])
					vec_push(&live, task);
				is_live[task] = true;
			}
		}
	}
	for (uint32_t task = 0; task < program->tasks.len; task++) {
		if (!is_live[task] && !program->tasks.at[task].is_idle)
			return task;
	}
	return NONE;
}

static double start(struct machine_state *state)
{
	const struct program *program = state->program;
	double steps = 0;

	vec_each(queue, &program->queues)
		vec_push(&state->gates, { queue->initial, NONE, NONE });
	for (uint32_t lock = 0; lock < program->locks.len; lock++)
		vec_push(&state->gates, { 1, NONE, NONE });
	vec_each(task, &program->tasks) {
		uint32_t number = task - program->tasks.at;

		state->shared_clocks_ns[number] = task->delay_ns;
		vec_each(phase, &task->phases)
			steps += phase->steps.len + 4 * task->instances;
		for (uint32_t i = 0; i < task->instances; i++) {
			heap_push(&state->sleeping, is_earlier,
				  { task->delay_ns, state->players.len });
			vec_push(&state->players,
				 { .task = number, .clock_ns = task->delay_ns, .awaited = NONE });
		}
	}
	return steps;
}

void dry_run(struct dry_run *result, const struct program *program, uint32_t cpus, double length_ns)
{
	AUTO_FREE double *shared_clocks_ns = NEW(double, program->tasks.len);
	AUTO_FREE double *work_ns = NEW(double, program->tasks.len);
	struct machine_state state = { program, .shared_clocks_ns = shared_clocks_ns,
				       .work_ns = work_ns };
	double steps_left = DRY_RUN_STEPS + start(&state);

	while (steps_left > 0 && (state.ready.len || advance(&state, cpus, length_ns))) {
		uint32_t index = state.ready.at[--state.ready.len];
		const struct step *step;

		while ((step = next_step(program, &state.players.at[index])) && --steps_left > 0 &&
		       take_step(&state, index, step))
			continue;
	}
	vec_each(unfinished, &state.working)
		work_ns[state.players.at[unfinished->player].task] -=
			unfinished->at_ns - state.served_ns;
	*result = (struct dry_run){ .units_per_s = ratio(state.units * NS_PER_S, state.now_ns),
				    .stalled = find_stalled(&state) };
	for (size_t i = 0; i < program->tasks.len; i++)
		vec_push(&result->loads, ratio(fmax(work_ns[i], 0), state.now_ns));
	vec_free(&state.players);
	vec_free(&state.gates);
	vec_free(&state.ready);
	vec_free(&state.sleeping);
	vec_free(&state.working);
}

void dry_run_deinit(struct dry_run *result)
{
	vec_free(&result->loads);
}
