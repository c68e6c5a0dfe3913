// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/json/rows.h"

static int heavier_first(const void *left, const void *right)
{
	return COMPARE(*(const double *)right, *(const double *)left);
}

index_vec choose_heaviest(const weight_vec *weights, size_t most)
{
	AUTO_VEC weight_vec sorted = *weights;
	index_vec chosen = { 0 };
	double least = 0;
	size_t equals = weights->len;

	vec_unshare(&sorted);
	if (weights->len > most) {
		vec_sort(&sorted, heavier_first);
		least = sorted.at[most];
		equals = most - vec_partition_point(&sorted, i, sorted.at[i] > least);
	}
	for (size_t i = 0; i < weights->len; i++) {
		if (weights->at[i] < least || (weights->at[i] == least && !equals))
			continue;
		equals -= weights->at[i] == least;
		vec_push(&chosen, i);
	}
	return chosen;
}

void json_count_omitted(json_object *parent, const char *key, size_t omitted)
{
	AUTO_FREE char *omitted_key = must_printf("%s_omitted", key);
	int64_t before = json_object_get_int64(json_object_object_get(parent, omitted_key));

	if (omitted)
		json_add_int(parent, omitted_key, before + omitted);
}
