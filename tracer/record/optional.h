// SPDX-License-Identifier: GPL-2.0-or-later
/* The programs and maps that only some kinds of capture need. */
#pragma once

#include "core/format/trace.h"

#define NEEDS_STACKS (CAPTURE_STACKS | CAPTURE_MEMORY)

struct bpf_object;

/* Before loading: drops the programs, and shrinks the maps, that `captured` does not need. */
void leave_out_unused(struct bpf_object *object, uint32_t captured);
