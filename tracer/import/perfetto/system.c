// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/perfetto/system.h"

static void list_thread(struct event_log *log, uint32_t tid, uint32_t tgid, bool has_parent,
			bool kernel_thread)
{
	if (tid >= IMPORT_MAX_TID || tgid >= IMPORT_MAX_TID)
		return;
	vec_extend(&log->listed, tid + 1);
	log->listed.at[tid] = (struct listed_thread){ tgid, has_parent, kernel_thread };
	log->has_tgids = true;
}

void read_process_tree(const Recorded__ProcessTree *tree, struct event_log *log)
{
	for (size_t i = 0; i < tree->n_threads; i++)
		list_thread(log, tree->threads[i]->tid, tree->threads[i]->tgid, false, false);
	for (size_t i = 0; i < tree->n_processes; i++) {
		const Recorded__ProcessTree__Process *process = tree->processes[i];

		list_thread(log, process->pid, process->pid,
			    process->is_kthread || process->ppid > 0,
			    process->is_kthread || process->ppid == KTHREADD_PID);
	}
}

void read_system_info(const Recorded__SystemInfo *info, struct event_log *log)
{
	struct machine *machine = &log->machine;

	machine->online_cpus = MAX(machine->online_cpus, MIN(info->num_cpus, TRACE_MAX_CPUS));
	if (info->utsname) {
		event_log_keep_text(info->utsname->release, &machine->kernel);
		event_log_keep_text(info->utsname->machine, &machine->arch);
	}
}

void read_cpu_info(const Recorded__CpuInfo *info, struct event_log *log)
{
	struct machine *machine = &log->machine;
	size_t count = MIN(info->n_cpus, TRACE_MAX_CPUS);
	uint64_t biggest = 0;

	machine->online_cpus = MAX(machine->online_cpus, count);
	for (size_t i = 0; i < count; i++) {
		struct event_log_cpu *cpu = event_log_cpu(log, i);

		for (size_t k = 0; k < info->cpus[i]->n_frequencies; k++)
			cpu->top_frequency = MAX(cpu->top_frequency, info->cpus[i]->frequencies[k]);
		log->top_frequency = MAX(log->top_frequency, cpu->top_frequency);
		biggest = MAX(biggest, info->cpus[i]->capacity);
	}
	machine->capacities.len = 0;
	for (size_t i = 0; biggest && i < count; i++)
		vec_push(&machine->capacities,
			 MAX((info->cpus[i]->capacity ?: biggest) * CAPACITY_FULL / biggest, 1));
}
