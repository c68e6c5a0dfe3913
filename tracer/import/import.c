// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/import.h"

#include "tracer/import/converter.h"
#include "tracer/import/selection.h"
#include "tracer/import/text_reader.h"
#include "tracer/import/transcript.h"

static struct error *read_converted(const struct import_options *options, struct stream *stream,
				    enum form form, struct journal *journal)
{
	CLEANUP(converter_deinit) struct converter converter = { 0 };
	CLEANUP(stream_close) struct stream *text = NULL;

	TRY(converter_start(&converter, form, stream, options->fd));
	text = stream_open(converter.output, options->name, NULL);
	TRY(read_text(&(struct lines){ .stream = text }, journal));
	TRY(converter_finish(&converter));
	/* trace-cmd takes a file that is cut off in its header for an empty one. */
	if (!journal->has_lines)
		return error_new("%s finds no events in %s; it is cut off, or nothing was recorded",
				 converter.program, options->name);
	return NULL;
}

static struct error *read_input(const struct import_options *options, struct journal *journal)
{
	CLEANUP(stream_close)
	struct stream *stream = stream_open(options->fd, options->name, options->stop);
	enum form form = FORM_TEXT;

	TRY(form_recognise(&stream, &form));
	if (form == FORM_TRACE_DAT || form == FORM_PERF_DATA)
		TRY(read_converted(options, stream, form, journal));
	else
		TRY(read_text(&(struct lines){ .stream = stream, .skips_long = form == FORM_HTML },
			      journal));
	journal->cut_short = stream->cut_short;
	return journal_close(journal, options->notifier);
}

struct error *import_trace(const struct import_options *options, struct import_result *result)
{
	CLEANUP(journal_deinit) struct journal journal = { .name = options->name };
	CLEANUP(habits_deinit) struct habits habits = { .journal = &journal };
	CLEANUP(roster_deinit) struct roster roster = { 0 };
	AUTO_VEC index_vec ids = { 0 };

	*result = (struct import_result){ 0 };
	TRY(read_input(options, &journal));
	TRY(selection_check(&options->selection, &journal));
	TRY(track(&journal, &roster,
		  &(struct track_visitor){ .stay = habits_note, .context = &habits }));
	TRY(selection_apply(options, &roster, &ids));
	TRY(transcribe(options, &journal, &roster, &habits, &ids, result));
	selection_list_busiest(options, &roster, &habits, &ids);
	return NULL;
}
