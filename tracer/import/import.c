// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/import.h"

#include "tracer/import/caveats.h"
#include "tracer/import/import_writer.h"
#include "tracer/import/perfetto/perfetto_reader.h"
#include "tracer/import/selection.h"
#include "tracer/import/text/converter.h"
#include "tracer/import/text/text_reader.h"
#include "tracer/import/tracker.h"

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
