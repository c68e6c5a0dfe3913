// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/run_settings.h"

#include "replay/setting_file.h"

static const char *const option_names[] = { "--setting", "--policy", "--nice",	   "--slice",
					    "--cpus",	 "--load",   "--beside",   "--before",
					    "--after",	 "--quota",  "--settings", "--group" };

static unsigned int option_bit(int key)
{
	return 1U << (key - OPT_SETTING);
}

static struct error *parse_slice(struct thread_params *params, const char *text)
{
	params->has_slice = true;
	TRY(parse_time("--slice", text, &params->slice_ns));
	if (params->slice_ns < LEAST_SLICE_NS || params->slice_ns > MOST_SLICE_NS)
		return error_new("--slice takes a time from 100us to 100ms, not '%s'", text);
	return NULL;
}

static struct error *parse_quota(const char *text, double *cpus)
{
	TRY(parse_percent("--quota", text, 100.0 * CPU_SETSIZE, cpus));
	*cpus /= 100;
	return *cpus < 0.01 ? error_new("--quota takes 1 percent of a CPU or more, not '%s'", text)
			    : NULL;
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
	const char *option = option_names[key - OPT_SETTING];
	struct typed_setting *last;
	struct thread_params *params;

	if (key == OPT_SETTING || !typed->len)
		vec_push(typed, (struct typed_setting){ 0 });
	last = vec_last(typed);
	if (last->given & option_bit(key))
		return error_new("%s is given twice in one setting; open another with --setting",
				 option);
	if (!*value)
		return error_new("%s needs a value", option);
	last->given |= key == OPT_GROUP ? 0 : option_bit(key);
	last->group = key == OPT_GROUP ? value : last->group;
	params = last->group ? setting_group(&last->setting, last->group) : &last->setting.all;
	switch (key) {
	case OPT_GROUP:
		last->given &= ~(option_bit(OPT_POLICY) | option_bit(OPT_NICE) |
				 option_bit(OPT_SLICE) | option_bit(OPT_CPUS));
		return params_name_any(params)
			       ? error_new("--group %s is given twice in one setting", value)
			       : NULL;
	case OPT_POLICY:
		return params_parse_policy(params, option, value);
	case OPT_NICE:
		return params_parse_nice(params, option, value);
	case OPT_SLICE:
		return parse_slice(params, value);
	case OPT_CPUS:
		return params_parse_cpus(params, option, value);
	case OPT_QUOTA:
		return parse_quota(value, &last->setting.quota);
	case OPT_SETTINGS:
		last->file = value;
		return NULL;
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

	vec_unshare(&setting->groups);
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
		TRY(setting_check(&each->setting));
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

struct error *settings_read_files(typed_settings *typed, struct experiment *experiment)
{
	struct setting *setting = experiment->settings.at;

	vec_each(each, typed) {
		CLEANUP(setting_deinit) struct setting both = { 0 };

		if (each->file)
			TRY(setting_file_read(&both, each->file));
		setting_merge(&both, &each->setting);
		TRY(setting_check(&both));
		for (size_t i = 0; i < MAX(each->loads.len, 1); i++)
			setting_merge(setting++, &both);
	}
	return NULL;
}

void settings_deinit(typed_settings *typed, struct experiment *experiment)
{
	vec_each(each, typed) {
		vec_free(&each->loads);
		setting_deinit(&each->setting);
	}
	vec_free(typed);
	vec_each(setting, &experiment->settings)
		setting_deinit(setting);
	vec_free(&experiment->settings);
}
