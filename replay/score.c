// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/score.h"

#include "core/text.h"
#include "replay/units.h"

enum {
	LEAST_HANG_US = 250000, /* a shorter silence may be the host's or the scheduler's doing */
	HANG_FACTOR = 4		/* times the longest silence that the replay came back from */
};

struct latency_sample {
	int64_t us, weight;
};

struct tally {
	int64_t from_us, to_us;
	struct score *score;
	VEC(struct latency_sample) samples;
	time_vec progress_us;	  /* when units ended, in or out of the span */
	int64_t waiting_since_us; /* from when some unit was due to end, or NEVER_US */
};

static bool in_span(const struct tally *tally, int64_t us)
{
	return us >= tally->from_us && us < tally->to_us;
}

static void tally_open(struct tally *tally, const struct log_plan *plan, const struct logs *logs)
{
	AUTO_VEC unit_vec units = { 0 };

	tally->waiting_since_us = NEVER_US;
	units_follow(&units, plan, logs, tally->to_us);
	vec_each(unit, &units) {
		int64_t reached_us = MIN(unit->end_us, tally->to_us);

		if (unit->end_us == NEVER_US)
			tally->waiting_since_us = MIN(tally->waiting_since_us, unit->arrival_us);
		if (unit->lost) {
			tally->score->lost += in_span(tally, unit->arrival_us);
			tally->waiting_since_us = MIN(tally->waiting_since_us, unit->arrival_us);
			continue;
		}
		if (unit->end_us != NEVER_US && !unit->skipped)
			vec_push(&tally->progress_us, unit->end_us);
		if (unit->end_us < tally->from_us || unit->arrival_us >= tally->to_us)
			continue;
		if (unit->end_us < tally->to_us && !unit->skipped)
			tally->score->units++;
		else
			tally->score->unfinished++;
		tally->score->missed_deadlines +=
			plan->app->periodic && reached_us > unit->deadline_us;
		vec_push(&tally->samples,
			 (struct latency_sample){ reached_us - unit->arrival_us, 1 });
	}
}

/* When a thread had ended so many units. */
struct milestone {
	double units;
	int64_t at_us;
};

typedef VEC(struct milestone) milestone_vec;

/* By Little's law, a unit lasts for as long as its thread takes to end all that it has in flight.
 */
static int64_t time_in_flight(const milestone_vec *milestones, double in_flight)
{
	const struct milestone *last = vec_last(milestones), *after;
	double issued = last->units - in_flight;

	if (issued <= milestones->at[0].units)
		return NEVER_US;
	after = &milestones->at[vec_count_below(milestones, units, issued)];
	return last->at_us - after->at_us +
	       (int64_t)((after->at_us - after[-1].at_us) * (after->units - issued) /
			 (after->units - after[-1].units));
}

/* `in_flight` is the thread's share of the clients. */
static void tally_dones(struct tally *tally, const struct task_plan *task, const thread_log *log,
			double in_flight, int64_t think_us)
{
	struct plan_cursor cursor = { .task = task };
	const struct plan_segment *segment;
	AUTO_VEC milestone_vec milestones = { 0 };
	int64_t last_done_us = NEVER_US; /* also when no line ended there */
	double units = 0;

	for (size_t i = 0; i < log->len && (segment = plan_next(&cursor)); i++) {
		struct latency_sample sample = { NEVER_US, segment->units };
		int64_t end_us = log->at[i].end_us;

		if (!segment->dones)
			continue;
		vec_push(&tally->progress_us, end_us);
		vec_push(&milestones, { units += segment->units, end_us });
		if (in_flight > 1) {
			sample.us = time_in_flight(&milestones, in_flight);
		} else if (segment->dones == 1 && segment->ends_at_done &&
			   last_done_us != NEVER_US) {
			sample.us = end_us - last_done_us;
			sample.weight *= segment->loop == 1 ? task->stride : 1;
		}
		last_done_us = segment->ends_at_done ? end_us : NEVER_US;
		if (!in_span(tally, end_us))
			continue;
		tally->score->units += segment->units;
		if (sample.us != NEVER_US && sample.weight)
			vec_push(&tally->samples, { sample.us - think_us, sample.weight });
	}
}

static bool makes_units(const struct log_plan *plan, const struct app_task *task)
{
	app_each_event(event, task) {
		if (plan->app->open_loop ? app_event_arrives(event) : event->kind == APP_DONE)
			return true;
	}
	return false;
}

static void tally_closed(struct tally *tally, const struct log_plan *plan, const struct logs *logs)
{
	const thread_log *log = logs->threads.at;
	double threads = 0;

	vec_each(task, &plan->tasks)
		threads += makes_units(plan, task->task) ? task->task->instances : 0;
	vec_each(task, &plan->tasks) {
		for (uint32_t i = 0; i < task->task->instances; i++)
			tally_dones(tally, task, log++, plan->app->clients / threads,
				    (int64_t)(plan->app->think_us / plan->load));
	}
}

