// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/rewrite.h"

#include <math.h>

#include "emit/rtapp/rendezvous.h"

/* Upstream's semaphores start at 0. */
static void add_starter(struct program *program)
{
	struct task starter = { .instances = 1,
				.sched.util_max = CAPACITY_FULL,
				.is_starter = true,
				.plays_once = true };

	vec_each(queue, &program->queues) {
		if (!queue->initial)
			continue;
		starter.group =
			starter.phases.len ? starter.group : program->tasks.at[queue->task].group;
		vec_push(&starter.phases, { .repeats = queue->initial });
		vec_push(&vec_last(&starter.phases)->steps,
			 { STEP_SEND, queue - program->queues.at });
		queue->initial = 0;
	}
	if (starter.phases.len)
		vec_push(&program->tasks, starter)->affinity = must_strdup("");
}

/*
 * A reply cannot say which connection is free again. Dealt out in turn, all the requests would soon
 * wait for one server that had lost its CPU, so servers with the same clients share one queue.
 */
static void pool_connections(struct program *program)
{
	AUTO_FREE uint32_t *first = NEW(uint32_t, program->queues.len); /* by credit; from 1 */

	vec_each(task, &program->tasks) {
		task_each_step(step, task) {
			const struct queue *queue =
				step_is_message(step) ? &program->queues.at[step->target] : NULL;

			if (queue && queue->shares_credit && !queue->is_stream)
				step->target = (first[queue->credit] =
							first[queue->credit] ?: step->target + 1) -
					       1;
		}
	}
}

/* Upstream cannot end while two threads are suspended on one name, whichever dialect it plays. */
static void split_idle_tasks(struct program *program, const struct dialect *dialect)
{
	for (size_t i = 0, count = program->tasks.len; i < count; i++) {
		while (program->tasks.at[i].is_idle && program->tasks.at[i].instances > 1 &&
		       (dialect->lacks_shared_signals ||
			program->tasks.at[i].instances <= FEW_THREADS)) {
			struct task *copy = vec_push(&program->tasks, program->tasks.at[i]);

			copy->phases = (phase_vec){ 0 };
			copy->affinity = must_strdup(copy->affinity);
			copy->instances = 1;
			program_make_idle(program, program->tasks.len - 1);
			program->tasks.at[i].instances--;
		}
	}
}

/* The simulator's timers are sleeps, which the work before them must be taken from. */
static void replace_clock(struct task *task)
{
	double ticks_ns = (task_sum(task, STEP_TICK) + task_sum(task, STEP_PACE)) *
			  (task->shares_clock ? task->instances : 1);
	double factor = fmax(1 - ratio(task_sum(task, STEP_RUN) + task_sum(task, STEP_IO) +
					       task_sum(task, STEP_SLEEP),
				       ticks_ns),
			     0);

	task_each_step(step, task) {
		if (step->kind == STEP_TICK || step->kind == STEP_PACE) {
			step->kind = STEP_SLEEP;
			step->amount *= factor * (task->shares_clock ? task->instances : 1);
		} else if (step->kind == STEP_LOCK || step->kind == STEP_UNLOCK) {
			step->kind = STEP_RUN;
		}
	}
}

/* 1.0 waits out a sleep that is under way at its end, so a long one gets a break there. */
static void end_promptly(struct task *task, double end_ns)
{
	double pass_ns = task_sum(task, STEP_TICK);
	bool knows_end = pass_ns && !task->shares_clock;

	task->delay_ns = MIN(task->delay_ns, end_ns);
	end_ns = knows_end ? fmod(end_ns - task->delay_ns, pass_ns) : 0;
	vec_each(phase, &task->phases) {
		AUTO_VEC step_vec old = phase->steps;
		double turn_ns = task_sum(&(struct task){ .phases = { phase, 1 } }, STEP_TICK) /
				 phase->repeats;
		double left_ns = end_ns > 0 && end_ns <= turn_ns * phase->repeats
					 ? fmod(end_ns, turn_ns)
					 : -1;

		end_ns -= turn_ns * phase->repeats;
		phase->steps = (step_vec){ 0 };
		vec_each(step, &old) {
			bool is_sleep = step->kind == STEP_SLEEP || step->kind == STEP_IO;
			int pieces = is_sleep ? (int)fmin(step->amount / LONGEST_SLEEP_NS + 1,
							  MOST_EVENTS_IN_VISIT)
					      : 1;
			struct step last = *step;

			last.amount /= pieces;
			while (--pieces)
				vec_push(&phase->steps, { step->kind, .amount = last.amount });
			if (step->kind == STEP_TICK && left_ns > 0 &&
			    step->amount > left_ns + LONGEST_SLEEP_NS) {
				vec_push(&phase->steps, { STEP_TICK, .amount = left_ns });
				last.amount -= left_ns;
			}
			left_ns -= step->kind == STEP_TICK ? step->amount : 0;
			vec_push(&phase->steps, last);
		}
	}
}

void rewrite_for_rtapp(struct program *program, const struct file_settings *settings)
{
	const struct dialect *dialect = settings->dialect;

	if (dialect->has_queues) {
		pool_connections(program);
		add_starter(program);
	} else if (program->is_exact) {
		vec_each(queue, &program->queues)
			queue->kind = dialect->is_simulator ||
						      program->queues.len > MOST_BARRIERS ||
						      program->tasks.at[queue->task].is_idle
					      ? QUEUE_SIGNAL
					      : QUEUE_BARRIER;
	} else {
		replace_queues(program, dialect);
		split_idle_tasks(program, dialect);
		vec_each(queue, &program->queues)
			queue->kind = queue->kind == QUEUE_COUNTING ? QUEUE_SIGNAL : queue->kind;
	}
	vec_each(task, &program->tasks) {
		if (dialect->is_simulator)
			replace_clock(task);
		else if (dialect->opens_logs && settings->duration_s > 0)
			end_promptly(task, (double)settings->duration_s * NS_PER_S +
						   LONGEST_SLEEP_NS / 10.0);
	}
}
