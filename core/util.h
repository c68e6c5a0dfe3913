// SPDX-License-Identifier: GPL-2.0-or-later
/* Small macros, units and the clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */
#include <time.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

#define SWAP(a, b)                                                                                 \
	do {                                                                                       \
		__typeof__(a) swapped_ = (a);                                                      \
		(a) = (b);                                                                         \
		(b) = swapped_;                                                                    \
	} while (0)

/* Calls function(&variable) when the variable goes out of scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* An index or id that refers to nothing. */
#define NONE UINT32_MAX

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

static inline size_t greatest_common_divisor(size_t a, size_t b)
{
	while (b) {
		a %= b;
		SWAP(a, b);
	}
	return a;
}

static inline int64_t read_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t monotonic_ns(void)
{
	return read_clock_ns(CLOCK_MONOTONIC);
}
