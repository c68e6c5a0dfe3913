// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/text/details.h"

#include <inttypes.h>

#include "report/text/stack_cells.h"

enum {
	FRAMES_SHOWN = 3,
	FRAMES_PER_CALL = 2,
	CALLS_PER_GROUP = 8,
	STACKS_PER_GROUP = 3,
	STACKS_PER_CALL = 2,
	ROWS_OF_GROUPS = 24,
	ROWS_SHOWN = 10,
};

static const double MIN_CALLER_SHARE = 0.05;

static const struct call_sites *sites_of(const struct workload *workload)
{
	return &workload->stack_profile.sites;
}

/* Tallies summed by group, and by as much of each stack as is shown. The caller frees them. */
static tally_vec sums_to_show(const struct workload *workload, enum tally_kind kind, size_t frames)
{
	tally_vec sums = sums_by_group(&workload->stack_profile, &workload->grouping, kind);

	merge_by_shown_frames(&sums, sites_of(workload), frames,
			      kind == TALLY_BLOCK || kind == TALLY_WAKEUP);
	return sums;
}

static void print_section(FILE *out, const char *title, struct table *table, size_t shown,
			  size_t count)
{
	fprintf(out, "\n%s%s\n", title, count ? "" : ": none");
	if (!count)
		table_clear(table);
	table_print(table, out);
	if (shown < count)
		fprintf(out, "... and %zu more; the JSON report has them all\n", count - shown);
}

static const char *group_name(const struct workload *workload, uint32_t group)
{
	return workload->grouping.groups.at[group].name;
}

static int busier_first(const void *left, const void *right)
{
	const struct group *const *a = left, *const *b = right;

	return COMPARE((*b)->totals.run_ns, (*a)->totals.run_ns) ?: COMPARE(*a, *b);
}

/*
 * Keeps each group's top rows, and puts the busiest groups first: by weight alone, the long waits
 * of idle threads would fill the table. Returns the number of rows before the cut.
 */
static size_t choose_by_group(const struct workload *workload, tally_vec *sums, size_t per_group)
{
	const struct grouping *grouping = &workload->grouping;
	AUTO_VEC VEC(const struct group *) groups = { 0 };
	AUTO_VEC tally_vec all = *sums;
	AUTO_FREE bool *has_any = NEW(bool, grouping->groups.len);

	*sums = (tally_vec){ 0 };
	vec_each(sum, &all)
		has_any[sum->key.thread] = true;
	for (size_t i = 0; i < grouping->groups.len; i++) {
		if (has_any[i])
			vec_push(&groups, &grouping->groups.at[i]);
	}
	vec_sort(&groups, busier_first);
	per_group = CLAMP(ROWS_OF_GROUPS / MAX(groups.len, 1), 2, per_group);
	for (size_t i = 0; i < groups.len && sums->len < ROWS_OF_GROUPS; i++) {
		size_t limit = sums->len + per_group;

		vec_each(sum, &all) {
			if (&grouping->groups.at[sum->key.thread] == groups.at[i] &&
			    sums->len < limit)
				vec_push(sums, *sum);
		}
	}
	return all.len;
}

static void add_callers(struct table *table, const struct workload *workload,
			const struct tally *call, const tally_vec *sites)
{
	size_t shown = 0;

	vec_each(site, sites) {
		if (site->key.thread != call->key.thread ||
		    strcmp(site->key.label, call->key.label) != 0)
			continue;
		if (shown && ratio(site->count, call->count) < MIN_CALLER_SHARE)
			return;
		table_skip_to_last(table, 2);
		table_add(table, "%.0f%%", 100 * MIN(ratio(site->count, call->count), 1));
		table_add_stack(table, sites_of(workload), site->key.stack, FRAMES_PER_CALL);
		if (++shown == STACKS_PER_CALL)
			return;
	}
	if (!shown)
		table_add(table, "\t(no stack)");
}

static void print_syscalls(FILE *out, const struct workload *workload)
{
	const struct stack_profile *stack_profile = &workload->stack_profile;
	bool stacks = workload->trace.machine.captured & CAPTURE_STACKS;
	AUTO_VEC tally_vec calls = sums_by_group(stack_profile, &workload->grouping, TALLY_SYSCALL);
	AUTO_VEC tally_vec sites = sums_to_show(workload, TALLY_SYSCALL_STACK, FRAMES_PER_CALL);
	size_t count = choose_by_group(workload, &calls, CALLS_PER_GROUP);
	struct table table = { .alignment = stacks ? "llrrrrl" : "llrrr" };

	table_add(&table, "GROUP\tCALL\tCOUNT\tTOTAL\tMEAN%s", stacks ? "\tSHARE\tFROM" : "");
	vec_each(call, &calls) {
		table_add(&table, "%s\t%s\t%" PRIu64 "\t%s\t%s",
			  group_name(workload, call->key.thread), text_name(call->key.label).text,
			  call->count, text_duration(call->time_ns).text,
			  text_duration(ratio(call->time_ns, call->count)).text);
		if (stacks)
			add_callers(&table, workload, call, &sites);
	}
	print_section(out, "System calls", &table, calls.len, count);
}

