// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/c/writer.h"

#include <inttypes.h>

#include "core/machine.h"
#include "emit/c/functions.h"
#include "emit/description.h"
#include "emit/made.h"
#include "reproducer/text.h"

static const char preface[] =
	"/*\n"
	" * A stand-in for a traced program, for testing schedulers. Its threads work, wait and wake\n"
	" * each other as the program's did, and it prints how fast that went:\n"
	" *\n"
	" *     cc -O2 -pthread app.c && ./a.out\n"
	" *\n"
	" * wlsynth wrote it, and claims no rights in it. The workload comes first, after the calls\n"
	" * that it is written in.\n"
	" *\n";

/* That surely fit. */
enum {
	MESSAGES_IN_SOCKET = 200,
	MESSAGES_IN_PIPE = 512
};

/* The kernel's limit. */
enum {
	MOST_SHARES = 1 << 18
};

struct file {
	FILE *out;
	const struct program *program;
	const struct file_settings *settings;
	VEC(struct scope) scopes;
	struct scope end; /* its numbers are the counts */
};

static const char *mechanism_of(const struct file *file, const struct component *component,
				const struct program_channel *channel)
{
	uint32_t receiver = channel->receiver == NONE ? 0 : channel->receiver;
	uint64_t in_flight = 0;

	if (channel->kind == CHANNEL_BIRTH)
		return component->tasks.at[receiver].is_process ? "NEW_PROCESS" : "NEW_THREAD";
	/* All of a loop's requests may come to lie in one channel, and a full one would stop it. */
	vec_each(other, &component->channels)
		in_flight += other->initial;
	if (in_flight > MESSAGES_IN_SOCKET)
		return in_flight > MESSAGES_IN_PIPE ? "FUTEX" : "PIPE";
	switch (file->program->groups.at[component->tasks.at[receiver].group].woken_via) {
	case VIA_SOCKET:
		return "SOCKET";
	case VIA_PIPE:
		return "PIPE";
	case VIA_POLL:
		return channel->capacity ? "PIPE" : "EVENTFD";
	default:
		return component->by_messages ? "PIPE" : "FUTEX";
	}
}

static void print_channels(const struct file *file)
{
	fputs("\n/* Each task's inbox. */\nenum {\n", file->out);
	vec_each(scope, &file->scopes) {
		for (size_t i = 0; i < scope->component->channels.len; i++)
			fprintf(file->out, "\t%s,\n", channel_symbol(scope, i).text);
	}
	fputs("};\n\nstatic const struct channel channels[] = {\n", file->out);
	vec_each(scope, &file->scopes) {
		const struct component *component = scope->component;

		vec_each(channel, &component->channels) {
			fprintf(file->out, "\t[%s] = { .mechanism = %s",
				channel_symbol(scope, channel - component->channels.at).text,
				mechanism_of(file, component, channel));
			if (channel->kind == CHANNEL_BIRTH)
				fprintf(file->out, ", .task = %zu",
					scope->first_task + channel->receiver);
			else if (channel->receiver != NONE &&
				 file->program->groups
					 .at[component->tasks.at[channel->receiver].group]
					 .polls)
				fputs(", .by_epoll = true", file->out);
			if (channel->capacity)
				fprintf(file->out, ", .capacity = %u", channel->capacity);
			if (channel->initial)
				fprintf(file->out, ", .initial = %u", channel->initial);
			if (file->program->unit.loop == LOOP_OPEN &&
			    channel_passes_units(component, channel))
				fputs(", .carries_units = true", file->out);
			fputs(" },\n", file->out);
		}
	}
	fputs("};\n", file->out);
}

static void print_functions(const struct file *file, const struct scope *scope)
{
	vec_each(task, &scope->component->tasks) {
		AUTO_FREE char *description =
			describe_task(file->program, file->settings, scope->component, task);

		print_c_comment(file->out, description);
		print_task_function(file->out, scope, task - scope->component->tasks.at);
	}
}

static void print_sched(FILE *out, const struct sched_params *sched)
{
	bool is_clamped = sched->util_min || sched->util_max < CAPACITY_FULL;

	if (!sched->policy && !sched->priority && !sched->runtime_ns && !is_clamped)
		return;
	fprintf(out,
		",\n\t  .sched = { %u /* %s */, %d, %" PRId64 ", %" PRId64 ", %" PRId64
		", %u, %u }",
		sched->policy, policy_name(sched->policy), sched->priority, sched->runtime_ns,
		sched->deadline_ns, sched->period_ns, sched->util_min,
		is_clamped ? MAX(sched->util_max, 1) : 0);
}

static void print_affinity(FILE *out, const struct task *task)
{
	AUTO_VEC index_vec cpus = { 0 };

	cpu_list_parse(task->affinity, &cpus);
	if (task->sched.policy == POLICY_DEADLINE)
		return;
	vec_each(cpu, &cpus)
		fprintf(out, "%s%u%s", cpu == cpus.at ? ", .cpus = \"" : "", *cpu,
			cpu == vec_last(&cpus) ? "\"" : ",");
}

