// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Allocation and the project's one growable array. These never return NULL: running out of memory
 * ends the process, which is the only exit outside cli/.
 */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "core/util.h"

/* What is registered with at_quick_exit() runs first. */
_Noreturn void out_of_memory(void);

__attribute__((returns_nonnull)) void *must_calloc(size_t count, size_t size);
__attribute__((returns_nonnull)) char *must_strdup(const char *text);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *must_printf(const char *format, ...);

#define NEW(type, count) ((type *)must_calloc(count, sizeof(type)))

static inline void free_pointee(void *pointer)
{
	free(*(void **)pointer);
}

/* Frees a pointer variable when it goes out of scope. */
#define AUTO_FREE CLEANUP(free_pointee)

/* A growable array. All zeroes is an empty one. */
#define VEC(type)                                                                                  \
	struct {                                                                                   \
		__typeof__(type) *at;                                                              \
		size_t len, cap;                                                                   \
	}

/* Frees a VEC variable when it goes out of scope: its storage is its first member. */
#define AUTO_VEC CLEANUP(free_pointee)

__attribute__((returns_nonnull)) void *vec_grow(void *at, size_t *cap, size_t wanted, size_t size);

#define vec_reserve(vec, wanted)                                                                   \
	((void)((!(vec)->at || (wanted) > (vec)->cap) &&                                           \
		((vec)->at = vec_grow((vec)->at, &(vec)->cap, wanted, sizeof(*(vec)->at)))))

/* Appends a value and yields its address, which holds until the array next grows. */
#define vec_push(vec, ...)                                                                         \
	({                                                                                         \
		__typeof__(*(vec)->at) pushed_ = __VA_ARGS__;                                      \
		vec_reserve(vec, (vec)->len + 1);                                                  \
		(vec)->at[(vec)->len] = pushed_;                                                   \
		&(vec)->at[(vec)->len++];                                                          \
	})

/* Lengthens the array with zeroes to at least this many elements. */
#define vec_extend(vec, count)                                                                     \
	do {                                                                                       \
		size_t count_ = (count);                                                           \
		if (count_ > (vec)->len) {                                                         \
			vec_reserve(vec, count_);                                                  \
			memset((vec)->at + (vec)->len, 0,                                          \
			       (count_ - (vec)->len) * sizeof(*(vec)->at));                        \
			(vec)->len = count_;                                                       \
		}                                                                                  \
	} while (0)

/* Gives a copy of an array's struct a copy of the elements too. */
#define vec_unshare(vec)                                                                           \
	do {                                                                                       \
		const void *shared_ = (vec)->at;                                                   \
		(vec)->at = must_calloc((vec)->len, sizeof(*(vec)->at));                           \
		(vec)->cap = (vec)->len;                                                           \
		if (shared_)                                                                       \
			memcpy((vec)->at, shared_, (vec)->len * sizeof(*(vec)->at));               \
	} while (0)

/* The first index at which `is_before` is false, in an array where it is true only up to there. */
#define vec_partition_point(vec, index, is_before)                                                 \
	({                                                                                         \
		size_t low_ = 0, high_ = (vec)->len;                                               \
		while (low_ < high_) {                                                             \
			size_t index = (low_ + high_) / 2;                                         \
			if (is_before)                                                             \
				low_ = (index) + 1;                                                \
			else                                                                       \
				high_ = (index);                                                   \
		}                                                                                  \
		low_;                                                                              \
	})

/* How many elements have `member` below `value`, in an array that is sorted by it. */
#define vec_count_below(vec, member, value)                                                        \
	vec_partition_point(vec, middle_, (vec)->at[middle_].member < (value))

#define vec_last(vec) (&(vec)->at[(vec)->len - 1])
#define vec_free(vec) (free((vec)->at), memset(vec, 0, sizeof(*(vec))))
#define vec_sort(vec, compare)                                                                     \
	((vec)->len ? qsort((vec)->at, (vec)->len, sizeof(*(vec)->at), compare) : (void)0)
#define vec_each(item, vec)                                                                        \
	for (__typeof__(*(vec)->at) *(item) = (vec)->at;                                           \
	     (vec)->len && (item) < (vec)->at + (vec)->len; (item)++)

typedef VEC(uint32_t) index_vec;
typedef VEC(int64_t) time_vec;

static inline bool indices_hold(const index_vec *indices, uint32_t wanted)
{
	vec_each(index, indices) {
		if (*index == wanted)
			return true;
	}
	return false;
}
