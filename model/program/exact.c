// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/exact.h"

#include <math.h>

#include "model/analysis/slice_work.h"

/* Times are elapsed ones, without the trace's holes. */
struct run {
	int64_t ready_ns, start_ns, end_ns;
	double work_ns;
	uint32_t waker, queue;
	uint8_t cause, wait;
	bool yielded;
};

struct wakeup {
	int64_t time_ns;
	uint32_t queue;
};

struct track {
	VEC(struct run) runs;
	VEC(struct wakeup) wakeups; /* that it sent */
	uint32_t task;
};

struct loader {
	const struct summary *summary;
	struct track *tracks; /* by thread */
};

static void load_slices(void *context, const struct slice *slices, size_t count)
{
	struct loader *loader = context;
	const struct summary *summary = loader->summary;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		struct track *track = &loader->tracks[slice->thread];
		struct run run = { summary_elapsed_ns(summary, slice->ready_ns),
				   summary_elapsed_ns(summary, slice->start_ns),
				   summary_elapsed_ns(summary, slice->end_ns),
				   0,
				   slice->waker,
				   NONE,
				   slice->cause,
				   slice->wait,
				   slice->yielded };
		bool is_seen = summary_elapsed_ns(summary, slice->ready_ns + 1) > run.ready_ns &&
			       !slice->after_hole;

		if (run.ready_ns == run.end_ns && !is_seen)
			continue;
		run.work_ns = slice_work(&summary->trace->machine, slice) *
			      ratio(run.end_ns - run.start_ns, slice->end_ns - slice->start_ns);
		if (!is_seen || (slice->cause == CAUSE_RESUMED && !track->runs.len)) {
			run.cause = slice->cause == CAUSE_RESUMED && track->runs.len &&
						    !slice->after_hole
					    ? CAUSE_RESUMED
					    : CAUSE_UNKNOWN;
			run.waker = NONE;
		}
		vec_push(&track->runs, run);
	}
}

/*
 * A waker must have been woken strictly earlier itself, so no circle of waits can close. One that
 * was not running then has lost its slice.
 */
static void link_wakeups(struct program *program, struct track *tracks, size_t threads)
{
	for (struct track *track = tracks; track < tracks + threads; track++) {
		vec_each(run, &track->runs) {
			struct track *waker = run->waker == NONE || run->cause == CAUSE_RESUMED
						      ? track
						      : &tracks[run->waker];
			size_t begun = vec_count_below(&waker->runs, ready_ns, run->ready_ns);

			if (waker == track || !begun ||
			    (begun < waker->runs.len &&
			     waker->runs.at[begun].ready_ns == run->ready_ns &&
			     waker->runs.at[begun].cause != CAUSE_RESUMED) ||
			    run->ready_ns > waker->runs.at[begun - 1].end_ns + TIMER_SLACK_NS)
				continue;
			run->queue = program->queues.len;
			vec_push(&waker->wakeups, { run->ready_ns, run->queue });
			vec_push(&program->queues,
				 { .task = track->task,
				   .credit = NONE,
				   .carries_units = program->unit.loop == LOOP_OPEN });
		}
	}
}

static int compare_wakeups(const void *left, const void *right)
{
	const struct wakeup *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->queue, b->queue);
}

struct writer {
	const struct script_source *source;
	const struct station *station;
	const struct demand *demand;
	step_vec *steps;
	int64_t clock_ns;
	double units, units_per_ns; /* of its work */
	bool begins_units;
};

static void write_wait(struct writer *writer, const struct run *run, int64_t blocked_ns, bool sends)
{
	const struct unit_of_work *unit = &writer->source->workload->unit;
	double rate = writer->source->what_ifs->rate,
	       slack_ns = station_timer_slack_ns(writer->source, writer->station);
	struct step step;

	if (run->queue != NONE) {
		step = (struct step){ STEP_RECEIVE, run->queue };
	} else if (run->cause == CAUSE_IO && blocked_ns) {
		step = (struct step){ STEP_IO,
				      .amount = fmax(blocked_ns - slack_ns, SHORTEST_SLEEP_NS) };
	} else if (blocked_ns && run->waker == NONE &&
		   (writer->station->is_closed || writer->station->trigger == TRIGGER_SLEEP) &&
		   run->wait != WAIT_DEADLINE) {
		step = (struct step){ STEP_SLEEP, .amount = fmax(blocked_ns / rate - slack_ns,
								 SHORTEST_SLEEP_NS) };
	} else {
		step = (struct step){ STEP_TICK,
				      .amount = (run->ready_ns - writer->clock_ns) / rate };
		writer->clock_ns = run->ready_ns;
	}
	step.begins_visit = true;
	step.is_arrival = unit->loop == LOOP_OPEN && writer->begins_units && step.kind != STEP_IO &&
			  step.kind != STEP_RECEIVE && (sends || !unit->is_forwarded);
	vec_push(writer->steps, step);
}

