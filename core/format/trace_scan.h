// SPDX-License-Identifier: GPL-2.0-or-later
/* A pass that leaves out most of a trace. The whole passes are in trace_reader.h. */
#pragma once

#include "core/format/trace_reader.h"

/* As trace_scan_times(), for only these of its batches, which count from 0 and ascend. */
void trace_scan_batches(struct trace *trace, const index_vec *batches, slice_visitor *visit,
			void *context);
