// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/load.h"

#include <math.h>

#include "sim/simulator.h"

/* Whole passes, since their phases may differ. */
static int64_t length_to_play(const struct component *component, const struct program *program)
{
	double pass_ns = MAX(component->pass_ns, 1);
	double affordable_ns =
		ratio(SEARCH_ACTIVATIONS * NS_PER_S, component_waits_per_s(component));
	double passes =
		fmin(affordable_ns, fmax(program->traced_ns, SIMULATED_PASSES * pass_ns)) / pass_ns;

	return llround(pass_ns * (component->plays_once ? 1 : fmax(floor(passes), 1)));
}

double predict_component_loads(struct component *component, const struct program *program,
			       uint32_t cpus)
{
	struct host host = program->host;
	CLEANUP(simulation_deinit) struct simulation simulation = { 0 };
	double sum = 0;

	if (component->is_idle) {
		vec_each(task, &component->tasks)
			task->load = 0;
		return 0;
	}
	host.cpus = cpus;
	simulate_briefly(&simulation, component, 1, &host, length_to_play(component, program));
	for (size_t i = 0; i < component->tasks.len; i++)
		sum += component->tasks.at[i].load = simulation.tasks.at[i].load;
	return sum;
}

/* Components are played apart, since one's pass may be a million times another's. */
double predict_loads(struct program *program, uint32_t cpus)
{
	double sum = 0;

	vec_each(component, &program->components)
		sum += predict_component_loads(component, program, cpus);
	program_each_task(task, program)
		task->load *= fmin(ratio(cpus, sum), 1);
	return fmin(sum, cpus);
}
