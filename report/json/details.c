// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/json/details.h"

#include "core/table.h"
#include "report/json/rows.h"

struct built_frame {
	struct placed_frame call;
	json_object *object; /* which the stacks own */
	UT_hash_handle hh;
};

/* A thousand workers block in the same few stacks, so each stack and frame is built once. */
struct builder {
	const struct stack_profile *stack_profile;
	VEC(json_object *) stacks; /* by id plus one, so that NONE comes first */
	struct built_frame *frames;
	size_t most_rows;
};

static void builder_deinit(struct builder *builder)
{
	table_take_each(frame, builder->frames)
		free(frame);
	vec_each(stack, &builder->stacks)
		json_release(stack);
	vec_free(&builder->stacks);
}

static void add_frame(struct builder *builder, json_object *list, const struct placed_frame *call)
{
	struct built_frame *built;

	HASH_FIND(hh, builder->frames, call, sizeof(*call), built);
	if (built) {
		json_add(list, NULL, json_object_get(built->object));
		return;
	}
	built = NEW(struct built_frame, 1);
	built->call = *call;
	built->object = json_add_object(list, NULL);
	HASH_ADD(hh, builder->frames, call, sizeof(*call), built);
	json_add_text(built->object, "function", call->frame->function);
	json_add_text(built->object, "file", call->frame->file);
	json_add_int(built->object, "line", call->frame->line);
	json_add_text(built->object, "module", call->module);
	json_add(built->object, "offset", json_object_new_uint64(call->offset));
}

static json_object *new_frames(struct builder *builder, uint32_t stack)
{
	json_object *list = json_object_new_array();
	struct call_chain chain;

	stack_calls(&builder->stack_profile->sites, stack, &chain);
	vec_each(call, &chain)
		add_frame(builder, list, call);
	return list;
}

static void add_frames(struct builder *builder, json_object *object, const char *key,
		       uint32_t stack)
{
	size_t slot = stack == NONE ? 0 : (size_t)stack + 1;

	vec_extend(&builder->stacks, slot + 1);
	if (!builder->stacks.at[slot])
		builder->stacks.at[slot] = new_frames(builder, stack);
	json_add(object, key, json_object_get(builder->stacks.at[slot]));
}

static void add_stack(struct builder *builder, json_object *object, uint32_t stack)
{
	json_add_text(object, "function", stack_function(&builder->stack_profile->sites, stack));
	add_frames(builder, object, "frames", stack);
}

/* One function often allocates for many callers, so its name alone would not tell the rows apart.
 */
static void add_allocation_stack(struct builder *builder, json_object *object, uint32_t stack)
{
	AUTO_FREE char *site = describe_call_site(&builder->stack_profile->sites, stack);

	add_stack(builder, object, stack);
	json_add_text(object, "site", site);
}

/* The commonest sums of a kind, in their own order. The caller frees them. */
static tally_vec choose_sums(const struct builder *builder, enum tally_kind kind, json_object *root,
			     const char *key)
{
	const tally_vec *sums = &builder->stack_profile->sums[kind];
	AUTO_VEC index_vec chosen = heaviest_rows(sums, count, builder->most_rows);
	tally_vec kept = { 0 };

	vec_each(index, &chosen)
		vec_push(&kept, sums->at[*index]);
	json_count_omitted(root, key, sums->len - kept.len);
	return kept;
}

/* A thread's use of one system call. */
struct call_row {
	const struct tally_key *key;
	json_object *stacks;
};

static int compare_rows(const void *left, const void *right)
{
	const struct call_row *a = left, *b = right;

	return COMPARE(a->key->thread, b->key->thread) ?: strcmp(a->key->label, b->key->label);
}

