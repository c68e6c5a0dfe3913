// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Checksums and compression would stop a fuzzer at a trace's door, and slices' columns soon after.
 * A recipe is any bytes, taken as steps that make a trace whose chunks are sound.
 */
#pragma once

#include "core/format/bytes.h"

void follow_recipe(struct cursor recipe, byte_vec *file);
