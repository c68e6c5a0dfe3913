// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the instructions at which a function returns. */
#pragma once

#include <gelf.h>

#include "core/memory.h"

typedef VEC(uint64_t) offset_vec;

/*
 * Follows direct jumps from a function's entry, also into a function that it ends by calling. All
 * are offsets in the file.
 */
void find_return_sites(Elf *elf, uint64_t entry, offset_vec *sites);
