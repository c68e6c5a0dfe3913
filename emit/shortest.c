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
	struct score scores[2]; /* on the traced CPUs, and on half of them */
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
		if (!i)
			prediction.error =
				profile_distance(&component->traced, &simulation.profile).mean;
		if (!i && simulation.stalls)
			prediction.error = INFINITY;
		prediction.scores[i] =
			(struct score){ simulation.units_per_s,
					histogram_quantile(&simulation.latencies, 0.99) };
		if (!simulation.units_per_s)
			break;
	}
	return prediction;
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
	return shorter.error <= longest.error + SHORTER_ERROR;
}

static size_t count_threads(const struct component *component)
{
	size_t threads = 0;

	vec_each(task, &component->tasks)
		threads += task->instances;
	return threads;
}

/* The error would hardly show that a light thread is gone, or a change of behaviour. */
static bool is_as_complete(const struct component *shorter, const struct component *longest)
{
	return count_threads(shorter) >= count_threads(longest) &&
	       shorter->segments >= longest->segments;
}

struct error *shorten_shares(size_t *shares, const struct sampled_trace *sampled,
			     struct lowering lowering, const struct lowered *longest)
{
	size_t count = sampled->indexes.len, undecided = 0, least = SIZE_MAX;
	AUTO_FREE uint32_t *traced_threads =
		NEW(uint32_t, sampled->timeline.workload->grouping.groups.len);
	AUTO_FREE struct prediction *wanted = NEW(struct prediction, count);
	AUTO_FREE size_t *tried = NEW(size_t, count);
	AUTO_FREE bool *is_undecided = NEW(bool, count);
	CLEANUP(lowered_deinit) struct lowered reference = { 0 };

	lowering.what_ifs = (struct what_ifs){ 1, 1, traced_threads };
	TRY(build_and_lower(&reference, sampled, shares, lowering, longest));
	for (size_t i = 0; i < count; i++) {
		/* A loop of messages is made of quantiles, and not of the trace's activations. */
		is_undecided[i] = !reference.program.components.at[i].by_messages && shares[i] > 1;
		if (!is_undecided[i])
			continue;
		wanted[i] = predict(&reference.program, i);
		least = MIN(least, reference.program.components.at[i].tasks.len);
		undecided++;
	}
	for (size_t size = least; undecided; size = (size_t)ceil(SHORTER_STEP * size)) {
		CLEANUP(lowered_deinit) struct lowered shorter = { 0 };
		struct error *error;

		for (size_t i = 0; i < count; i++) {
			bool would_gain = SHORTER_STEP * size < shares[i];

			undecided -= is_undecided[i] && !would_gain;
			is_undecided[i] &= would_gain;
			tried[i] = MIN(size, shares[i]);
		}
		if (!undecided)
			break;
		/* A size at which everything stalls is merely too small. */
		error = build_and_lower(&shorter, sampled, tried, lowering, &reference);
		for (size_t i = 0; i < count && !error; i++) {
			if (is_undecided[i] &&
			    is_as_complete(&shorter.program.components.at[i],
					   &reference.program.components.at[i]) &&
			    predicts_as_well(predict(&shorter.program, i), wanted[i])) {
				shares[i] = size;
				is_undecided[i] = false;
				undecided--;
			}
		}
		error_free(error);
	}
	return NULL;
}
