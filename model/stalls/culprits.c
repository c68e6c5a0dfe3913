// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/stalls/culprits.h"

#include "core/format/trace_reader.h"
#include "core/machine.h"
#include "core/priority.h"
#include "model/params.h"

enum {
	OTHER_CPUS = TRACE_MAX_CPUS
};

/* The part of a wait that was spent on one CPU; or all of it, as the other CPUs spent it. */
struct leg {
	uint32_t cpu;
	struct span span;
	int64_t reach_ns; /* the latest end of this leg and of the earlier ones on its CPU */
	struct cpu_wait *wait;
	VEC(struct span) interrupts;
	culprit_vec idle_cpus; /* their ids are their numbers */
};

/* What the trace says of a wait itself. */
struct history {
	int64_t moved_ns;
	uint32_t moved_from;
	bool is_throttled;
};

struct search {
	const struct trace *trace;
	cpu_wait_list *waits; /* by thread, and then by time */
	struct history *histories;
	VEC(struct leg) legs; /* by CPU, and then by time */
	struct span *clear;   /* by CPU: a time with no leg, in which most of its next slices lie */
};

void culprits_add(culprit_vec *culprits, struct culprit culprit)
{
	if (culprit.ns <= 0)
		return;
	vec_each(known, culprits) {
		if (known->kind == culprit.kind && known->id == culprit.id &&
		    strcmp(known->name, culprit.name) == 0) {
			known->ns = add_times(known->ns, culprit.ns);
			return;
		}
	}
	vec_push(culprits, culprit);
}

static int compare_culprits(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return COMPARE(b->ns, a->ns) ?: COMPARE(a->kind, b->kind) ?: COMPARE(a->id, b->id) ?: strcmp(a->name, b->name);
}

void culprits_sort(culprit_vec *culprits)
{
	vec_sort(culprits, compare_culprits);
}

const char *culprit_kind_name(enum culprit_kind kind)
{
	return (const char *const[]){ "thread", "neighbour", "interrupts", "throttling",
				      "idle",	"brief",     "unknown" }[kind];
}

static int compare_to_wait(uint32_t thread, int64_t ready_ns, const struct cpu_wait *wait)
{
	return COMPARE(thread, wait->slice.thread) ?: COMPARE(ready_ns, wait->slice.ready_ns);
}

static int compare_waits(const void *left, const void *right)
{
	const struct cpu_wait *a = *(struct cpu_wait *const *)left;

	return compare_to_wait(a->slice.thread, a->slice.ready_ns,
			       *(struct cpu_wait *const *)right);
}

static void note_history(void *context, const struct cpu_interval *interval)
{
	const struct search *search = context;

	if (!interval_is_of_traced_thread(interval))
		return;

	size_t low = vec_partition_point(
		search->waits, i,
		compare_to_wait(interval->thread, interval->span.to_ns, search->waits->at[i]) > 0);

	while (low-- > 0 && search->waits->at[low]->slice.thread == interval->thread &&
	       search->waits->at[low]->slice.start_ns > interval->span.from_ns) {
		struct history *history = &search->histories[low];

		history->is_throttled |= interval->kind == INTERVAL_THROTTLED;
		if (interval->kind == INTERVAL_QUEUED) {
			history->moved_ns = interval->span.to_ns;
			history->moved_from = interval->cpu;
		}
	}
}

static void add_leg(struct search *search, struct cpu_wait *wait, uint32_t cpu, struct span span)
{
	if (span_length(span) > 0)
		vec_push(&search->legs, { .cpu = cpu, .span = span, .wait = wait });
}

static int compare_legs(const void *left, const void *right)
{
	const struct leg *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->span.from_ns, b->span.from_ns);
}

static void index_legs(struct search *search)
{
	vec_sort(&search->legs, compare_legs);
	vec_each(leg, &search->legs) {
		bool follows = leg > search->legs.at && leg[-1].cpu == leg->cpu;

		leg->reach_ns = MAX(leg->span.to_ns, follows ? leg[-1].reach_ns : 0);
	}
}

