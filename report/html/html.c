// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/html/html.h"

#include <json.h>
#include <math.h>

#include "core/json.h"
#include "model/metrics/observation.h"
#include "report/html/cpus.h"
#include "report/html/lanes.h"
#include "report/html/page.h"
#include "report/html/selection.h"
#include "report/html/tables.h"
#include "report/json/stalls.h"

enum {
	USUAL_WORST = 10
};

/* The page's histograms of bursts and wake-up latencies. */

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

/* Adds "bursts" and "latencies" to each element of `groups`, which are the selection's. */
static void add_distributions(json_object *groups, struct workload *workload,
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

static void add_headline(json_object *data, const struct workload *workload)
{
	const struct summary *summary = &workload->summary;

	json_add_text(data, "version", WLSYNTH_VERSION);
	/* Pages are shared, so the trace's directory is left out. */
	json_add_text(data, "trace", basename(workload->trace.name));
	json_add_int(data, "trace_duration_ns", workload->trace.duration_ns);
	json_add_int(data, "from_ns", summary->span.from_ns);
	json_add_int(data, "activations", summary->activations);
	json_add_int(data, "run_ns", summary->run_ns);
	json_add_bool(data, "stacks_partial", workload->stack_profile.partial);
}

/* Escapes '<', which could end the script element. In JSON it occurs only within strings. */
static void print_for_script_element(FILE *out, const char *json)
{
	for (const char *next; (next = strchr(json, '<')); json = next + 1) {
		fwrite(json, 1, next - json, out);
		fputs("\\u003c", out);
	}
	fputs(json, out);
}

static void add_stalls(json_object *data, struct workload *workload,
		       const struct selection *selection, size_t worst)
{
	CLEANUP(stalls_deinit) struct stalls stalls;

	stalls_init(&stalls, workload, (struct stall_wishes){ worst, selection->group_position });
	json_add_worst(data, &stalls);
	for (size_t i = 0; i < selection->groups.len; i++) {
		const struct group_waiting *waiting = &stalls.groups.at[selection->groups.at[i]];
		json_object *group =
			json_object_array_get_idx(json_object_object_get(data, "groups"), i);
		json_object *burst = json_add_object(group, "longest_burst");

		json_add_waiting(group, waiting, &workload->grouping);
		if (span_length(waiting->longest_latency.span))
			json_add_wait(json_add_object(group, "longest_latency"),
				      &waiting->longest_latency);
		json_add_int(burst, "thread", waiting->longest_burst_thread);
		json_add_int(burst, "at_ns", waiting->longest_burst.from_ns);
		json_add_int(burst, "length_ns", span_length(waiting->longest_burst));
	}
}

void report_html(FILE *out, struct workload *workload)
{
	report_worst_html(out, workload, USUAL_WORST);
}

void report_worst_html(FILE *out, struct workload *workload, size_t worst)
{
	CLEANUP(selection_deinit) struct selection selection = { 0 };
	CLEANUP(json_release) json_object *data = NULL;

	selection_init(&selection, workload);
	data = trimmed_report(workload, &selection);
	add_headline(data, workload);
	add_distributions(json_object_object_get(data, "groups"), workload, &selection);
	add_stalls(data, workload, &selection, worst);
	add_lanes(json_add_object(data, "timeline"), workload, &selection);
	add_intervals(json_object_object_get(data, "timeline"), workload);

	fputs((const char *)page_before_data, out);
	print_for_script_element(out, json_compact(data));
	fputs((const char *)page_after_data, out);
}
