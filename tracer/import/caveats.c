// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/caveats.h"

#include <inttypes.h>

#include "core/text.h"

static void notify_of_gaps(const struct event_log *log, const struct notifier *notifier)
{
	int64_t overwritten_ns = log->span.from_ns - event_log_first_ns(log);

	if (overwritten_ns)
		notify(notifier, NOTICE_WARNING,
		       "the first %s is left out, since a CPU's buffer had overwritten it; a larger buffer_size_kb keeps more",
		       text_duration((double)overwritten_ns).text);
	if (log->holes.len)
		notify(notifier, NOTICE_WARNING,
		       "%s lost events in %zu place%s; those %s are cut out on every CPU, and the rest is joined",
		       log->name, log->holes.len, log->holes.len == 1 ? "" : "s",
		       text_duration((double)(span_length(log->span) - log->duration_ns)).text);
	if (log->unreadable)
		notify(notifier, NOTICE_WARNING,
		       "%s: skipped %" PRIu64
		       " %s%s that could not be read, the first at %s %" PRIu64,
		       log->name, log->unreadable,
		       strcmp(log->place, "line") == 0 ? "scheduler event" : "packet",
		       log->unreadable == 1 ? "" : "s", log->place, log->first_unreadable_place);
	if (log->cut_short)
		notify(notifier, NOTICE_WARNING,
		       "%s is cut off in %s; the trace is marked incomplete", log->name,
		       log->cpus_end_apart ? "a packet" : "its compressed data");
}

static void notify_of_wakeups(const struct event_log *log, const struct notifier *notifier)
{
	bool has_any = memchr(log->has_interrupts, true, sizeof(log->has_interrupts));

	if (!event_log_has_wakeups(log))
		notify(notifier, NOTICE_WARNING,
		       "%s has no wake-up events, so a replay has its timing alone, and no thread wakes another; record sched_waking too",
		       log->name);
	else if (!log->counts[EVENT_WAKING])
		notify(notifier, NOTICE_NOTE,
		       "without sched_waking, a wake-up from another CPU may seem to come from outside");
	if (log->lacks_contexts && !event_log_has_all_interrupts(log))
		notify(notifier, has_any ? NOTICE_NOTE : NOTICE_WARNING,
		       "%s has no interrupt flags and %s, so wake-ups by interrupts are told from those by threads by their rates, and some edges may be false; record irq:* and timer:hrtimer_expire_* too",
		       log->name,
		       has_any ? "not every interrupt's events" : "no irq or timer events");
}

void notify_import_caveats(const struct event_log *log, const struct notifier *notifier)
{
	notify_of_gaps(log, notifier);
	notify_of_wakeups(log, notifier);
	if (event_log_mixes_namespaces(log))
		notify(notifier, NOTICE_NOTE,
		       "it was recorded in a PID namespace, whose ids are in the first column; threads are given the host's, from the fields");
	if (states_are_shifted(&log->states))
		notify(notifier, NOTICE_NOTE,
		       "the traced kernel printed each thread state as the next one; they are read accordingly");
	if (log->machine.capacities.len)
		notify(notifier, NOTICE_NOTE,
		       "work is scaled to the biggest CPU at its top frequency");
	else if (log->top_frequency)
		notify(notifier, NOTICE_NOTE,
		       "work is scaled to the top frequency in the trace, %.0f MHz",
		       (double)log->top_frequency / 1e3);
}
