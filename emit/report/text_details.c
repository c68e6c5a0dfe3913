// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/report/text_details.h"

#include <inttypes.h>

#include "core/text.h"
#include "emit/report/table.h"
#include "model/runtime.h"

enum {
	FRAMES_SHOWN = 3,
	CALLS_PER_GROUP = 6,
	STACKS_PER_GROUP = 3,
	STACKS_PER_CALL = 2,
	ROWS_OF_GROUPS = 24,
	ROWS_SHOWN = 10,
};

/* Begins a row with empty cells, all but the last `filled`. */
static void add_blanks(struct table *table, size_t filled)
{
	for (size_t i = filled; i < strlen(table->alignment); i++)
		table_add(table, "%s", "");
}

static void add_frame(struct table *table, const char *prefix, const struct placed_frame *call)
{
	AUTO_FREE char *name = call_name(call);

	if (*call->frame->file)
		table_add(table, "%s%s (%s:%u)", prefix, text_function(name).text,
			  text_name(basename(call->frame->file)).text, call->frame->line);
	else
		table_add(table, "%s%s", prefix, text_function(name).text);
}

/* Ends a row with the program's own innermost frame, and gives its callers a row each. */
static void add_stack(struct table *table, const struct workload *workload, uint32_t stack,
		      size_t frames)
{
	struct call_chain chain;
	size_t first;

	stack_calls(&workload->explanation.sites, stack, &chain);
	if (!chain.len) {
		table_add(table, "(no stack)");
		return;
	}
	first = first_own_call(&chain);
	add_frame(table, "", &chain.at[first]);
	for (size_t i = first + 1; i < chain.len && frames > 1; i++) {
		if (frame_is_runtime(chain.at[i].frame, chain.at[i].module))
			continue;
		add_blanks(table, 1);
		add_frame(table, "  < ", &chain.at[i]);
		frames--;
	}
}

/* The runtime's function that the program called. */
static struct name_text entry_point(const struct workload *workload, uint32_t stack)
{
	struct call_chain chain;
	size_t first;

	stack_calls(&workload->explanation.sites, stack, &chain);
	first = first_own_call(&chain);
	return text_function(first ? chain.at[first - 1].frame->function : "");
}

static void print_section(FILE *out, const char *title, struct table *table, size_t shown,
			  size_t count)
{
	fprintf(out, "\n%s%s\n", title, count ? "" : ": none");
	if (!count)
		table_clear(table);
	table_print(table, out);
	if (shown < count)
		fprintf(out, "... and %zu more, which --json lists\n", count - shown);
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
 * Keeps each group's heaviest, and puts the busiest groups first: by weight alone, the long waits
 * of idle threads would fill the table. Returns how many there were.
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
		if (shown)
			add_blanks(table, 2);
		table_add(table, "%.0f%%", 100 * MIN(ratio(site->count, call->count), 1));
		add_stack(table, workload, site->key.stack, FRAMES_SHOWN - 1);
		if (++shown == STACKS_PER_CALL)
			return;
	}
	if (!shown)
		table_add(table, "\t(no stack)");
}

static void print_syscalls(FILE *out, const struct workload *workload)
{
	const struct explanation *explanation = &workload->explanation;
	bool stacks = workload->trace.machine.captured & CAPTURE_STACKS;
	AUTO_VEC tally_vec calls = sums_by_group(explanation, &workload->grouping, TALLY_SYSCALL);
	AUTO_VEC tally_vec sites =
		sums_by_group(explanation, &workload->grouping, TALLY_SYSCALL_STACK);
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
	AUTO_VEC tally_vec blocks =
		sums_by_group(&workload->explanation, &workload->grouping, TALLY_BLOCK);
	size_t count = choose_by_group(workload, &blocks, STACKS_PER_GROUP);
	struct table table = { .alignment = "lrrll" };

	table_add(&table, "GROUP\tCOUNT\tTOTAL\tIN\tFROM");
	vec_each(block, &blocks) {
		table_add(&table, "%s\t%" PRIu64 "\t%s\t%s",
			  group_name(workload, block->key.thread), block->count,
			  text_duration(block->time_ns).text,
			  entry_point(workload, block->key.stack).text);
		add_stack(&table, workload, block->key.stack, FRAMES_SHOWN);
	}
	print_section(out, "Where threads block", &table, blocks.len, count);
}

/* The wakees' stacks are left out: they are in the table of blocks. */
static tally_vec sum_wakers(const struct workload *workload)
{
	AUTO_VEC tally_vec wakeups =
		sums_by_group(&workload->explanation, &workload->grouping, TALLY_WAKEUP);
	struct tally_sums sums = { 0 };

	vec_each(wakeup, &wakeups) {
		wakeup->key.wakee_stack = NONE;
		tally_sums_add(&sums, wakeup);
	}
	return tally_sums_take(&sums);
}

static void print_wakeups(FILE *out, const struct workload *workload)
{
	AUTO_VEC tally_vec wakeups = sum_wakers(workload);
	size_t count = choose_by_group(workload, &wakeups, STACKS_PER_GROUP);
	struct table table = { .alignment = "lllrll" };

	table_add(&table, "WAKER\tWAKEE\tVIA\tCOUNT\tIN\tFROM");
	vec_each(wakeup, &wakeups) {
		const struct tally_key *key = &wakeup->key;

		table_add(&table, "%s\t%s\t%s\t%" PRIu64 "\t%s", group_name(workload, key->thread),
			  group_name(workload, key->wakee), via_name(key->via), wakeup->count,
			  entry_point(workload, key->stack).text);
		add_stack(&table, workload, key->stack, FRAMES_SHOWN);
	}
	print_section(out, "Where threads wake others", &table, wakeups.len, count);
}

/* Of the heap by stack, or of the kernel by cache. */
static void print_turnover(FILE *out, const struct workload *workload, const char *title,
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
			add_stack(&table, workload, sum->key.stack, FRAMES_SHOWN);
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
	const tally_vec *sums = &workload->explanation.sums[TALLY_HEAP];
	AUTO_VEC tally_vec held = { 0 };

	print_turnover(out, workload, "Memory, by bytes allocated", sums, TALLY_HEAP);
	if (sums->len <= ROWS_SHOWN)
		return;
	vec_each(sum, sums) {
		if (outstanding_bytes(sum))
			vec_push(&held, *sum);
	}
	vec_sort(&held, more_outstanding_first);
	print_turnover(out, workload, "Memory, by bytes outstanding", &held, TALLY_HEAP);
}

static void print_largest(FILE *out, const struct workload *workload)
{
	const tally_vec *largest = &workload->explanation.sums[TALLY_LARGE];
	struct table table = { .alignment = "rlll" };

	table_add(&table, "SIZE\tTHREAD\tIN\tFROM");
	vec_each(large, largest) {
		table_add(&table, "%s\t%s\t%s", text_size(large->alloc_bytes).text,
			  text_name(workload->trace.threads.at[large->key.thread].name).text,
			  entry_point(workload, large->key.stack).text);
		add_stack(&table, workload, large->key.stack, 1);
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
		print_turnover(out, workload, "Kernel slab caches",
			       &workload->explanation.sums[TALLY_SLAB], TALLY_SLAB);
	}
}
