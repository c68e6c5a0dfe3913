// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/simulator.h"

#include <math.h>

#include "sim/scheduler.h"

enum {
	LEAST_PASSES = 4,
	MOST_REPEATED_OPS = 1 << 18,
	OP_NS = 50 /* what any op takes, so that no loop is free */
};

/* Threads that wait for one thing, first come first served. */
struct line {
	uint32_t first, last; /* from 1 */
};

struct mutex {
	bool held;
	struct line line;
};

/* rt-app's barrier is a condition variable, signalled while its mutex is held. */
struct meeting {
	struct mutex mutex;
	struct line line;
};

enum meeting_step {
	MEETING_ENTER,
	MEETING_ARRIVE,
	MEETING_RETURN,
	MEETING_LEAVE
};

struct player {
	uint32_t task;
	size_t phase, op;
	uint64_t repeat;
	enum meeting_step step;
	uint32_t next_in_line; /* from 1 */
	bool signalled;	       /* and has not run since */
	bool finished;
};

struct task_state {
	struct line inbox;
	uint64_t queued;
	uint32_t awaiting, batch, signalled; /* how many of its threads; see post() */
	struct line senders;
	int64_t clock_ns;
	uint64_t waits, early;
	int64_t moved_ns;	    /* when one of its threads last played an op */
	uint32_t in_line, finished; /* how many of its threads */
};

struct sim {
	const struct script *script;
	const struct dry_machine *machine;
	struct toy_scheduler toy;
	VEC(struct player) players;
	struct task_state *tasks;
	struct mutex *mutexes;
	struct meeting *meetings;
	uint64_t held_up;
};

static void charge_block(struct sim *sim, uint32_t id, int64_t until_ns)
{
	struct toy_thread *thread = &sim->toy.threads.at[id];

	thread->work_ns += block_cost_ns(&sim->machine->costs, until_ns - thread->since_ns);
}

static void wait_in(struct sim *sim, struct line *line, uint32_t id)
{
	sim->players.at[id].next_in_line = 0;
	*(line->first ? &sim->players.at[line->last - 1].next_in_line : &line->first) = id + 1;
	line->last = id + 1;
	sim->tasks[sim->players.at[id].task].in_line++;
	toy_block(&sim->toy, id);
}

static bool wake_first(struct sim *sim, struct line *line, uint32_t waker)
{
	uint32_t id = line->first - 1;

	if (!line->first)
		return false;
	line->first = sim->players.at[id].next_in_line;
	sim->tasks[sim->players.at[id].task].in_line--;
	sim->toy.threads.at[waker].work_ns += wake_cost_ns(&sim->machine->costs);
	charge_block(sim, id, sim->toy.now_ns);
	toy_wake(&sim->toy, id, true);
	return true;
}

static void sleep_until(struct sim *sim, uint32_t id, int64_t time_ns)
{
	const struct task *task = &sim->script->tasks.at[sim->players.at[id].task];

	toy_block(&sim->toy, id);
	charge_block(sim, id, time_ns);
	toy_wake_at(&sim->toy, id,
		    time_ns + timer_slack_ns(&sim->machine->threads[task->thread].sched));
}

/* As in glibc, a woken waiter has to try again, and may find the mutex taken. */
static bool try_lock(struct sim *sim, struct mutex *mutex, uint32_t id)
{
	if (!mutex->held)
		return mutex->held = true;
	wait_in(sim, &mutex->line, id);
	return false;
}

static void unlock(struct sim *sim, struct mutex *mutex, uint32_t id)
{
	mutex->held = false;
	wake_first(sim, &mutex->line, id);
}

static bool meet(struct sim *sim, const struct op *op, uint32_t id)
{
	struct meeting *meeting = &sim->meetings[op->target];
	struct player *player = &sim->players.at[id];

	switch (player->step) {
	case MEETING_ENTER:
	case MEETING_RETURN:
		player->step += try_lock(sim, &meeting->mutex, id);
		return false;
	case MEETING_ARRIVE:
		player->step = wake_first(sim, &meeting->line, id) ? MEETING_LEAVE : MEETING_RETURN;
		if (player->step == MEETING_RETURN) {
			sim->tasks[player->task].early += op->waking;
			wait_in(sim, &meeting->line, id);
			unlock(sim, &meeting->mutex, id);
		}
		return false;
	default:
		player->step = MEETING_ENTER;
		unlock(sim, &meeting->mutex, id);
		return true;
	}
}

/*
 * Before 2.41, glibc signals a condition variable's waiters in batches, and a sender that is to
 * start a new batch blocks until all of the last one have run.
 */
static bool post(struct sim *sim, const struct op *op, uint32_t id)
{
	struct task_state *target = &sim->tasks[op->target];
	bool queues = sim->script->tasks.at[op->target].queues;

	if (!target->awaiting) {
		target->queued += queues;
		target->early += !queues && !op->spare;
		return true;
	}
	if (!queues && !target->batch && target->signalled) {
		sim->held_up++;
		wait_in(sim, &target->senders, id);
		return false;
	}
	do {
		target->batch = (target->batch ?: target->awaiting) - 1;
		target->awaiting--;
		target->signalled++;
		sim->players.at[target->inbox.first - 1].signalled = true;
		wake_first(sim, &target->inbox, id);
	} while (op->to_all && target->awaiting);
	return true;
}

