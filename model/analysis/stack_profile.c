// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/stack_profile.h"

#include "core/format/limits.h"

struct pass {
	const struct grouping *grouping;
	struct tally_sums sums;
	tally_vec *largest;
};

/* Clears what the kind does not use, so that no stray field can part one sum into two. */
static struct tally_key essential_key(const struct tally_key *key)
{
	struct tally_key kept = { .kind = key->kind, .thread = key->thread, .stack = NONE };
	enum tally_kind kind = key->kind;

	if (kind == TALLY_WAKEUP) {
		kept.wakee = key->wakee;
		kept.wakee_stack = key->wakee_stack;
		kept.via = key->via;
	}
	if (kind == TALLY_SYSCALL || kind == TALLY_SYSCALL_STACK || kind == TALLY_SLAB)
		memcpy(kept.label, key->label, sizeof(kept.label));
	if (kind != TALLY_SYSCALL && kind != TALLY_CPU && kind != TALLY_SLAB)
		kept.stack = key->stack;
	if (kind == TALLY_HEAP || kind == TALLY_SLAB)
		kept.thread = NONE;
	return kept;
}

static bool is_shown(const struct grouping *grouping, uint32_t thread)
{
	return thread != NONE && grouping->group_of[thread] != NONE;
}

static bool threads_are_shown(const struct grouping *grouping, const struct tally_key *key)
{
	if (key->kind == TALLY_HEAP || key->kind == TALLY_SLAB)
		return true;
	return is_shown(grouping, key->thread) &&
	       (key->kind != TALLY_WAKEUP || is_shown(grouping, key->wakee));
}

static double share_within(struct span span, const struct tally *tally)
{
	struct span own = tally->span;

	if (!span_length(own) || tally->key.kind == TALLY_LARGE)
		return span_holds(span, own.from_ns);
	return ratio(span_overlap(span, own.from_ns, own.to_ns), span_length(own));
}

static void keep_if_large(tally_vec *largest, const struct tally *tally)
{
	if (largest->len < LARGEST_ALLOCATIONS)
		vec_push(largest, *tally);
	else if (tally_heavier_first(tally, vec_last(largest)) < 0)
		*vec_last(largest) = *tally;
	else
		return;
	vec_sort(largest, tally_heavier_first);
}

static void add_tally(void *context, const struct tally *recorded)
{
	struct pass *pass = context;
	struct tally tally = *recorded;

	tally.key = essential_key(&recorded->key);
	tally_scale(&tally, share_within(pass->grouping->summary->span, &tally));
	if (tally.key.kind >= TALLY_SAMPLE ||
	    !(tally.allocs | tally.frees | tally.alloc_bytes | tally.free_bytes) ||
	    !threads_are_shown(pass->grouping, &tally.key))
		return;
	if (tally.key.kind == TALLY_LARGE)
		keep_if_large(pass->largest, &tally);
	else
		tally_sums_add(&pass->sums, &tally);
}

/* As in the kernel's own accounts, a thread that no tick sampled ran in user mode. */
static void split_run_times(struct stack_profile *stack_profile, const struct summary *summary)
{
	stack_profile->kernel_ns = NEW(int64_t, summary->threads.len);
	vec_each(cpu, &stack_profile->sums[TALLY_CPU]) {
		int64_t run_ns = summary->threads.at[cpu->key.thread].run_ns;
		double share = ratio(cpu->kernel_ns, (double)cpu->user_ns + cpu->kernel_ns);

		stack_profile->kernel_ns[cpu->key.thread] =
			share < 1 ? (int64_t)(run_ns * share) : run_ns;
	}
}

static void key_by_group(struct tally_key *key, const struct grouping *grouping)
{
	if (key->thread != NONE)
		key->thread = grouping->group_of[key->thread];
	if (key->kind == TALLY_WAKEUP)
		key->wakee = grouping->group_of[key->wakee];
}

tally_vec sums_by_group(const struct stack_profile *stack_profile, const struct grouping *grouping,
			enum tally_kind kind)
{
	struct tally_sums sums = { 0 };

	vec_each(sum, &stack_profile->sums[kind]) {
		struct tally tally = *sum;

		key_by_group(&tally.key, grouping);
		tally_sums_add(&sums, &tally);
	}
	return tally_sums_take(&sums);
}

static int compare_edges(const void *left, const void *right)
{
	const struct tally_key *a = &((const struct tally *)left)->key;
	const struct tally_key *b = &((const struct tally *)right)->key;

	return COMPARE(a->thread, b->thread) ?: COMPARE(a->wakee, b->wakee) ?: COMPARE(a->via, b->via);
}

static int compare_edges_then_weights(const void *left, const void *right)
{
	return compare_edges(left, right) ?: tally_heavier_first(left, right);
}

