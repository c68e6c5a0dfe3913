// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/target.h"

#include <errno.h>
#include <math.h>

#include "core/machine.h"
#include "emit/c/timing.h"
#include "emit/rtapp/global.h"
#include "replay/rtapp_features.h"

/* Of the sleep by which a block's cost is timed. */
enum {
	TIMED_SLEEP_US = 450
};

static bool is_this_cpu(const struct machine *traced)
{
	CLEANUP(machine_deinit) struct machine here;

	machine_describe(&here, "");
	return *here.cpu_model && strcmp(here.cpu_model, traced->cpu_model) == 0;
}

/* Work is scaled to the biggest CPU, so the loop has to be timed on one. */
static uint32_t first_biggest_cpu(const struct machine *machine)
{
	AUTO_VEC index_vec cpus = { 0 };

	machine_list_biggest_cpus(machine, &cpus);
	return cpus.len ? cpus.at[0] : 0;
}

static bool has_little_cpus(const struct machine *machine)
{
	AUTO_VEC index_vec cpus = { 0 };

	machine_list_biggest_cpus(machine, &cpus);
	return cpus.len;
}

static json_object *probe_section(void)
{
	return global_section(poorest_rtapp_dialect(), &(struct calibration){ .ns_per_loop = 1 },
			      -1);
}

static struct error *find_dialect(const char *program, struct dialect *dialect)
{
	CLEANUP(json_release) json_object *global = probe_section();
	struct rtapp_features features;

	*dialect = *poorest_rtapp_dialect();
	TRY(rtapp_find_features(&(struct rtapp_probe){ .program = program, .global = global },
				&features));
	*dialect = (struct dialect){ .has_queues = features.has_semaphores,
				     .has_batch_and_idle = features.has_batch,
				     .has_clamps = features.has_clamps,
				     .numbers_threads = features.numbers_threads,
				     .opens_logs = features.opens_logs,
				     .lacks_shared_signals = features.hangs_on_shared_signal };
	dialect_complete_for_rtapp(dialect);
	return NULL;
}

/* A calibration that was given stays, and the file's amounts of work make up for it. */
static struct error *time_rtapp(const char *program, double busy_cpus, struct emit_options *options)
{
	CLEANUP(json_release) json_object *global = probe_section();
	AUTO_VEC index_vec cpus = biggest_usable_cpus();
	const struct rtapp_probe probe = { program, global, cpus };
	const int64_t gap_ns = TIMED_SLEEP_US * NS_PER_US + TIMER_SLACK_NS;
	struct calibration *calibration = &options->settings.calibration;
	double sleep_ns = 0;

	TRY(rtapp_time_loop(&probe, busy_cpus, &calibration->true_ns_per_loop));
	TRY(rtapp_time_sleep(&probe, TIMED_SLEEP_US, &sleep_ns));
	calibration->ns_per_loop =
		calibration->ns_per_loop ?: MAX(lround(calibration->true_ns_per_loop), 1);
	options->cost_scale = CLAMP(ON_CPU_SHARE * sleep_ns / block_cost_ns(gap_ns), 0.1, 10);
	return NULL;
}

struct error *settle_target(const struct target_wishes *wishes, const struct workload *workload,
			    struct emit_options *options, const struct notifier *notifier)
{
	struct file_settings *settings = &options->settings;
	double busy_cpus = ratio(workload->summary.run_ns, span_length(workload->summary.span));
	bool wants_timing = wishes->auto_calibration || wishes->tune, found;
	struct error *error;

	if (wishes->tune && !wishes->auto_calibration && !settings->calibration.ns_per_loop)
		return error_new(
			"--tune needs a fixed amount of work; give --calibration a number, or leave it out");
	if (wishes->tune && settings->dialect && settings->dialect->has_mechanisms)
		return error_new("--tune times rt-app, which a C file does not need; leave it out");
	settings->duration_s = settings->duration_s
				       ?: whole_seconds(trace_stands_for_ns(
						  &workload->trace, workload->summary.span));
	if (wishes->auto_calibration)
		settings->calibration.cpu = first_biggest_cpu(&workload->trace.machine);
	if (wishes->auto_calibration && settings->dialect && settings->dialect->has_mechanisms &&
	    is_this_cpu(&workload->trace.machine) && !has_little_cpus(&workload->trace.machine))
		c_calibrate(&settings->calibration);
	if (settings->dialect &&
	    (!wants_timing || (settings->dialect->plays_elsewhere && !wishes->tune)))
		return NULL;
	error = find_dialect(target_program(wishes), &options->installed);
	found = !error;
	if (error && (wishes->program || wishes->plays_here || error->errnum != ENOENT))
		return error;
	error_free(error);
	settings->dialect = settings->dialect ?: &options->installed;
	if (!wants_timing)
		return NULL;
	if (!found || !(wishes->plays_here || is_this_cpu(&workload->trace.machine))) {
		notify(notifier, NOTICE_NOTE,
		       "%s, so the file is calibrated where it is played: by 'wlsynth run' once, and by a bare rt-app at every start",
		       found ? "this machine lacks the traced CPU model"
			     : "rt-app is not installed");
		return NULL;
	}
	notify(notifier, NOTICE_PROGRESS, "timing rt-app");
	error = time_rtapp(target_program(wishes), busy_cpus, options);
	notify(notifier, NOTICE_PROGRESS, "%s", "");
	if (!error && wishes->tune)
		notify(notifier, NOTICE_NOTE,
		       "tuned for %s: its loop takes %.1f ns here, and the work is corrected from a calibration of %d",
		       target_program(wishes), settings->calibration.true_ns_per_loop,
		       settings->calibration.ns_per_loop);
	return error;
}
