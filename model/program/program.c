// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/program.h"

void script_deinit(struct script *script)
{
	vec_each(task, &script->tasks) {
		vec_each(phase, &task->phases)
			vec_free(&phase->ops);
		vec_free(&task->phases);
	}
	vec_free(&script->tasks);
	*script = (struct script){ 0 };
}

void script_copy(struct script *copy, const struct script *script)
{
	*copy = *script;
	vec_unshare(&copy->tasks);
	vec_each(task, &copy->tasks) {
		vec_unshare(&task->phases);
		vec_each(phase, &task->phases)
			vec_unshare(&phase->ops);
	}
}

void script_append(struct script *script, struct script *more)
{
	uint32_t tasks_before = script->tasks.len;

	vec_each(task, &more->tasks) {
		task_each_op(op, task) {
			if (op->kind == OP_POST)
				op->target += tasks_before;
			else if (op->kind == OP_MEET)
				op->target += script->meetings;
			else if (op->kind == OP_LOCK || op->kind == OP_UNLOCK)
				op->target += script->mutexes;
		}
		vec_push(&script->tasks, *task);
	}
	script->meetings += more->meetings;
	script->mutexes += more->mutexes;
	script->pass_ns = MAX(script->pass_ns, more->pass_ns);
	vec_free(&more->tasks);
}

bool task_has(const struct task *task, enum op_kind kind)
{
	task_each_op(op, task) {
		if (op->kind == kind)
			return true;
	}
	return false;
}
