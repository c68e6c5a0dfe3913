// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/emit.h"

#include <math.h>

#include "emit/lower/neighbours.h"
#include "emit/lower/stagger.h"
#include "emit/made.h"
#include "emit/shortest.h"
#include "model/program/neighbours.h"
#include "sim/load.h"

struct emit_options emit_defaults(void)
{
	return (struct emit_options){
		.cost_scale = 1, .max_size = 64000, .scale_work = 1, .scale_rate = 1
	};
}

int32_t whole_seconds(int64_t ns)
{
	return MAX((ns + NS_PER_S / 2) / NS_PER_S, 1);
}

/* Fills both arrays, by group. */
static struct error *find_resized_groups(const struct workload *workload,
					 const struct emit_options *options, uint32_t *threads,
					 bool *is_resized)
{
	const struct grouping *grouping = &workload->grouping;

	vec_each(count, &options->thread_counts) {
		size_t group = 0;

		while (group < grouping->groups.len &&
		       strcmp(grouping->groups.at[group].name, count->group) != 0)
			group++;
		if (group == grouping->groups.len)
			return error_coded(ERROR_NO_SUCH_GROUP, "%s has no group '%s'",
					   workload->trace.name, count->group);
		threads[group] = count->threads;
		is_resized[group] = true;
	}
	return NULL;
}

static struct error *write_text(struct emitted *emitted, const struct file_settings *settings)
{
	free(emitted->text);
	emitted->text = settings->dialect->write(&emitted->lowered.program, settings);
	return emitted->text ? NULL
			     : error_coded(ERROR_SPAN_UNUSABLE, "the file would take over 2 GB");
}

/* The loads are left for the one file that is kept. */
static struct error *emit_shares(struct emitted *emitted, const struct sampled_trace *sampled,
				 const struct lowering *lowering, const struct emitted *earlier)
{
	TRY(build_and_lower(&emitted->lowered, sampled, emitted->shares, *lowering,
			    earlier->text ? &earlier->lowered : NULL));
	multiply_cohorts(&emitted->lowered.program, lowering->settings->dialect);
	add_neighbours(&emitted->lowered.program, lowering->neighbours, lowering->settings);
	program_each_task(task, &emitted->lowered.program)
		task->load = NAN;
	return write_text(emitted, lowering->settings);
}

static struct error *emit_at_size(struct emitted *emitted, const struct sampled_trace *sampled,
				  size_t activations, const struct lowering *lowering,
				  const struct emitted *earlier)
{
	emitted->activations = activations;
	emitted->shares = share_out_activations(sampled, activations);
	return emit_shares(emitted, sampled, lowering, earlier);
}

/* Among files that fit, the larger holds more of the trace; among the others, the smaller is
 * nearer. */
static bool is_better_size(size_t size, size_t other, size_t limit)
{
	return size <= limit ? other > limit || size > other : size < other;
}

/* How long a program's text is shows only once it is written, so this may take a few attempts. */
static struct error *emit_within_limit(struct emitted *best, const struct sampled_trace *sampled,
				       const struct lowering *lowering, size_t max_size)
{
	size_t most = MAX(activations_needed(sampled), 1),
	       activations = MIN(sampled->options.activations, most);

	for (int attempt = 0; attempt < SIZE_ATTEMPTS; attempt++) {
		CLEANUP(emitted_deinit) struct emitted next = { 0 };
		double room;

		TRY(emit_at_size(&next, sampled, activations, lowering, best));
		room = ratio(max_size, strlen(next.text));
		if (!best->text || is_better_size(strlen(next.text), strlen(best->text), max_size))
			SWAP(*best, next);
		if (room < 1 ? activations == 1
			     : room < SIZE_SLACK || activations == most ||
				       attempt >= GROWING_ATTEMPTS)
			break;
		activations = CLAMP(
			(size_t)(activations *
				 fmin(room * pow(SIZE_MARGIN, 1 + attempt * attempt), SIZE_GROWTH)),
			1, most);
	}
	return NULL;
}

