// SPDX-License-Identifier: GPL-2.0-or-later
/* Imports text from memory, for tests. */
#pragma once

#include "tests/unit/sketch.h"
#include "tracer/import/import.h"

struct imported {
	char error[sizeof(struct error)]; /* empty after a success */
	char notices[4096];
	struct trace trace;
	slice_vec slices;
	/* Each slice, as "name ready start end cause[<waker] ending; " in microseconds. */
	char schedule[4096];
};

/* `selection` may be NULL. */
void import_bytes(struct imported *imported, const void *bytes, size_t size,
		  const struct selection *selection);
void imported_deinit(struct imported *imported);

#define assert_holds(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)
