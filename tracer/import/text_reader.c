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
	const struct lines *lines;
	struct journal *journal;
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

/* A last line that ends in a number may have lost digits. */
static bool survives_cut(struct event *event)
{
	enum {
		LEAST_OF_THREE_DIGITS = 100
	};

	if (event->other.priority < LEAST_OF_THREE_DIGITS)
		event->other.priority = PRIORITY_UNKNOWN;
	return event->kind != EVENT_BIRTH || event->subject.priority != PRIORITY_UNKNOWN;
}

static struct error *read_event(struct reader *reader, const struct event_type *type,
				const struct heading *heading)
{
	const struct lines *lines = reader->lines;
	struct journal *journal = reader->journal;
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
	if (!type->parse(fields_of(heading), &event)) {
		if (!lines->maybe_cut && !journal->unreadable++)
			journal->first_unreadable_line = lines->number;
		return NULL;
	}
	if (lines->maybe_cut && !survives_cut(&event))
		return NULL;
	if (event.kind == EVENT_SWITCH)
		nesting_leave_all(&reader->nestings[heading->cpu]);
	if (event.kind == EVENT_WAKING || event.kind == EVENT_WAKEUP) {
		event.origin = nesting_origin(&reader->nestings[heading->cpu], heading);
		party_set_name(&event.other, skip_blanks(lines->text), heading->name_end);
	}
	return journal_add(journal, &event, lines->number);
}

static struct error *read_line(struct reader *reader, struct heading *heading)
{
	const struct event_type *type = type_of(heading);

	TRY(journal_note_line(reader->journal, heading->cpu, heading->time_ns,
			      reader->lines->number));
	if (type)
		return read_event(reader, type, heading);
	if (is_named(heading, 0, NAMED("PERF_RECORD_LOST")))
		return journal_add_loss(
			reader->journal, heading->cpu,
			strtoull(heading->fields + strcspn(heading->fields, " "), NULL, 10));
	note_interrupt(&reader->nestings[heading->cpu], heading);
	return NULL;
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
			return NULL;
		if (heading_parse(lines->text, &heading)) {
			last_event_offset = lines->offset;
			TRY(read_line(reader, &heading));
		} else if (lines->offset - last_event_offset <= IMPORT_MAX_PREAMBLE) {
			TRY(read_remark(lines->text, journal));
		} else {
			return error_new("%s has %s without a line of trace, up to line %" PRIu64
					 "; see 'wlsynth import --help' for the forms",
					 journal->name, text_size(IMPORT_MAX_PREAMBLE).text,
					 lines->number);
		}
	}
}
