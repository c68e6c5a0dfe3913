// SPDX-License-Identifier: GPL-2.0-or-later
/* Holds trace_scan_handoffs() to what it promises of any file. */
#pragma once

#include "core/format/trace_reader.h"

/* Aborts on a broken promise. */
void check_handoffs(struct trace *trace);