static struct error *shorten(struct emitted *best, const struct sampled_trace *sampled,
			     const struct lowering *lowering)
{
	CLEANUP(emitted_deinit) struct emitted shorter = { 0 };

	shorter.shares = share_out_activations(sampled, best->activations);
	TRY(shorten_shares(shorter.shares, sampled, *lowering, &best->lowered));
	if (memcmp(shorter.shares, best->shares, sampled->indexes.len * sizeof(size_t)) == 0)
		return NULL;
	TRY(emit_shares(&shorter, sampled, lowering, best));
	if (strlen(shorter.text) < strlen(best->text))
		SWAP(*best, shorter);
	return NULL;
}

static struct error *forecast_what_ifs(struct emitted *emitted, const struct sampled_trace *sampled,
				       const struct lowering *lowering)
{
	size_t groups = sampled->timeline.workload->grouping.groups.len;
	AUTO_FREE uint32_t *traced_threads = NEW(uint32_t, groups);
	CLEANUP(lowered_deinit) struct lowered before = { 0 };
	struct lowering as_traced = *lowering;

	if (!has_what_ifs(&lowering->what_ifs, groups))
		return NULL;
	progress_show(lowering->progress, "simulating the what-ifs");
	as_traced.what_ifs = (struct what_ifs){ 1, 1, traced_threads };
	TRY(build_and_lower(&before, sampled, emitted->shares, as_traced, NULL));
	multiply_cohorts(&before.program, lowering->settings->dialect);
	forecast_init(&emitted->forecast, &before.program, &emitted->lowered.program,
		      &lowering->what_ifs);
	return NULL;
}

struct error *emit(struct emitted *emitted, struct workload *workload,
		   const struct emit_options *options)
{
	AUTO_FREE uint32_t *threads = NEW(uint32_t, workload->grouping.groups.len);
	AUTO_FREE bool *is_resized = NEW(bool, workload->grouping.groups.len);
	CLEANUP(sampled_trace_deinit) struct sampled_trace sampled = { 0 };
	CLEANUP(program_deinit) struct program neighbours = { 0 };
	CLEANUP(progress_end) struct progress progress = progress_start(options->notifier);
	struct file_settings settings = options->settings;
	struct lowering lowering = {
		.neighbours = &neighbours,
		.settings = &settings,
		.progress = &progress,
		.what_ifs = { options->scale_work, options->scale_rate, threads },
		.most_tasks = options->max_size / BYTES_PER_TASK,
		.cost_scale = options->settings.dialect->is_simulator ? 0 : options->cost_scale
	};
	const struct origin origin = { &workload->trace.machine, workload->summary.span,
				       &lowering.what_ifs };

	settings.origin = &origin;
	*emitted = (struct emitted){ 0 };
	TRY(find_resized_groups(workload, options, threads, is_resized));
	if (workload->summary.activations > SLOWLY_READ_ACTIVATIONS)
		progress_show_now(&progress, "sampling the trace");
	TRY(sample_trace(
		&sampled, workload,
		(struct sampling_options){
			.exact = options->exact,
			.plays_messages = dialect_plays_messages(options->settings.dialect),
			.has_queues = options->settings.dialect->has_queues,
			.has_yields = options->settings.dialect->has_mechanisms,
			.activations = MAX(options->max_size / BYTES_PER_ACTIVATION, 1),
			.most_solos = options->max_size / BYTES_PER_SOLO,
			.keep_whole = is_resized }));
	if (options->neighbours)
		neighbours_build(&neighbours, workload,
				 options->exact ? SIZE_MAX
						: options->max_size / BYTES_PER_NEIGHBOUR_STEP,
				 options->exact);
	if (options->exact) {
		TRY(emit_at_size(emitted, &sampled, SIZE_MAX, &lowering, &(struct emitted){ 0 }));
	} else {
		TRY(emit_within_limit(emitted, &sampled, &lowering, options->max_size));
		TRY(shorten(emitted, &sampled, &lowering));
	}
	TRY(forecast_what_ifs(emitted, &sampled, &lowering));
	progress_show(&progress, "predicting the load");
	predict_loads(&emitted->lowered.program, emitted->lowered.program.host.cpus);
	return write_text(emitted, &settings);
}

void emitted_deinit(struct emitted *emitted)
{
	free(emitted->text);
	free(emitted->shares);
	forecast_deinit(&emitted->forecast);
	lowered_deinit(&emitted->lowered);
}
