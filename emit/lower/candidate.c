// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/candidate.h"

#include <math.h>

#include "emit/lower/overhead.h"
#include "emit/lower/redundant_wakeups.h"
#include "emit/lower/stagger.h"
#include "sim/simulator.h"

/* Plays for the trace's length or `least_ns`, unless that would take too many activations. */
static void play(struct simulation *simulation, struct component *component,
		 const struct lowering *lowering, double least_ns)
{
	const struct program *program = lowering->program;
	double affordable_ns =
		ratio(SEARCH_ACTIVATIONS * NS_PER_S, component_waits_per_s(component));

	deduct_overhead(component, &program->host, true, &(struct shortfall){ 0 });
	progress_show(lowering->progress, "simulating ways to write the file");
	stagger_pools(component, lowering->settings->dialect);
	simulate(simulation, component, 1, &program->host,
		 (int64_t)fmin(affordable_ns, fmax(program->traced_ns, least_ns)));
}

static void note_trouble(struct candidate *verdict, const struct component *component,
			 const struct simulation *simulation)
{
	double early_per_s = 0;

	for (size_t i = 0; i < component->tasks.len; i++)
		early_per_s += simulation->tasks.at[i].early * component->tasks.at[i].waits_per_s;
	verdict->compromises.unqueued =
		fmin(ratio(early_per_s, component_waits_per_s(component)), 1);
	if (simulation->stalls)
		verdict->error = INFINITY;
}

/* An encoding is chosen for the trace as it was, but it must not stall as it is to be written. */
static void check_what_ifs(struct candidate *verdict, const struct lowering *lowering,
			   const struct component *component)
{
	const struct what_ifs *what_ifs = &lowering->what_ifs;
	CLEANUP(component_deinit) struct component changed = { 0 };
	CLEANUP(simulation_deinit) struct simulation simulation = { 0 };
	bool differs = what_ifs->work != 1 || what_ifs->rate != 1;
	double load = fmax(what_ifs->work, 1) * fmax(what_ifs->rate, 1);

	vec_each(task, &component->tasks) {
		uint32_t wanted = what_ifs->threads[task->group] ?: task->instances;

		differs |= wanted != task->instances;
		load *= fmax(ratio(task->instances, wanted), 1);
	}
	if (!differs)
		return;
	component_copy(&changed, component);
	apply_what_ifs(&changed, lowering->program, what_ifs);
	/* An overloaded replay is slow, not stalled: give a pass the longest that it could take. */
	if (!changed.plays_once)
		changed.pass_ns =
			llround(fmin(changed.pass_ns * load, SEARCH_OVERLOAD * component->pass_ns));
	play(&simulation, &changed, lowering, (double)SEARCH_PASSES * changed.pass_ns);
	simulation.stalls &= !changed.plays_once && load < SEARCH_OVERLOAD;
	note_trouble(verdict, &changed, &simulation);
}

/* Sends more signals to the tasks that fell behind those that wait for none. Tells if any changed.
 */
static bool update_redundancy(const struct component *component,
			      const struct simulation *simulation, double *redundancy)
{
	double pace = 0, pacers = 0;
	bool changed = false;

	for (size_t i = 0; i < component->tasks.len; i++) {
		const struct task *task = &component->tasks.at[i];

		if (!task_has(task, STEP_RECEIVE)) {
			pace += simulation->tasks.at[i].progress * task->waits_per_s;
			pacers += task->waits_per_s;
		}
	}
	pace = pacers ? fmin(pace / pacers, 1) : 1;
	for (size_t i = 0; i < component->tasks.len; i++) {
		double lag = CLAMP(pace / (simulation->tasks.at[i].progress ?: 1 / REDUNDANCY_STEP),
				   1 / REDUNDANCY_STEP, REDUNDANCY_STEP);
		double wanted = CLAMP(redundancy[i] * pow(lag, redundancy[i] > REDUNDANCY_SATURATED
								       ? REDUNDANCY_EXPONENT
								       : 1),
				      1, MOST_REDUNDANCY);

		if (component->channels.at[i].kind == CHANNEL_SIGNAL &&
		    task_has(&component->tasks.at[i], STEP_RECEIVE) &&
		    fabs(wanted / redundancy[i] - 1) > REDUNDANCY_TOLERANCE) {
			redundancy[i] = wanted;
			changed = true;
		}
	}
	return changed;
}

