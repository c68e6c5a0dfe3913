// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is any tool's text, or Perfetto's protobuf. Whatever imports must give a trace.bin
 * without a fault. */
#include <unistd.h>

#include "core/file.h"
#include "core/format/trace_reader.h"
#include "tests/fuzz/fuzzing.h"
#include "tracer/import/file_format.h"
#include "tracer/import/import.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Other forms would start trace-cmd or perf. */
static bool needs_no_converter(const uint8_t *data, size_t size, bool *may_be_cut)
{
	CLEANUP(close_fd) int fd = file_holding(data, size);
	CLEANUP(stream_close) struct stream *stream = stream_open(fd, "input", NULL);
	enum file_format format = FORMAT_TEXT;
	struct error *error = file_format_recognise(&stream, &format);
	bool is_read = !error && format != FORMAT_TRACE_DAT && format != FORMAT_PERF_DATA;

	error_free(error);
	*may_be_cut = stream->below || format == FORMAT_PERFETTO;
	return is_read;
}

static struct error *open_output(void *context, int *fd)
{
	*fd = dup(*(int *)context);
	return NULL;
}

static void ignore_notice(void *context, enum notice_kind kind, enum error_code code,
			  const char *message)
{
	(void)context, (void)kind, (void)code, (void)message;
}

static void count_activations(void *context, const struct slice *slices, size_t count)
{
	for (size_t i = 0; i < count; i++)
		*(uint64_t *)context += slices[i].cause != CAUSE_RESUMED;
}

static void ignore_sample(void *context, const struct handoff_sample *sample)
{
	(void)context, (void)sample;
}

static void check_output(int fd, const struct import_result *result, bool may_be_cut)
{
	CLEANUP(trace_deinit) struct trace trace;
	uint64_t activations = 0;

	REQUIRE(!trace_open_fd(&trace, fd, "output"));
	trace_scan(&trace, count_activations, &activations);
	trace_scan_handoffs(&trace, ignore_sample, NULL);
	REQUIRE(trace.complete || may_be_cut);
	REQUIRE(!trace.damage.len);
	REQUIRE(trace.threads.len == result->threads);
	REQUIRE(trace.duration_ns == result->duration_ns);
	REQUIRE(activations == result->activations);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(close_fd) int input = file_holding(data, size);
	CLEANUP(close_fd) int output = file_holding("", 0);
	uint32_t id = 11;
	struct import_options options = { .fd = input,
					  .name = "input",
					  .open_output = open_output,
					  .output_context = &output,
					  .output_name = "output",
					  .notifier = &(struct notifier){ ignore_notice, NULL } };
	struct import_result result;
	struct error *error;
	bool may_be_cut;

	if (!needs_no_converter(data, size, &may_be_cut))
		return 0;
	if (size % 8 == 0)
		options.selection.tgids = (index_vec){ &id, 1, 1 };
	if (size % 8 == 1)
		options.selection.tids = (index_vec){ &id, 1, 1 };
	error = import_trace(&options, &result);
	if (!error)
		check_output(dup(output), &result, may_be_cut);
	error_free(error);
	return 0;
}
