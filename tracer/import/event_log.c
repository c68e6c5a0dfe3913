// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/event_log.h"

#include <inttypes.h>

#include "core/text.h"

#define HOW_TO_RECORD "'trace-cmd record -e sched' or 'perf sched record'"

/* How far time may go back from the same CPU's last event, and from any CPU's. */
#define OWN_DISORDER_NS NS_PER_MS
#define DISORDER_NS (100 * NS_PER_MS)

void event_log_deinit(struct event_log *log)
{
	spool_deinit(&log->events);
	machine_deinit(&log->machine);
	vec_free(&log->cpus);
}

void event_log_note_unreadable(struct event_log *log, uint64_t line)
{
	if (!log->unreadable++)
		log->first_unreadable_line = line;
}

/* A fork event does not extend the span: on a truncated last line, its tid may lack digits. */
static struct error *extend_span(struct event_log *log, const struct event *event, uint64_t line)
{
	struct event_log_cpu *cpu = &log->cpus.at[event->cpu];
	int64_t time_ns = MAX(event->time_ns, log->latest_ns);

	if (event->time_ns < MAX(cpu->last_ns - OWN_DISORDER_NS, log->latest_ns - DISORDER_NS))
		return error_new("%s: time goes back by %s at line %" PRIu64
				 "; if two recordings were joined, import each alone",
				 log->name, text_duration((double)(time_ns - event->time_ns)).text,
				 line);
	if (!log->has_span)
		log->span = (struct span){ time_ns, time_ns };
	log->has_span = true;
	if (!cpu->events++)
		cpu->first_ns = time_ns;
	cpu->last_ns = event->time_ns;
	if (event->kind != EVENT_BIRTH || event->subject.priority != PRIORITY_UNKNOWN) {
		log->span.to_ns = time_ns;
		log->added_in_span = log->added + 1;
	}
	return NULL;
}

struct error *event_log_add(struct event_log *log, struct event *event, uint64_t line)
{
	vec_extend(&log->cpus, event->cpu + 1);
	if (event->kind == EVENT_SWITCH || event->kind == EVENT_WAKING ||
	    event->kind == EVENT_WAKEUP || event->kind == EVENT_BIRTH)
		TRY(extend_span(log, event, line));
	event->time_ns = log->latest_ns = MAX(event->time_ns, log->latest_ns);
	log->added++;
	if (event->kind == EVENT_SWITCH) {
		state_scheme_note(&log->states, event);
		log->switches_to_idle += !event->other.tid;
	}
	if (event->kind == EVENT_FREQUENCY)
		log->top_frequency = MAX(log->top_frequency, event->value);
	log->counts[event->kind]++;
	log->has_tgids |= event->current_tgid != 0;
	log->lacks_contexts |= event->origin == ORIGIN_UNKNOWN;
	return spool_add(&log->events, event);
}

struct error *event_log_add_loss(struct event_log *log, uint32_t cpu, uint64_t count)
{
	struct event event = { .kind = EVENT_LOSS,
			       .cpu = cpu,
			       .value = CLAMP(count, 1, UINT32_MAX) };

	if (cpu < log->cpus.len && log->cpus.at[cpu].events)
		return event_log_add(log, &event, 0);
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

/*
 * After an overrun, starts the span where the last full ring buffer starts. Full buffers hold
 * similar numbers of events; a CPU with far fewer was idle, not overwritten.
 */
static void start_with_last_buffer(struct event_log *log, const struct notifier *notifier)
{
	int64_t start_ns = log->span.from_ns;
	uint64_t most = 0;

	vec_each(cpu, &log->cpus)
		most = MAX(most, cpu->events);
	vec_each(cpu, &log->cpus) {
		if (cpu->events > most / 4 && cpu->first_ns < log->span.to_ns)
			start_ns = MAX(start_ns, cpu->first_ns);
	}
	if (start_ns > log->span.from_ns)
		notify(notifier, NOTICE_NOTE,
		       "the first %s is left out, since a CPU's buffer had overwritten it; a larger buffer_size_kb keeps more",
		       text_duration((double)(start_ns - log->span.from_ns)).text);
	log->span.from_ns = start_ns;
}

static void notify_caveats(const struct event_log *log, const struct notifier *notifier)
{
	if (log->unreadable)
		notify(notifier, NOTICE_WARNING,
		       "%s: skipped %" PRIu64
		       " scheduler event%s that could not be read, the first at line %" PRIu64,
		       log->name, log->unreadable, log->unreadable == 1 ? "" : "s",
		       log->first_unreadable_line);
	if (log->cut_short)
		notify(notifier, NOTICE_WARNING,
		       "%s is cut off in its compressed data; the trace is marked incomplete",
		       log->name);
	if (log->switches_to_idle > 2 * (log->states.idle_switches + log->cpus.len) &&
	    !log->counts[EVENT_RUNTIME])
		notify(notifier, NOTICE_WARNING,
		       "%s lacks most switches from the idle task, as when perf follows one process, so run times are too short; record with 'perf sched record' or 'perf record -a'",
		       log->name);
	if (!event_log_has_wakeups(log))
		notify(notifier, NOTICE_WARNING,
		       "%s has no wake-up events, so a replay has its timing alone, and no thread wakes another; record sched_waking too",
		       log->name);
	else if (!log->counts[EVENT_WAKING])
		notify(notifier, NOTICE_NOTE,
		       "without sched_waking, a wake-up from another CPU may seem to come from outside");
	if (log->lacks_contexts)
		notify(notifier, NOTICE_NOTE,
		       "the lines have no interrupt flags, so wake-ups by interrupts are told from those by threads by their rates");
	if (states_are_shifted(&log->states))
		notify(notifier, NOTICE_NOTE,
		       "the traced kernel printed each thread state as the next one; they are read accordingly");
	if (log->top_frequency)
		notify(notifier, NOTICE_NOTE,
		       "work is scaled to the top frequency in the trace, %.0f MHz",
		       (double)log->top_frequency / 1e3);
}

struct error *event_log_close(struct event_log *log, const struct notifier *notifier)
{
	if (!log->counts[EVENT_SWITCH] && log->bare_switch_line)
		return error_new(
			"%s: the sched_switch at line %" PRIu64
			" lacks the usual columns for thread, CPU and time; print it with ftrace's options context-info and noverbose, or with plain 'perf script'",
			log->name, log->bare_switch_line);
	if (!log->has_lines)
		return error_new(
			"%s has no line from ftrace, trace-cmd, perf or atrace; record one with " HOW_TO_RECORD
			", or save ftrace's text with the options raw, hex and bin off",
			log->name);
	if (!log->counts[EVENT_SWITCH] && log->unreadable)
		return error_new("%s has no sched_switch event that can be read: see line %" PRIu64
				 "; save it with all its fields, and with no line wrapped",
				 log->name, log->first_unreadable_line);
	if (!log->counts[EVENT_SWITCH])
		return error_new(
			"%s has no sched_switch events, which tell when threads ran; record them with " HOW_TO_RECORD
			", or with atrace's category sched",
			log->name);
	if (!span_length(log->span))
		return error_new(
			"%s covers no time: its scheduler events are all at one instant; record for longer",
			log->name);
	if (span_length(log->span) > TRACE_MAX_NS)
		return error_new(
			"%s covers more than a year; if two recordings were joined, import each alone",
			log->name);
	if (log->overran)
		start_with_last_buffer(log, notifier);
	notify_caveats(log, notifier);
	return NULL;
}
