// SPDX-License-Identifier: GPL-2.0-or-later
/* A VEC as a binary heap. `before(a, b)` takes two addresses, and the first element is the top. */
#pragma once

#include "core/memory.h"

#define heap_push(heap, before, ...)                                                               \
	do {                                                                                       \
		size_t at_ = (heap)->len;                                                          \
		vec_push(heap, __VA_ARGS__);                                                       \
		for (; at_ && before(&(heap)->at[at_], &(heap)->at[(at_ - 1) / 2]);                \
		     at_ = (at_ - 1) / 2)                                                          \
			SWAP((heap)->at[at_], (heap)->at[(at_ - 1) / 2]);                          \
	} while (0)

/* After the top has been changed. */
#define heap_sink_top(heap, before)                                                                \
	do {                                                                                       \
		for (size_t at_ = 0, child_; (child_ = 2 * at_ + 1) < (heap)->len; at_ = child_) { \
			child_ += child_ + 1 < (heap)->len &&                                      \
				  before(&(heap)->at[child_ + 1], &(heap)->at[child_]);            \
			if (!before(&(heap)->at[child_], &(heap)->at[at_]))                        \
				break;                                                             \
			SWAP((heap)->at[at_], (heap)->at[child_]);                                 \
		}                                                                                  \
	} while (0)

#define heap_pop(heap, before)                                                                     \
	do {                                                                                       \
		(heap)->at[0] = (heap)->at[--(heap)->len];                                         \
		heap_sink_top(heap, before);                                                       \
	} while (0)
