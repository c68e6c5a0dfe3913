// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/event_log.h"

#include <inttypes.h>

#include "core/text.h"

/* How far time may go back from the same CPU's last event. */
#define DISORDER_NS NS_PER_MS

void event_log_deinit(struct event_log *log)
{
	spool_deinit(&log->events);
	machine_deinit(&log->machine);
	vec_free(&log->cpus);
	vec_free(&log->shifts_ns);
	vec_free(&log->listed);
	vec_free(&log->host_tids);
}

void event_log_note_unreadable(struct event_log *log, uint64_t place)
{
	if (!log->unreadable++)
		log->first_unreadable_place = place;
}

void event_log_keep_text(const char *value, char **text)
{
	if (value && !*text)
		*text = must_printf("%.64s", value);
}

void event_log_enter_interrupt(struct event_log *log, uint32_t cpu, enum interrupt kind,
			       int64_t time_ns, const char *name, uint32_t vector)
{
	log->has_interrupts[kind] = true;
	irq_context_enter(&event_log_cpu(log, cpu)->irq, kind, time_ns, name, vector);
}

static void note_switch(struct event_log *log, const struct event *event)
{
	state_scheme_note(&log->states, event);
	log->switches_to_idle += !event->other.tid;
	if (event->current_tid == NONE || !event->subject.tid)
		return;
	log->switches_with_ids++;
	if (event->current_tid == event->subject.tid)
		return;
	log->switches_with_other_ids++;
	vec_extend(&log->host_tids, event->current_tid + 1);
	log->host_tids.at[event->current_tid] = event->current_tid ? event->subject.tid : 0;
}

static void note_frequency(struct event_log *log, const struct event *event)
{
	struct event_log_cpu *cpu = event_log_cpu(log, event->subject.tid);

	cpu->top_frequency = MAX(cpu->top_frequency, event->value);
	log->top_frequency = MAX(log->top_frequency, event->value);
}

struct error *event_log_add(struct event_log *log, struct event *event,
			    enum flagged_context flagged, uint64_t place)
{
	struct event_log_cpu *cpu = event_log_cpu(log, event->cpu);
	bool is_wakeup = event->kind == EVENT_WAKING || event->kind == EVENT_WAKEUP;
	bool is_scheduling = is_wakeup || event->kind == EVENT_SWITCH || event->kind == EVENT_BIRTH;

	if (is_scheduling && event->time_ns < cpu->latest_ns - DISORDER_NS)
		return error_new("%s: time goes back by %s at %s %" PRIu64
				 "; if two recordings were joined, import each alone",
				 log->name,
				 text_duration((double)(cpu->latest_ns - event->time_ns)).text,
				 log->place, place);
	event->time_ns = cpu->latest_ns = MAX(event->time_ns, cpu->latest_ns);
	event->number = log->added++;
	if (is_scheduling && !cpu->events++)
		cpu->first_ns = event->time_ns;
	/* A fork event does not extend the span: on a truncated line, its tid may lack digits. */
	if (is_scheduling &&
	    (event->kind != EVENT_BIRTH || event->subject.priority != PRIORITY_UNKNOWN))
		cpu->last = (struct event_mark){ event->time_ns, event->number };
	if (is_wakeup) {
		event->origin = irq_context_origin(&cpu->irq, flagged, event->time_ns);
		log->lacks_contexts |= event->origin == ORIGIN_UNKNOWN;
	} else if (event->kind == EVENT_SWITCH) {
		irq_context_leave_all(&cpu->irq);
		note_switch(log, event);
	} else if (event->kind == EVENT_FREQUENCY) {
		note_frequency(log, event);
	}
	log->counts[event->kind]++;
	log->has_tgids |= event->current_tgid != 0;
	return spool_add(&log->events, event);
}

struct error *event_log_add_loss(struct event_log *log, uint32_t cpu, uint64_t count)
{
	struct event event = { .kind = EVENT_LOSS,
			       .cpu = cpu,
			       .value = CLAMP(count, 1, UINT32_MAX) };

	if (cpu < log->cpus.len && log->cpus.at[cpu].events)
		return event_log_add(log, &event, FLAGGED_NOTHING, 0);
	log->overran = true;
	return NULL;
}

uint32_t event_log_cpu_count(const struct event_log *log)
{
	uint32_t count = log->cpus.len;

	while (count && !log->cpus.at[count - 1].events)
		count--;
	return MAX(log->machine.online_cpus, count);
}

int64_t event_log_first_ns(const struct event_log *log)
{
	int64_t first_ns = INT64_MAX;

	for (size_t i = 0; i < log->cpus.len; i++) {
		if (log->cpus.at[i].events)
			first_ns = MIN(first_ns, log->cpus.at[i].first_ns + log->shifts_ns.at[i]);
	}
	return first_ns;
}

static struct event_mark last_of(const struct event_log *log, size_t cpu)
{
	struct event_mark last = log->cpus.at[cpu].last;

	return (struct event_mark){ last.time_ns + log->shifts_ns.at[cpu], last.number };
}

static bool is_later(struct event_mark a, struct event_mark b)
{
	return (COMPARE(a.time_ns, b.time_ns) ?: COMPARE(a.number, b.number)) > 0;
}

/*
 * After an overrun, the span starts where the last full ring buffer does. Full buffers hold similar
 * numbers of events; a CPU with far fewer was idle, and not overwritten or cut off.
 */
void event_log_find_span(struct event_log *log)
{
	int64_t start_ns = event_log_first_ns(log);
	uint64_t most = 0;

	log->end = (struct event_mark){ start_ns, 0 };
	for (size_t i = 0; i < log->cpus.len; i++) {
		most = MAX(most, log->cpus.at[i].events);
		if (log->cpus.at[i].events && is_later(last_of(log, i), log->end))
			log->end = last_of(log, i);
	}
	for (size_t i = 0; i < log->cpus.len; i++) {
		int64_t first_ns = log->cpus.at[i].first_ns + log->shifts_ns.at[i];

		if (log->cpus.at[i].events <= most / 4)
			continue;
		if (log->cpus_end_apart && last_of(log, i).time_ns > start_ns &&
		    is_later(log->end, last_of(log, i)))
			log->end = last_of(log, i);
		if (log->overran && first_ns < log->end.time_ns)
			start_ns = MAX(start_ns, first_ns);
	}
	log->span = (struct span){ start_ns, log->end.time_ns };
}

struct error *event_log_close(struct event_log *log)
{
	if (!log->counts[EVENT_SWITCH])
		return error_new(
			"%s has no sched_switch events, which tell when threads ran; record them with " HOW_TO_RECORD
			", or with the category sched of atrace or Perfetto",
			log->name);
	vec_extend(&log->shifts_ns, log->cpus.len);
	event_log_find_span(log);
	if (!span_length(log->span))
		return error_new(
			"%s covers no time: its scheduler events are all at one instant; record for longer",
			log->name);
	if (log->span.to_ns - event_log_first_ns(log) > TRACE_MAX_NS)
		return error_new(
			"%s covers more than a year; if two recordings were joined, import each alone",
			log->name);
	return NULL;
}