/* Returns whether the op is done with; if not, the thread plays it again when it next runs. */
static bool play(struct sim *sim, const struct op *op, uint32_t id)
{
	struct task_state *task = &sim->tasks[sim->players.at[id].task];

	switch (op->kind) {
	case OP_RUN:
		sim->toy.threads.at[id].work_ns += op->ns;
		break;
	case OP_SLEEP:
	case OP_IO:
		sleep_until(sim, id, sim->toy.now_ns + op->ns);
		break;
	case OP_CLOCK:
		task->clock_ns += op->ns;
		if (task->clock_ns > sim->toy.now_ns)
			sleep_until(sim, id, task->clock_ns);
		break;
	case OP_AWAIT:
		if (task->queued) {
			task->queued--;
			break;
		}
		task->awaiting++;
		wait_in(sim, &task->inbox, id);
		break;
	case OP_POST:
		return post(sim, op, id);
	case OP_MEET:
		return meet(sim, op, id);
	case OP_LOCK:
		return try_lock(sim, &sim->mutexes[op->target], id);
	case OP_UNLOCK:
		unlock(sim, &sim->mutexes[op->target], id);
		break;
	}
	return true;
}

static void step(struct sim *sim, uint32_t id)
{
	struct player *player = &sim->players.at[id];
	const struct task *task = &sim->script->tasks.at[player->task];
	const struct phase *phase;

	if (player->signalled) {
		player->signalled = false;
		if (!--sim->tasks[player->task].signalled)
			while (wake_first(sim, &sim->tasks[player->task].senders, id))
				continue;
	}
	if (player->finished) {
		sim->tasks[player->task].finished++;
		toy_block(&sim->toy, id);
		return;
	}
	phase = &task->phases.at[player->phase];
	sim->tasks[player->task].moved_ns = sim->toy.now_ns;
	sim->toy.threads.at[id].work_ns = OP_NS;
	if (!play(sim, &phase->ops.at[player->op], id))
		return;
	sim->tasks[player->task].waits += op_waits(&phase->ops.at[player->op]);
	player->op = (player->op + 1) % phase->ops.len;
	if (player->op || ++player->repeat < phase->repeats)
		return;
	player->repeat = 0;
	player->phase = (player->phase + 1) % task->phases.len;
	player->finished = !player->phase && sim->script->once;
}

static void judge(struct simulation *run, const struct sim *sim)
{
	const struct script *script = sim->script;
	int64_t length_ns = run->profile.span.to_ns;

	for (size_t i = 0; i < script->tasks.len; i++) {
		const struct task *task = &script->tasks.at[i];
		const struct task_state *state = &sim->tasks[i];
		double meant = task->waits_per_s * length_ns / NS_PER_S;
		struct dry_task *result = vec_push(&run->tasks, { meant ? state->waits / meant : 1,
								  ratio(state->early, meant) });

		if (!meant || state->in_line + state->finished < task->instances || !state->in_line)
			continue;
		if (script->once)
			run->stalls |= result->progress < 0.25 && meant > 16;
		else
			run->stalls |= length_ns - state->moved_ns >
				       MAX(length_ns / 2, 2 * script->pass_ns);
	}
}

/* How many ops the script is meant to play in a time, if that is no more than a dry run's share. */
static double planned_ops(const struct script *script, int64_t length_ns)
{
	double per_pass = 0, written = 0;

	vec_each(task, &script->tasks) {
		written += task->instances;
		vec_each(phase, &task->phases) {
			per_pass += (double)task->instances * phase->repeats * phase->ops.len;
			written += phase->ops.len;
		}
	}
	return written + fmin(per_pass * ratio(length_ns, script->pass_ns), MOST_REPEATED_OPS);
}

void simulation_init(struct simulation *run, const struct script *script,
		     const struct dry_machine *machine, int64_t length_ns)
{
	AUTO_FREE struct task_state *tasks = NEW(struct task_state, script->tasks.len);
	AUTO_FREE struct mutex *mutexes = NEW(struct mutex, script->mutexes);
	AUTO_FREE struct meeting *meetings = NEW(struct meeting, script->meetings);
	struct sim sim = { .script = script,
			   .machine = machine,
			   .tasks = tasks,
			   .mutexes = mutexes,
			   .meetings = meetings };

	*run = (struct simulation){ 0 };
	profile_init(&run->profile,
		     (struct span){ 0, script->once
					       ? script->pass_ns
					       : MAX(length_ns, LEAST_PASSES * script->pass_ns) });
	for (uint32_t i = 0; i < script->tasks.len; i++) {
		tasks[i].clock_ns = script->tasks.at[i].delay_ns;
		for (uint32_t copy = 0; copy < script->tasks.at[i].instances; copy++)
			vec_push(&sim.players, { .task = i });
	}
	toy_init(&sim.toy, sim.players.len, machine->cpus, machine->idle_exit_ns,
		 planned_ops(script, run->profile.span.to_ns), &run->profile);
	for (uint32_t id = 0; id < sim.players.len; id++)
		toy_wake_at(&sim.toy, id, script->tasks.at[sim.players.at[id].task].delay_ns);
	for (uint32_t id; (id = toy_next(&sim.toy)) != NONE;)
		step(&sim, id);
	judge(run, &sim);
	run->held_up = sim.held_up;
	toy_deinit(&sim.toy);
	vec_free(&sim.players);
}

void simulation_deinit(struct simulation *run)
{
	profile_deinit(&run->profile);
	vec_free(&run->tasks);
}
