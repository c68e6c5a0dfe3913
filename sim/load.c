// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/load.h"

#include <math.h>

#include "sim/simulator.h"

double predict_component_loads(struct component *component, const struct program *program,
			       uint32_t cpus)
{
	struct host host = program->host;
	CLEANUP(simulation_deinit) struct simulation simulation = { 0 };
	double sum = 0;

	if (component->is_idle)
		return 0;
	host.cpus = cpus;
	simulate(&simulation, component, 1, &host,
		 (int64_t)fmin(
			 ratio(SEARCH_ACTIVATIONS * NS_PER_S, component_waits_per_s(component)),
			 program->traced_ns));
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
