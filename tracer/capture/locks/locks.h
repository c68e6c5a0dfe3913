// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Samples whether threads work, spin or wait in futex(), and now and then watches the word that
 * they wait for most. That counts the acquisitions that never enter the kernel.
 */
#pragma once

#include "tracer/capture/context.h"

struct locks;

/* NULL, after a warning, if the kernel allows no samples. */
struct locks *locks_open(const struct capture_context *context);
void locks_close(struct locks *locks);

void locks_note_slice(struct locks *locks, const struct slice *slice);
/* Also begins and ends the watches. */
void locks_drain(struct locks *locks);
/* The CPU time taken from the traced threads so far. */
int64_t locks_cost_ns(const struct locks *locks);