static void print_blocks(FILE *out, const struct workload *workload)
{
	AUTO_VEC tally_vec blocks = sums_to_show(workload, TALLY_BLOCK, FRAMES_SHOWN);
	size_t count = choose_by_group(workload, &blocks, STACKS_PER_GROUP);
	struct table table = { .alignment = "lrrll" };

	table_add(&table, "GROUP\tCOUNT\tTOTAL\tIN\tFROM");
	vec_each(block, &blocks) {
		table_add(&table, "%s\t%" PRIu64 "\t%s\t%s",
			  group_name(workload, block->key.thread), block->count,
			  text_duration(block->time_ns).text,
			  entry_point(sites_of(workload), block->key.stack).text);
		table_add_stack(&table, sites_of(workload), block->key.stack, FRAMES_SHOWN);
	}
	print_section(out, "Where threads block", &table, blocks.len, count);
}

static void print_wakeups(FILE *out, const struct workload *workload)
{
	AUTO_VEC tally_vec wakeups = sums_to_show(workload, TALLY_WAKEUP, FRAMES_SHOWN);
	size_t count = choose_by_group(workload, &wakeups, STACKS_PER_GROUP);
	struct table table = { .alignment = "lllrll" };

	table_add(&table, "WAKER\tWAKEE\tVIA\tCOUNT\tIN\tFROM");
	vec_each(wakeup, &wakeups) {
		const struct tally_key *key = &wakeup->key;

		table_add(&table, "%s\t%s\t%s\t%" PRIu64 "\t%s", group_name(workload, key->thread),
			  group_name(workload, key->wakee), via_name(key->via), wakeup->count,
			  entry_point(sites_of(workload), key->stack).text);
		table_add_stack(&table, sites_of(workload), key->stack, FRAMES_SHOWN);
	}
	print_section(out, "Where threads wake others", &table, wakeups.len, count);
}

/* Heap allocations by stack, or slab allocations by cache. */
static void print_allocations(FILE *out, const struct workload *workload, const char *title,
			      const tally_vec *sums, enum tally_kind kind)
{
	struct table table = { .alignment = "rrrrrl" };
	size_t shown = MIN(sums->len, ROWS_SHOWN);

	table_add(&table, "ALLOCS\tFREES\tALLOCATED\tFREED\tOUTSTANDING\t%s",
		  kind == TALLY_SLAB ? "CACHE" : "FROM");
	for (size_t i = 0; i < shown; i++) {
		const struct tally *sum = &sums->at[i];

		table_add(&table, "%" PRIu64 "\t%" PRIu64 "\t%s\t%s\t%s", sum->allocs, sum->frees,
			  text_size(sum->alloc_bytes).text, text_size(sum->free_bytes).text,
			  text_size(outstanding_bytes(sum)).text);
		if (kind == TALLY_SLAB)
			table_add(&table, "%s", text_name(sum->key.label).text);
		else
			table_add_stack(&table, sites_of(workload), sum->key.stack, FRAMES_SHOWN);
	}
	print_section(out, title, &table, shown, sums->len);
}

static int more_outstanding_first(const void *left, const void *right)
{
	uint64_t a = outstanding_bytes(left), b = outstanding_bytes(right);

	return COMPARE(b, a) ?: tally_heavier_first(left, right);
}

static void print_heap(FILE *out, const struct workload *workload)
{
	AUTO_VEC tally_vec sums = sums_to_show(workload, TALLY_HEAP, FRAMES_SHOWN);
	AUTO_VEC tally_vec held = { 0 };

	print_allocations(out, workload, "Memory, by bytes allocated", &sums, TALLY_HEAP);
	if (sums.len <= ROWS_SHOWN)
		return;
	vec_each(sum, &sums) {
		if (outstanding_bytes(sum))
			vec_push(&held, *sum);
	}
	vec_sort(&held, more_outstanding_first);
	print_allocations(out, workload, "Memory, by bytes outstanding", &held, TALLY_HEAP);
}

static void print_largest(FILE *out, const struct workload *workload)
{
	const tally_vec *largest = &workload->stack_profile.sums[TALLY_LARGE];
	struct table table = { .alignment = "rlll" };

	table_add(&table, "SIZE\tTHREAD\tIN\tFROM");
	vec_each(large, largest) {
		table_add(&table, "%s\t%s\t%s", text_size(large->alloc_bytes).text,
			  text_name(workload->trace.threads.at[large->key.thread].name).text,
			  entry_point(sites_of(workload), large->key.stack).text);
		table_add_stack(&table, sites_of(workload), large->key.stack, 1);
	}
	print_section(out, "Largest allocations", &table, largest->len, largest->len);
}

void print_details(FILE *out, const struct workload *workload)
{
	uint32_t captured = workload->trace.machine.captured;

	if (captured & CAPTURE_SYSCALLS)
		print_syscalls(out, workload);
	if (captured & CAPTURE_STACKS) {
		print_blocks(out, workload);
		print_wakeups(out, workload);
	}
	if (captured & CAPTURE_MEMORY) {
		print_heap(out, workload);
		print_largest(out, workload);
		print_allocations(out, workload, "Kernel slab caches",
				  &workload->stack_profile.sums[TALLY_SLAB], TALLY_SLAB);
	}
}
