// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/phases.h"

#include <math.h>

/* rt-app looks for its end only between events, so a longer `run` is written in pieces. */
static const int64_t LONGEST_RUN_NS = 100 * NS_PER_MS;

enum {
	LOOPED_PIECES = 5, /* so many become a loop, where a phase may end */
	MOST_PIECES = 1024
};

enum event {
	EVENT_RUN,
	EVENT_SLEEP,
	EVENT_TIMER,
	EVENT_SUSPEND,
	EVENT_SIGNAL,
	EVENT_SEM_WAIT,
	EVENT_SEM_POST,
	EVENT_BARRIER,
	EVENT_LOCK,
	EVENT_UNLOCK,
	EVENT_SLEEP_IO,
	EVENT_SLEEP_ARRIVAL,
	EVENT_TIMER_ARRIVAL,
	EVENT_BARRIER_WAIT,
	EVENT_BARRIER_POST,
	EVENT_SEM_POST_IO,
	EVENT_SEM_WAIT_IO,
	EVENT_SEM_POST_ARRIVAL,
	EVENT_SIGNAL_ARRIVAL,
	EVENT_BARRIER_POST_ARRIVAL,
	EVENT_DONE,
	EVENT_COUNT
};

static const char *const event_keys[EVENT_COUNT] = {
	[EVENT_RUN] = "run",
	[EVENT_SLEEP] = "sleep",
	[EVENT_TIMER] = "timer",
	[EVENT_SUSPEND] = "suspend",
	[EVENT_SIGNAL] = "", /* after the signal_key */
	[EVENT_SEM_WAIT] = "sem_wait",
	[EVENT_SEM_POST] = "sem_post",
	[EVENT_BARRIER] = "barrier",
	[EVENT_LOCK] = "lock",
	[EVENT_UNLOCK] = "unlock",
	/* rt-app takes these for the events that they start with, and skips "done". */
	[EVENT_SLEEP_IO] = "sleep_io",
	[EVENT_SLEEP_ARRIVAL] = "sleep_arrival",
	[EVENT_TIMER_ARRIVAL] = "timer_arrival",
	[EVENT_BARRIER_WAIT] = "barrier_wait",
	[EVENT_BARRIER_POST] = "barrier_post",
	[EVENT_SEM_POST_IO] = "sem_post_io",
	[EVENT_SEM_WAIT_IO] = "sem_wait_io",
	[EVENT_SEM_POST_ARRIVAL] = "sem_post_arrival",
	[EVENT_SIGNAL_ARRIVAL] = "_arrival",
	[EVENT_BARRIER_POST_ARRIVAL] = "barrier_post_arrival",
	[EVENT_DONE] = "done",
};

struct writer {
	const struct placed_component *placed;
	size_t task;
	double work_factor, run_carry_us;
	bool has_timer;
	json_object *phases;
	json_object *phase;	    /* not among them yet */
	uint32_t uses[EVENT_COUNT]; /* in that phase */
};

json_object *json_microseconds(int64_t ns)
{
	return json_object_new_int(MIN(ns / NS_PER_US, INT32_MAX));
}

static bool has_playable_event(const struct writer *writer)
{
	for (enum event event = 0; event < EVENT_COUNT; event++) {
		if (event != EVENT_DONE && writer->uses[event])
			return true;
	}
	return false;
}

static void end_phase(struct writer *writer)
{
	char key[24];

	if (!writer->phase)
		return;
	/* Upstream refuses a phase with nothing but marks, and 1.0 crashes on its unset CPU set. */
	if (!has_playable_event(writer))
		json_add_int(writer->phase, event_keys[EVENT_RUN], 0);
	snprintf(key, sizeof(key), "%d", json_object_object_length(writer->phases));
	json_add(writer->phases, key, json_on_one_line(writer->phase));
	writer->phase = NULL;
	memset(writer->uses, 0, sizeof(writer->uses));
}

