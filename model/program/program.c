// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/program.h"

#include <math.h>

#include "core/machine.h"

void task_deinit(struct task *task)
{
	vec_each(phase, &task->phases)
		vec_free(&phase->steps);
	vec_free(&task->phases);
	free(task->affinity);
}

void program_deinit(struct program *program)
{
	vec_each(task, &program->tasks)
		task_deinit(task);
	vec_free(&program->tasks);
	vec_free(&program->queues);
	vec_free(&program->locks);
	vec_free(&program->groups);
	vec_free(&program->cpu_groups);
}

static char *union_of_affinities(const struct trace *trace, const uint32_t *threads, size_t count)
{
	AUTO_VEC index_vec cpus = { 0 };

	for (size_t i = 0; i < count; i++) {
		const char *own = trace->threads.at[threads[i]].affinity;

		if (!*own)
			return must_strdup("");
		if (!i || strcmp(own, trace->threads.at[threads[i - 1]].affinity) != 0)
			cpu_list_parse(own, &cpus);
	}
	return cpu_list_format(&cpus);
}

struct task task_for_threads(const struct grouping *grouping, const uint32_t *threads, size_t count)
{
	const struct trace *trace = grouping->summary->trace;
	const struct thread *first = &trace->threads.at[threads[0]];
	struct task task = { .group = grouping->group_of[threads[0]],
			     .instances = 1,
			     .sched = first->sched,
			     .affinity = union_of_affinities(trace, threads, count),
			     .is_process = first->tid == first->tgid };

	memcpy(task.name, first->name, sizeof(task.name));
	return task;
}

void program_make_idle(struct program *program, uint32_t task)
{
	program->tasks.at[task].is_idle = true;
	vec_push(task_open_phase(&program->tasks.at[task], 1),
		 { STEP_RECEIVE, program->queues.len });
	vec_push(&program->queues, { .task = task, .credit = NONE });
}

step_vec *task_open_phase(struct task *task, uint64_t repeats)
{
	if (task->phases.len && !vec_last(&task->phases)->steps.len)
		vec_last(&task->phases)->repeats = repeats;
	else if (!task->phases.len || repeats > 1 || vec_last(&task->phases)->repeats > 1)
		vec_push(&task->phases, { .repeats = repeats });
	return &vec_last(&task->phases)->steps;
}

void steps_append(step_vec *steps, struct step step)
{
	if (step.kind == STEP_RUN && !step.begins_visit && steps->len &&
	    vec_last(steps)->kind == STEP_RUN)
		vec_last(steps)->amount += step.amount;
	else if (step.kind != STEP_RUN || step.amount > 0 || step.begins_visit)
		vec_push(steps, step);
}

double task_sum(const struct task *task, enum step_kind kind)
{
	double sum = 0;

	task_each_step(step, task)
		sum += step->kind == kind ? phase_->repeats * step->amount : 0;
	return sum;
}

double task_count_visits(const struct task *task)
{
	double visits = 0;

	task_each_step(step, task)
		visits += step->begins_visit ? phase_->repeats : 0;
	return visits;
}

bool task_has(const struct task *task, enum step_kind kind)
{
	task_each_step(step, task) {
		if (step->kind == kind)
			return true;
	}
	return false;
}

void task_scale(struct task *task, enum step_kind kind, double factor)
{
	task_each_step(step, task)
		step->amount *= step->kind == kind ? factor : 1;
}

void task_mark_work(struct task *task)
{
	double units_per_ns = ratio(task->units_per_s, NS_PER_S * task->load);

	vec_each(phase, &task->phases) {
		AUTO_VEC step_vec old = phase->steps;
		double unmarked_ns = 0;

		phase->steps = (step_vec){ 0 };
		vec_each(step, &old) {
			int pieces = step->kind == STEP_RUN
					     ? (int)CLAMP(ceil(step->amount / LONGEST_UNMARKED_NS),
							  1, MOST_EVENTS_IN_VISIT)
					     : 1;

			for (int i = 0; i < pieces; i++) {
				struct step *piece = vec_push(&phase->steps, *step);

				piece->amount /= pieces;
				piece->begins_visit &= !i;
				unmarked_ns += step->kind == STEP_RUN ? piece->amount : 0;
				if (!unmarked_ns ||
				    (step < vec_last(&old) &&
				     (step->kind != STEP_RUN || unmarked_ns < NS_PER_MS) &&
				     !(task->is_born && step[1].begins_visit)))
					continue;
				vec_push(&phase->steps,
					 { STEP_DONE,
					   .amount = fmax(round(unmarked_ns * units_per_ns), 1) });
				unmarked_ns = 0;
			}
		}
	}
}

void task_fold_round_trips(struct task *task)
{
	AUTO_VEC phase_vec old = task->phases;

	task->phases = (phase_vec){ 0 };
	vec_each(phase, &old) {
		const struct step *steps = phase->steps.at;

		if (phase->steps.len)
			task_open_phase(task, phase->repeats);
		for (size_t i = 0; i < phase->steps.len;) {
			size_t length = 1, turns = 1;

			while (phase->repeats == 1 && turns < LEAST_FOLDED_TURNS &&
			       ++length <= LONGEST_FOLDED_STEPS) {
				size_t end = i;

				while (end < phase->steps.len && !steps[end].begins_visit &&
				       steps[end].kind != STEP_LOCK && steps[i].kind == STEP_RUN &&
				       (end < i + length ||
					(steps[end].kind == steps[end - length].kind &&
					 steps[end].target == steps[end - length].target)))
					end++;
				turns = (end - i) / length;
			}
			if (turns < LEAST_FOLDED_TURNS) {
				vec_push(&vec_last(&task->phases)->steps, steps[i++]);
				continue;
			}
			task_open_phase(task, turns);
			for (size_t place = 0; place < length; place++) {
				struct step *mean =
					vec_push(&vec_last(&task->phases)->steps, steps[i + place]);

				for (size_t turn = 1; turn < turns; turn++)
					mean->amount += steps[i + turn * length + place].amount;
				mean->amount /= turns;
			}
			i += turns * length;
			if (i < phase->steps.len)
				task_open_phase(task, 1);
		}
		vec_free(&phase->steps);
	}
}
