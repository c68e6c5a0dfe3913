// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/fitter.h"

#include <math.h>

#include "emit/lower/adjust.h"
#include "emit/lower/redundant_wakeups.h"

enum {
	MOST_ROUNDS = 6,   /* of adding spare posts */
	MOST_ATTEMPTS = 8, /* at fitting the size */
	MOST_GAIN = 16,
	DRY_ACTIVATIONS = 20000, /* in one dry run */
	TELLING_PASSES = 32,	 /* a pool's threads may drift apart for many before they stall */
};

static size_t bytes_of(const struct script *script, const struct emit_ctx *ctx)
{
	CLEANUP(script_deinit) struct script ready;

	script_for_rtapp(&ready, script, ctx, ctx->settings.duration_s);
	return rtapp_file_size(&ready, &ctx->workload->grouping, &ctx->settings) -
	       rtapp_file_size(&(struct script){ 0 }, &ctx->workload->grouping, &ctx->settings);
}

/* `gain_of` is by position in the component, which stays when the tasks change. */
static struct error *compose(const struct fitter *fitter, const window_vec *windows,
			     const struct encoding *encoding, const double *gain_of,
			     struct script *script)
{
	const struct emit_ctx *ctx = fitter->ctx;
	AUTO_FREE double *gains = NULL;
	struct task *clocked = NULL;
	size_t clocks = 0;

	TRY(compose_script(script, fitter->index, windows, encoding));
	gains = NEW(double, script->tasks.len);
	vec_each(task, &script->tasks) {
		gains[task - script->tasks.at] =
			gain_of[component_find(&fitter->index->component, task->thread)];
		if (task_has(task, OP_CLOCK)) {
			clocked = task;
			clocks++;
		}
	}
	/* Several clocks have to stay exactly in step with each other. */
	if (clocks == 1 && !ctx->exact)
		task_steady_clock(clocked);
	script_merge_broadcasts(script);
	script_add_spares(script, gains);
	return NULL;
}

/* Gives more posts to the tasks that fell behind those that wait for none. Tells if any changed. */
static bool update_gains(const struct fitter *fitter, const struct script *script,
			 const struct simulation *run, double *gain_of)
{
	double pace = 0, pacers = 0;
	bool changed = false;

	for (size_t i = 0; i < script->tasks.len; i++) {
		const struct task *task = &script->tasks.at[i];

		if (!task_has(task, OP_AWAIT)) {
			pace += run->tasks.at[i].progress * task->waits_per_s;
			pacers += task->waits_per_s;
		}
	}
	pace = pacers ? fmin(pace / pacers, 1) : 1;
	for (size_t i = 0; i < script->tasks.len; i++) {
		const struct task *task = &script->tasks.at[i];
		double *gain = &gain_of[component_find(&fitter->index->component, task->thread)];
		double lag = pace / fmax(run->tasks.at[i].progress, 0.1),
		       wanted = CLAMP(*gain * pow(CLAMP(lag, 0.7, 1.5), *gain > 1.3 ? 2.5 : 1), 1,
				      MOST_GAIN);

		if (!task->queues && task_has(task, OP_AWAIT) && fabs(wanted / *gain - 1) > 0.03) {
			*gain = wanted;
			changed = true;
		}
	}
	return changed;
}

static double waits_per_s(const struct script *script)
{
	double sum = 0;

	vec_each(task, &script->tasks)
		sum += task->waits_per_s;
	return sum;
}

/* It plays for the trace's length or `least_ns`, unless that would take too many activations. */
static void simulation_of(struct simulation *run, const struct script *script,
			  const struct emit_ctx *ctx, double least_ns)
{
	CLEANUP(script_deinit) struct script ready;
	double span_ns = fmax(span_length(ctx->workload->summary.span), least_ns);

	script_for_rtapp(&ready, script, ctx, -1);
	simulation_init(
		run, &ready, &ctx->machine,
		(int64_t)fmin(ratio(DRY_ACTIVATIONS * NS_PER_S, waits_per_s(script)), span_ns));
}