static void start_phase(struct writer *writer, uint64_t repeats)
{
	end_phase(writer);
	writer->phase = json_object_new_object();
	if (repeats > 1)
		json_add_int(writer->phase, "loop", MIN(repeats, INT32_MAX));
}

/* rt-app knows an event by the start of its key, and a key can stand only once in a phase. */
static void add_event(struct writer *writer, enum event event, json_object *value)
{
	bool signals = event == EVENT_SIGNAL || event == EVENT_SIGNAL_ARRIVAL;
	char key[40];

	if (!writer->phase)
		start_phase(writer, 1);
	snprintf(key, sizeof(key), writer->uses[event] ? "%s%s%u" : "%s%s",
		 signals ? writer->placed->signal_key : "", event_keys[event], writer->uses[event]);
	writer->uses[event]++;
	json_add(writer->phase, key, value);
}

/* `suspend` takes the mutex and the condition that have its task's name, which has no slash. */
static json_object *resource_name(char kind, size_t number)
{
	char name[24];

	snprintf(name, sizeof(name), "%c/%zx", kind, number);
	return json_object_new_string(name);
}

static json_object *run_value(struct writer *writer, int64_t ns)
{
	double us = ns * writer->work_factor / NS_PER_US + writer->run_carry_us;

	writer->run_carry_us = us - round(us);
	return json_object_new_int(CLAMP(llround(us), 0, INT32_MAX));
}

static void add_run(struct writer *writer, int64_t ns, bool may_end_phase)
{
	int64_t pieces = (ns + LONGEST_RUN_NS - 1) / LONGEST_RUN_NS;

	if (pieces >= LOOPED_PIECES && may_end_phase) {
		start_phase(writer, pieces);
		add_event(writer, EVENT_RUN, run_value(writer, ns / pieces));
		end_phase(writer);
		return;
	}
	pieces = MIN(pieces, MOST_PIECES);
	for (int64_t i = 0; i < pieces; i++)
		add_event(writer, EVENT_RUN, run_value(writer, ns / pieces));
}

static void add_timer(struct writer *writer, int64_t period_ns, bool is_arrival)
{
	json_object *timer = json_object_new_object();
	const struct task *task = &writer->placed->component->tasks.at[writer->task];
	bool is_shared = task->instances > 1 && !task->has_own_clocks;

	json_add(timer, "ref",
		 is_shared ? resource_name('t', writer->placed->first_task + writer->task)
			   : json_object_new_string("unique"));
	json_add(timer, "period", json_microseconds(period_ns));
	/* The mode belongs to the timer, not to the event. */
	if (!writer->has_timer)
		json_add_text(timer, "mode", "absolute");
	writer->has_timer = true;
	add_event(writer, is_arrival ? EVENT_TIMER_ARRIVAL : EVENT_TIMER, timer);
}

static void add_wait_piece(struct writer *writer, enum step_kind kind, int64_t ns, bool is_arrival)
{
	if (kind == STEP_TIMER)
		add_timer(writer, ns, is_arrival);
	else if (kind == STEP_IO)
		add_event(writer, EVENT_SLEEP_IO, json_microseconds(ns));
	else
		add_event(writer, is_arrival ? EVENT_SLEEP_ARRIVAL : EVENT_SLEEP,
			  json_microseconds(ns));
}

static void add_timed_wait(struct writer *writer, const struct step *step)
{
	int64_t left_ns = step_wait_ns(step);

	for (int piece = 1; left_ns > LONGEST_WAIT_NS && piece < MOST_PIECES; piece++) {
		add_wait_piece(writer, step->kind, LONGEST_WAIT_NS, false);
		left_ns -= LONGEST_WAIT_NS;
	}
	add_wait_piece(writer, step->kind, left_ns, step->is_arrival);
}

