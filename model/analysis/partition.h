// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides which threads belong together. */
#pragma once

#include "model/analysis/summary.h"

/*
 * Sets class_of[] for each thread, and returns the number of classes. Threads share a class if
 * they have the same name but for a number, the same policy, like activations, like pools, and the
 * same place in the wake graph. Classes are numbered by their first thread; an absent thread has
 * NONE.
 */
uint32_t partition_threads(const struct summary *summary, uint32_t *class_of);

/* Whether it did no more than start, wait and perhaps end. */
bool thread_is_idle(const struct summary *summary, uint32_t id);

/* The length of a name without the numbers and punctuation at its end. */
size_t name_stem_length(const char *name);