static void note_trouble(struct draft *draft, const struct script *script,
			 const struct simulation *run)
{
	double early_per_s = 0;

	for (size_t i = 0; i < script->tasks.len; i++)
		early_per_s += run->tasks.at[i].early * script->tasks.at[i].waits_per_s;
	draft->unqueued = fmin(ratio(early_per_s, waits_per_s(script)), 1);
	if (run->stalls)
		draft->error = INFINITY;
}

/* An encoding is chosen for the trace as it was, but it must not stall as it is to be written. */
static void simulate_what_ifs(const struct emit_ctx *ctx, const struct script *script,
			      struct draft *draft)
{
	CLEANUP(script_deinit) struct script changed;
	CLEANUP(simulation_deinit) struct simulation run = { 0 };
	bool differs = ctx->what_ifs.work != 1 || ctx->what_ifs.rate != 1;
	double stretch = fmax(ctx->what_ifs.work, 1) * fmax(ctx->what_ifs.rate, 1);

	script_copy(&changed, script);
	apply_what_ifs(&changed, ctx);
	for (size_t i = 0; i < script->tasks.len; i++) {
		differs |= changed.tasks.at[i].instances != script->tasks.at[i].instances;
		stretch *= fmax(ratio(script->tasks.at[i].instances, changed.tasks.at[i].instances),
				1);
	}
	if (!differs)
		return;
	/* An overloaded replay is slow, not stalled: give a pass the longest that it could take. */
	if (!changed.once)
		changed.pass_ns = llround(fmin(changed.pass_ns * stretch, 100.0 * script->pass_ns));
	simulation_of(&run, &changed, ctx, (double)TELLING_PASSES * changed.pass_ns);
	run.stalls &= !changed.once && stretch < 100;
	note_trouble(draft, &changed, &run);
}

/* Dry-runs the draft, with fewer repeats if it has many. Sets *settled unless gains changed. */
static struct error *simulate(const struct fitter *fitter, const window_vec *windows,
			      struct encoding encoding, double *gain_of, struct draft *draft,
			      bool *settled)
{
	CLEANUP(script_deinit) struct script shorter = { 0 };
	CLEANUP(simulation_deinit) struct simulation run = { 0 };
	const struct script *script = &draft->script;

	encoding.repeat_share =
		ratio(DRY_ACTIVATIONS * NS_PER_S, waits_per_s(script) * script->pass_ns);
	if (windows->len > 1 && encoding.repeat_share < 1) {
		TRY(compose(fitter, windows, &encoding, gain_of, &shorter));
		script = &shorter;
	}
	/* A replay lasts a second at least, however short its trace. */
	simulation_of(&run, script, fitter->ctx,
		      fmin((double)TELLING_PASSES * script->pass_ns, NS_PER_S));
	/* Each signal that holds its sender up adds an edge that the program did not have. */
	draft->error = profile_distance(&fitter->original, &run.profile).mean +
		       ratio(run.held_up, run.profile.bursts.count);
	note_trouble(draft, script, &run);
	simulate_what_ifs(fitter->ctx, script, draft);
	*settled = !update_gains(fitter, script, &run, gain_of);
	return NULL;
}

bool draft_is_better(const struct draft *a, const struct draft *b, size_t bytes)
{
	if (isinf(a->error) || isinf(b->error))
		return a->error < b->error;
	return a->bytes > bytes || b->bytes > bytes ? a->bytes < b->bytes : a->error < b->error;
}

/* Composes the draft from as many activations as fit, starting from a guess that it updates. */
static struct error *fill(const struct fitter *fitter, const struct encoding *encoding,
			  const double *gain_of, size_t *activations, window_vec *windows,
			  struct draft *draft)
{
	size_t most = MIN(fitter->index->wakeups.len, fitter->most_activations);

