// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/replay_checks.h"

#include <math.h>

/* A brief timing of the loop repeats to within this ratio on a steady machine. */
static const double STEADY_RATIO = 1.15;

enum machine_state {
	MACHINE_UNKNOWN,
	MACHINE_LOADED,
	MACHINE_UNSTEADY,
	MACHINE_MISCALIBRATED,
	MACHINE_QUIET,
};

static const struct {
	const char *name, *meaning;
} states[] = {
	[MACHINE_UNKNOWN] = { "unknown", "the machine's load could not be read" },
	[MACHINE_LOADED] = { "loaded",
			     "a bad moment: the machine was busy, so verify again when it is idle" },
	[MACHINE_UNSTEADY] = { "unsteady",
			       "a bad moment: the CPU's speed changed, so verify again" },
	[MACHINE_MISCALIBRATED] = { "miscalibrated",
				    "the file's calibration is not this CPU's present speed, which changes the length of every burst unless the file was tuned" },
	[MACHINE_QUIET] = { "quiet", "nothing disturbed the replay, so the error should repeat" },
};

static enum machine_state judge(const struct conditions *conditions)
{
	double fastest = fmin(conditions->before_ns, conditions->after_ns);
	double slowest = fmax(conditions->before_ns, conditions->after_ns);

	if (conditions->is_loaded)
		return MACHINE_LOADED;
	if (ratio(slowest, fastest) > STEADY_RATIO)
		return MACHINE_UNSTEADY;
	if (fastest && (ratio(fastest, conditions->assumed_ns) > STEADY_RATIO ||
			ratio(conditions->assumed_ns, slowest) > STEADY_RATIO))
		return MACHINE_MISCALIBRATED;
	return conditions->has_load ? MACHINE_QUIET : MACHINE_UNKNOWN;
}

void replay_checks_text(FILE *out, const struct replay_checks *checks)
{
	const struct conditions *conditions = &checks->conditions;

	if (conditions->has_load)
		fprintf(out, "other tasks took %.2f CPUs meanwhile, and a hypervisor %.2f\n",
			conditions->foreign_cpus, conditions->stolen_cpus);
	if (conditions->before_ns && conditions->after_ns) {
		fprintf(out, "rt-app's loop took %.1f ns before and %.1f ns after",
			conditions->before_ns, conditions->after_ns);
		if (conditions->assumed_ns)
			fprintf(out, "; the file assumes %.3g ns", conditions->assumed_ns);
		fputc('\n', out);
	}
	fprintf(out, "%s\n", states[judge(conditions)].meaning);
	vec_each(herd, &checks->herds)
		fprintf(out,
			"herd: %u threads of %s wake within %g ms in the replay, against %u in the original; its latencies are not the program's, whatever the error\n",
			herd->replay, herd->group ?: "all groups", herd->interval_ns / 1e6,
			herd->original);
}

static void add_if_known(json_object *object, const char *key, double value, bool is_known)
{
	if (is_known)
		json_add_real(object, key, value);
	else
		json_add(object, key, NULL);
}

static void add_conditions(json_object *object, const struct conditions *conditions)
{
	json_object *loop;

	json_add_text(object, "state", states[judge(conditions)].name);
	add_if_known(object, "foreign_cpus", conditions->foreign_cpus, conditions->has_load);
	add_if_known(object, "stolen_cpus", conditions->stolen_cpus, conditions->has_load);
	loop = json_add_object(object, "loop_ns");
	add_if_known(loop, "file", conditions->assumed_ns, conditions->assumed_ns);
	add_if_known(loop, "before", conditions->before_ns, conditions->before_ns);
	add_if_known(loop, "after", conditions->after_ns, conditions->after_ns);
}

void replay_checks_add_json(json_object *root, const struct replay_checks *checks)
{
	json_object *herds = json_add_array(root, "herds");

	vec_each(herd, &checks->herds) {
		json_object *object = json_add_object(herds, NULL);

		json_add(object, "group", herd->group ? json_object_new_string(herd->group) : NULL);
		json_add_int(object, "within_ns", herd->interval_ns);
		json_add_int(object, "a", herd->original);
		json_add_int(object, "b", herd->replay);
	}
	add_conditions(json_add_object(root, "machine"), &checks->conditions);
}
