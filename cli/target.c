// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/target.h"

#include <errno.h>

#include "core/machine.h"
#include "replay/rtapp_program.h"

static bool is_this_cpu(const struct machine *traced)
{
	CLEANUP(machine_deinit) struct machine here;

	machine_describe(&here, "");
	return *here.cpu_model && strcmp(here.cpu_model, traced->cpu_model) == 0;
}

struct error *settle_target(const struct target_wishes *wishes, const struct workload *workload,
			    struct plan_options *options, const struct notifier *notifier)
{
	enum dialect installed = DIALECT_1_0;
	double busy_cpus = ratio(workload->summary.run_ns, span_length(workload->summary.span));
	struct error *error;
	bool found;

	if (!options->settings.duration_s)
		options->settings.duration_s = whole_seconds(span_length(workload->summary.span));
	if (!wishes->auto_dialect && !wishes->auto_calibration)
		return NULL;
	error = rtapp_find_dialect(target_program(wishes), &installed);
	found = !error;
	if (error && (wishes->program || wishes->plays_here || error->errnum != ENOENT))
		return error;
	error_free(error);
	if (wishes->auto_dialect)
		options->settings.dialect = installed;
	if (!wishes->auto_calibration)
		return NULL;
	if (found && (wishes->plays_here || is_this_cpu(&workload->trace.machine))) {
		notify(notifier, NOTICE_PROGRESS, "timing rt-app");
		error = rtapp_calibrate(target_program(wishes), busy_cpus,
					&options->settings.calibration)
				?: rtapp_time_costs(target_program(wishes), &options->cost_scale);
		notify(notifier, NOTICE_PROGRESS, "%s", "");
		return error;
	}
	notify(notifier, NOTICE_NOTE,
	       "%s, so rt-app will time itself at every start; to do the same work in each run, as comparing kernels needs, pass the pLoad that it prints to --calibration",
	       found ? "this machine lacks the traced CPU model" : "rt-app is not installed");
	return NULL;
}
