// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/timeline.h"

#include <math.h>

#include "model/analysis/slice_work.h"
#include "model/metrics/histogram.h"
#include "model/params.h"

struct hole {
	int64_t from_ns, to_ns; /* from the span's start */
	int64_t before_ns;	/* the length of the earlier holes */
};

struct loader {
	VEC(struct hole) holes;
	struct timeline *timeline;
	struct span span;
	int64_t period_ns;		       /* from one stretch to the next */
	bool *open;			       /* by thread: its last activation goes on */
	int64_t busy_until_ns[TRACE_MAX_CPUS]; /* 0 for a CPU that was not used */
	struct histogram idle_exits;
	/* Stretches keep to the limit only if activations are spread out in time. */
	double activations_left, runs_left;
};

static int64_t time_without_holes(const struct loader *loader, int64_t time_ns)
{
	int64_t since_ns = CLAMP(time_ns - loader->span.from_ns, 0, span_length(loader->span));
	size_t begun = vec_count_below(&loader->holes, from_ns, since_ns);
	const struct hole *hole;

	if (!begun)
		return since_ns;
	hole = &loader->holes.at[begun - 1];
	return since_ns - hole->before_ns - (MIN(since_ns, hole->to_ns) - hole->from_ns);
}

static void find_holes(struct loader *loader, const struct trace *trace)
{
	int64_t length_ns = span_length(loader->span), total_ns = 0, end_ns = 0;

	vec_each(loss, &trace->losses) {
		int64_t from_ns = MAX(loss->from_ns - loader->span.from_ns, end_ns);
		int64_t to_ns = MIN(loss->to_ns - loader->span.from_ns, length_ns);

		if ((loss->count && loss->count < HOLE_RECORDS) || to_ns <= from_ns)
			continue;
		vec_push(&loader->holes, { from_ns, to_ns, total_ns });
		total_ns += to_ns - from_ns;
		end_ns = to_ns;
	}
	/* If next to nothing would be left, a trace with holes is the better guide. */
	if (total_ns > HOLE_SHARE * length_ns)
		loader->holes.len = 0;
}

static int64_t stretch_length(const struct loader *loader, const struct track *track)
{
	return (int64_t)(loader->period_ns * track->kept) + 1;
}

static int64_t track_time(const struct loader *loader, const struct track *track, int64_t time_ns)
{
	int64_t since_ns = time_without_holes(loader, time_ns), kept_ns;

	if (track->kept >= 1)
		return since_ns;
	kept_ns = stretch_length(loader, track);
	return since_ns / loader->period_ns * kept_ns + MIN(since_ns % loader->period_ns, kept_ns);
}

static void note_cpu(struct loader *loader, const struct slice *slice)
{
	int64_t *busy_until_ns = &loader->busy_until_ns[slice->cpu];

	if (slice->cause != CAUSE_RESUMED && slice->ready_ns > *busy_until_ns)
		histogram_add(&loader->idle_exits, slice->start_ns - slice->ready_ns);
	loader->timeline->cpus += !*busy_until_ns;
	*busy_until_ns = slice->end_ns + 1;
}

static void add_slice(struct loader *loader, struct track *track, const struct slice *slice)
{
	int64_t ready_ns = track_time(loader, track, slice->ready_ns);
	int64_t end_ns = track_time(loader, track, slice->end_ns), start_ns, work_ns;
	bool *open = &loader->open[slice->thread];
	bool begins = slice->cause != CAUSE_RESUMED || !*open;
	struct activation *activation;
	bool uncut = end_ns - ready_ns == slice->end_ns - slice->ready_ns &&
		     span_holds(loader->span, slice->ready_ns);

	if ((ready_ns == end_ns && !uncut) || (begins && loader->activations_left < 1)) {
		*open &= !ending_blocks(slice->ending);
		return;
	}
	if (begins) {
		bool seen = slice->cause != CAUSE_RESUMED && !slice->after_hole &&
			    track_time(loader, track, slice->ready_ns + 1) > ready_ns;

		vec_push(&track->activations, { .ready_ns = ready_ns,
						.object = slice->object,
						.waker = seen ? slice->waker : NONE,
						.cause = seen ? slice->cause : CAUSE_UNKNOWN,
						.wait = slice->wait });
		loader->activations_left--;
	}
	start_ns = track_time(loader, track, slice->start_ns);
	work_ns = slice_work(&loader->timeline->workload->trace.machine, slice);
	if (!uncut)
		work_ns = llround(work_ns *
				  ratio(end_ns - start_ns, slice->end_ns - slice->start_ns));
	*open = !ending_blocks(slice->ending);
	activation = vec_last(&track->activations);
	activation->end_ns = end_ns;
	activation->work_ns += work_ns;
	activation->whole = uncut && !*open && activation->cause != CAUSE_UNKNOWN;
	if (begins || --loader->runs_left > 0)
		vec_push(&track->runs,
			 { .start_ns = start_ns,
			   .total_work_ns =
				   track->runs.len ? vec_last(&track->runs)->total_work_ns : 0 });
	vec_last(&track->runs)->end_ns = end_ns;
	vec_last(&track->runs)->yielded = slice->yielded;
	vec_last(&track->runs)->total_work_ns += work_ns;
	note_cpu(loader, slice);
}