/* Sets the verdict on an encoded component. Returns whether it has changed `redundancy`. */
static bool judge(struct candidate *verdict, const struct lowering *lowering,
		  const struct component *encoded, double *redundancy)
{
	CLEANUP(component_deinit) struct component played;
	CLEANUP(simulation_deinit) struct simulation simulation;
	double error;

	component_copy(&played, encoded);
	add_redundant_wakeups(&played, redundancy);
	verdict->error = 0;
	verdict->compromises.unqueued = -1;
	check_what_ifs(verdict, lowering, &played);
	/* A replay lasts a second at least, however short its trace. */
	play(&simulation, &played, lowering,
	     fmin((double)SEARCH_PASSES * played.pass_ns, NS_PER_S));
	/* Each signal that holds its sender up adds an edge that the program did not have. */
	error = profile_distance(&played.traced, &simulation.profile).mean +
		ratio(simulation.held_up, simulation.profile.bursts.count);
	verdict->error += simulation.stalls ? INFINITY : error;
	if (verdict->compromises.unqueued < 0)
		note_trouble(verdict, &played, &simulation);
	return verdict->encoding.coupling == COUPLING_SIGNAL &&
	       update_redundancy(&played, &simulation, redundancy);
}

/* A larger pool loses fewer signals, and would take the redundant ones for more work. */
static void reduce_redundancy(const struct lowering *lowering, const struct component *encoded,
			      double *redundancy)
{
	const struct what_ifs resizes = { 1, 1, lowering->what_ifs.threads };
	AUTO_FREE double *wanted = NEW(double, encoded->tasks.len);

	for (size_t i = 0; i < encoded->tasks.len; i++) {
		const struct task *task = &encoded->tasks.at[i];
		bool grows = resizes.threads[task->group] > task->instances;

		for (int round = 0; round < REDUNDANCY_ROUNDS && grows && redundancy[i] > 1;
		     round++) {
			CLEANUP(component_deinit) struct component played;
			CLEANUP(simulation_deinit) struct simulation simulation;

			component_copy(&played, encoded);
			add_redundant_wakeups(&played, redundancy);
			apply_what_ifs(&played, lowering->program, &resizes);
			play(&simulation, &played, lowering, 0);
			memcpy(wanted, redundancy, encoded->tasks.len * sizeof(*wanted));
			update_redundancy(&played, &simulation, wanted);
			if (wanted[i] == redundancy[i])
				break;
			redundancy[i] = wanted[i];
		}
	}
}

/* Cuts the phases' repeats, so that a simulation can afford a whole pass. */
static void shorten(struct component *component)
{
	double share = ratio(SEARCH_ACTIVATIONS * NS_PER_S,
			     component_waits_per_s(component) * component->pass_ns);

	vec_each(task, &component->tasks) {
		int64_t pass_ns = 0;

		vec_each(phase, &task->phases) {
			phase->plays = phase->repeats =
				MAX(llround(phase->repeats * fmin(share, 1)), 1);
			pass_ns += phase->repeats * phase->length_ns;
		}
		component->pass_ns = pass_ns;
	}
}

struct error *candidate_init(struct candidate *candidate, const struct lowering *lowering,
			     const struct component *component, struct encoding encoding)
{
	CLEANUP(component_deinit) struct component shorter;
	AUTO_FREE double *redundancy = NEW(double, component->tasks.len);
	AUTO_FREE double *tried = NEW(double, component->tasks.len);
	AUTO_FREE double *best = NEW(double, component->tasks.len);
	size_t size = component->tasks.len * sizeof(double);
	bool changed = true;

	*candidate = (struct candidate){ .encoding = encoding, .error = INFINITY };
	component_copy(&shorter, component);
	shorten(&shorter);
	TRY(encode(&shorter, lowering, encoding, &candidate->compromises));
	for (size_t i = 0; i < component->tasks.len; i++)
		redundancy[i] = 1;
	for (int round = 0; round < REDUNDANCY_ROUNDS && changed; round++) {
		struct candidate verdict = *candidate;

		memcpy(tried, redundancy, size);
		changed = judge(&verdict, lowering, &shorter, redundancy);
		if (verdict.error < candidate->error) {
			*candidate = verdict;
			memcpy(best, tried, size);
		}
	}
	reduce_redundancy(lowering, &shorter, best);
	component_copy(&candidate->component, component);
	TRY(encode(&candidate->component, lowering, encoding, &(struct compromises){ 0 }));
	add_redundant_wakeups(&candidate->component, best);
	return NULL;
}

void candidate_deinit(struct candidate *candidate)
{
	component_deinit(&candidate->component);
}
