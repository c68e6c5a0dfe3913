// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/journal.h"

#include <inttypes.h>

#include "core/text.h"

#define HOW_TO_RECORD "'trace-cmd record -e sched' or 'perf sched record'"

/* How far a line may lie before its own CPU's last, and before any CPU's. */
#define OWN_DISORDER_NS NS_PER_MS
#define DISORDER_NS (100 * NS_PER_MS)

void journal_deinit(struct journal *journal)
{
	spool_deinit(&journal->events);
	machine_deinit(&journal->machine);
	vec_free(&journal->cpus);
}

void journal_note_unreadable(struct journal *journal, uint64_t line)
{
	if (!journal->unreadable++)
		journal->first_unreadable_line = line;
}

/* A fork ends no span, so a last one whose tid may have been cut short is never used. */
static struct error *extend_span(struct journal *journal, const struct event *event, uint64_t line)
{
	struct journal_cpu *cpu = &journal->cpus.at[event->cpu];
	int64_t time_ns = MAX(event->time_ns, journal->latest_ns);

	if (event->time_ns < MAX(cpu->last_ns - OWN_DISORDER_NS, journal->latest_ns - DISORDER_NS))
		return error_new("%s: time goes back by %s at line %" PRIu64
				 "; if two recordings were joined, import each alone",
				 journal->name,
				 text_duration((double)(time_ns - event->time_ns)).text, line);
	if (!journal->has_span)
		journal->span = (struct span){ time_ns, time_ns };
	journal->has_span = true;
	if (!cpu->events++)
		cpu->first_ns = time_ns;
	cpu->last_ns = event->time_ns;
	if (event->kind != EVENT_BIRTH || event->subject.priority != PRIORITY_UNKNOWN) {
		journal->span.to_ns = time_ns;
		journal->added_in_span = journal->added + 1;
	}
	return NULL;
}

struct error *journal_add(struct journal *journal, struct event *event, uint64_t line)
{
	vec_extend(&journal->cpus, event->cpu + 1);
	if (event->kind == EVENT_SWITCH || event->kind == EVENT_WAKING ||
	    event->kind == EVENT_WAKEUP || event->kind == EVENT_BIRTH)
		TRY(extend_span(journal, event, line));
	event->time_ns = journal->latest_ns = MAX(event->time_ns, journal->latest_ns);
	journal->added++;
	if (event->kind == EVENT_SWITCH) {
		state_scheme_note(&journal->states, event);
		journal->switches_to_idle += !event->other.tid;
	}
	if (event->kind == EVENT_FREQUENCY)
		journal->top_frequency = MAX(journal->top_frequency, event->value);
	journal->counts[event->kind]++;
	journal->has_tgids |= event->current_tgid != 0;
	journal->lacks_contexts |= event->origin == ORIGIN_UNKNOWN;
	return spool_add(&journal->events, event);
}

struct error *journal_add_loss(struct journal *journal, uint32_t cpu, uint64_t count)
{
	struct event event = { .kind = EVENT_LOSS,
			       .cpu = cpu,
			       .value = CLAMP(count, 1, UINT32_MAX) };

	if (cpu < journal->cpus.len && journal->cpus.at[cpu].events)
		return journal_add(journal, &event, 0);
	journal->overran = true;
	return NULL;
}

uint32_t journal_cpu_count(const struct journal *journal)
{
	uint32_t count = journal->cpus.len;

	while (count && !journal->cpus.at[count - 1].events)
		count--;
	return MAX(journal->machine.online_cpus, count);
}

