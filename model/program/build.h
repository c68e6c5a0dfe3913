// SPDX-License-Identifier: GPL-2.0-or-later
/* From a workload to a program. */
#pragma once

#include "model/program/behaviour.h"

/* What one pass over the trace has found, and what the user wants changed. */
struct measured_workload {
	struct workload *workload;
	const struct what_ifs *what_ifs;
	demand_vec demands;
	struct sizes sizes;
};

/* measured_workload_deinit() is due even after a failure. */
struct error *measure_workload(struct measured_workload *measured, struct workload *workload,
			       const struct what_ifs *what_ifs, double cost_scale);
void measured_workload_deinit(struct measured_workload *measured);

/* Only an exact program reads the trace again. */
void program_build(struct program *program, const struct measured_workload *measured,
		   struct script_options options, bool is_exact);
