// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells the C and C++ runtime, through which every thread waits, from the program's own code. */
#pragma once

#include "core/format/details.h"

bool frame_is_runtime(const struct frame *frame, const char *module);
