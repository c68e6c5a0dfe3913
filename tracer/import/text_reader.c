// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/text_reader.h"

#include <inttypes.h>

#include "core/text.h"
#include "tracer/import/digits.h"
#include "tracer/import/fields.h"
#include "tracer/import/limits.h"
#include "tracer/import/nesting.h"
#include "tracer/import/remarks.h"

#define NAMED(text) text, sizeof(text) - 1

struct reader {
	struct lines *lines;
	struct journal *journal;
	uint64_t unreadable_line; /* since the last line of trace, or 0 */
	struct nesting nestings[TRACE_MAX_CPUS];
};

static const struct event_type {
	const char *name;
	size_t length;
	enum event_kind kind;
	field_parser *parse;
} event_types[] = {
	{ NAMED("sched_switch"), EVENT_SWITCH, fields_switch },
	{ NAMED("sched_waking"), EVENT_WAKING, fields_wakeup },
	{ NAMED("sched_wakeup"), EVENT_WAKEUP, fields_wakeup },
	{ NAMED("sched_stat_runtime"), EVENT_RUNTIME, fields_runtime },
	{ NAMED("sched_wakeup_new"), EVENT_BIRTH, fields_wakeup },
	{ NAMED("sched_process_fork"), EVENT_BIRTH, fields_fork },
	{ NAMED("task_newtask"), EVENT_BIRTH, fields_newtask },
	{ NAMED("cpu_frequency"), EVENT_FREQUENCY, fields_frequency },
};

static const struct {
	const char *name;
	size_t length;
	enum level level;
} interrupt_types[] = {
	{ NAMED("softirq_"), LEVEL_SOFTIRQ },
	{ NAMED("irq_handler_"), LEVEL_HARDIRQ },
	{ NAMED("hrtimer_expire_"), LEVEL_TIMER },
};

static bool is_named(const struct heading *heading, size_t from, const char *name, size_t length)
{
	return heading->event_length == from + length &&
	       memcmp(heading->event + from, name, length) == 0;
}

static void note_interrupt(struct nesting *nesting, const struct heading *heading)
{
	for (size_t i = 0; i < ARRAY_SIZE(interrupt_types); i++) {
		size_t length = interrupt_types[i].length;

		if (heading->event_length < length ||
		    memcmp(heading->event, interrupt_types[i].name, length) != 0)
			continue;
		if (is_named(heading, length, NAMED("entry")))
			nesting_enter(nesting, interrupt_types[i].level, heading->fields);
		else if (is_named(heading, length, NAMED("exit")))
			nesting_leave(nesting, interrupt_types[i].level);
	}
}

static const struct event_type *type_of(struct heading *heading)
{
	static const char devlib[] = "cpu_frequency_devlib:";

	/* LISA writes each CPU's first frequency as a marker, since the kernel reports only
	 * changes. */
	if (is_named(heading, 0, NAMED("print")) ||
	    is_named(heading, 0, NAMED("tracing_mark_write"))) {
		const char *marker = strstr(heading->fields, devlib);

		if (!marker)
			return NULL;
		heading->event = marker;
		heading->event_length = strlen("cpu_frequency");
		heading->fields = skip_blanks(marker + strlen(devlib));
	}
	for (size_t i = 0; i < ARRAY_SIZE(event_types); i++) {
		if (is_named(heading, 0, event_types[i].name, event_types[i].length))
			return &event_types[i];
	}
	return NULL;
}

/* trace-cmd prints the raw fields after this, when a kernel's format is too much for it. */
static const char *fields_of(const struct heading *heading)
{
	static const char excuse[] = "[FAILED TO PARSE] ";
	size_t length = strlen(excuse);

	return heading->fields + (strncmp(heading->fields, excuse, length) == 0 ? length : 0);
}

/* A line without an end may have lost digits. Only a switch or a wake-up can end a trace. */
static bool survives_cut(const struct event_type *type, const char *fields, struct event *event)
{
	enum {
		LONGEST_START_OF_PRIORITY = 13
	};

	if (event->other.priority > 0 && event->other.priority <= LONGEST_START_OF_PRIORITY)
		event->other.priority = PRIORITY_UNKNOWN;
	return type->parse != fields_wakeup || fields_reach_target(fields);
}

/* The end of the first column, since a prompt or an instance's name may come before it. */
static void name_current(const char *line, const char *end, struct party *party)
{
	const char *start = skip_blanks(end - MIN(end - line, THREAD_NAME_SIZE - 1));

	if (*start != '<')
		party_set_name(party, start, end);
}

