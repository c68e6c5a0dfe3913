// SPDX-License-Identifier: GPL-2.0-or-later
/* From what the kernel saw of a slice to what it means. */
#pragma once

#include "bpf/events.h"
#include "core/format/trace.h"

/* The slice's times count from origin_ns. */
struct slice classify_slice(const struct slice_event *event, int64_t origin_ns);
