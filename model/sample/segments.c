// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/segments.h"

#include <math.h>

#include "model/params.h"

/* Each bin's work and activations by group, as shares of the mean bin's totals. */
struct series {
	size_t features;
	double sum[SEGMENT_BINS + 1][SEGMENT_FEATURES]; /* over the bins before this one */
	double squares[SEGMENT_BINS + 1];
};

static size_t bin_at(const struct track *track, int64_t time_ns)
{
	return MIN((size_t)(SEGMENT_BINS * ratio(time_ns, track->length_ns)), SEGMENT_BINS - 1);
}

/* Adds to each bin's own totals, which are kept one row down. */
static void add_track(struct series *series, size_t feature, const struct track *track)
{
	int64_t before_ns = 0;

	vec_each(activation, &track->activations)
		series->sum[1 + bin_at(track, activation->ready_ns)][feature + 1]++;
	vec_each(run, &track->runs) {
		size_t bin = bin_at(track, run->start_ns), last = bin_at(track, run->end_ns);

		for (; bin <= last; bin++) {
			int64_t done_ns =
				bin == last ? run->total_work_ns
					    : track_work_at(track, track->length_ns * (bin + 1) /
									   SEGMENT_BINS);

			series->sum[1 + bin][feature] += done_ns - before_ns;
			before_ns = done_ns;
		}
	}
}

static void measure_bins(const struct wakeup_index *index, struct series *series)
{
	const struct grouping *grouping = &index->timeline->workload->grouping;
	AUTO_FREE uint32_t *slot_of = NEW(uint32_t, grouping->groups.len); /* from 1 */
	double totals[2] = { 0 };
	uint32_t slots = 0;

	vec_each(id, &index->component.threads) {
		const struct track *track = &index->timeline->tracks.at[*id];
		uint32_t *slot = &slot_of[grouping->group_of[*id]];
		size_t feature;

		*slot = *slot ?: ++slots;
		feature = (*slot - 1) * 2 % SEGMENT_FEATURES;
		add_track(series, feature, track);
	}
	series->features = MIN(2 * slots, SEGMENT_FEATURES);
	for (size_t feature = 0; feature < series->features; feature++) {
		for (size_t bin = 1; bin <= SEGMENT_BINS; bin++)
			series->sum[bin][feature] += series->sum[bin - 1][feature];
		totals[feature % 2] += series->sum[SEGMENT_BINS][feature];
	}
	for (size_t bin = 1; bin <= SEGMENT_BINS; bin++) {
		series->squares[bin] = series->squares[bin - 1];
		for (size_t feature = 0; feature < series->features; feature++) {
			series->sum[bin][feature] *= ratio(SEGMENT_BINS, totals[feature % 2]);
			series->squares[bin] +=
				pow(series->sum[bin][feature] - series->sum[bin - 1][feature], 2);
		}
	}
}

static double mean(const struct series *series, size_t feature, size_t from, size_t to)
{
	return (series->sum[to][feature] - series->sum[from][feature]) / (to - from);
}

/* The sum of the bins' squared distances from their mean. */
static double scatter(const struct series *series, size_t from, size_t to)
{
	double squares = series->squares[to] - series->squares[from];

	for (size_t feature = 0; feature < series->features; feature++)
		squares -= (to - from) * pow(mean(series, feature, from, to), 2);
	return fmax(squares, 0);
}

static bool is_real_change(const struct series *series, size_t from, size_t at, size_t to)
{
	double left = scatter(series, from, at) + scatter(series, at, to);
	double explained = scatter(series, from, to) - left, moved = 0;

	for (size_t feature = 0; feature < series->features; feature++)
		moved += fabs(mean(series, feature, from, at) - mean(series, feature, at, to));
	return moved > SEGMENT_CHANGE_SHARE &&
	       explained > pow(SEGMENT_CERTAINTY, 2) * left / (to - from);
}

/* The cuts of the best split into k + 1 parts, by dynamic programming over the last part's start.
 */
struct splits {
	double scatter[SEGMENT_BINS + 1];
	uint8_t last_start[SEGMENT_BINS + 1];
};

static void add_part(const struct series *series, const struct splits *before, struct splits *after)
{
	for (size_t to = 0; to <= SEGMENT_BINS; to++) {
		after->scatter[to] = INFINITY;
		for (size_t from = 0; from + SHORTEST_SEGMENT_BINS <= to; from++) {
			double total = before->scatter[from] + scatter(series, from, to);

			if (total < after->scatter[to]) {
				after->scatter[to] = total;
				after->last_start[to] = from;
			}
		}
	}
}

/* Fills cuts[0..parts], and tells whether every one of them is a real change. */
static bool trace_back(const struct series *series, const struct splits *splits, size_t parts,
		       size_t *cuts)
{
	cuts[parts] = SEGMENT_BINS;
	for (size_t part = parts; part > 0; part--)
		cuts[part - 1] = splits[part].last_start[cuts[part]];
	for (size_t part = 1; part < parts; part++) {
		if (!is_real_change(series, cuts[part - 1], cuts[part], cuts[part + 1]))
			return false;
	}
	/* A pattern that keeps recurring has changes too, but a few cuts explain little of it. */
	return parts == 1 || splits[parts].scatter[SEGMENT_BINS] <
				     SEGMENT_SCATTER_SHARE * splits[1].scatter[SEGMENT_BINS];
}

void find_segments(const struct wakeup_index *index, size_t activations, span_vec *segments)
{
	size_t parts = CLAMP(activations / SEGMENT_ACTIVATIONS /
				     MIN(index->rate_classes, SEGMENT_RATE_CLASSES),
			     1, MOST_SEGMENTS),
	       cuts[SEGMENT_BINS + 1];
	AUTO_FREE struct series *series = NEW(struct series, 1);
	AUTO_FREE struct splits *splits = NEW(struct splits, parts + 1);

	if (parts == 1) {
		vec_push(segments, { 0, index->length_ns });
		return;
	}
	measure_bins(index, series);
	for (size_t to = 1; to <= SEGMENT_BINS; to++)
		splits[0].scatter[to] = INFINITY;
	for (size_t part = 1; part <= parts; part++)
		add_part(series, &splits[part - 1], &splits[part]);
	while (!trace_back(series, splits, parts, cuts))
		parts--;
	for (size_t part = 0; part < parts; part++)
		vec_push(segments, { index->length_ns * cuts[part] / SEGMENT_BINS,
				     index->length_ns * cuts[part + 1] / SEGMENT_BINS });
}
