// SPDX-License-Identifier: GPL-2.0-or-later
/* predict TRACE DIALECT: the simulated error of emit's default file, in percent. */
#include <stdio.h>

#include "emit/dialects.h"
#include "emit/emit.h"
#include "model/metrics/observation.h"
#include "sim/simulator.h"

static struct error *predict(const char *path, const char *dialect)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	CLEANUP(observation_deinit) struct observation original = { 0 };
	CLEANUP(emitted_deinit) struct emitted emitted = { 0 };
	CLEANUP(simulation_deinit) struct simulation simulation = { 0 };
	const struct program *program = &emitted.lowered.program;
	struct emit_options options = emit_defaults();

	options.settings.dialect = dialect_named(dialect);
	if (!options.settings.dialect)
		return error_new("there is no dialect '%s'", dialect);
	TRY(workload_open(&workload, path, WHOLE_TRACE, NULL));
	options.settings.duration_s = whole_seconds(span_length(workload.summary.span));
	TRY(emit(&emitted, &workload, &options));
	simulate(&simulation, program->components.at, program->components.len, &program->host,
		 program->traced_ns);
	observe_workload(&original, &workload, workload.summary.span);
	printf("%.1f\n", 100 * profile_distance(&original.profile, &simulation.profile).mean);
	return NULL;
}

int main(int argc, char **argv)
{
	struct error *error =
		argc == 3 ? predict(argv[1], argv[2]) : error_new("usage: predict TRACE DIALECT");

	if (!error)
		return 0;
	fprintf(stderr, "%s\n", error->message);
	error_free(error);
	return 1;
}
