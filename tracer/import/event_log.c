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
	vec_free(&log->holes);
	vec_free(&log->cpu_holes);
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
	irq_context_enter(&event_log_cpu(log, cpu)->sources[log->source].irq, kind, time_ns, name,
			  vector);
}

void event_log_leave_interrupt(struct event_log *log, uint32_t cpu, enum interrupt kind)
{
	irq_context_leave(&event_log_cpu(log, cpu)->sources[log->source].irq, kind);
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
	struct event_source *source = &cpu->sources[log->source];
	bool is_wakeup = event->kind == EVENT_WAKING || event->kind == EVENT_WAKEUP;
	bool is_scheduling = is_wakeup || event->kind == EVENT_SWITCH || event->kind == EVENT_BIRTH;

	if (is_scheduling && event->time_ns < source->latest_ns - DISORDER_NS)
		return error_new("%s: time goes back by %s at %s %" PRIu64
				 "; if two recordings were joined, import each alone",
				 log->name,
				 text_duration((double)(source->latest_ns - event->time_ns)).text,
				 log->place, place);
	if (source->in_hole && event->time_ns > source->latest_ns)
		vec_push(&log->cpu_holes, { event->cpu, { source->latest_ns, event->time_ns } });
	source->in_hole = event->kind == EVENT_LOSS;
	event->time_ns = source->latest_ns = MAX(event->time_ns, source->latest_ns);
	event->number = log->added++;
	if (is_scheduling && (!cpu->events++ || event->time_ns < cpu->first_ns))
		cpu->first_ns = event->time_ns;
	/* A fork event does not extend the span: on a truncated line, its tid may lack digits. */
	if (is_scheduling && event->time_ns >= cpu->last.time_ns &&
	    (event->kind != EVENT_BIRTH || event->subject.priority != PRIORITY_UNKNOWN))
		cpu->last = (struct event_mark){ event->time_ns, event->number };
	if (is_wakeup) {
		event->origin = irq_context_origin(&source->irq, flagged, event->time_ns);
		log->lacks_contexts |= event->origin == ORIGIN_UNKNOWN;
	} else if (event->kind == EVENT_SWITCH) {
		irq_context_leave_all(&source->irq);
		note_switch(log, event);
	} else if (event->kind == EVENT_FREQUENCY) {
		note_frequency(log, event);
	}
	log->counts[event->kind]++;
	log->has_tgids |= event->current_tgid != 0;
	return spool_add(&log->events, log->source, event);
}

struct error *event_log_add_loss(struct event_log *log, uint32_t cpu, uint64_t count)
{
	struct event event = { .kind = EVENT_LOSS,
			       .cpu = cpu,
			       .value = CLAMP(count, 1, UINT32_MAX) };

	if (cpu < log->cpus.len && log->cpus.at[cpu].events &&
	    log->cpus.at[cpu].sources[log->source].latest_ns)
		return event_log_add(log, &event, FLAGGED_NOTHING, 0);
	log->idle_share = MAX(log->idle_share, FULL_BUFFER_SHARE);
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

static int compare_spans(const void *left, const void *right)
{
	return COMPARE(((const struct span *)left)->from_ns, ((const struct span *)right)->from_ns);
}

static void join_holes(struct event_log *log)
{
	size_t kept = 0;

	log->holes.len = 0;
	vec_each(hole, &log->cpu_holes) {
		int64_t shift_ns = log->shifts_ns.at[hole->cpu];
		struct span span =
			span_intersection(log->span, (struct span){ hole->span.from_ns + shift_ns,
								    hole->span.to_ns + shift_ns });

		if (span_length(span) > 0)
			vec_push(&log->holes, span);
	}
	vec_sort(&log->holes, compare_spans);
	vec_each(hole, &log->holes) {
		struct span *last = kept ? &log->holes.at[kept - 1] : NULL;

		if (last && hole->from_ns < last->to_ns)
			last->to_ns = MAX(last->to_ns, hole->to_ns);
		else
			log->holes.at[kept++] = *hole;
	}
	log->holes.len = kept;
	log->duration_ns = span_length(log->span);
	vec_each(hole, &log->holes)
		log->duration_ns -= span_length(*hole);
}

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
		double share = ratio(log->cpus.at[i].events, most);

		if (log->cpus.at[i].covered_ns)
			start_ns =
				MAX(start_ns, MIN(log->cpus.at[i].covered_ns + log->shifts_ns.at[i],
						  log->end.time_ns));
		if (log->cpus_end_apart && share > FULL_BUFFER_SHARE &&
		    last_of(log, i).time_ns > start_ns && is_later(log->end, last_of(log, i)))
			log->end = last_of(log, i);
		if (log->idle_share && share > log->idle_share && first_ns < log->end.time_ns)
			start_ns = MAX(start_ns, first_ns);
	}
	log->span = (struct span){ MIN(start_ns, log->end.time_ns), log->end.time_ns };
	join_holes(log);
}

struct error *event_log_close(struct event_log *log)
{
	if (!log->counts[EVENT_SWITCH])
		return error_new(
			"%s has no sched_switch events, which tell when threads ran; record them with " HOW_TO_RECORD
			", or with the category sched of atrace or Perfetto",
			log->name);
	if (log->switches_to_idle > 2 * (log->states.idle_switches + log->cpus.len) &&
	    !log->counts[EVENT_RUNTIME])
		return error_new(
			"%s lacks most switches from the idle task, as when perf follows one process, so it does not tell how long threads ran; record with 'perf sched record' or 'perf record -a'",
			log->name);
	vec_each(cpu, &log->cpus) {
		for (struct event_source *source = cpu->sources;
		     source < cpu->sources + IMPORT_MAX_SOURCES; source++) {
			if (source->in_hole)
				vec_push(&log->cpu_holes, { cpu - log->cpus.at,
							    { source->latest_ns, INT64_MAX / 2 } });
		}
	}
	vec_extend(&log->shifts_ns, log->cpus.len);
	event_log_find_span(log);
	if (!log->duration_ns && log->span.to_ns > event_log_first_ns(log))
		return error_new(
			"%s has no time in which every CPU's events were kept; record it with larger buffers",
			log->name);
	if (!log->duration_ns)
		return error_new(
			"%s covers no time: its scheduler events are all at one instant; record for longer",
			log->name);
	if (log->span.to_ns - event_log_first_ns(log) > TRACE_MAX_NS)
		return error_new(
			"%s covers more than a year; if two recordings were joined, import each alone",
			log->name);
	return NULL;
}