static uint32_t namesake(const struct call_sites *sites, uint32_t stack)
{
	return stack == NONE ? NONE : sites->by_stack.at[stack].namesake;
}

/* Each edge's commonest pair of functions; with a grouping, each link's. Sorted by their ends. */
static tally_vec find_ends(const struct stack_profile *stack_profile,
			   const struct grouping *grouping)
{
	struct tally_sums sums = { 0 };
	AUTO_VEC tally_vec pairs = { 0 };
	tally_vec commonest = { 0 };

	vec_each(wakeup, &stack_profile->sums[TALLY_WAKEUP]) {
		struct tally pair = *wakeup;

		pair.key.stack = namesake(&stack_profile->sites, pair.key.stack);
		pair.key.wakee_stack = namesake(&stack_profile->sites, pair.key.wakee_stack);
		if (grouping) {
			key_by_group(&pair.key, grouping);
			pair.key.via = VIA_UNKNOWN;
		}
		if (pair.key.stack != NONE || pair.key.wakee_stack != NONE)
			tally_sums_add(&sums, &pair);
	}
	pairs = tally_sums_take(&sums);
	vec_sort(&pairs, compare_edges_then_weights);
	vec_each(pair, &pairs) {
		if (!commonest.len || compare_edges(vec_last(&commonest), pair) != 0)
			vec_push(&commonest, *pair);
	}
	return commonest;
}

static struct ends look_up_ends(const struct call_sites *sites, const tally_vec *known,
				struct tally_key key)
{
	const struct tally wanted = { .key = key }, *found = NULL;

	if (known->len)
		found = bsearch(&wanted, known->at, known->len, sizeof(wanted), compare_edges);
	return (struct ends){ stack_function(sites, found ? found->key.stack : NONE),
			      stack_function(sites, found ? found->key.wakee_stack : NONE) };
}

struct ends edge_ends(const struct stack_profile *stack_profile, const struct edge *edge)
{
	struct tally_key key = { .thread = edge->waker, .wakee = edge->wakee, .via = edge->via };

	return look_up_ends(&stack_profile->sites, &stack_profile->edge_ends, key);
}

struct ends link_ends(const struct stack_profile *stack_profile, const struct link *link)
{
	struct tally_key key = { .thread = link->from, .wakee = link->to, .via = VIA_UNKNOWN };

	return look_up_ends(&stack_profile->sites, &stack_profile->link_ends, key);
}

/* Sorts the sums by kind, as far as a report could spell them out. Tells whether all were kept. */
static bool keep_sums(struct stack_profile *stack_profile, const tally_vec *sums,
		      int64_t most_bytes)
{
	const size_t row_bytes = 1024;

	vec_each(sum, sums) {
		most_bytes -=
			row_bytes + stack_spelled_bytes(&stack_profile->sites, sum->key.stack);
		if (sum->key.kind == TALLY_WAKEUP)
			most_bytes -=
				stack_spelled_bytes(&stack_profile->sites, sum->key.wakee_stack);
		if (most_bytes < 0)
			return false;
		vec_push(&stack_profile->sums[sum->key.kind], *sum);
	}
	return true;
}

void stack_profile_init(struct stack_profile *stack_profile, struct trace *trace,
			const struct grouping *grouping)
{
	struct pass pass = { .grouping = grouping, .largest = &stack_profile->sums[TALLY_LARGE] };
	struct call_sites *sites = &stack_profile->sites;
	int64_t most_bytes = most_spelled_bytes(trace->file_size);
	AUTO_VEC tally_vec sums = { 0 };

	*stack_profile = (struct stack_profile){ 0 };
	if (!(trace->machine.captured & ~(CAPTURE_INTERVALS | CAPTURE_USUAL)))
		return;
	trace_scan_details(trace, &sites->backtraces, add_tally, &pass);
	call_sites_name(sites, most_bytes);
	sums = tally_sums_take(&pass.sums);
	stack_profile->partial = !keep_sums(stack_profile, &sums, most_bytes) || sites->partial;
	if (trace->machine.captured & CAPTURE_SYSCALLS)
		split_run_times(stack_profile, grouping->summary);
	stack_profile->edge_ends = find_ends(stack_profile, NULL);
	stack_profile->link_ends = find_ends(stack_profile, grouping);
	stack_profile->partial |= pass.sums.overflowed || backtraces_are_full(&sites->backtraces);
}

void stack_profile_deinit(struct stack_profile *stack_profile)
{
	call_sites_deinit(&stack_profile->sites);
	for (enum tally_kind kind = 0; kind < TALLY_KIND_COUNT; kind++)
		vec_free(&stack_profile->sums[kind]);
	free(stack_profile->kernel_ns);
	vec_free(&stack_profile->edge_ends);
	vec_free(&stack_profile->link_ends);
}
