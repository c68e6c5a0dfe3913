// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/neighbours.h"

#include <stdio.h>

#include "core/machine.h"
#include "core/priority.h"
#include "core/text.h"

/* From a wake-up to the next block, as far as the intervals show it. */
struct activation_seen {
	int64_t start_ns, work_ns;
};

struct neighbour {
	const struct cpu_interval *first, *end; /* its intervals, in order */
	int64_t work_ns;
};

struct collector {
	struct span span;
	VEC(struct cpu_interval) intervals; /* times count from the span's start */
};

/* A CPU's interrupts are played by a thread that nothing preempts. */
static void collect(void *context, const struct cpu_interval *interval)
{
	struct collector *collector = context;
	struct span span = collector->span;
	struct cpu_interval own = *interval;

	if (interval->kind == INTERVAL_INTERRUPT)
		own = (struct cpu_interval){ interval->span, interval->cpu, interval->cpu,
					     interval->kind, .name = "interrupts" };
	else if (interval->kind != INTERVAL_NEIGHBOUR || interval->is_tracer)
		return;
	own.span = (struct span){ MAX(interval->span.from_ns, span.from_ns) - span.from_ns,
				  MIN(interval->span.to_ns, span.to_ns) - span.from_ns };
	if (span_length(own.span) > 0 && collector->intervals.len < MOST_NEIGHBOUR_INTERVALS)
		vec_push(&collector->intervals, own);
}

/* Tasks that the tracer could not see all have tid 0; their CPUs tell them apart. */
static int compare_owners(const struct cpu_interval *a, const struct cpu_interval *b)
{
	return COMPARE(a->kind, b->kind) ?: COMPARE(a->thread, b->thread) ?: strcmp(a->name, b->name) ?: a->thread ? 0 : COMPARE(a->cpu, b->cpu);
}

static int compare_intervals(const void *left, const void *right)
{
	const struct cpu_interval *a = left, *b = right;

	return compare_owners(a, b) ?: COMPARE(a->span.from_ns, b->span.from_ns) ?: COMPARE(a->span.to_ns, b->span.to_ns);
}

static int compare_neighbours(const void *left, const void *right)
{
	const struct neighbour *a = left, *b = right;

	return COMPARE(b->work_ns, a->work_ns) ?: COMPARE(a->first, b->first);
}

static int compare_work(const void *left, const void *right)
{
	const struct activation_seen *a = left, *b = right;

	return COMPARE(b->work_ns, a->work_ns) ?: COMPARE(a->start_ns, b->start_ns);
}

static int compare_starts(const void *left, const void *right)
{
	const struct activation_seen *a = left, *b = right;

	return COMPARE(a->start_ns, b->start_ns) ?: COMPARE(a->work_ns, b->work_ns);
}

/* It was hardly ever seen to block, and was there from about the start to about the end. */
static bool is_always_runnable(const struct neighbour *neighbour, int64_t length_ns)
{
	size_t blocks = 0;

	for (const struct cpu_interval *interval = neighbour->first; interval < neighbour->end;
	     interval++)
		blocks += !interval->still_runnable;
	return blocks <= BUSY_NEIGHBOUR_BLOCKS * (neighbour->end - neighbour->first) &&
	       neighbour->end[-1].span.to_ns - neighbour->first->span.from_ns > length_ns / 2;
}

/* Keeps the `most` longest activations, each at its traced time. */
static void write_steps(step_vec *steps, const struct neighbour *neighbour, size_t most,
			int64_t length_ns)
{
	AUTO_VEC VEC(struct activation_seen) activations = { 0 };
	int64_t clock_ns = 0;

	for (const struct cpu_interval *interval = neighbour->first; interval < neighbour->end;
	     interval++) {
		if (interval == neighbour->first || !interval[-1].still_runnable ||
		    interval->span.from_ns - interval[-1].span.to_ns > NEIGHBOUR_PREEMPTION_NS)
			vec_push(&activations, { interval->span.from_ns, 0 });
		vec_last(&activations)->work_ns += span_length(interval->span);
	}
	vec_sort(&activations, compare_work);
	activations.len = MIN(activations.len, most);
	vec_sort(&activations, compare_starts);
	vec_each(activation, &activations) {
		vec_push(steps, { STEP_TICK, .amount = activation->start_ns - clock_ns,
				  .begins_visit = true });
		vec_push(steps, { STEP_RUN, .amount = activation->work_ns });
		clock_ns = activation->start_ns;
	}
	vec_push(steps, { STEP_TICK, .amount = length_ns - clock_ns });
}

static char *list_cpus(const struct neighbour *neighbour)
{
	AUTO_VEC index_vec cpus = { 0 };

	for (const struct cpu_interval *interval = neighbour->first; interval < neighbour->end;
	     interval++)
		vec_push(&cpus, interval->cpu);
	return cpu_list_format(&cpus);
}

static void add_neighbour(struct program *program, const struct neighbour *neighbour, size_t most,
			  int64_t length_ns)
{
	struct task *task =
		vec_push(&program->tasks, { .group = program->groups.len,
					    .instances = 1,
					    .sched = sched_from_prio(neighbour->first->prio),
					    .affinity = list_cpus(neighbour),
					    .plays_once = program->is_exact });
	struct program_group *group =
		vec_push(&program->groups,
			 { .role = ROLE_INDEPENDENT, .is_neighbour = true, .process = NONE });
	step_vec *steps = task_open_phase(task, 1);

	text_printable(group->name, sizeof(group->name),
		       *neighbour->first->name ? neighbour->first->name : "unknown");
	if (is_always_runnable(neighbour, length_ns)) {
		vec_push(steps, { STEP_RUN, .amount = length_ns, .begins_visit = true });
		return;
	}
	write_steps(steps, neighbour, most, length_ns);
	steps->len -= task->plays_once;
}

void add_neighbours(struct program *program, struct workload *workload, size_t activations)
{
	struct collector collector = { .span = workload->summary.span };
	AUTO_VEC VEC(struct neighbour) all = { 0 };
	size_t kept = 0;

	trace_scan_intervals(&workload->trace, collect, &collector);
	vec_sort(&collector.intervals, compare_intervals);
	vec_each(interval, &collector.intervals) {
		if (!all.len || compare_owners(interval, interval - 1))
			vec_push(&all, { .first = interval });
		vec_last(&all)->end = interval + 1;
		vec_last(&all)->work_ns =
			add_times(vec_last(&all)->work_ns, span_length(interval->span));
	}
	vec_sort(&all, compare_neighbours);
	while (kept < MIN(all.len, MOST_NEIGHBOURS) &&
	       all.at[kept].work_ns >=
		       MAX(EXPLAINED_WAIT_NS, LEAST_NEIGHBOUR_SHARE * all.at[0].work_ns))
		kept++;
	for (size_t i = 0; i < kept; i++)
		add_neighbour(program, &all.at[i], MAX(activations / kept, 1),
			      span_length(collector.span));
	vec_free(&collector.intervals);
}
