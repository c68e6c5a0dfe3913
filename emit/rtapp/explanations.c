// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/explanations.h"

#include "emit/description.h"

void explain_file(json_object *section, const struct program *program)
{
	json_object *lines = json_add_array(section, "about");

	json_add_text(lines, NULL, "A stand-in for a traced program, to test schedulers with.");
	json_add_text(lines, NULL, "rt-app plays it; 'wlsynth run' scores it. Times are in us.");
	if (program_marks_units(program))
		json_add_text(lines, NULL,
			      program->unit.loop == LOOP_OPEN
				      ? "A unit of work begins at each key with '_arrival'."
				      : "'done' counts units of work; rt-app skips it.");
}

static const char *reason_for(const struct component *component, const struct task *task,
			      const struct step *step)
{
	const struct program_channel *channel =
		step->kind == STEP_SEND || step->kind == STEP_RECEIVE
			? &component->channels.at[step->target]
			: NULL;

	if (component->by_messages && step->kind == STEP_UNLOCK)
		return "For want of queues, an unlock sends a message and a lock waits for one; barriers restart the ring.";
	if (step->kind == STEP_TIMER && step->is_padding && task->instances > 1 &&
	    step == task->phases.at[0].steps.at)
		return "The first timer starts the threads in turn, so that they do not all wake together.";
	if (step->is_redundant)
		return "A signal to a busy thread is lost, so it sends more than the program did.";
	if (channel && channel->kind == CHANNEL_BARRIER && !component->by_messages)
		return "Each barrier is one wake-up: unlike a signal, it cannot be lost.";
	if (channel && channel->kind == CHANNEL_QUEUE && channel->receiver == NONE)
		return "A semaphore q/N counts the room in a queue, so that a full one holds its sender up.";
	if (step->lost_its_peer)
		return "Some timed waits stand for waits for another thread, which could stall here.";
	return NULL;
}

static void explain_steps(json_object *object, const struct component *component,
			  const struct task *task)
{
	AUTO_VEC VEC(const char *) reasons = { 0 };
	json_object *lines = NULL;

	task_each_step(step, task) {
		const char *reason = reason_for(component, task, step);

		vec_each(given, &reasons)
			reason = *given == reason ? NULL : reason;
		if (!reason)
			continue;
		vec_push(&reasons, reason);
		lines = lines ?: json_add_array(object, "why");
		json_add_text(lines, NULL, reason);
	}
}

static bool is_further_cohort(const struct program *program, const struct component *component)
{
	for (const struct component *other = program->components.at;
	     component->cohort.threads && other < component; other++) {
		if (other->tasks.len && other->tasks.at[0].group == component->tasks.at[0].group)
			return true;
	}
	return false;
}

void explain_task(json_object *object, const struct program *program,
		  const struct file_settings *settings, const struct component *component,
		  const struct task *task)
{
	AUTO_FREE char *description = describe_task(program, settings, component, task);

	json_add_text(object, "about", description);
	if (!is_further_task(component, task) && !is_further_cohort(program, component))
		explain_steps(object, component, task);
}
