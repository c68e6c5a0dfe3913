// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/run_settings.h"

#include <ctype.h>
#include <unistd.h>

/* The kernel clamps a slice to this range. */
#define LEAST_SLICE_NS (100 * NS_PER_US)
#define MOST_SLICE_NS (100 * NS_PER_MS)

static const char *const option_names[] = { "--setting", "--policy", "--nice",
					    "--slice",	 "--cpus",   "--load",
					    "--beside",	 "--before", "--after" };

static struct error *parse_policy(const char *text, int *policy)
{
	static const char *const names[] = { [SCHED_OTHER] = "other",
					     [SCHED_BATCH] = "batch",
					     [SCHED_IDLE] = "idle",
					     [SCHED_FIFO] = "fifo",
					     [SCHED_RR] = "rr" };

	for (*policy = 0; *policy < (int)ARRAY_SIZE(names); ++*policy) {
		if (names[*policy] && strcmp(text, names[*policy]) == 0)
			return NULL;
	}
	return error_new("--policy takes other, batch, idle, fifo or rr, not '%s'", text);
}

static struct error *parse_nice(const char *text, int *nice)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (end == text || *end || value < -20 || value > 19)
		return error_new("--nice takes a whole number from -20 to 19, not '%s'", text);
	*nice = (int)value;
	return NULL;
}

static struct error *parse_slice(const char *text, int64_t *ns)
{
	TRY(parse_time("--slice", text, ns));
	if (*ns < LEAST_SLICE_NS || *ns > MOST_SLICE_NS)
		return error_new("--slice takes a time from 100us to 100ms, not '%s'", text);
	return NULL;
}

static struct error *parse_cpus(const char *text, cpu_set_t *cpus)
{
	long count = MIN(sysconf(_SC_NPROCESSORS_CONF), CPU_SETSIZE);
	char *end = NULL;

	for (const char *next = text; isdigit((unsigned char)*next); next = end + 1) {
		long first = strtol(next, &end, 10), last = first;

		if (*end == '-' && isdigit((unsigned char)end[1]))
			last = strtol(end + 1, &end, 10);
		if (last < first || (*end && *end != ','))
			break;
		if (last >= count)
			return error_new("--cpus names CPU %ld, and this machine's last is %ld",
					 last, count - 1);
		while (first <= last) {
			CPU_SET(first, cpus);
			first++;
		}
		if (!*end)
			return NULL;
	}
	return error_new("--cpus takes a list such as 0-3,8, not '%s'", text);
}

static struct error *parse_loads(const char *text, struct typed_setting *typed)
{
	AUTO_FREE char *copy = must_strdup(text);

	for (char *rest = copy; rest;)
		TRY(parse_real("--load", strsep(&rest, ","), 0.001, 1000,
			       vec_push(&typed->loads, 0)));
	return NULL;
}

struct error *settings_handle_option(typed_settings *typed, int key, const char *value)
{
	unsigned int bit = 1U << (key - OPT_SETTING);
	const char *option = option_names[key - OPT_SETTING];
	struct typed_setting *last;

	if (key == OPT_SETTING || !typed->len)
		vec_push(typed, (struct typed_setting){ 0 });
	last = vec_last(typed);
	if (last->given & bit)
		return error_new("%s is given twice in one setting; open another with --setting",
				 option);
	if (!*value)
		return error_new("%s needs a value", option);
	last->given |= bit;
	switch (key) {
	case OPT_POLICY:
		last->setting.has_policy = true;
		return parse_policy(value, &last->setting.policy);
	case OPT_NICE:
		last->setting.has_nice = true;
		return parse_nice(value, &last->setting.nice);
	case OPT_SLICE:
		return parse_slice(value, &last->setting.slice_ns);
	case OPT_CPUS:
		last->setting.has_cpus = true;
		return parse_cpus(value, &last->setting.cpus);
	case OPT_LOAD:
		return parse_loads(value, last);
	case OPT_BESIDE:
		last->setting.beside = value;
		return NULL;
	case OPT_BEFORE:
		last->setting.before = value;
		return NULL;
	case OPT_AFTER:
		last->setting.after = value;
		return NULL;
	default:
		last->name = value;
		return NULL;
	}
}

static void add_setting(struct experiment *experiment, const struct typed_setting *typed,
			double load)
{
	struct setting *setting = vec_push(&experiment->settings, typed->setting);

	setting->load = load;
	setting->series_name = must_strdup(typed->name ?: "default");
	if (load && !typed->name)
		setting->name = must_printf("load %g", load);
	else if (typed->loads.len > 1)
		setting->name = must_printf("%s, load %g", typed->name, load);
	else
		setting->name = must_strdup(setting->series_name);
}

struct error *settings_expand(typed_settings *typed, struct experiment *experiment)
{
	if (!typed->len)
		vec_push(typed, (struct typed_setting){ 0 });
	vec_each(each, typed) {
		const struct setting *setting = &each->setting;

		if ((setting->has_nice || setting->slice_ns) && setting->policy != SCHED_OTHER &&
		    setting->policy != SCHED_BATCH)
			return error_new("--nice and --slice go only with --policy other or batch");
		if (!each->loads.len)
			add_setting(experiment, each, 0);
		vec_each(load, &each->loads)
			add_setting(experiment, each, *load);
	}
	vec_each(setting, &experiment->settings) {
		for (const struct setting *other = experiment->settings.at; other < setting;
		     other++) {
			if (strcmp(other->name, setting->name) == 0)
				return error_new("two settings are named '%s'", setting->name);
		}
	}
	return NULL;
}

void settings_deinit(typed_settings *typed, struct experiment *experiment)
{
	vec_each(each, typed)
		vec_free(&each->loads);
	vec_free(typed);
	vec_each(setting, &experiment->settings) {
		free(setting->name);
		free(setting->series_name);
	}
	vec_free(&experiment->settings);
}
