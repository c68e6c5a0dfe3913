// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns another tool's scheduler trace into trace.bin. It needs neither BPF nor privileges. */
#pragma once

#include "tracer/import/options.h"

struct error *import_trace(const struct import_options *options, struct import_result *result);