static void write_work(struct writer *writer, double ns)
{
	steps_append(writer->steps,
		     (struct step){ STEP_RUN, .amount = ns * writer->source->what_ifs->work });
}

static void write_track(struct writer *writer, struct track *track)
{
	const struct wakeup *next = track->wakeups.at,
			    *end = next ? next + track->wakeups.len : NULL;

	if (next)
		vec_sort(&track->wakeups, compare_wakeups);
	vec_each(run, &track->runs) {
		int64_t until_ns = run < vec_last(&track->runs) ? run[1].ready_ns : INT64_MAX;
		double work_ns = fmax(run->work_ns - (run->cause == CAUSE_RESUMED
							      ? 0
							      : writer->demand->cost_ns),
				      0),
		       done = 0;

		if (run->cause != CAUSE_RESUMED)
			write_wait(writer, run,
				   run > track->runs.at ? run->ready_ns - run[-1].end_ns : 0,
				   next != end && next->time_ns <= until_ns);
		for (; next != end && next->time_ns <= until_ns; next++) {
			double position = CLAMP(
				ratio(next->time_ns - run->start_ns, run->end_ns - run->start_ns),
				done, 1);

			write_work(writer, work_ns * (position - done));
			vec_push(writer->steps, { STEP_SEND, next->queue });
			done = position;
		}
		write_work(writer, work_ns * (1 - done));
		if (run->yielded && writer->source->options.has_yields)
			vec_push(writer->steps, { STEP_YIELD });
		writer->units += writer->units_per_ns * run->work_ns;
		if (writer->units >= 1)
			vec_push(writer->steps, { STEP_DONE, .amount = floor(writer->units) });
		writer->units -= floor(writer->units);
	}
}

void write_exact(struct program *program, struct workload *workload,
		 const struct script_source *source)
{
	const struct network *network = &workload->network;
	size_t threads = workload->trace.threads.len;
	AUTO_FREE struct track *tracks = NEW(struct track, threads);
	AUTO_FREE double *work_ns = NEW(double, network->stations.len);
	double seconds = 1 / summary_per_s(&workload->summary, 1);

	trace_scan(&workload->trace, load_slices, &(struct loader){ &workload->summary, tracks });
	for (uint32_t id = 0; id < threads; id++) {
		if (network->station_of[id] == NONE) {
			tracks[id].runs.len = 0;
			continue;
		}
		vec_each(run, &tracks[id].runs)
			work_ns[network->station_of[id]] += run->work_ns;
		tracks[id].task = program->tasks.len;
		vec_push(&program->tasks, task_for_threads(&workload->grouping, &id, 1))
			->plays_once = true;
	}
	link_wakeups(program, tracks, threads);
	for (uint32_t id = 0; id < threads; id++) {
		uint32_t station = network->station_of[id];

		if (tracks[id].runs.len) {
			double units = workload->unit.per_s_by_station[station] * seconds;
			struct writer writer = {
				source,
				&network->stations.at[station],
				&source->demands->at[station],
				task_open_phase(&program->tasks.at[tracks[id].task], 1),
				.units_per_ns = workload->unit.loop == LOOP_CLOSED
							? ratio(units, work_ns[station])
							: 0,
				.begins_units = units > 0
			};

			write_track(&writer, &tracks[id]);
		} else if (station != NONE) {
			program_make_idle(program, tracks[id].task);
		}
		vec_free(&tracks[id].runs);
		vec_free(&tracks[id].wakeups);
	}
	program->is_exact = true;
}