/* True of most slices of a long trace, so it has to be quick. */
static bool falls_between_stretches(const struct loader *loader, const struct track *track,
				    const struct slice *slice)
{
	int64_t into_period_ns = time_without_holes(loader, slice->ready_ns) % loader->period_ns;

	return track->kept < 1 && into_period_ns > stretch_length(loader, track) &&
	       into_period_ns + slice->end_ns - slice->ready_ns < loader->period_ns;
}

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	struct loader *loader = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		struct track *track = &loader->timeline->tracks.at[slice->thread];

		if (track->kept > 0 && !falls_between_stretches(loader, track, slice))
			add_slice(loader, track, slice);
		else
			loader->open[slice->thread] &= !ending_blocks(slice->ending);
	}
}

void timeline_init(struct timeline *timeline, struct workload *workload,
		   const wake_component_vec *components, double limit)
{
	AUTO_FREE bool *open = NEW(bool, workload->trace.threads.len);
	struct span span = workload->summary.span;
	struct loader loader = { .timeline = timeline,
				 .span = span,
				 .open = open,
				 .activations_left = TIMELINE_OVERSHOOT * limit,
				 .runs_left = TIMELINE_OVERSHOOT * TIMELINE_OVERSHOOT * limit };
	double weights = 0;

	*timeline = (struct timeline){ .workload = workload };
	find_holes(&loader, &workload->trace);
	loader.period_ns = time_without_holes(&loader, span.to_ns) / TIMELINE_STRETCHES + 1;
	vec_extend(&timeline->tracks, workload->trace.threads.len);
	vec_each(component, components)
		weights += sqrt(component->activations + 1);
	vec_each(component, components) {
		double quota = limit * sqrt(component->activations + 1) / weights;
		double kept = workload->summary.activations <= limit
				      ? 1
				      : fmin(1, quota / (component->activations + 1));

		vec_each(id, &component->threads) {
			struct track *track = &timeline->tracks.at[*id];

			track->kept = kept;
			track->length_ns = track_time(&loader, track, span.to_ns);
		}
	}
	trace_scan(&workload->trace, add_slices, &loader);
	timeline->idle_exit_ns =
		(int64_t)fmin(histogram_quantile(&loader.idle_exits, 0.5), LONGEST_IDLE_EXIT_NS);
	histogram_deinit(&loader.idle_exits);
	vec_free(&loader.holes);
}

void timeline_deinit(struct timeline *timeline)
{
	vec_each(track, &timeline->tracks) {
		vec_free(&track->activations);
		vec_free(&track->runs);
	}
	vec_free(&timeline->tracks);
}

int64_t track_work_at(const struct track *track, int64_t time_ns)
{
	size_t done = vec_count_below(&track->runs, end_ns, time_ns);
	int64_t before_ns = done ? track->runs.at[done - 1].total_work_ns : 0;
	const struct run *run;

	if (done == track->runs.len)
		return before_ns;
	run = &track->runs.at[done];
	return before_ns +
	       llround((run->total_work_ns - before_ns) *
		       ratio(MAX(time_ns - run->start_ns, 0), run->end_ns - run->start_ns));
}

size_t track_count_before(const struct track *track, int64_t time_ns)
{
	return vec_count_below(&track->activations, ready_ns, time_ns);
}