static void print_task(const struct file *file, const struct scope *scope, size_t number)
{
	const struct task *task = &scope->component->tasks.at[number];
	uint32_t process = file->program->groups.at[task->group].process;
	FILE *out = file->out;

	fputs("\t{ ", out);
	print_c_string(out, scope->names[number].text);
	fprintf(out, ", %s, .threads = %u, .process = %d, .working_set_kb = 0",
		task_symbol(scope, number).text, task->instances,
		process == NONE ? -1 : (int)process);
	if (task->has_own_clocks)
		fputs(", .has_own_clocks = true", out);
	if (task->is_born)
		fputs(", .is_born = true", out);
	if (file->program->groups.at[task->group].cpu_group)
		fprintf(out, ", .cgroup = %u", file->program->groups.at[task->group].cpu_group);
	if (task->delay_ns >= NS_PER_US)
		fprintf(out, ", .delay = %" PRId64, task->delay_ns / NS_PER_US);
	if (scope->component->plays_once || task->plays_once)
		fputs(", .plays_once = true", out);
	if (file->settings->keep_affinity)
		print_affinity(out, task);
	print_sched(out, &task->sched);
	fputs(" },\n", out);
}

static void print_cgroups(FILE *out, const cpu_group_vec *cgroups)
{
	if (!cgroups->len)
		return;
	fputs("\nstatic const struct cgroup cgroups[] = {\n", out);
	vec_each(cgroup, cgroups)
		fprintf(out,
			"\t{ .parent = %u, .shares = %u, .quota = %" PRId64 ", .period = %" PRId64
			" },\n",
			cgroup->parent, CLAMP(cgroup->shares, 2, MOST_SHARES),
			cgroup->quota_ns / NS_PER_US, MIN(cgroup->period_ns, NS_PER_S) / NS_PER_US);
	fputs("};\n", out);
}

static void print_workload(const struct file *file)
{
	const struct program_unit *unit = &file->program->unit;

	fprintf(file->out,
		"\nconst struct workload workload = {\n"
		"\ttasks, channels, .task_count = %zu, .channel_count = %zu, .mutex_count = %zu,\n"
		"\t.seconds = %d, .turn_ns = %d,\n",
		file->end.first_task, file->end.first_channel, file->end.first_mutex,
		file->settings->duration_s, file->settings->calibration.ns_per_loop);
	if (file->program->cpu_groups.len)
		fprintf(file->out, "\t.cgroups = cgroups, .cgroup_count = %zu,\n",
			file->program->cpu_groups.len);
	if (program_marks_units(file->program))
		fprintf(file->out,
			"\t.unit = \"%s\", .traced_per_s = %.2f,\n"
			"\t.is_open_loop = %d, .has_latency = %d, .is_periodic = %d,\n",
			unit->name, unit->per_s, unit->loop == LOOP_OPEN, unit->has_latency,
			unit->is_periodic);
	fputs("};\n", file->out);
}

static void print_opening(const struct file *file, const struct task_name *names)
{
	CLEANUP(json_release) json_object *made = made_record(file->program, file->settings, names);

	fprintf(file->out, "%s * made: ", preface);
	/* With these escaped, no name can end the comment, open another, or hold a trigraph. */
	for (const char *next = json_compact(made); *next; next++) {
		if (*next == '/' || *next == '?')
			fprintf(file->out, "\\u%04x", *next);
		else
			fputc(*next, file->out);
	}
	fputs("\n */\n#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n", file->out);
}

char *write_c(const struct program *program, const struct file_settings *settings)
{
	AUTO_FREE struct task_name *names = name_tasks(program, settings);
	char *text = NULL;
	size_t size;
	struct file file = { .out = open_memstream(&text, &size),
			     .program = program,
			     .settings = settings };

	if (!file.out)
		return NULL;
	vec_each(component, &program->components) {
		file.end.component = component;
		file.end.names = names + file.end.first_task;
		vec_push(&file.scopes, file.end);
		file.end.first_task += component->tasks.len;
		file.end.first_channel += component->channels.len;
		file.end.first_mutex += component->mutexes;
	}
	print_opening(&file, names);
	fputs(reproducer_interface, file.out);
	print_channels(&file);
	vec_each(scope, &file.scopes)
		print_functions(&file, scope);
	fputs("\nstatic const struct task tasks[] = {\n", file.out);
	vec_each(scope, &file.scopes) {
		for (size_t i = 0; i < scope->component->tasks.len; i++)
			print_task(&file, scope, i);
	}
	fputs("};\n", file.out);
	print_cgroups(file.out, &program->cpu_groups);
	print_workload(&file);
	fputs(reproducer_runtime, file.out);
	vec_free(&file.scopes);
	fclose(file.out);
	return text;
}
