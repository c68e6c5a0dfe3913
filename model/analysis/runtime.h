// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells a language's runtime, through which every thread waits, from the program's own code. */
#pragma once

#include "core/format/details.h"

bool frame_is_runtime(const struct frame *frame, const char *module);

/* Whether it moves to another stack, as Go's scheduler does. What seems to call it is stale. */
bool frame_switches_stack(const struct frame *frame);