static struct error *read_event(struct reader *reader, const struct event_type *type,
				const struct heading *heading)
{
	const struct lines *lines = reader->lines;
	struct journal *journal = reader->journal;
	const char *fields = fields_of(heading);
	struct event event = {
		.kind = type->kind,
		.time_ns = heading->time_ns,
		.cpu = heading->cpu,
		.current_tid = heading->tid,
		.current_tgid = heading->tgid,
		.other.priority = PRIORITY_UNKNOWN,
	};

	if (heading->time_ns < 0)
		return error_new(
			"%s: the clock at line %" PRIu64
			" is a count, such as x86-tsc or counter, and not time; record again after 'echo mono >trace_clock', or with trace-cmd's '-C mono'",
			journal->name, lines->number);
	if (heading->cpu >= TRACE_MAX_CPUS)
		return error_new("%s: line %" PRIu64 " is from a CPU beyond the limit of %d",
				 journal->name, lines->number, TRACE_MAX_CPUS);
	if (!type->parse(fields, &event)) {
		reader->unreadable_line = lines->number;
		return NULL;
	}
	if (lines->maybe_cut && !survives_cut(type, fields, &event))
		return NULL;
	if (event.kind == EVENT_SWITCH)
		nesting_leave_all(&reader->nestings[heading->cpu]);
	if (event.kind == EVENT_WAKING || event.kind == EVENT_WAKEUP) {
		event.origin = nesting_origin(&reader->nestings[heading->cpu], heading);
		name_current(lines->text, heading->name_end, &event.other);
	}
	return journal_add(journal, &event, lines->number);
}

static struct error *read_line(struct reader *reader, struct heading *heading)
{
	const struct event_type *type = type_of(heading);

	reader->journal->has_lines = true;
	/* An event that cannot be read is a loss, unless it is the last and so was cut short. */
	if (type && reader->unreadable_line) {
		journal_note_unreadable(reader->journal, reader->unreadable_line);
		reader->unreadable_line = 0;
	}
	if (type)
		return read_event(reader, type, heading);
	if (heading->cpu >= TRACE_MAX_CPUS)
		return NULL;
	if (is_named(heading, 0, NAMED("PERF_RECORD_LOST")))
		return journal_add_loss(
			reader->journal, heading->cpu,
			strtoull(heading->fields + strcspn(heading->fields, " "), NULL, 10));
	note_interrupt(&reader->nestings[heading->cpu], heading);
	return NULL;
}

/* A switch whose first columns are missing. Above all others, it was merely cut. */
static struct error *read_other_line(struct reader *reader)
{
	const struct lines *lines = reader->lines;
	struct journal *journal = reader->journal;

	if (!strstr(lines->text, "sched_switch: prev_comm="))
		return read_remark(lines->text, journal);
	journal->bare_switch_line = journal->bare_switch_line ?: lines->number;
	if (reader->unreadable_line)
		journal_note_unreadable(journal, reader->unreadable_line);
	reader->unreadable_line = journal->has_span ? lines->number : 0;
	return NULL;
}

/* Escapes in an event that can be read as it is belong to a name, unless they are grep's. */
static bool is_coloured(const struct lines *lines)
{
	const struct event_type *type;
	struct heading heading;

	if (!memchr(lines->text, '\033', lines->length))
		return false;
	return strstr(lines->text, "m\033[K") || !heading_parse(lines->text, &heading) ||
	       !(type = type_of(&heading)) ||
	       !type->parse(fields_of(&heading), &(struct event){ 0 });
}

struct error *read_text(struct lines *lines, struct journal *journal)
{
	AUTO_FREE struct reader *reader = NEW(struct reader, 1);
	uint64_t last_event_offset = 0;

	reader->lines = lines;
	reader->journal = journal;
	for (;;) {
		struct heading heading;

		TRY(lines_next(lines));
		if (!lines->text)
			break;
		if (is_coloured(lines))
			lines_strip_escapes(lines);
		if (heading_parse(lines->text, &heading)) {
			last_event_offset = lines->offset;
			TRY(read_line(reader, &heading));
		} else if (lines->offset - last_event_offset <= IMPORT_MAX_PREAMBLE) {
			TRY(read_other_line(reader));
		} else {
			return error_coded(ERROR_UNKNOWN_FORM,
					   "%s has %s without a line of trace, up to line %" PRIu64,
					   journal->name, text_size(IMPORT_MAX_PREAMBLE).text,
					   lines->number);
		}
	}
	if (reader->unreadable_line && !journal->counts[EVENT_SWITCH])
		journal_note_unreadable(journal, reader->unreadable_line);
	return NULL;
}