static int by_latency(const void *left, const void *right)
{
	return COMPARE(((const struct latency_sample *)left)->us,
		       ((const struct latency_sample *)right)->us);
}

/* By nearest rank. The logs count microseconds, so nothing is shorter than one. */
static void find_percentiles(struct tally *tally)
{
	static const int per_mille[LATENCY_COUNT] = { 500, 990, 999, 1000 };
	double total = 0, below = 0;
	int next = 0;

	vec_sort(&tally->samples, by_latency);
	vec_each(sample, &tally->samples)
		total += sample->weight;
	vec_each(sample, &tally->samples) {
		below += sample->weight;
		while (next < LATENCY_COUNT && below * 1000 >= total * per_mille[next])
			tally->score->latency_ns[next++] = MAX(sample->us, 1) * NS_PER_US;
	}
}

/* When the last thread that makes units ran out of loops, or NEVER_US. */
static int64_t find_natural_end(const struct log_plan *plan, const struct logs *logs)
{
	const thread_log *log = logs->threads.at;
	int64_t end_us = logs->zero_us;

	vec_each(task, &plan->tasks) {
		bool counts = makes_units(plan, task->task);

		for (uint32_t i = 0; i < task->task->instances; i++, log++) {
			struct plan_cursor cursor = { .task = task };

			for (size_t line = 0; counts && line < log->len; line++)
				plan_next(&cursor);
			if (counts && plan_next(&cursor))
				return NEVER_US;
			if (counts && log->len)
				end_us = MAX(end_us, vec_last(log)->end_us);
		}
	}
	return end_us;
}

/* A long burst is written as several steps. */
static int64_t longest_step_us(const struct log_plan *plan)
{
	int64_t longest_us = 0;

	vec_each(task, &plan->tasks) {
		int64_t us = 0;

		vec_each(step, &task->steps) {
			us = step->duration_us + (step->event->kind == APP_WORK ? us : 0);
			/* In an open loop, nothing is owed while an arrival is awaited. */
			if (task->follows_units ? !app_event_paces(step->event)
						: !plan->app->open_loop)
				longest_us = MAX(longest_us, us);
			us = step->event->kind == APP_WORK && step->duration_us ? us : 0;
		}
	}
	return longest_us;
}

static int by_time(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static struct error *check_progress(struct tally *tally, const struct log_plan *plan,
				    const struct logs *logs)
{
	int64_t end_us = find_natural_end(plan, logs), last_us = logs->zero_us, longest_gap_us = 0;

	if (end_us < tally->to_us - (tally->to_us - tally->from_us) / 100)
		return error_coded(ERROR_REPLAY_TOO_SHORT,
				   "the replay ended after %s, before the scored span did",
				   text_duration(1e3 * (end_us - logs->zero_us)).text);
	vec_sort(&tally->progress_us, by_time);
	vec_each(at_us, &tally->progress_us) {
		longest_gap_us = MAX(longest_gap_us, *at_us - last_us);
		last_us = *at_us;
	}
	if (tally->progress_us.len &&
	    tally->to_us - MAX(last_us, tally->waiting_since_us) >
		    MAX(LEAST_HANG_US + longest_step_us(plan), HANG_FACTOR * longest_gap_us))
		return error_coded(
			ERROR_OVERLOADED,
			"the replay hung: it finished no %s after %s; its threads wait for each other, or are starved",
			plan->app->unit, text_duration(1e3 * (last_us - logs->zero_us)).text);
	if (!tally->score->units || (plan->app->has_latency && !tally->samples.len))
		return error_coded(ERROR_NOTHING_SCORED,
				   "the replay finished too few %s to score: it hung, or is slow",
				   plan->app->unit);
	return NULL;
}

struct error *score_logs(struct score *score, const struct log_plan *plan, const struct logs *logs,
			 int64_t warm_up_ns, int64_t duration_ns)
{
	struct tally tally = { .from_us = logs->zero_us + warm_up_ns / NS_PER_US, .score = score };
	struct error *error;

	*score = (struct score){ .neighbour_cpus = score->neighbour_cpus };
	tally.to_us = tally.from_us + duration_ns / NS_PER_US;
	if (plan->app->open_loop)
		tally_open(&tally, plan, logs);
	else
		tally_closed(&tally, plan, logs);
	score->throughput = 1e9 * score->units / duration_ns;
	if (plan->app->has_latency)
		find_percentiles(&tally);
	error = check_progress(&tally, plan, logs);
	vec_free(&tally.samples);
	vec_free(&tally.progress_us);
	return error;
}
