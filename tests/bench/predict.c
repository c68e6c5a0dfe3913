// SPDX-License-Identifier: GPL-2.0-or-later
/* predict TRACE DIALECT: the simulated error of emit's default file, in percent. */
#include <stdio.h>

#include "emit/plan.h"
#include "model/metrics/observation.h"

static struct error *predict(const char *path, const char *dialect)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	CLEANUP(observation_deinit) struct observation original = { 0 };
	CLEANUP(plan_deinit) struct plan plan = { 0 };
	CLEANUP(script_deinit) struct script script = { 0 };
	CLEANUP(simulation_deinit) struct simulation run = { 0 };
	struct plan_options options = plan_defaults();

	TRY(workload_open(&workload, path, WHOLE_TRACE, NULL));
	options.settings.dialect = strcmp(dialect, "1.0") == 0 ? DIALECT_1_0 : DIALECT_UPSTREAM;
	options.settings.duration_s = whole_seconds(span_length(workload.summary.span));
	TRY(plan_init(&plan, &workload, &options));
	plan_assemble(&plan, &script);
	simulation_init(&run, &script, &plan.ctx.machine, span_length(workload.summary.span));
	observe_workload(&original, &workload, workload.summary.span);
	printf("%.1f\n", 100 * profile_distance(&original.profile, &run.profile).mean);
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
