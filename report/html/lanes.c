// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/html/lanes.h"

#include "core/json.h"
#include "model/analysis/thread_state.h"
#include "model/analysis/workload.h"

enum {
	AWAKE_STATE_COUNT = STATE_SLEEP
};

enum {
	MOST_INTERVAL_BYTES = 4 << 20,
	LEAST_WAKEUP_BYTES = 4,
	MOST_THREAD_BINS = 600000, /* of all lanes together */
	MOST_GROUP_BINS = 150000,
	MOST_CPU_BINS = 50000,
	MOST_BINS_IN_LANE = 20000,
	UNITS_IN_BIN = 1 << 16,
};

struct exact_lane {
	byte_vec bytes;
	int64_t end_ns;
};

struct exact_lanes {
	const uint32_t *position; /* by thread id */
	struct exact_lane *lanes;
	size_t size;
};

struct bins {
	size_t lanes, in_lane;
	int64_t width_ns;
	double (*time_ns)[AWAKE_STATE_COUNT]; /* lane after lane */
};

struct binned_lanes {
	const struct selection *selection;
	const uint32_t *group_of;
	struct bins threads, groups, cpus; /* with 0 lanes if not wanted */
};

/* A trace's slices as intervals in which a thread is in one state, other than asleep. */

struct interval {
	uint32_t thread;
	enum thread_state state;
	struct span span;	   /* counts from the start of the workload's span */
	const struct slice *slice; /* of STATE_RUN and STATE_RUNQUEUE */
};

typedef void interval_visitor(void *context, const struct interval *interval);

struct last_slice {
	int64_t end_ns;
	enum ending ending;
};

struct scan {
	struct span span;
	struct last_slice *last; /* by thread id */
	interval_visitor *visit;
	void *context;
};

static void clip_and_visit(const struct scan *scan, struct interval interval)
{
	int64_t length_ns = span_overlap(scan->span, interval.span.from_ns, interval.span.to_ns);
	bool wakes =
		interval.state == STATE_RUNQUEUE && span_holds(scan->span, interval.span.from_ns);

	if (interval.state == STATE_SLEEP || (!length_ns && !wakes))
		return;
	interval.span.from_ns = MAX(interval.span.from_ns - scan->span.from_ns, 0);
	interval.span.to_ns = interval.span.from_ns + length_ns;
	scan->visit(scan->context, &interval);
}

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	const struct scan *scan = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		struct last_slice *last = &scan->last[slice->thread];
		struct span gap = { last->end_ns, slice->ready_ns };
		struct span waiting = { slice->ready_ns, slice->start_ns };
		struct span running = { slice->start_ns, slice->end_ns };

		clip_and_visit(scan, (struct interval){ slice->thread,
							state_until_ready(last->ending, slice), gap,
							NULL });
		clip_and_visit(scan, (struct interval){ slice->thread, state_once_ready(slice),
							waiting, slice });
		clip_and_visit(scan, (struct interval){ slice->thread, STATE_RUN, running, slice });
		*last = (struct last_slice){ slice->end_ns, slice->ending };
	}
}

/* Visits each thread's intervals in order. Only a run-queue wait can have zero length. */
static void scan_intervals(struct workload *workload, interval_visitor *visit, void *context)
{
	struct trace *trace = &workload->trace;
	AUTO_FREE struct last_slice *last = NEW(struct last_slice, trace->threads.len);
	struct scan scan = { workload->summary.span, last, visit, context };

	vec_each(thread, &trace->threads) {
		last[thread->id].end_ns = thread->first_ns;
		last[thread->id].ending = ending_before_trace(thread);
	}
	trace_scan(trace, add_slices, &scan);
	vec_each(thread, &trace->threads) {
		struct span rest = { last[thread->id].end_ns, scan.span.to_ns };

		clip_and_visit(&scan,
			       (struct interval){ thread->id, state_after(last[thread->id].ending),
						  rest, NULL });
	}
}

