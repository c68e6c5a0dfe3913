// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/phases.h"

#include <math.h>

#include "core/text.h"

/* rt-app looks for its end only between events, so a longer `run` is written in pieces. */
#define LONGEST_RUN_US 1e5

enum {
	MOST_PIECES = 1024,
	PHASE_COLUMNS = 120,
	MOST_KEYS = 16 /* kinds of event in a phase */
};

struct writer {
	const struct program *program;
	const struct file_settings *settings;
	const struct task_name *names;
	size_t task;
	double carries[STEP_DONE + 1]; /* by kind: what rounding has lost so far */
	bool has_timer;
	bool owes_run; /* scxsim skips a wait that comes first, or with no run since the last */
	json_object *phases;

	json_object *phase; /* not among them yet */
	bool is_playable;
	struct {
		const char *key;
		uint32_t count;
	} uses[MOST_KEYS];
};

json_object *json_microseconds(int64_t ns)
{
	return json_object_new_int(MIN(ns / NS_PER_US, INT32_MAX));
}

/* rt-app knows an event by the start of its key, and a key can stand only once in a phase. */
static void put_event(struct writer *writer, const char *key, json_object *value)
{
	char numbered[40];
	size_t i = 0;

	while (i + 1 < MOST_KEYS && writer->uses[i].key && writer->uses[i].key != key)
		i++;
	snprintf(numbered, sizeof(numbered), writer->uses[i].count ? "%s%u" : "%s", key,
		 writer->uses[i].count);
	writer->uses[i].key = key;
	writer->uses[i].count++;
	writer->is_playable |= strcmp(key, "done") != 0;
	writer->phase = writer->phase ?: json_object_new_object();
	json_add(writer->phase, numbered, value);
}

static void add_event(struct writer *writer, const char *key, json_object *value)
{
	if (writer->owes_run && strcmp(key, "run") != 0 && strcmp(key, "done") != 0)
		put_event(writer, "run", json_object_new_int(1));
	if (strcmp(key, "done") != 0)
		writer->owes_run =
			writer->settings->dialect->is_simulator &&
			(text_starts_with(key, "sleep") || text_starts_with(key, "suspend"));
	put_event(writer, key, value);
}

/* Takes over the phase, and gives one that is printed compactly, in lines of bounded length. */
static json_object *wrapped(json_object *phase)
{
	json_object *printed = json_object_new_object();
	struct text_buffer text;
	int column = 0;

	text_buffer_open(&text);
	json_object_object_foreach(phase, key, value) {
		const char *own = json_compact(value);

		fputc(column ? ',' : '{', text.out);
		if (column + strlen(key) + strlen(own) > PHASE_COLUMNS)
			column = fprintf(text.out, "\n\t\t\t\t\t");
		column += fprintf(text.out, "\"%s\":%s", key, own) + 1;
	}
	fputc('}', text.out);
	json_object_put(phase);
	json_object_set_serializer(printed, json_object_userdata_to_json_string,
				   text_buffer_take(&text), json_object_free_userdata);
	return printed;
}

static void end_phase(struct writer *writer)
{
	char key[24];

	if (!writer->phase)
		return;
	if (writer->owes_run)
		add_event(writer, "run", json_object_new_int(1));
	/* Upstream refuses a phase with nothing but marks, and 1.0 crashes on its unset CPU set. */
	if (!writer->is_playable)
		json_add_int(writer->phase, "run", 0);
	snprintf(key, sizeof(key), "%d", json_object_object_length(writer->phases));
	json_add(writer->phases, key, wrapped(writer->phase));
	writer->phase = NULL;
	writer->is_playable = false;
	memset(writer->uses, 0, sizeof(writer->uses));
}

/* `suspend` takes the mutex and the condition that have its task's name, which has no slash. */
static json_object *resource_name(char kind, size_t number)
{
	char name[24];

	snprintf(name, sizeof(name), "%c/%zx", kind, number);
	return json_object_new_string(name);
}

static int32_t round_with_carry(struct writer *writer, enum step_kind kind, double amount)
{
	double rounded = CLAMP(round(amount + writer->carries[kind]), 0, INT32_MAX);

	writer->carries[kind] = fmin(writer->carries[kind] + amount - rounded, 1);
	return (int32_t)rounded;
}

/* The calibration is a whole number of nanoseconds; the `run` values make up for that. */
static void add_run(struct writer *writer, double ns)
{
	const struct calibration *calibration = &writer->settings->calibration;
	double us = ns / NS_PER_US *
		    (writer->settings->dialect->is_simulator ? 1 : ratio(calibration->ns_per_loop, calibration->true_ns_per_loop) ?: 1);
	int pieces = (int)fmin(ceil(us / LONGEST_RUN_US), MOST_PIECES);

	for (int i = 0; i < pieces; i++) {
		int32_t piece_us = round_with_carry(writer, STEP_RUN, us / pieces);

		if (piece_us)
			add_event(writer, "run", json_object_new_int(piece_us));
	}
}

