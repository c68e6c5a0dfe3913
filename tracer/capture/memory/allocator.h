// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the malloc family, and an allocator's own operators new and delete, in a binary. */
#pragma once

#include "bpf/memory_events.h"
#include "core/memory.h"

struct entry_point {
	uint64_t offset; /* in the file */
	enum signature signature;
};

typedef VEC(struct entry_point) entry_point_vec;

/* Lists each function once, whatever its aliases; none unless it has both malloc and free. */
void allocator_find(int fd, entry_point_vec *entries);