static enum event message_event(const struct placed_component *placed, const struct step *step,
				const struct program_channel *channel)
{
	/* To receive, to send, and to send a unit that arrives. */
	static const enum event passing_units[][3] = {
		[CHANNEL_QUEUE] = { EVENT_SEM_WAIT, EVENT_SEM_POST, EVENT_SEM_POST_ARRIVAL },
		[CHANNEL_SIGNAL] = { EVENT_SUSPEND, EVENT_SIGNAL, EVENT_SIGNAL_ARRIVAL },
		[CHANNEL_BARRIER] = { EVENT_BARRIER_WAIT, EVENT_BARRIER_POST,
				      EVENT_BARRIER_POST_ARRIVAL },
	};
	enum channel_kind kind = channel->kind;
	bool sends = step->kind == STEP_SEND;
	bool keeps_unit = !channel_passes_units(placed->component, channel);

	if (kind == CHANNEL_BARRIER && (keeps_unit || !placed->follows_units))
		return EVENT_BARRIER;
	if (kind == CHANNEL_QUEUE && keeps_unit && placed->follows_units)
		return sends ? EVENT_SEM_POST_IO : EVENT_SEM_WAIT_IO;
	return passing_units[kind][sends + (sends && step->is_arrival)];
}

/* An inbox has its task's name: upstream's `suspend` allows no other. */
static void add_message(struct writer *writer, const struct step *step)
{
	const struct placed_component *placed = writer->placed;
	const struct program_channel *channel = &placed->component->channels.at[step->target];

	add_event(writer, message_event(placed, step, channel),
		  channel->receiver != NONE
			  ? json_object_new_string(placed->names[channel->receiver].text)
			  : resource_name(channel->kind == CHANNEL_BARRIER ? 'b' : 'q',
					  placed->first_channel + step->target));
}

static void add_step(struct writer *writer, const struct step *step, bool may_end_phase)
{
	if (step->units)
		add_event(writer, EVENT_DONE, json_object_new_int64(MIN(step->units, INT32_MAX)));
	switch (step->kind) {
	case STEP_RUN:
		add_run(writer, step->ns, may_end_phase);
		break;
	case STEP_SLEEP:
	case STEP_IO:
	case STEP_TIMER:
		add_timed_wait(writer, step);
		break;
	case STEP_RECEIVE:
	case STEP_SEND:
		add_message(writer, step);
		break;
	case STEP_LOCK:
	case STEP_UNLOCK:
		add_event(writer, step->kind == STEP_LOCK ? EVENT_LOCK : EVENT_UNLOCK,
			  resource_name('m', writer->placed->first_mutex + step->target));
		break;
	}
}

/*
 * What does not repeat gets a phase an activation, with its wait last if the steps end in one. None
 * ends with a mutex held: 1.0 would hang.
 */
static void add_phase(struct writer *writer, const struct phase *phase)
{
	bool waits_last = phase->steps.len && step_waits(vec_last(&phase->steps)) &&
			  !step_waits(phase->steps.at);
	int held = 0;

	if (phase->repeats > 1)
		start_phase(writer, phase->repeats);
	vec_each(step, &phase->steps) {
		bool may_end_phase = phase->repeats == 1 && !held;

		if (may_end_phase && has_playable_event(writer) && step_waits(step - waits_last))
			end_phase(writer);
		add_step(writer, step, may_end_phase);
		held += (step->kind == STEP_LOCK) - (step->kind == STEP_UNLOCK);
	}
	end_phase(writer);
}

json_object *phases_section(const struct placed_component *placed, size_t task,
			    const struct calibration *calibration)
{
	/* The calibration is a whole number of nanoseconds; the `run` values make up for that. */
	struct writer writer = {
		.placed = placed,
		.task = task,
		.phases = json_object_new_object(),
		.work_factor = ratio(calibration->ns_per_loop, calibration->true_ns_per_loop) ?: 1
	};

	vec_each(phase, &placed->component->tasks.at[task].phases)
		add_phase(&writer, phase);
	return writer.phases;
}
