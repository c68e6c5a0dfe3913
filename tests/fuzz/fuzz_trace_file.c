// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is a trace.bin: this reaches the container, and the search for chunks after damage. */
#include "core/trace_reader.h"
#include "tests/fuzz/fuzzing.h"

static void ignore_slices(void *context, const struct slice *slices, size_t count)
{
	(void)context, (void)slices, (void)count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(trace_deinit) struct trace trace;
	struct error *error = trace_open_fd(&trace, file_holding(data, size), "input");

	if (!error)
		trace_scan(&trace, ignore_slices, NULL);
	error_free(error);
	return 0;
}
