// SPDX-License-Identifier: GPL-2.0-or-later
/* Picks the rows of a table before they are built, since json-c takes a kilobyte for each. */
#pragma once

#include "core/json.h"
#include "core/memory.h"

typedef VEC(double) weight_vec;

/* The indices, ascending, of the heaviest; the earlier of two equals wins. The caller frees them.
 */
index_vec choose_heaviest(const weight_vec *weights, size_t most);

#define heaviest_rows(rows, weight, most)                                                          \
	({                                                                                         \
		AUTO_VEC weight_vec weights_ = { 0 };                                              \
		vec_each(row_, rows)                                                               \
			vec_push(&weights_, row_->weight);                                         \
		choose_heaviest(&weights_, most);                                                  \
	})

/* Adds to the count in KEY_omitted, which is absent while it is 0. */
void json_count_omitted(json_object *parent, const char *key, size_t omitted);