/* Without padding, which atob() does not need. */
static void add_base64(json_object *array, const byte_vec *bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	AUTO_FREE char *text = NEW(char, bytes->len * 4 / 3 + 2);

	for (size_t bit = 0; bit < 8 * bytes->len; bit += 6) {
		size_t at = bit / 8;
		unsigned pair = bytes->at[at] << 8 | (at + 1 < bytes->len ? bytes->at[at + 1] : 0);

		text[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
	}
	json_add(array, NULL, json_object_new_string(text));
}

static void encode_interval(void *context, const struct interval *interval)
{
	struct exact_lanes *exact = context;
	const struct slice *slice = interval->slice;
	struct exact_lane *lane;

	if (exact->position[interval->thread] == NONE || exact->size > MOST_INTERVAL_BYTES)
		return;
	lane = &exact->lanes[exact->position[interval->thread]];
	exact->size -= lane->bytes.len;
	put_unsigned(&lane->bytes,
		     (interval->span.from_ns - lane->end_ns) * AWAKE_STATE_COUNT + interval->state);
	put_unsigned(&lane->bytes, span_length(interval->span));
	if (interval->state == STATE_RUN) {
		put_unsigned(&lane->bytes, slice->cpu);
	} else if (interval->state == STATE_RUNQUEUE) {
		put_unsigned(&lane->bytes, slice->cause << 4 | slice->via);
		put_unsigned(&lane->bytes, slice->waker == NONE ? 0 : slice->waker + 1);
	}
	lane->end_ns = interval->span.to_ns;
	exact->size += lane->bytes.len;
}

/* Adds nothing, and returns false, if they would not fit. */
static bool add_intervals(json_object *timeline, struct workload *workload,
			  const struct selection *selection)
{
	AUTO_FREE struct exact_lane *lanes = NEW(struct exact_lane, selection->threads.len);
	struct exact_lanes exact = { selection->thread_position, lanes, 0 };
	json_object *list = NULL;
	uint64_t activations = 0;

	vec_each(id, &selection->threads)
		activations += workload->summary.threads.at[*id].activations;
	if (activations * LEAST_WAKEUP_BYTES > MOST_INTERVAL_BYTES)
		return false;
	scan_intervals(workload, encode_interval, &exact);
	if (exact.size <= MOST_INTERVAL_BYTES)
		list = json_add_array(timeline, "stretches");
	for (size_t i = 0; i < selection->threads.len; i++) {
		if (list)
			add_base64(list, &lanes[i].bytes);
		vec_free(&lanes[i].bytes);
	}
	return list != NULL;
}

static void bins_init(struct bins *bins, size_t lanes, size_t most, int64_t length_ns)
{
	bins->lanes = lanes;
	bins->in_lane = MIN(most / MAX(lanes, 1), MOST_BINS_IN_LANE);
	bins->width_ns = length_ns / (int64_t)bins->in_lane + 1;
	bins->time_ns = must_calloc(lanes * bins->in_lane, sizeof(*bins->time_ns));
}

static void bins_add(struct bins *bins, uint32_t lane, const struct interval *interval)
{
	int64_t width_ns = bins->width_ns;

	if (lane >= bins->lanes)
		return;
	for (int64_t bin = interval->span.from_ns / width_ns; bin * width_ns < interval->span.to_ns;
	     bin++)
		bins->time_ns[lane * bins->in_lane + bin][interval->state] +=
			span_overlap(interval->span, bin * width_ns, (bin + 1) * width_ns);
}

static void bin_interval(void *context, const struct interval *interval)
{
	struct binned_lanes *binned = context;
	uint32_t group = binned->group_of[interval->thread];

	bins_add(&binned->threads, binned->selection->thread_position[interval->thread], interval);
	if (interval->state == STATE_RUN)
		bins_add(&binned->cpus, interval->slice->cpu, interval);
	if (group != NONE)
		bins_add(&binned->groups, binned->selection->group_position[group], interval);
}

/* The rounding remainder is carried into the next bin, so that a lane's totals stay exact. */
static void add_binned_lane(json_object *list, const struct bins *bins, size_t lane,
			    int64_t unit_ns)
{
	AUTO_VEC byte_vec bytes = { 0 };
	double left_ns[AWAKE_STATE_COUNT] = { 0 };

	for (size_t bin = lane * bins->in_lane; bin < (lane + 1) * bins->in_lane; bin++) {
		for (int state = 0; state < AWAKE_STATE_COUNT; state++) {
			uint64_t units;

			left_ns[state] += bins->time_ns[bin][state];
			units = MAX(left_ns[state], 0) / unit_ns;
			left_ns[state] -= (double)units * unit_ns;
			put_unsigned(&bytes, units);
		}
	}
	add_base64(list, &bytes);
}

static void add_bins(json_object *timeline, const char *key, const struct bins *bins)
{
	int64_t unit_ns = bins->width_ns / UNITS_IN_BIN + 1;
	json_object *object, *list;

	if (!bins->lanes)
		return;
	object = json_add_object(timeline, key);
	json_add_int(object, "width_ns", bins->width_ns);
	json_add_int(object, "unit_ns", unit_ns);
	list = json_add_array(object, "lanes");
	for (size_t lane = 0; lane < bins->lanes; lane++)
		add_binned_lane(list, bins, lane, unit_ns);
}

void add_lanes(json_object *timeline, struct workload *workload, const struct selection *selection)
{
	struct binned_lanes binned = { .selection = selection,
				       .group_of = workload->grouping.group_of };
	int64_t length_ns = span_length(workload->summary.span);
	bool exact = add_intervals(timeline, workload, selection);

	if (exact && selection->threads.len == selection->threads_present)
		return;
	bins_init(&binned.threads, exact ? 0 : selection->threads.len, MOST_THREAD_BINS, length_ns);
	bins_init(&binned.groups, selection->groups.len, MOST_GROUP_BINS, length_ns);
	bins_init(&binned.cpus,
		  MAX(workload->trace.machine.online_cpus, workload->trace.machine.capacities.len),
		  MOST_CPU_BINS, length_ns);
	scan_intervals(workload, bin_interval, &binned);
	add_bins(timeline, "cpu_bins", &binned.cpus);
	add_bins(timeline, "thread_bins", &binned.threads);
	add_bins(timeline, "group_bins", &binned.groups);
	free(binned.threads.time_ns);
	free(binned.groups.time_ns);
	free(binned.cpus.time_ns);
}
