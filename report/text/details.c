// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/text/details.h"

#include <inttypes.h>

#include "core/format/bytes.h"
#include "core/table.h"
#include "core/text.h"
#include "model/analysis/call_sites.h"
#include "model/analysis/runtime.h"
#include "model/analysis/tallies.h"
#include "report/text/table.h"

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

/* A stack in a text table: a few of the program's own frames, one to a row. */

struct shown_stack {
	char *text;
	uint32_t stack; /* the first stack with this text */
	UT_hash_handle hh;
};

static void put_frame(byte_vec *out, const struct placed_frame *call)
{
	AUTO_FREE char *name = call_name(call);
	AUTO_FREE char *line = *call->frame->file
				       ? must_printf("%s (%s:%u)", text_function(name).text,
						     text_name(basename(call->frame->file)).text,
						     call->frame->line)
				       : must_strdup(text_function(name).text);

	put_raw(out, line, strlen(line));
}

/* A line for each frame. The caller frees it. */
static char *describe(const struct call_sites *sites, uint32_t stack, size_t frames)
{
	static const char caller[] = "\n  < ";
	struct call_chain chain;
	byte_vec text = { 0 };
	size_t first;

	stack_calls(sites, stack, &chain);
	if (!chain.len)
		return must_strdup("(no stack)");
	first = first_own_call(&chain);
	put_frame(&text, &chain.at[first]);
	for (size_t i = first + 1; i < chain.len && frames > 1; i++) {
		if (frame_is_runtime(chain.at[i].frame, chain.at[i].module))
			continue;
		put_raw(&text, caller, strlen(caller));
		put_frame(&text, &chain.at[i]);
		frames--;
	}
	vec_push(&text, '\0');
	return (char *)text.at;
}

/* Ends a row with the innermost frame, and gives its callers a row each. */
static void table_add_stack(struct table *table, const struct call_sites *sites, uint32_t stack,
			    size_t frames)
{
	AUTO_FREE char *lines = describe(sites, stack, frames);

	for (char *rest = lines; rest;) {
		table_skip_to_last(table, 1);
		table_add(table, "%s", strsep(&rest, "\n"));
	}
}

/* The runtime's function that the program called. */
static struct name_text entry_point(const struct call_sites *sites, uint32_t stack)
{
	struct call_chain chain;
	size_t first;

	stack_calls(sites, stack, &chain);
	first = first_own_call(&chain);
	return text_function(first ? chain.at[first - 1].frame->function : "");
}

/* Sums tallies that differ only in what a table leaves out: outer frames, and the wakee's stack. */
static void merge_by_shown_frames(tally_vec *tallies, const struct call_sites *sites, size_t frames,
				  bool by_entry_point)
{
	AUTO_FREE struct shown_stack *shown = NEW(struct shown_stack, tallies->len);
	struct shown_stack *table = NULL, *earlier;
	struct tally_sums sums = { 0 };

	for (size_t i = 0; i < tallies->len; i++) {
		struct tally *tally = &tallies->at[i];
		struct shown_stack *entry = &shown[i];
		AUTO_FREE char *lines = describe(sites, tally->key.stack, frames);

		entry->stack = tally->key.stack;
		entry->text = must_printf(
			"%s\n%s", by_entry_point ? entry_point(sites, entry->stack).text : "",
			lines);
		HASH_FIND_STR(table, entry->text, earlier);
		if (earlier)
			tally->key.stack = earlier->stack;
		else
			HASH_ADD_KEYPTR(hh, table, entry->text, strlen(entry->text), entry);
		tally->key.wakee_stack = NONE;
		tally_sums_add(&sums, tally);
	}
	HASH_CLEAR(hh, table);
	for (size_t i = 0; i < tallies->len; i++)
		free(shown[i].text);
	vec_free(tallies);
	*tallies = tally_sums_take(&sums);
}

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
