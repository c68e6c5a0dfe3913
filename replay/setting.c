// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/setting.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

#include "core/machine.h"
#include "core/text.h"

static const char *const policy_names[] = { [SCHED_OTHER] = "other",
					    [SCHED_BATCH] = "batch",
					    [SCHED_IDLE] = "idle",
					    [SCHED_FIFO] = "fifo",
					    [SCHED_RR] = "rr" };

void setting_deinit(struct setting *setting)
{
	free(setting->name);
	free(setting->series_name);
	vec_free(&setting->groups);
}

struct thread_params *setting_group(struct setting *setting, const char *name)
{
	struct group_params added = { 0 };
	size_t place = 0;

	snprintf(added.name, sizeof(added.name), "%s", name);
	vec_each(group, &setting->groups) {
		if (strcmp(group->name, added.name) == 0)
			return &group->params;
		place += strlen(group->name) <= strlen(added.name);
	}
	vec_push(&setting->groups, added);
	for (size_t i = setting->groups.len - 1; i > place; i--)
		SWAP(setting->groups.at[i], setting->groups.at[i - 1]);
	return &setting->groups.at[place].params;
}

void setting_merge(struct setting *into, const struct setting *more)
{
	params_merge(&into->all, &more->all);
	vec_each(group, &more->groups)
		params_merge(setting_group(into, group->name), &group->params);
}

bool setting_is_realtime(const struct setting *setting)
{
	bool is_realtime = params_are_realtime(&setting->all);

	vec_each(group, &setting->groups)
		is_realtime |= params_are_realtime(&group->params);
	return is_realtime;
}

static struct error *check_params(const struct thread_params *own, const struct thread_params *all)
{
	const struct thread_params *decider = own->has_policy ? own : all;

	if ((own->has_nice || own->has_slice) && decider->has_policy &&
	    !policy_is_fair(decider->policy))
		return error_new("a nice value and a slice go only with the policy other or batch");
	return NULL;
}

struct error *setting_check(const struct setting *setting)
{
	vec_each(group, &setting->groups) {
		if (!params_name_any(&group->params))
			return error_new("nothing is set for the group '%s'", group->name);
		TRY(check_params(&group->params, &setting->all));
	}
	if (setting->quota && params_are_realtime(&setting->all))
		return error_new("a quota does not hold real-time threads");
	return check_params(&setting->all, &setting->all);
}

const char *policy_option_name(int policy)
{
	return policy < (int)ARRAY_SIZE(policy_names) ? policy_names[policy] : NULL;
}

struct error *params_parse_policy(struct thread_params *params, const char *what, const char *text)
{
	params->has_policy = true;
	for (params->policy = 0; params->policy < (int)ARRAY_SIZE(policy_names); params->policy++) {
		if (policy_names[params->policy] && strcmp(text, policy_names[params->policy]) == 0)
			return NULL;
	}
	return error_new("%s takes other, batch, idle, fifo or rr, not '%s'", what, text);
}

struct error *params_parse_nice(struct thread_params *params, const char *what, const char *text)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (end == text || *end || value < -20 || value > 19)
		return error_new("%s takes a whole number from -20 to 19, not '%s'", what, text);
	params->has_nice = true;
	params->nice = (int)value;
	return NULL;
}

struct error *params_parse_cpus(struct thread_params *params, const char *what, const char *text)
{
	long count = MIN(sysconf(_SC_NPROCESSORS_CONF), CPU_SETSIZE);
	char *end = NULL;

	params->has_cpus = true;
	CPU_ZERO(&params->cpus);
	for (const char *next = text; isdigit((unsigned char)*next); next = end + 1) {
		long first = strtol(next, &end, 10), last = first;

		if (*end == '-' && isdigit((unsigned char)end[1]))
			last = strtol(end + 1, &end, 10);
		if (last < first || (*end && *end != ','))
			break;
		if (last >= count)
			return error_new("%s names CPU %ld, and this machine's last is %ld", what,
					 last, count - 1);
		for (; first <= last; first++)
			CPU_SET(first, &params->cpus);
		if (!*end)
			return NULL;
	}
	return error_new("%s takes a list such as 0-3,8, not '%s'", what, text);
}

char *params_format_cpus(const struct thread_params *params)
{
	AUTO_VEC index_vec cpus = { 0 };

	for (uint32_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &params->cpus))
			vec_push(&cpus, cpu);
	}
	return cpu_list_format(&cpus);
}

void params_print_commands(FILE *out, const char *indent, const struct thread_params *params,
			   const char *tid)
{
	AUTO_FREE char *cpus = params_format_cpus(params),
		       *slice = must_printf(" --sched-runtime %" PRId64, params->slice_ns);

	if (params->has_policy || params->has_slice)
		fprintf(out, "%schrt --%s%s -p %d %s\n", indent,
			policy_option_name(params->has_policy ? params->policy : SCHED_OTHER)
				?: "ext",
			params->has_slice ? slice : "",
			params_are_realtime(params) ? MAX(params->priority, 1) : 0, tid);
	if (params->has_nice)
		fprintf(out, "%srenice --priority %d -p %s\n", indent, params->nice, tid);
	if (params->has_cpus)
		fprintf(out, "%staskset --cpu-list -p %s %s\n", indent, cpus, tid);
}
