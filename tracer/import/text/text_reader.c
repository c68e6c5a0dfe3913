// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/text/text_reader.h"

#include <inttypes.h>

#include "core/text.h"
#include "tracer/import/event_log.h"
#include "tracer/import/limits.h"
#include "tracer/import/text/digits.h"
#include "tracer/import/text/fields.h"
#include "tracer/import/text/line_prefix.h"

#define NAMED(text) text, sizeof(text) - 1

struct reader {
	struct lines *lines;
	struct event_log *log;
	uint64_t unreadable_line;  /* since the last line of trace, or 0 */
	uint64_t bare_switch_line; /* the first switch without a line prefix, or 0 */
	bool has_lines;		   /* of any event */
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
	{ NAMED("binder_transaction"), EVENT_BINDER, fields_transaction },
	{ NAMED("binder_transaction_received"), EVENT_BINDER, fields_receipt },
};

/* The lines between events: headers that describe the machine, and notices of lost events. */

static const char *value_after(const char *line, const char *key)
{
	size_t length = strlen(key);

	return strncmp(line, key, length) == 0 ? skip_blanks(line + length) : NULL;
}

static void keep_cpu_count(const char *value, struct machine *machine)
{
	int64_t count;

	if (value && read_number(value, &count))
		machine->online_cpus = CLAMP(count, 0, TRACE_MAX_CPUS);
}

/* "CPU:1 [LOST 25 EVENTS]" from the kernel, "CPU:1 [25 EVENTS DROPPED]" from trace-cmd. */
static struct error *read_loss(const char *at, struct event_log *log)
{
	int64_t cpu, count = 0;

	at = read_number(at, &cpu);
	if (!at || cpu < 0 || cpu >= TRACE_MAX_CPUS || !value_after(at, " [") ||
	    !strstr(at, "EVENTS"))
		return NULL;
	read_number(at + strcspn(at, "0123456789"), &count);
	return event_log_add_loss(log, cpu, count);
}

/* "109/2000   #P:4" */
static void read_entries(const char *at, struct event_log *log)
{
	int64_t kept, written;

	at = read_number(at, &kept);
	if (!at || *at != '/' || !(at = read_number(at + 1, &written)))
		return;
	if (written > kept)
		log->idle_share = FULL_BUFFER_SHARE;
	keep_cpu_count(value_after(skip_blanks(at), "#P:"), &log->machine);
}

/* Passes over any line that it does not know. */
static struct error *read_metadata(const char *line, struct event_log *log)
{
	struct machine *machine = &log->machine;
	const char *value;

	/* An instance's name or a prompt may come first. */
	if ((value = strstr(line, "CPU:")))
		return read_loss(value + strlen("CPU:"), log);
	if ((value = value_after(line, "# entries-in-buffer/entries-written:")))
		read_entries(value, log);
	if (value_after(line, "##### CPU"))
		log->idle_share = FULL_BUFFER_SHARE;
	keep_cpu_count(value_after(line, "cpus="), machine);
	keep_cpu_count(value_after(line, "# nrcpus online :"), machine);
	event_log_keep_text(value_after(line, "# os release :"), &machine->kernel);
	event_log_keep_text(value_after(line, "# arch :"), &machine->arch);
	return NULL;
}

static bool is_named(const struct line_prefix *prefix, size_t from, const char *name, size_t length)
{
	return prefix->event_length == from + length &&
	       memcmp(prefix->event + from, name, length) == 0;
}

static uint32_t softirq_vector(const char *fields)
{
	return strncmp(fields, "vec=", 4) == 0 ? strtoul(fields + 4, NULL, 0) : NONE;
}

static void note_interrupt(struct event_log *log, const struct line_prefix *prefix)
{
	enum interrupt kind;
	bool is_entry;

	if (!interrupt_named(prefix->event, prefix->event_length, &kind, &is_entry))
		return;
	if (is_entry)
		event_log_enter_interrupt(log, prefix->cpu, kind, prefix->time_ns, prefix->fields,
					  softirq_vector(prefix->fields));
	else
		event_log_leave_interrupt(log, prefix->cpu, kind);
}

static const struct event_type *type_of(struct line_prefix *prefix)
{
	static const char devlib[] = "cpu_frequency_devlib:";

	/* LISA writes each CPU's first frequency as a marker, since the kernel reports only
	 * changes. */
	if (is_named(prefix, 0, NAMED("print")) ||
	    is_named(prefix, 0, NAMED("tracing_mark_write"))) {
		const char *marker = strstr(prefix->fields, devlib);

		if (!marker)
			return NULL;
		prefix->event = marker;
		prefix->event_length = strlen("cpu_frequency");
		prefix->fields = skip_blanks(marker + strlen(devlib));
	}
	for (size_t i = 0; i < ARRAY_SIZE(event_types); i++) {
		if (is_named(prefix, 0, event_types[i].name, event_types[i].length))
			return &event_types[i];
	}
	return NULL;
}

/* trace-cmd prints the raw fields after this, when it cannot parse an event's print format. */
static const char *fields_of(const struct line_prefix *prefix)
{
	static const char marker[] = "[FAILED TO PARSE] ";
	size_t length = strlen(marker);

	return prefix->fields + (strncmp(prefix->fields, marker, length) == 0 ? length : 0);
}

/* Whether a line without a newline, which may have lost its last digits, can still be used. */
static bool survives_cut(const struct event_type *type, const char *fields, struct event *event)
{
	enum {
		LONGEST_START_OF_PRIORITY = 13
	};

	if (event->other.priority > 0 && event->other.priority <= LONGEST_START_OF_PRIORITY)
		event->other.priority = PRIORITY_UNKNOWN;
	return type->parse != fields_wakeup || fields_reach_target(fields);
}

