// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/shortest.h"

#include <math.h>

#include "model/program/build.h"
#include "sim/simulator.h"

struct score {
	double units_per_s, p99_ns;
};

/* What the simulator expects of a component. */
struct prediction {
	double error;		/* against the trace; infinite if it stalls */
	double cpu_error;	/* one of its measures */
	struct score scores[2]; /* on the traced CPUs, and on half of them */
};

/* The search for one component's size. All zeroes if there is none. */
struct choice {
	size_t longest_share;
	struct prediction wanted;
	double cost; /* of the best size so far */
};

struct error *build_and_lower(struct lowered *lowered, const struct sampled_trace *sampled,
			      const size_t *shares, struct lowering lowering,
			      const struct lowered *earlier)
{
	CLEANUP(program_deinit) struct program program;

	program_build(&program, sampled, shares);
	program.host.cost_scale = lowering.cost_scale;
	lowering.program = &program;
	return lower(lowered, &lowering, earlier);
}

static struct prediction predict(const struct program *program, size_t number)
{
	const struct component *component = &program->components.at[number];
	double affordable_ns =
		ratio(SEARCH_ACTIVATIONS * NS_PER_S, component_waits_per_s(component));
	struct prediction prediction = { 0 };
	struct host host = program->host;

	for (size_t i = 0; i < ARRAY_SIZE(prediction.scores);
	     i++, host.cpus = (host.cpus + 1) / 2) {
		CLEANUP(simulation_deinit) struct simulation simulation;

		simulate(&simulation, component, 1, &host,
			 (int64_t)fmin(affordable_ns, program->traced_ns));
		if (!i) {
			struct distance distance =
				profile_distance(&component->traced, &simulation.profile);

			prediction.error = simulation.stalls ? INFINITY : distance.mean;
			prediction.cpu_error = distance.by_measure[MEASURE_CPU];
		}
		prediction.scores[i] =
			(struct score){ simulation.units_per_s,
					histogram_quantile(&simulation.latencies, 0.99) };
		if (!simulation.units_per_s)
			break;
	}
	return prediction;
}

static double slowdown(struct prediction prediction)
{
	return ratio(prediction.scores[0].units_per_s, prediction.scores[1].units_per_s);
}

static bool predicts_as_well(struct prediction shorter, struct prediction longest)
{
	for (size_t i = 0; i < ARRAY_SIZE(shorter.scores); i++) {
		struct score a = shorter.scores[i], b = longest.scores[i];

		if (relative_gap(a.units_per_s, b.units_per_s) > SHORTER_RATE_GAP ||
		    (relative_gap(a.p99_ns, b.p99_ns) > SHORTER_P99_GAP &&
		     fabs(a.p99_ns - b.p99_ns) > TIMER_SLACK_NS))
			return false;
	}
	return shorter.error <= longest.error + SHORTER_ERROR &&
	       shorter.cpu_error <= longest.cpu_error + SHORTER_CPU_ERROR &&
	       relative_gap(slowdown(shorter), slowdown(longest)) <= SHORTER_EFFECT_GAP;
}

static size_t count_lasting_threads(const struct program *program, size_t number)
{
	size_t threads = 0;

	vec_each(task, &program->components.at[number].tasks)
		threads += program->groups.at[task->group].transient ? 0 : task->instances;
	return threads;
}

/* The error would hardly show that a light thread is gone, or a change of behaviour. */
static bool is_as_complete(const struct program *shorter, const struct program *longest,
			   size_t number)
{
	return count_lasting_threads(shorter, number) >= count_lasting_threads(longest, number) &&
	       shorter->components.at[number].segments >= longest->components.at[number].segments;
}

/* The error, and a charge for each doubling of the size. */
static double cost_of(double error, size_t size)
{
	return error + SHORTER_ERROR * log2(size);
}

static bool is_worth_trying(const struct choice *choice, size_t size)
{
	return SHORTER_STEP * size < choice->longest_share && cost_of(0, size) < choice->cost;
}

/* Returns whether the shorter program's component is the best so far. */
static bool consider(struct choice *choice, const struct program *shorter,
		     const struct program *longest, size_t number, size_t size)
{
	struct prediction prediction;

	if (!is_as_complete(shorter, longest, number))
		return false;
	prediction = predict(shorter, number);
	if (!predicts_as_well(prediction, choice->wanted) ||
	    cost_of(prediction.error, size) >= choice->cost)
		return false;
	choice->cost = cost_of(prediction.error, size);
	return true;
}

struct error *shorten_shares(size_t *shares, const struct sampled_trace *sampled,
			     struct lowering lowering, const struct lowered *longest)
{
	size_t count = sampled->indexes.len, least = SIZE_MAX;
	size_t groups = sampled->timeline.workload->grouping.groups.len;
	AUTO_FREE uint32_t *traced_threads = NEW(uint32_t, groups);
	AUTO_FREE struct choice *choices = NEW(struct choice, count);
	AUTO_FREE size_t *tried = NEW(size_t, count);
	CLEANUP(lowered_deinit) struct lowered without_what_ifs = { 0 };
	const struct lowered *reference = longest;
	size_t threads = 0;
	double step;

	for (size_t i = 0; i < count; i++)
		threads += count_lasting_threads(&longest->program, i);
	/* Each try searches all the threads for windows, and many threads make a long file anyway.
	 */
	if (threads > MOST_SHORTENED_THREADS)
		return NULL;
	step = fmax(SHORTER_STEP,
		    sqrt(fmax(threads, sampled->timeline.tracks.len / SHORTER_STEP_TRANSIENTS)) /
			    SHORTER_STEP_THREADS);
	if (has_what_ifs(&lowering.what_ifs, groups)) {
		lowering.what_ifs = (struct what_ifs){ 1, 1, traced_threads };
		TRY(build_and_lower(&without_what_ifs, sampled, shares, lowering, longest));
		reference = &without_what_ifs;
	}
	for (size_t i = 0; i < count; i++) {
		/* A loop of messages is made of quantiles, and not of the trace's activations. */
		if (reference->program.components.at[i].by_messages)
			continue;
		choices[i] =
			(struct choice){ shares[i], predict(&reference->program, i), INFINITY };
		least = MIN(least, MAX(reference->program.components.at[i].tasks.len, 1));
	}
	for (size_t size = least;; size = (size_t)ceil(step * size)) {
		CLEANUP(lowered_deinit) struct lowered shorter = { 0 };
		struct error *error;
		bool any = false;

		for (size_t i = 0; i < count; i++) {
			any |= is_worth_trying(&choices[i], size);
			tried[i] = MIN(size, choices[i].longest_share ?: shares[i]);
		}
		if (!any)
			return NULL;
		progress_show(lowering.progress, "looking for a shorter file");
		/* A size at which everything stalls is merely too small. */
		error = build_and_lower(&shorter, sampled, tried, lowering, reference);
		for (size_t i = 0; i < count && !error; i++) {
			if (is_worth_trying(&choices[i], size) &&
			    consider(&choices[i], &shorter.program, &reference->program, i, size))
				shares[i] = size;
		}
		error_free(error);
	}
}
