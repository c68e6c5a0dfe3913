// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/html/distributions.h"

#include <math.h>

#include "core/json.h"
#include "model/metrics/observation.h"

enum {
	BARS_IN_DECADE = 8,
	MOST_BARS = 19 * BARS_IN_DECADE, /* reach past INT64_MAX */
};

static void add_histogram(json_object *object, const struct histogram *histogram)
{
	uint64_t bars[MOST_BARS] = { 0 };
	size_t used = 0;
	json_object *list;

	json_add_int(object, "count", histogram->count);
	json_add_int(object, "p50", histogram_quantile(histogram, 0.5));
	json_add_int(object, "p99", histogram_quantile(histogram, 0.99));
	json_add_int(object, "max", histogram->max);
	vec_each(bucket, &histogram->buckets) {
		size_t bar = log10(fmax(ratio(bucket->sum, bucket->count), 1)) * BARS_IN_DECADE;

		bars[bar] += bucket->count;
		used = MAX(used, bar + 1);
	}
	json_add_int(object, "bars_in_decade", BARS_IN_DECADE);
	list = json_add_array(object, "bars");
	for (size_t bar = 0; bar < used; bar++)
		json_add_int(list, NULL, bars[bar]);
}

void add_distributions(json_object *groups, struct workload *workload,
		       const struct selection *selection)
{
	CLEANUP(observation_deinit) struct observation observation = { 0 };

	observe_some_groups(&observation, workload, selection->group_position);
	for (size_t i = 0; i < selection->groups.len; i++) {
		const struct group_outcome *outcome = &observation.groups.at[i];
		json_object *group = json_object_array_get_idx(groups, i);

		add_histogram(json_add_object(group, "bursts"), &outcome->bursts);
		add_histogram(json_add_object(group, "latencies"), &outcome->latencies);
	}
}
