// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/import.h"

#include <inttypes.h>

#include "core/text.h"
#include "tracer/import/event_log.h"
#include "tracer/import/import_writer.h"
#include "tracer/import/perfetto/perfetto_reader.h"
#include "tracer/import/selection.h"
#include "tracer/import/text/converter.h"
#include "tracer/import/text/text_reader.h"
#include "tracer/import/tracker.h"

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

/* Tells the user what an imported trace lacks, and how it was read where there was a doubt. */
static void notify_import_caveats(const struct event_log *log, const struct notifier *notifier)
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

static struct error *read_converted(const struct import_options *options, struct stream *stream,
				    enum file_format format, struct event_log *log)
{
	CLEANUP(converter_deinit) struct converter converter = { 0 };
	CLEANUP(stream_close) struct stream *text = NULL;
	struct error *error;

	TRY(converter_start(&converter, format, stream, options->fd));
	text = stream_open(converter.output, options->name, NULL);
	error = read_text(&(struct lines){ .stream = text }, log);
	if (!error || error->code != ERROR_NO_TRACE_LINES)
		return error ?: converter_finish(&converter);
	error_free(error);
	TRY(converter_finish(&converter));
	/* trace-cmd takes a file that is cut off in its header for an empty one. */
	return error_new("%s finds no events in %s; it is cut off, or nothing was recorded",
			 converter.program, options->name);
}

static struct error *read_input(const struct import_options *options, struct event_log *log)
{
	CLEANUP(stream_close)
	struct stream *stream = stream_open(options->fd, options->name, options->stop);
	enum file_format format = FORMAT_TEXT;

	TRY(file_format_recognise(&stream, &format));
	if (format == FORMAT_TRACE_DAT || format == FORMAT_PERF_DATA)
		TRY(read_converted(options, stream, format, log));
	else if (format == FORMAT_PERFETTO)
		TRY(read_perfetto(stream, log));
	else
		TRY(read_text(
			&(struct lines){ .stream = stream, .skips_long = format == FORMAT_HTML },
			log));
	log->cut_short |= stream->cut_short;
	return event_log_close(log);
}

/* What the first pass over the events learns. */
struct survey {
	struct event_log *log;
	struct task_table table;
	struct wakeup_stats stats;
};

static void survey_deinit(struct survey *survey)
{
	task_table_deinit(&survey->table);
	wakeup_stats_deinit(&survey->stats);
}

static struct error *run_survey(void *context, struct clock_skew *skew)
{
	struct survey *survey = context;

	survey_deinit(survey);
	*survey = (struct survey){ .log = survey->log, .stats.log = survey->log };
	return track(
		survey->log, &survey->table,
		&(struct track_visitor){ .slice = wakeup_stats_add, .context = &survey->stats },
		skew);
}

struct error *import_trace(const struct import_options *options, struct import_result *result)
{
	CLEANUP(event_log_deinit) struct event_log log = { .name = options->name };
	CLEANUP(survey_deinit) struct survey survey = { .log = &log };
	AUTO_VEC index_vec ids = { 0 };

	*result = (struct import_result){ 0 };
	TRY(read_input(options, &log));
	notify_import_caveats(&log, options->notifier);
	TRY(correct_clock_skew(&log, run_survey, &survey, options->notifier));
	TRY(selection_apply(options, &log, &survey.table, &ids));
	TRY(import_write(options, &log, &survey.table, &survey.stats, &ids, result));
	selection_list_busiest(options, &survey.table, &survey.stats, &ids);
	return NULL;
}
