// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/interval_filter.h"

/* A wait this long is worth a look at the other CPUs, for idle times of half that or more. */
#define LONG_WAIT_NS NS_PER_MS

enum {
	RECENT_INTERVALS = 1024 /* of each CPU */
};

struct recent_interval {
	struct cpu_interval interval;
	bool is_kept;
};

static struct cpu_intervals *find_cpu(struct interval_filter *filter, uint32_t number)
{
	vec_extend(&filter->cpus, number + 1);
	return &filter->cpus.at[number];
}

static bool is_long_idle(const struct cpu_interval *interval)
{
	return interval->kind == INTERVAL_IDLE && span_length(interval->span) >= LONG_WAIT_NS / 2;
}

static void keep_overlapping(struct interval_filter *filter, const struct cpu_intervals *cpu,
			     struct span wait, bool only_long_idle)
{
	for (uint64_t back = 1; back <= MIN(cpu->added, RECENT_INTERVALS); back++) {
		struct recent_interval *recent =
			&cpu->recent[(cpu->added - back) % RECENT_INTERVALS];

		if (recent->interval.span.to_ns <= wait.from_ns)
			return;
		if (recent->is_kept || recent->interval.span.from_ns >= wait.to_ns ||
		    (only_long_idle && !is_long_idle(&recent->interval)))
			continue;
		recent->is_kept = true;
		filter->keep(filter->context, &recent->interval);
	}
}

static void note_wait(struct interval_filter *filter, uint32_t number, struct span wait)
{
	struct cpu_intervals *cpu = find_cpu(filter, number);

	cpu->wanted_until_ns = MAX(cpu->wanted_until_ns, wait.to_ns);
	keep_overlapping(filter, cpu, wait, false);
}

void interval_filter_add(struct interval_filter *filter, const struct cpu_interval *interval)
{
	struct cpu_intervals *cpu = find_cpu(filter, interval->cpu);
	bool is_wanted =
		interval->span.from_ns < cpu->wanted_until_ns ||
		(is_long_idle(interval) && interval->span.from_ns < filter->idle_wanted_until_ns);

	if (is_wanted || interval_is_of_traced_thread(interval))
		filter->keep(filter->context, interval);
	if (interval->kind == INTERVAL_QUEUED)
		note_wait(filter, interval->cpu, interval->span);
	if (interval_is_of_traced_thread(interval))
		return;
	cpu->recent = cpu->recent ?: NEW(struct recent_interval, RECENT_INTERVALS);
	cpu->recent[cpu->added++ % RECENT_INTERVALS] =
		(struct recent_interval){ *interval, is_wanted };
}

void interval_filter_note_slice(struct interval_filter *filter, const struct slice *slice)
{
	struct span wait = { slice->ready_ns, slice->start_ns };

	if (span_length(wait) < EXPLAINED_WAIT_NS)
		return;
	note_wait(filter, slice->cpu, wait);
	if (span_length(wait) < LONG_WAIT_NS)
		return;
	filter->idle_wanted_until_ns = MAX(filter->idle_wanted_until_ns, wait.to_ns);
	vec_each(cpu, &filter->cpus)
		keep_overlapping(filter, cpu, wait, true);
}

void interval_filter_deinit(struct interval_filter *filter)
{
	vec_each(cpu, &filter->cpus)
		free(cpu->recent);
	vec_free(&filter->cpus);
}