	for (int attempt = 0;; attempt++) {
		double room;

		choose_windows(fitter->index,
			       encoding->approximations & ONE_WINDOW ? NULL : &fitter->segments,
			       *activations, windows);
		TRY(compose(fitter, windows, encoding, gain_of, &draft->script));
		if (fitter->ctx->exact)
			return NULL;
		draft->bytes = bytes_of(&draft->script, fitter->ctx);
		room = ratio(fitter->bytes, draft->bytes);
		if (room >= 1 ? room < 1.1 || *activations >= most || attempt >= 2
			      : *activations == 1 || attempt == MOST_ATTEMPTS)
			return NULL;
		*activations =
			CLAMP((size_t)(MIN(*activations, most) *
				       fmin(room * pow(0.96, 1 + attempt * attempt / 2.0), 8)),
			      1, MAX(most, 1));
		sample_windows_deinit(windows);
		script_deinit(&draft->script);
	}
}

struct error *fitter_fit(const struct fitter *fitter, const struct encoding *encoding,
			 struct draft *best)
{
	size_t members = fitter->index->component.threads.len;
	size_t activations = MIN(activations_in(fitter->bytes), fitter->most_activations);
	AUTO_FREE double *gain_of = NEW(double, members);
	bool settled = false;

	*best = (struct draft){ .error = INFINITY };
	for (size_t i = 0; i < members; i++)
		gain_of[i] = 1;
	for (int round = 0; round < MOST_ROUNDS && !settled; round++) {
		CLEANUP(sample_windows_deinit) window_vec windows = { 0 };
		struct draft draft = { 0 };
		struct error *error =
			fill(fitter, encoding, gain_of, &activations, &windows, &draft)
				?: simulate(fitter, &windows, *encoding, gain_of, &draft, &settled);

		if (!error && draft_is_better(&draft, best, fitter->bytes))
			SWAP(*best, draft);
		script_deinit(&draft.script);
		TRY(error);
	}
	return NULL;
}

/* A lone periodic thread needs few activations if its bursts are much alike. */
static size_t activations_needed(const struct fitter *fitter)
{
	const struct histogram *bursts = &fitter->original.bursts;
	double spread =
		ratio(histogram_quantile_by_sum(bursts, 0.95), histogram_quantile(bursts, 0.05));

	if (!fitter->index->component.solo || fitter->ctx->exact)
		return SIZE_MAX;
	return (size_t)CLAMP(20 * spread * spread, 20, 1e6);
}

int64_t shortest_block_ns(void)
{
	return timer_slack_ns(&(struct sched_params){ .policy = POLICY_OTHER });
}

/* A approximation is worth trying if it bears on some percent of the activations. */
static void survey(struct fitter *fitter)
{
	const struct wakeup_index *index = fitter->index;
	size_t activations = MIN(activations_in(fitter->bytes), fitter->most_activations);
	size_t locks = 0, births = 0, short_gaps = 0, few = index->wakeups.len / 50;

	vec_each(id, &index->component.threads) {
		int64_t end_ns = -NS_PER_S;

		vec_each(activation, &index->timeline->tracks.at[*id].activations) {
			bool handoff = activation->waker != NONE;

			fitter->handoffs += handoff;
			locks += handoff && activation->wait == WAIT_LOCK;
			births += handoff && activation->cause == CAUSE_BIRTH;
			short_gaps += (activation->cause == CAUSE_OUTSIDE ||
				       activation->cause == CAUSE_TIMER) &&
				      activation->ready_ns - end_ns < shortest_block_ns();
			end_ns = activation->end_ns;
		}
	}
	fitter->relevant_approximations =
		(locks > few ? ORDERED_LOCKS : 0) | (births > few ? TIMED_BIRTHS : 0) |
		(short_gaps > few ? FORCED_GAPS : 0) |
		(needs_several_windows(index, &fitter->segments, activations) ? ONE_WINDOW : 0);
}

void fitter_init(struct fitter *fitter, const struct emit_ctx *ctx,
		 const struct wakeup_index *index, size_t bytes)
{
	*fitter = (struct fitter){ .ctx = ctx, .index = index, .bytes = bytes };
	wakeup_index_profile(index, &fitter->original);
	fitter->most_activations = activations_needed(fitter);
	find_segments(index, activations_in(bytes), &fitter->segments);
	survey(fitter);
}

void fitter_deinit(struct fitter *fitter)
{
	profile_deinit(&fitter->original);
	vec_free(&fitter->segments);
}
