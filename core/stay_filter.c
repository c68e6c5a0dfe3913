// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/stay_filter.h"

/* A wait this long is worth a look at the other CPUs, for idle times of half that or more. */
#define LONG_WAIT_NS NS_PER_MS

enum {
	RECENT_STAYS = 1024 /* of each CPU */
};

struct recent_stay {
	struct stay stay;
	bool is_kept;
};

static struct cpu_stays *find_cpu(struct stay_filter *filter, uint32_t number)
{
	vec_extend(&filter->cpus, number + 1);
	return &filter->cpus.at[number];
}

static bool is_long_idle(const struct stay *stay)
{
	return stay->kind == STAY_IDLE && span_length(stay->span) >= LONG_WAIT_NS / 2;
}

static void keep_overlapping(struct stay_filter *filter, const struct cpu_stays *cpu,
			     struct span wait, bool only_long_idle)
{
	for (uint64_t back = 1; back <= MIN(cpu->added, RECENT_STAYS); back++) {
		struct recent_stay *recent = &cpu->recent[(cpu->added - back) % RECENT_STAYS];

		if (recent->stay.span.to_ns <= wait.from_ns)
			return;
		if (recent->is_kept || recent->stay.span.from_ns >= wait.to_ns ||
		    (only_long_idle && !is_long_idle(&recent->stay)))
			continue;
		recent->is_kept = true;
		filter->keep(filter->context, &recent->stay);
	}
}

static void note_wait(struct stay_filter *filter, uint32_t number, struct span wait)
{
	struct cpu_stays *cpu = find_cpu(filter, number);

	cpu->wanted_until_ns = MAX(cpu->wanted_until_ns, wait.to_ns);
	keep_overlapping(filter, cpu, wait, false);
}

void stay_filter_add(struct stay_filter *filter, const struct stay *stay)
{
	struct cpu_stays *cpu = find_cpu(filter, stay->cpu);
	bool is_wanted = stay->span.from_ns < cpu->wanted_until_ns ||
			 (is_long_idle(stay) && stay->span.from_ns < filter->idle_wanted_until_ns);

	if (is_wanted || stay_is_of_traced_thread(stay))
		filter->keep(filter->context, stay);
	if (stay->kind == STAY_QUEUED)
		note_wait(filter, stay->cpu, stay->span);
	if (stay_is_of_traced_thread(stay))
		return;
	cpu->recent = cpu->recent ?: NEW(struct recent_stay, RECENT_STAYS);
	cpu->recent[cpu->added++ % RECENT_STAYS] = (struct recent_stay){ *stay, is_wanted };
}

void stay_filter_note_slice(struct stay_filter *filter, const struct slice *slice)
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

void stay_filter_deinit(struct stay_filter *filter)
{
	vec_each(cpu, &filter->cpus)
		free(cpu->recent);
	vec_free(&filter->cpus);
}