static void cut_into_legs(struct search *search)
{
	for (size_t i = 0; i < search->waits->len; i++) {
		struct cpu_wait *wait = search->waits->at[i];
		const struct history *history = &search->histories[i];
		struct span span = wait->span;
		int64_t moved_ns = CLAMP(history->moved_ns, span.from_ns, span.to_ns);

		wait->cpu = 2 * (moved_ns - span.from_ns) > span_length(span) ? history->moved_from
									      : wait->slice.cpu;
		if (history->is_throttled) {
			culprits_add(&wait->culprits,
				     (struct culprit){ .ns = span_length(span),
						       .kind = CULPRIT_THROTTLING });
			continue;
		}
		add_leg(search, wait, history->moved_from, (struct span){ span.from_ns, moved_ns });
		add_leg(search, wait, wait->slice.cpu, (struct span){ moved_ns, span.to_ns });
		if (span_length(span) >= EXPLAINED_WAIT_NS)
			add_leg(search, wait, OTHER_CPUS, span);
	}
	index_legs(search);
}

/* The legs on a CPU that may overlap a span lie just before the index that this returns. */
static size_t legs_before(const struct search *search, uint32_t cpu, int64_t time_ns)
{
	struct leg key = { .cpu = cpu, .span.from_ns = time_ns };

	return vec_partition_point(&search->legs, i, compare_legs(&search->legs.at[i], &key) < 0);
}

/* Steps back to the next leg that overlaps the span; NULL if there is none. */
static struct leg *previous_leg(const struct search *search, size_t *index, uint32_t cpu,
				struct span span)
{
	while (*index > 0) {
		struct leg *leg = &search->legs.at[--*index];

		if (leg->cpu != cpu || leg->reach_ns <= span.from_ns)
			break;
		if (leg->span.to_ns > span.from_ns)
			return leg;
	}
	return NULL;
}

static void blame_in_leg(const struct trace *trace, struct leg *leg, struct span span,
			 struct culprit culprit)
{
	struct span common = span_intersection(leg->span, span);

	culprit.ns = span_length(common);
	vec_each(interrupt, &leg->interrupts)
		culprit.ns -= span_overlap(common, interrupt->from_ns, interrupt->to_ns);
	if (culprit.kind == CULPRIT_THREAD)
		memcpy(culprit.name, trace->threads.at[culprit.id].name, sizeof(culprit.name));
	culprits_add(&leg->wait->culprits, culprit);
	if (culprit.kind == CULPRIT_INTERRUPTS && leg->interrupts.len < MOST_INTERRUPTS)
		vec_push(&leg->interrupts, common);
}

static void blame(const struct search *search, uint32_t cpu, struct span span,
		  struct culprit culprit)
{
	size_t index = legs_before(search, cpu, span.to_ns);

	for (struct leg *leg; (leg = previous_leg(search, &index, cpu, span));)
		blame_in_leg(search->trace, leg, span, culprit);
}

/* They go first, since their time comes out of whatever they interrupted. */
static void blame_interrupt(void *search, const struct cpu_interval *interval)
{
	if (interval->kind == INTERVAL_INTERRUPT)
		blame(search, interval->cpu, interval->span,
		      (struct culprit){ .kind = CULPRIT_INTERRUPTS });
}

static void blame_interval(void *context, const struct cpu_interval *interval)
{
	const struct search *search = context;
	struct culprit culprit = { .id = interval->thread,
				   .prio = interval->prio,
				   .kind = CULPRIT_NEIGHBOUR };
	size_t index;

	memcpy(culprit.name, interval->name, sizeof(culprit.name));
	if (interval->kind == INTERVAL_NEIGHBOUR)
		blame(search, interval->cpu, interval->span, culprit);
	if (interval->kind != INTERVAL_IDLE)
		return;
	blame(search, interval->cpu, interval->span, (struct culprit){ .kind = CULPRIT_IDLE });
	index = legs_before(search, OTHER_CPUS, interval->span.to_ns);
	for (struct leg *leg; (leg = previous_leg(search, &index, OTHER_CPUS, interval->span));)
		culprits_add(&leg->idle_cpus, (struct culprit){ .ns = span_length(span_intersection(
									leg->span, interval->span)),
								.id = interval->cpu });
}

/* From the end of the legs that have begun by then to the start of the next. */
static struct span clear_span_at(const struct search *search, uint32_t cpu, int64_t time_ns)
{
	size_t next = legs_before(search, cpu, time_ns);
	const struct leg *legs = search->legs.at;

	return (struct span){ next && legs[next - 1].cpu == cpu ? legs[next - 1].reach_ns : 0,
			      next < search->legs.len && legs[next].cpu == cpu
				      ? legs[next].span.from_ns
				      : INT64_MAX };
}