static void add_syscalls(struct builder *builder, json_object *root)
{
	json_object *list = json_add_array(root, "syscalls");
	AUTO_VEC tally_vec calls = choose_sums(builder, TALLY_SYSCALL, root, "syscalls");
	AUTO_VEC VEC(struct call_row) rows = { 0 };

	vec_each(call, &calls) {
		json_object *object = json_add_object(list, NULL);

		json_add_int(object, "thread", call->key.thread);
		json_add_text(object, "name", call->key.label);
		json_add_int(object, "count", call->count);
		json_add_int(object, "total_ns", call->time_ns);
		vec_push(&rows, { &call->key, json_add_array(object, "stacks") });
	}
	if (!rows.len)
		return;
	vec_sort(&rows, compare_rows);
	vec_each(site, &builder->stack_profile->sums[TALLY_SYSCALL_STACK]) {
		const struct call_row *row = bsearch(&(struct call_row){ .key = &site->key },
						     rows.at, rows.len, sizeof(*row), compare_rows);
		json_object *object;

		if (!row)
			continue;
		object = json_add_object(row->stacks, NULL);
		json_add_int(object, "count", site->count);
		add_stack(builder, object, site->key.stack);
	}
}

static void add_blocks(struct builder *builder, json_object *root)
{
	json_object *list = json_add_array(root, "blocks");
	AUTO_VEC tally_vec blocks = choose_sums(builder, TALLY_BLOCK, root, "blocks");

	vec_each(block, &blocks) {
		json_object *object = json_add_object(list, NULL);

		json_add_int(object, "thread", block->key.thread);
		json_add_int(object, "count", block->count);
		json_add_int(object, "total_ns", block->time_ns);
		add_stack(builder, object, block->key.stack);
	}
}

static void add_wakeups(struct builder *builder, json_object *root)
{
	json_object *list = json_add_array(root, "wakeups");
	AUTO_VEC tally_vec wakeups = choose_sums(builder, TALLY_WAKEUP, root, "wakeups");
	const struct call_sites *sites = &builder->stack_profile->sites;

	vec_each(wakeup, &wakeups) {
		json_object *object = json_add_object(list, NULL);
		const struct tally_key *key = &wakeup->key;

		json_add_int(object, "waker", key->thread);
		json_add_int(object, "wakee", key->wakee);
		json_add_text(object, "via", via_name(key->via));
		json_add_int(object, "count", wakeup->count);
		json_add_text(object, "waker_function", stack_function(sites, key->stack));
		json_add_text(object, "wakee_function", stack_function(sites, key->wakee_stack));
		add_frames(builder, object, "waker_frames", key->stack);
		add_frames(builder, object, "wakee_frames", key->wakee_stack);
	}
}

static void add_alloc_counts(json_object *object, const struct tally *tally)
{
	json_add_int(object, "allocs", tally->allocs);
	json_add_int(object, "frees", tally->frees);
	json_add_int(object, "alloc_bytes", tally->alloc_bytes);
	json_add_int(object, "free_bytes", tally->free_bytes);
}

static void add_memory(struct builder *builder, json_object *memory)
{
	const tally_vec *sums = builder->stack_profile->sums;
	json_object *list = json_add_array(memory, "stacks");

	vec_each(heap, &sums[TALLY_HEAP]) {
		json_object *object = json_add_object(list, NULL);

		add_alloc_counts(object, heap);
		json_add_int(object, "outstanding_bytes", outstanding_bytes(heap));
		add_allocation_stack(builder, object, heap->key.stack);
	}
	list = json_add_array(memory, "largest");
	vec_each(large, &sums[TALLY_LARGE]) {
		json_object *object = json_add_object(list, NULL);

		json_add_int(object, "bytes", large->alloc_bytes);
		json_add_int(object, "thread", large->key.thread);
		add_allocation_stack(builder, object, large->key.stack);
	}
	list = json_add_array(memory, "kernel_caches");
	vec_each(cache, &sums[TALLY_SLAB]) {
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "name", cache->key.label);
		add_alloc_counts(object, cache);
	}
}

void json_add_details(json_object *root, const struct workload *workload, size_t most_rows)
{
	CLEANUP(builder_deinit)
	struct builder builder = { .stack_profile = &workload->stack_profile,
				   .most_rows = most_rows };
	uint32_t captured = workload->trace.machine.captured;

	if (captured & CAPTURE_SYSCALLS)
		add_syscalls(&builder, root);
	if (captured & CAPTURE_STACKS) {
		add_blocks(&builder, root);
		add_wakeups(&builder, root);
	}
	if (captured & CAPTURE_MEMORY)
		add_memory(&builder, json_add_object(root, "memory"));
}
