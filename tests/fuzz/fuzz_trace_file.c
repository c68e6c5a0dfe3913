// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is a trace.bin: this reaches the container, and the search for chunks after damage. */
#include "model/analysis/workload.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/fuzz/handoff_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	struct error *error = trace_open_fd(&workload.trace, file_holding(data, size), "input");

	if (!error)
		check_handoffs(&workload.trace);
	error_free(error ?: workload_analyse(&workload, WHOLE_TRACE, NULL));
	return 0;
}
