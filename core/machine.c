// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/machine.h"

#include <ctype.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"

/* The value of the first line of /proc/cpuinfo with this key, or NULL. */
static char *cpuinfo_value(const char *cpuinfo, const char *key)
{
	AUTO_FREE char *start = must_printf("\n%s", key);
	const char *value = strstr(cpuinfo, start);

	value = value ? strchr(value, ':') : NULL;
	if (!value)
		return NULL;
	value += 1 + strspn(value + 1, " ");
	return must_printf("%.*s", (int)strcspn(value, "\n"), value);
}

/* Virtual machines give many CPUs one name, and arm64 gives none, so the numbers count too. */
static char *cpu_model(void)
{
	static const char *const keys[] = { "model name",      "cpu family", "model\t",
					    "CPU implementer", "CPU part",   "uarch" };
	AUTO_FREE char *cpuinfo = file_read_text("/proc/cpuinfo");
	char *model = must_strdup("");

	for (size_t i = 0; cpuinfo && i < ARRAY_SIZE(keys); i++) {
		AUTO_FREE char *value = cpuinfo_value(cpuinfo, keys[i]);
		char *before = model;

		if (value) {
			model = must_printf("%s%s%s", before, *before ? " / " : "", value);
			free(before);
		}
	}
	return model;
}

char *sched_ext_scheduler(void)
{
	return file_read_text("/sys/kernel/sched_ext/root/ops");
}

void machine_describe(struct machine *machine, const char *source)
{
	long cpus = CLAMP(sysconf(_SC_NPROCESSORS_CONF), 1, TRACE_MAX_CPUS);
	struct utsname system = { 0 };

	uname(&system);
	*machine = (struct machine){
		.source = must_strdup(source),
		.kernel = must_strdup(system.release),
		.arch = must_strdup(system.machine),
		.cpu_model = cpu_model(),
		.scheduler = sched_ext_scheduler(),
		.online_cpus = sysconf(_SC_NPROCESSORS_ONLN),
	};
	for (long cpu = 0; cpu < cpus; cpu++) {
		AUTO_FREE char *path =
			must_printf("/sys/devices/system/cpu/cpu%ld/cpu_capacity", cpu);
		AUTO_FREE char *capacity = file_read_text(path);

		vec_push(&machine->capacities,
			 capacity ? strtoul(capacity, NULL, 10) : CAPACITY_FULL);
	}
}

void machine_list_biggest_cpus(const struct machine *machine, index_vec *cpus)
{
	uint32_t least = UINT32_MAX, most = 0;

	vec_each(capacity, &machine->capacities) {
		least = MIN(least, *capacity);
		most = MAX(most, *capacity);
	}
	vec_each(capacity, &machine->capacities) {
		if (*capacity == most && least < most)
			vec_push(cpus, capacity - machine->capacities.at);
	}
}

index_vec biggest_usable_cpus(void)
{
	CLEANUP(machine_deinit) struct machine here;
	index_vec cpus = { 0 };
	cpu_set_t usable = { 0 };
	size_t kept = 0;

	machine_describe(&here, "");
	machine_list_biggest_cpus(&here, &cpus);
	sched_getaffinity(0, sizeof(usable), &usable);
	vec_each(cpu, &cpus) {
		if (CPU_ISSET(*cpu, &usable))
			cpus.at[kept++] = *cpu;
	}
	cpus.len = kept;
	return cpus;
}

void cpu_list_parse(const char *list, index_vec *cpus)
{
	unsigned long next = 0;

	while (isdigit((unsigned char)*list)) {
		char *end;
		unsigned long first = strtoul(list, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		for (next = MAX(first, next); next <= last && next < TRACE_MAX_CPUS; next++)
			vec_push(cpus, next);
		list = end + (*end == ',');
	}
}

char *cpu_list_format(const index_vec *cpus)
{
	AUTO_FREE bool *is_listed = NEW(bool, TRACE_MAX_CPUS);
	struct text_buffer list;
	const char *separator = "";

	text_buffer_open(&list);
	vec_each(cpu, cpus)
		is_listed[MIN(*cpu, TRACE_MAX_CPUS - 1)] = true;
	for (uint32_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++) {
		if (!is_listed[cpu])
			continue;
		fprintf(list.out, "%s%u", separator, cpu);
		separator = ",";
	}
	return text_buffer_take(&list);
}