static void blame_slices(void *context, const struct slice *slices, size_t count)
{
	const struct search *search = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		struct span run = { slice->start_ns, slice->end_ns },
			    *clear = &search->clear[slice->cpu];

		if (run.from_ns >= clear->from_ns && run.to_ns <= clear->to_ns)
			continue;
		blame(search, slice->cpu, run,
		      (struct culprit){ .id = slice->thread, .kind = CULPRIT_THREAD });
		*clear = clear_span_at(search, slice->cpu, run.to_ns);
	}
}

static void find_idle_cpu(const struct trace *trace, struct leg *leg)
{
	struct cpu_wait *wait = leg->wait;
	AUTO_VEC index_vec allowed = { 0 };

	cpu_list_parse(trace->threads.at[wait->slice.thread].affinity, &allowed);
	vec_each(cpu, &leg->idle_cpus) {
		if (cpu->ns > wait->idle_ns && cpu->id != wait->cpu &&
		    (!allowed.len || indices_hold(&allowed, cpu->id))) {
			wait->idle_cpu = cpu->id;
			wait->idle_ns = MIN(cpu->ns, span_length(wait->span));
		}
	}
}

/* Keeps only the legs for which slices have to be read. */
static void settle_legs(struct search *search)
{
	size_t kept = 0;

	vec_each(leg, &search->legs) {
		const struct cpu_wait *wait = leg->wait;
		bool is_known = wait->runner_is_known && leg->cpu == wait->slice.cpu;

		if (leg->idle_cpus.len)
			find_idle_cpu(search->trace, leg);
		vec_free(&leg->idle_cpus);
		if (is_known && wait->runner != NONE)
			blame_in_leg(
				search->trace, leg, leg->span,
				(struct culprit){ .id = wait->runner, .kind = CULPRIT_THREAD });
		if (is_known || leg->cpu == OTHER_CPUS)
			vec_free(&leg->interrupts);
		else
			search->legs.at[kept++] = *leg;
	}
	search->legs.len = kept;
	index_legs(search);
}

/* The batches that overlap a leg, on whatever CPU. The caller frees them. */
static index_vec choose_batches(const struct search *search, const batch_spans *batches)
{
	struct search merged = { 0 };
	index_vec chosen = { 0 };

	vec_reserve(&merged.legs, search->legs.len);
	vec_each(leg, &search->legs)
		add_leg(&merged, leg->wait, 0, leg->span);
	index_legs(&merged);
	vec_each(batch, batches) {
		size_t index = legs_before(&merged, 0, batch->to_ns);

		if (index && merged.legs.at[index - 1].reach_ns > batch->from_ns)
			vec_push(&chosen, batch - batches->at);
	}
	vec_free(&merged.legs);
	return chosen;
}

static void account_for_the_rest(const struct trace *trace, struct cpu_wait *wait)
{
	bool is_brief = wait->slice.start_ns - wait->slice.ready_ns < EXPLAINED_WAIT_NS;
	struct culprit rest = { .ns = span_length(wait->span),
				.kind = is_brief ? CULPRIT_BRIEF : CULPRIT_UNKNOWN };

	vec_each(culprit, &wait->culprits) {
		rest.ns = MAX(rest.ns - culprit->ns, 0);
		if (culprit->kind == CULPRIT_THREAD)
			culprit->prio = prio_from_sched(&trace->threads.at[culprit->id].sched);
	}
	culprits_add(&wait->culprits, rest);
	culprits_sort(&wait->culprits);
}

void find_culprits(struct trace *trace, const batch_spans *batches, cpu_wait_list *waits)
{
	AUTO_VEC index_vec chosen = { 0 };
	AUTO_FREE struct history *histories = NEW(struct history, waits->len);
	AUTO_FREE struct span *clear = NEW(struct span, TRACE_MAX_CPUS);
	struct search search = {
		.trace = trace, .waits = waits, .histories = histories, .clear = clear
	};

	if (!waits->len)
		return;
	vec_sort(waits, compare_waits);
	trace_scan_intervals(trace, note_history, &search);
	cut_into_legs(&search);
	trace_scan_intervals(trace, blame_interrupt, &search);
	trace_scan_intervals(trace, blame_interval, &search);
	settle_legs(&search);
	chosen = choose_batches(&search, batches);
	trace_scan_batches(trace, &chosen, blame_slices, &search);
	vec_each(leg, &search.legs)
		vec_free(&leg->interrupts);
	vec_free(&search.legs);
	vec_each(wait, waits)
		account_for_the_rest(trace, *wait);
}

void cpu_wait_deinit(struct cpu_wait *wait)
{
	vec_free(&wait->culprits);
}
