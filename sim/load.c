// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/load.h"

#include <math.h>

#include "sim/simulator.h"

static double predict_component(struct component *component, const struct host *host,
				int64_t traced_ns)
{
	CLEANUP(simulation_deinit) struct simulation simulation = { 0 };
	double sum = 0;

	if (component->is_idle)
		return 0;
	simulate(&simulation, component, 1, host,
		 (int64_t)fmin(
			 ratio(SEARCH_ACTIVATIONS * NS_PER_S, component_waits_per_s(component)),
			 traced_ns));
	for (size_t i = 0; i < component->tasks.len; i++)
		sum += component->tasks.at[i].load = simulation.tasks.at[i].load;
	return sum;
}

/* Components are played apart, since one's pass may be a million times another's. */
double predict_loads(struct program *program, uint32_t cpus)
{
	struct host host = program->host;
	double sum = 0;

	host.cpus = cpus;
	vec_each(component, &program->components)
		sum += predict_component(component, &host, program->traced_ns);
	program_each_task(task, program)
		task->load *= fmin(ratio(cpus, sum), 1);
	return fmin(sum, cpus);
}