/* Takes the name from the first column's end: a prompt or an instance's name may precede it. */
static void name_current(const char *line, const char *end, struct task_info *info)
{
	const char *start = skip_blanks(end - MIN(end - line, THREAD_NAME_SIZE - 1));

	if (*start != '<')
		task_info_set_name(info, start, end);
}

static struct error *read_event(struct reader *reader, const struct event_type *type,
				const struct line_prefix *prefix)
{
	const struct lines *lines = reader->lines;
	struct event_log *log = reader->log;
	const char *fields = fields_of(prefix);
	struct event event = {
		.kind = type->kind,
		.time_ns = prefix->time_ns,
		.cpu = prefix->cpu,
		.current_tid = prefix->tid,
		.current_tgid = prefix->tgid,
		.other.priority = PRIORITY_UNKNOWN,
	};

	if (prefix->time_ns < 0)
		return error_new(
			"%s: the clock at line %" PRIu64
			" is a count, such as x86-tsc or counter, and not time; record again after 'echo mono >trace_clock', or with trace-cmd's '-C mono'",
			log->name, lines->number);
	if (prefix->cpu >= TRACE_MAX_CPUS)
		return error_new("%s: line %" PRIu64 " is from a CPU beyond the limit of %d",
				 log->name, lines->number, TRACE_MAX_CPUS);
	if (!type->parse(fields, &event)) {
		reader->unreadable_line = lines->number;
		return NULL;
	}
	if (lines->maybe_cut && !survives_cut(type, fields, &event))
		return NULL;
	if (event.kind == EVENT_WAKING || event.kind == EVENT_WAKEUP)
		name_current(lines->text, prefix->name_end, &event.other);
	return event_log_add(log, &event, prefix->context, lines->number);
}

static struct error *read_line(struct reader *reader, struct line_prefix *prefix)
{
	const struct event_type *type = type_of(prefix);

	reader->has_lines = true;
	/* An event that cannot be read is a loss, unless it is the last and so was cut short. */
	if (type && reader->unreadable_line) {
		event_log_note_unreadable(reader->log, reader->unreadable_line);
		reader->unreadable_line = 0;
	}
	if (type)
		return read_event(reader, type, prefix);
	if (prefix->cpu >= TRACE_MAX_CPUS)
		return NULL;
	if (is_named(prefix, 0, NAMED("PERF_RECORD_LOST")))
		return event_log_add_loss(
			reader->log, prefix->cpu,
			strtoull(prefix->fields + strcspn(prefix->fields, " "), NULL, 10));
	note_interrupt(reader->log, prefix);
	return NULL;
}

/* A switch without a prefix counts as lost, unless it is a truncated first line. */
static struct error *read_other_line(struct reader *reader)
{
	const struct lines *lines = reader->lines;
	struct event_log *log = reader->log;

	if (!strstr(lines->text, "sched_switch: prev_comm="))
		return read_metadata(lines->text, log);
	reader->bare_switch_line = reader->bare_switch_line ?: lines->number;
	if (reader->unreadable_line)
		event_log_note_unreadable(log, reader->unreadable_line);
	reader->unreadable_line = log->added ? lines->number : 0;
	return NULL;
}

/* Escapes in an event that parses are part of a name, unless they are grep's colours. */
static bool is_coloured(const struct lines *lines)
{
	const struct event_type *type;
	struct line_prefix prefix;

	if (!memchr(lines->text, '\033', lines->length))
		return false;
	return strstr(lines->text, "m\033[K") || !line_prefix_parse(lines->text, &prefix) ||
	       !(type = type_of(&prefix)) || !type->parse(fields_of(&prefix), &(struct event){ 0 });
}

static struct error *explain_lack_of_switches(const struct reader *reader)
{
	const struct event_log *log = reader->log;
	uint64_t unreadable_line = log->first_unreadable_place ?: reader->unreadable_line;

	if (reader->bare_switch_line)
		return error_new(
			"%s: the sched_switch at line %" PRIu64
			" lacks the usual columns for thread, CPU and time; print it with ftrace's options context-info and noverbose, or with plain 'perf script'",
			log->name, reader->bare_switch_line);
	if (!reader->has_lines)
		return error_coded(
			ERROR_NO_TRACE_LINES,
			"%s has no line from ftrace, trace-cmd, perf or atrace; record one with " HOW_TO_RECORD
			", or save ftrace's text with the options raw, hex and bin off",
			log->name);
	if (unreadable_line)
		return error_new("%s has no sched_switch event that can be read: see line %" PRIu64
				 "; save it with all its fields, and with no line wrapped",
				 log->name, unreadable_line);
	return NULL;
}

struct error *read_text(struct lines *lines, struct event_log *log)
{
	AUTO_FREE struct reader *reader = NEW(struct reader, 1);
	uint64_t last_event_offset = 0;

	reader->lines = lines;
	reader->log = log;
	log->place = "line";
	for (;;) {
		struct line_prefix prefix;

		TRY(lines_next(lines));
		if (!lines->text)
			break;
		if (is_coloured(lines))
			lines_strip_escapes(lines);
		if (line_prefix_parse(lines->text, &prefix)) {
			last_event_offset = lines->offset;
			TRY(read_line(reader, &prefix));
		} else if (lines->offset - last_event_offset <= IMPORT_MAX_PREAMBLE) {
			TRY(read_other_line(reader));
		} else {
			return error_coded(ERROR_UNKNOWN_FORM,
					   "%s has %s without a line of trace, up to line %" PRIu64,
					   log->name, text_size(IMPORT_MAX_PREAMBLE).text,
					   lines->number);
		}
	}
	return log->counts[EVENT_SWITCH] ? NULL : explain_lack_of_switches(reader);
}
