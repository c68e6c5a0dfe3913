// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/import.h"

#include "tracer/import/converter.h"
#include "tracer/import/import_writer.h"
#include "tracer/import/selection.h"
#include "tracer/import/text_reader.h"
#include "tracer/import/tracker.h"

static struct error *read_converted(const struct import_options *options, struct stream *stream,
				    enum file_format format, struct event_log *log)
{
	CLEANUP(converter_deinit) struct converter converter = { 0 };
	CLEANUP(stream_close) struct stream *text = NULL;

	TRY(converter_start(&converter, format, stream, options->fd));
	text = stream_open(converter.output, options->name, NULL);
	TRY(read_text(&(struct lines){ .stream = text }, log));
	TRY(converter_finish(&converter));
	/* trace-cmd takes a file that is cut off in its header for an empty one. */
	if (!log->has_lines)
		return error_new("%s finds no events in %s; it is cut off, or nothing was recorded",
				 converter.program, options->name);
	return NULL;
}

static struct error *read_input(const struct import_options *options, struct event_log *log)
{
	CLEANUP(stream_close)
	struct stream *stream = stream_open(options->fd, options->name, options->stop);
	enum file_format format = FORMAT_TEXT;

	TRY(file_format_recognise(&stream, &format));
	if (format == FORMAT_TRACE_DAT || format == FORMAT_PERF_DATA)
		TRY(read_converted(options, stream, format, log));
	else
		TRY(read_text(
			&(struct lines){ .stream = stream, .skips_long = format == FORMAT_HTML },
			log));
	log->cut_short = stream->cut_short;
	return event_log_close(log, options->notifier);
}

struct error *import_trace(const struct import_options *options, struct import_result *result)
{
	CLEANUP(event_log_deinit) struct event_log log = { .name = options->name };
	CLEANUP(wakeup_stats_deinit) struct wakeup_stats stats = { .log = &log };
	CLEANUP(task_table_deinit) struct task_table table = { 0 };
	AUTO_VEC index_vec ids = { 0 };

	*result = (struct import_result){ 0 };
	TRY(read_input(options, &log));
	TRY(selection_check(&options->selection, &log));
	TRY(track(&log, &table,
		  &(struct track_visitor){ .slice = wakeup_stats_add, .context = &stats }));
	TRY(selection_apply(options, &table, &ids));
	TRY(import_write(options, &log, &table, &stats, &ids, result));
	selection_list_busiest(options, &table, &stats, &ids);
	return NULL;
}