static json_object *timer_of(struct writer *writer, const struct step *step, int32_t us)
{
	json_object *timer = json_object_new_object();

	json_add(timer, "ref",
		 step->kind == STEP_TICK && writer->program->tasks.at[writer->task].shares_clock
			 ? resource_name('t', writer->task)
			 : json_object_new_string("unique"));
	json_add_int(timer, "period", us);
	/* The mode belongs to the timer, not to the event. */
	if (step->kind == STEP_TICK && !writer->has_timer)
		json_add_text(timer, "mode", "absolute");
	if (step->kind == STEP_PACE)
		json_add_text(timer, "ref", "uniquep");
	writer->has_timer |= step->kind == STEP_TICK;
	return timer;
}

static void add_timed_wait(struct writer *writer, const struct step *step)
{
	static const char *const keys[][2] = { [STEP_SLEEP] = { "sleep", "sleep_arrival" },
					       [STEP_IO] = { "sleep_io" },
					       [STEP_TICK] = { "timer", "timer_arrival" },
					       [STEP_PACE] = { "timer_clients" } };
	double us = step->amount / NS_PER_US;
	int pieces = (int)fmin(floor(us / INT32_MAX) + 1, MOST_PIECES);

	for (int i = 1; i <= pieces; i++) {
		int32_t piece_us = round_with_carry(writer, step->kind, us / pieces);

		add_event(writer, keys[step->kind][step->is_arrival && i == pieces],
			  step->kind >= STEP_TICK ? timer_of(writer, step, piece_us)
						  : json_object_new_int(piece_us));
	}
}

/* rt-app takes these for the events that they start with; `wlsynth run` reads the rest. */
static const char *message_key(const struct writer *writer, const struct step *step)
{
	/* To receive, to send, and to send a unit that arrives. */
	static const char *const passing[][3] = {
		[QUEUE_COUNTING] = { "sem_wait", "sem_post", "sem_post_arrival" },
		[QUEUE_SIGNAL] = { "suspend", "signal", "signal_arrival" },
		[QUEUE_BARRIER] = { "barrier_wait", "barrier_post", "barrier_post_arrival" },
	};
	const struct queue *queue = &writer->program->queues.at[step->target];
	bool sends = step->kind == STEP_SEND, is_open = writer->program->unit.loop == LOOP_OPEN;

	if (queue->kind == QUEUE_BARRIER && !queue->carries_units)
		return is_open ? "barrier_io" : "barrier";
	if (queue->kind == QUEUE_COUNTING && !queue->carries_units && is_open &&
	    !writer->program->tasks.at[writer->task].is_idle)
		return sends ? "sem_post_io" : "sem_wait_io";
	if (sends && writer->settings->dialect->is_simulator)
		return step->is_arrival ? "resume_arrival" : "resume";
	return passing[queue->kind][sends + step->is_arrival];
}

/* A queue has its task's name: upstream's `suspend` allows no other. */
static void add_message(struct writer *writer, const struct step *step)
{
	const struct queue *queue = &writer->program->queues.at[step->target];

	add_event(writer, message_key(writer, step),
		  queue->kind == QUEUE_BARRIER ? resource_name('b', step->target)
		  : queue->is_credit ? resource_name(queue->is_per_client ? 'c' : 'q', step->target)
				     : json_object_new_string(writer->names[queue->task].text));
}

static void add_step(struct writer *writer, const struct step *step)
{
	int32_t units =
		step->kind == STEP_DONE ? round_with_carry(writer, STEP_DONE, step->amount) : 0;

	if (units)
		add_event(writer, "done", json_object_new_int(units));
	else if (step->kind == STEP_RUN)
		add_run(writer, step->amount);
	else if (step_is_timed(step))
		add_timed_wait(writer, step);
	else if (step_is_message(step))
		add_message(writer, step);
	else if (step->kind == STEP_LOCK || step->kind == STEP_UNLOCK)
		add_event(writer, step->kind == STEP_LOCK ? "lock" : "unlock",
			  resource_name('m', step->target));
}

/* What does not repeat gets a phase a visit. rt-app's loops do not nest, so a loop is one phase. */
json_object *phases_section(const struct program *program, const struct file_settings *settings,
			    const struct task_name *names, size_t task)
{
	struct writer writer = { program,
				 settings,
				 names,
				 task,
				 .owes_run = settings->dialect->is_simulator,
				 .phases = json_object_new_object() };

	vec_each(phase, &program->tasks.at[task].phases) {
		if (phase->repeats > 1 || program->tasks.at[task].is_starter) {
			writer.phase = json_object_new_object();
			json_add_int(writer.phase, "loop", MIN(phase->repeats, INT32_MAX));
		}
		vec_each(step, &phase->steps) {
			if (step->begins_visit && phase->repeats == 1 && writer.is_playable)
				end_phase(&writer);
			add_step(&writer, step);
		}
		writer.phase = writer.phase ?: json_object_new_object();
		end_phase(&writer);
	}
	return writer.phases;
}
