// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/cost/overhead.h"

#include <math.h>
#include <sys/resource.h>

#include "core/file.h"
#include "core/table.h"
#include "core/text.h"
#include "tracer/cost/sampler.h"

#define DRAIN_PERIOD_NS (40 * NS_PER_MS)

/* Fewer samples than these say nothing of a process, or of a program's split. */
enum {
	PROCESS_SAMPLES = 10,
	PROGRAM_SAMPLES = 5
};

typedef VEC(uint64_t) count_vec;

struct process_tally {
	uint32_t pid;
	char name[16];
	uint64_t samples;
	count_vec by_program;
	UT_hash_handle hh;
};

struct tallies {
	const struct program_list *list;
	struct process_tally *processes;
	count_vec by_program;
};

static void tallies_deinit(struct tallies *tallies)
{
	table_take_each(process, tallies->processes) {
		vec_free(&process->by_program);
		free(process);
	}
	vec_free(&tallies->by_program);
}

/* The name is read at first sight, since the process may be gone by the end. */
static struct process_tally *find_process(struct tallies *tallies, uint32_t pid)
{
	struct process_tally *process;

	HASH_FIND(hh, tallies->processes, &pid, sizeof(pid), process);
	if (!process) {
		AUTO_FREE char *path = must_printf("/proc/%u/comm", pid);
		AUTO_FREE char *name = file_read_text(path);

		process = NEW(struct process_tally, 1);
		process->pid = pid;
		text_printable(process->name, sizeof(process->name), name ?: "(exited)");
		HASH_ADD(hh, tallies->processes, pid, sizeof(pid), process);
	}
	return process;
}

static void count_in(count_vec *counts, uint32_t index)
{
	vec_extend(counts, index + 1);
	counts->at[index]++;
}

/* A sample in a helper belongs to the program that called it, so the whole stack is searched. */
static void on_sample(void *context, uint32_t pid, const uint64_t *frames, size_t count)
{
	struct tallies *tallies = context;
	struct process_tally *process = find_process(tallies, pid);
	uint32_t program = NONE;

	process->samples++;
	for (size_t i = 0; i < count && program == NONE; i++)
		program = program_at(tallies->list, frames[i]);
	if (program == NONE)
		return;
	count_in(&process->by_program, program);
	count_in(&tallies->by_program, program);
}

static const char *why_unavailable(const struct loaded_program *program, uint64_t samples,
				   bool by_cycles)
{
	double expected = (double)program->run_ns * SAMPLES_PER_S / NS_PER_S;

	if (!program->runs)
		return NULL;
	if (!program->located)
		return "the kernel does not tell where its code is";
	if (samples >= PROGRAM_SAMPLES && (by_cycles || samples >= expected / 4))
		return NULL;
	if (by_cycles || expected < 4 * PROGRAM_SAMPLES)
		return "it ran too little to be sampled";
	return "cpu-clock missed it, as it does whatever runs with interrupts off";
}

static int busiest_first(const void *left, const void *right)
{
	const struct process_overhead *a = left, *b = right;

	return COMPARE(b->cpu_ns, a->cpu_ns) ?: COMPARE(a->pid, b->pid);
}

/* The samples say who ran a program; the kernel's own timing says for how long in all. */
static void share_out(struct overhead *overhead, struct tallies *tallies)
{
	size_t programs = overhead->list.programs.len;

	for (struct process_tally *tally = tallies->processes; tally; tally = tally->hh.next) {
		struct process_overhead *process;

		if (!tally->pid || tally->samples < PROCESS_SAMPLES)
			continue;
		process = vec_push(&overhead->processes,
				   { .pid = tally->pid,
				     .cpu_ns = (double)tally->samples * NS_PER_S / SAMPLES_PER_S,
				     .shares = NEW(double, programs) });
		memcpy(process->name, tally->name, sizeof(process->name));
		for (size_t i = 0; i < tally->by_program.len; i++) {
			double run_ns = overhead->list.programs.at[i].run_ns *
					ratio(tally->by_program.at[i], tallies->by_program.at[i]);

			process->shares[i] = fmin(run_ns / process->cpu_ns, 1);
		}
	}
	vec_sort(&overhead->processes, busiest_first);
}

static void sum_up(struct overhead *overhead, struct tallies *tallies)
{
	size_t programs = overhead->list.programs.len;

	vec_extend(&tallies->by_program, programs);
	share_out(overhead, tallies);
	overhead->programs = NEW(struct program_overhead, programs);
	for (size_t i = 0; i < programs; i++) {
		AUTO_VEC VEC(double) shares = { 0 };

		vec_each(process, &overhead->processes)
			vec_push(&shares, process->shares[i]);
		overhead->programs[i].unavailable =
			why_unavailable(&overhead->list.programs.at[i], tallies->by_program.at[i],
					overhead->by_cycles);
		overhead->programs[i].shares = statistics_of(shares.at, shares.len);
	}
}

/* Each program and each CPU takes a descriptor. */
static void allow_all_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct error *overhead_measure(struct overhead *overhead, int64_t duration_ns,
			       const volatile sig_atomic_t *stop)
{
	CLEANUP(tallies_deinit) struct tallies tallies = { .list = &overhead->list };
	CLEANUP(sampler_deinit) struct sampler sampler = { .map_fd = -1 };
	int64_t start_ns;

	*overhead = (struct overhead){ 0 };
	allow_all_descriptors();
	TRY(program_list_init(&overhead->list));
	TRY(sampler_init(&sampler, on_sample, &tallies));
	program_list_restart(&overhead->list);
	start_ns = monotonic_ns();
	do {
		nanosleep(&(struct timespec){ .tv_nsec = MIN(duration_ns - overhead->duration_ns,
							     DRAIN_PERIOD_NS) },
			  NULL);
		TRY(program_list_extend(&overhead->list));
		sampler_drain(&sampler);
		overhead->duration_ns = monotonic_ns() - start_ns;
	} while (overhead->duration_ns < duration_ns && !*stop);
	program_list_read_counters(&overhead->list);
	overhead->by_cycles = sampler.by_cycles;
	overhead->lost_samples = sampler.lost;
	sum_up(overhead, &tallies);
	return NULL;
}

void overhead_deinit(struct overhead *overhead)
{
	vec_each(process, &overhead->processes)
		free(process->shares);
	vec_free(&overhead->processes);
	free(overhead->programs);
	program_list_deinit(&overhead->list);
}