/* Full buffers hold like numbers of events. A CPU with far fewer began late because it was idle. */
static void start_with_last_buffer(struct journal *journal, const struct notifier *notifier)
{
	int64_t start_ns = journal->span.from_ns;
	uint64_t most = 0;

	vec_each(cpu, &journal->cpus)
		most = MAX(most, cpu->events);
	vec_each(cpu, &journal->cpus) {
		if (cpu->events > most / 4 && cpu->first_ns < journal->span.to_ns)
			start_ns = MAX(start_ns, cpu->first_ns);
	}
	if (start_ns > journal->span.from_ns)
		notify(notifier, NOTICE_NOTE,
		       "the first %s is left out, since a CPU's buffer had overwritten it; a larger buffer_size_kb keeps more",
		       text_duration((double)(start_ns - journal->span.from_ns)).text);
	journal->span.from_ns = start_ns;
}

static void notify_doubts(const struct journal *journal, const struct notifier *notifier)
{
	if (journal->unreadable)
		notify(notifier, NOTICE_WARNING,
		       "%s: skipped %" PRIu64
		       " scheduler event%s that could not be read, the first at line %" PRIu64,
		       journal->name, journal->unreadable, journal->unreadable == 1 ? "" : "s",
		       journal->first_unreadable_line);
	if (journal->cut_short)
		notify(notifier, NOTICE_WARNING,
		       "%s is cut off in its compressed data; the trace is marked incomplete",
		       journal->name);
	if (journal->switches_to_idle > 2 * (journal->states.idle_switches + journal->cpus.len) &&
	    !journal->counts[EVENT_RUNTIME])
		notify(notifier, NOTICE_WARNING,
		       "%s lacks most switches from the idle task, as when perf follows one process, so run times are too short; record with 'perf sched record' or 'perf record -a'",
		       journal->name);
	if (!journal_has_wakeups(journal))
		notify(notifier, NOTICE_WARNING,
		       "%s has no wake-up events, so a replay has its timing alone, and no thread wakes another; record sched_waking too",
		       journal->name);
	else if (!journal->counts[EVENT_WAKING])
		notify(notifier, NOTICE_NOTE,
		       "without sched_waking, a wake-up from another CPU may seem to come from outside");
	if (journal->lacks_contexts)
		notify(notifier, NOTICE_NOTE,
		       "the lines have no interrupt flags, so wake-ups by interrupts are told from those by threads by their rates");
	if (states_are_shifted(&journal->states))
		notify(notifier, NOTICE_NOTE,
		       "the traced kernel printed each thread state as the next one; they are read accordingly");
	if (journal->top_frequency)
		notify(notifier, NOTICE_NOTE,
		       "work is scaled to the top frequency in the trace, %.0f MHz",
		       (double)journal->top_frequency / 1e3);
}

struct error *journal_close(struct journal *journal, const struct notifier *notifier)
{
	if (!journal->counts[EVENT_SWITCH] && journal->bare_switch_line)
		return error_new(
			"%s: the sched_switch at line %" PRIu64
			" lacks the usual columns for thread, CPU and time; print it with ftrace's options context-info and noverbose, or with plain 'perf script'",
			journal->name, journal->bare_switch_line);
	if (!journal->has_lines)
		return error_new(
			"%s has no line from ftrace, trace-cmd, perf or atrace; record one with " HOW_TO_RECORD
			", or save ftrace's text with the options raw, hex and bin off",
			journal->name);
	if (!journal->counts[EVENT_SWITCH] && journal->unreadable)
		return error_new("%s has no sched_switch event that can be read: see line %" PRIu64
				 "; save it with all its fields, and with no line wrapped",
				 journal->name, journal->first_unreadable_line);
	if (!journal->counts[EVENT_SWITCH])
		return error_new(
			"%s has no sched_switch events, which tell when threads ran; record them with " HOW_TO_RECORD
			", or with atrace's category sched",
			journal->name);
	if (!span_length(journal->span))
		return error_new(
			"%s covers no time: its scheduler events are all at one instant; record for longer",
			journal->name);
	if (span_length(journal->span) > TRACE_MAX_NS)
		return error_new(
			"%s covers more than a year; if two recordings were joined, import each alone",
			journal->name);
	if (journal->overran)
		start_with_last_buffer(journal, notifier);
	notify_doubts(journal, notifier);
	return NULL;
}
