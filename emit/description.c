// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/description.h"

#include <stdio.h>

#include "core/text.h"
#include "emit/names.h"

enum {
	MOST_NAMED_PEERS = 3
};

struct subject {
	FILE *out;
	const struct program *program;
	const struct file_settings *settings;
	const struct component *component;
	uint32_t group;
};

bool is_further_task(const struct component *component, const struct task *task)
{
	for (const struct task *other = component->tasks.at; other < task; other++) {
		if (other->group == task->group && other->plays_once == task->plays_once)
			return true;
	}
	return false;
}

/* The groups that do `theirs` on a channel on which the subject's does `own`. */
static void find_peers(const struct subject *subject, enum step_kind own, enum step_kind theirs,
		       index_vec *peers)
{
	AUTO_FREE bool *is_used = NEW(bool, subject->component->channels.len);
	AUTO_FREE bool *is_listed = NEW(bool, subject->program->groups.len);

	/* Two threads that meet both receive; one that only meets itself has no peer. */
	is_listed[subject->group] = own == theirs;
	vec_each(task, &subject->component->tasks) {
		task_each_step(step, task) {
			if (task->group == subject->group && step->kind == own && !task->plays_once)
				is_used[step->target] = true;
		}
	}
	vec_each(task, &subject->component->tasks) {
		task_each_step(step, task) {
			if (step->kind == theirs && is_used[step->target] && !task->plays_once &&
			    !is_listed[task->group]) {
				is_listed[task->group] = true;
				vec_push(peers, task->group);
			}
		}
	}
}

static void print_peers(const struct subject *subject, const char *verb, enum step_kind own,
			enum step_kind theirs)
{
	AUTO_VEC index_vec peers = { 0 };

	find_peers(subject, own, theirs, &peers);
	for (size_t i = 0; i < MIN(peers.len, MOST_NAMED_PEERS); i++)
		fprintf(subject->out, "%s%s", i ? " and " : verb,
			peers.at[i] == subject->group
				? "its like"
				: label_group(subject->program, subject->settings, peers.at[i])
					  .text);
	if (peers.len > MOST_NAMED_PEERS)
		fprintf(subject->out, " and %zu more", peers.len - MOST_NAMED_PEERS);
}

static double work_per_wait_ns(const struct component *component, const struct task *task)
{
	double work_ns = 0, waits = 0, runs = 0;

	vec_each(phase, &task->phases) {
		vec_each(step, &phase->steps) {
			work_ns += step->kind == STEP_RUN ? (double)phase->repeats * step->ns : 0;
			runs += step->kind == STEP_RUN ? phase->repeats : 0;
			waits += step_waits(step) && !step->is_padding ? phase->repeats : 0;
		}
	}
	return ratio(work_ns, component->by_messages || !waits ? runs : waits);
}

static bool keeps_a_clock(const struct task *task)
{
	task_each_step(step, task) {
		if (step->kind == STEP_TIMER && !step->is_padding)
			return true;
	}
	return false;
}

static void print_behaviour(const struct subject *subject, const struct task *task)
{
	FILE *out = subject->out;

	fprintf(out, "works %s at a time",
		text_duration(work_per_wait_ns(subject->component, task)).text);
	if (keeps_a_clock(task))
		fputs(", by its clock", out);
	if (task_has(task, STEP_SLEEP))
		fputs(", sleeps", out);
	if (task_has(task, STEP_IO))
		fputs(", waits for io", out);
	if (subject->component->by_messages && subject->component->mutexes) {
		print_peers(subject, ", exchanges messages with ", STEP_RECEIVE, STEP_RECEIVE);
		return;
	}
	if (task->is_born)
		fputs(", lives for one pass", out);
	print_peers(subject, ", waits for ", STEP_RECEIVE, STEP_SEND);
	print_peers(subject, ", wakes ", STEP_SEND, STEP_RECEIVE);
	if (task_has(task, STEP_LOCK))
		fputs(", takes locks", out);
}

char *describe_task(const struct program *program, const struct file_settings *settings,
		    const struct component *component, const struct task *task)
{
	char *text = NULL;
	size_t size;
	struct subject subject = { open_memstream(&text, &size), program, settings, component,
				   task->group };

	if (!subject.out)
		out_of_memory();
	if (is_further_task(component, task)) {
		fprintf(subject.out, "another %s",
			label_group(program, settings, task->group).text);
	} else if (component->is_idle) {
		fputs("idle: waits for good", subject.out);
	} else if (task->plays_once) {
		fputs("no thread of the program: fills the queues, which start empty, and ends",
		      subject.out);
	} else {
		const struct program_group *group = &program->groups.at[task->group];

		fprintf(subject.out, "%s: ",
			group->is_neighbour ? "a neighbour, and no part of the program"
					    : role_name(group->role));
		print_behaviour(&subject, task);
	}
	fclose(subject.out);
	return text;
}
