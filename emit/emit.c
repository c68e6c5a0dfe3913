// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/emit.h"

#include "emit/provenance.h"
#include "model/program/build.h"
#include "model/program/neighbours.h"

struct emit_options emit_defaults(void)
{
	return (struct emit_options){ .cost_scale = 1,
				      .max_size = 64000,
				      .what_ifs = { .work = 1, .rate = 1 } };
}

int32_t whole_seconds(int64_t ns)
{
	return MAX((ns + NS_PER_S / 2) / NS_PER_S, 1);
}

static struct error *write_file(struct emitted *emitted, const struct measured_workload *measured,
				const struct emit_options *options, size_t visits)
{
	struct workload *workload = measured->workload;
	const struct dialect *dialect = options->settings.dialect;
	bool is_rtapp = !dialect->has_mechanisms && !dialect->is_simulator;
	struct provenance_source provenance = { &workload->trace.machine, workload->summary.span,
						&options->what_ifs, &workload->hints,
						&emitted->dry_run };
	struct file_settings settings = options->settings;
	struct program *program = &emitted->program;

	settings.provenance = &provenance;
	program_build(program, measured,
		      (struct script_options){ visits, is_rtapp ? TIMER_SLACK_NS : 0,
					       dialect->has_mechanisms, dialect->has_mechanisms,
					       dialect->has_mechanisms },
		      options->exact);
	if (options->neighbours)
		add_neighbours(program, workload,
			       options->exact ? SIZE_MAX : visits * ARRIVALS_PER_VISIT);
	vec_each(task, &program->tasks) {
		uint32_t policy = task->sched.policy;

		task->sched = dialect_sched(dialect, &task->sched);
		task->traced_policy = task->sched.policy != policy && (policy == POLICY_BATCH ||
								       policy == POLICY_IDLE)
					      ? policy
					      : 0;
	}
	dialect->rewrite(program, &settings);
	dry_run(&emitted->dry_run, program, program->cpus,
		span_length(workload->summary.span) / options->what_ifs.rate);
	if (emitted->dry_run.stalled != NONE && !(program->is_exact && !dialect->has_queues))
		return error_new(
			"the %s dialect cannot play group %s: it would wait for good",
			dialect->name,
			program->groups.at[program->tasks.at[emitted->dry_run.stalled].group].name);
	emitted->text = dialect->write(program, &settings);
	return NULL;
}

struct error *emit(struct emitted *emitted, struct workload *workload,
		   const struct emit_options *options)
{
	CLEANUP(measured_workload_deinit) struct measured_workload measured = { 0 };

	*emitted = (struct emitted){ 0 };
	if (options->exact && workload->summary.activations > MOST_EXACT_ACTIVATIONS)
		return error_coded(ERROR_SPAN_UNUSABLE, "the file would take over 1 GB");
	workload->hints.keeps_pools = what_ifs_resize(&options->what_ifs);
	workload->hints.keeps_affinity = options->settings.keep_affinity;
	TRY(workload_find_network(workload));
	TRY(measure_workload(&measured, workload, &options->what_ifs,
			     options->settings.dialect->is_simulator ? 0 : options->cost_scale));
	/* Only the scripts are written anew, and those are short whatever the trace. */
	for (size_t visits = SCRIPT_VISITS;; visits /= 2) {
		TRY(write_file(emitted, &measured, options, visits));
		if (options->exact || visits == 1 || strlen(emitted->text) <= options->max_size)
			return NULL;
		emitted_deinit(emitted);
	}
}

void emitted_deinit(struct emitted *emitted)
{
	free(emitted->text);
	program_deinit(&emitted->program);
	dry_run_deinit(&emitted->dry_run);
	*emitted = (struct emitted){ 0 };
}
