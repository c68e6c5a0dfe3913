// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/stacks.h"

#include "core/file.h"
#include "tracer/capture/stacks/backtracer.h"
#include "tracer/record/attach.h"

struct stacks {
	const struct capture_context *context;
	struct trace_writer *writer;
	link_vec links;

	binary_vec binaries;
	struct catalog *catalog;
	struct backtracer *backtracer;
	time_vec last_end_ns; /* of each thread's slices; 0 before the first */
};

struct error *stacks_open(const struct capture_context *context, struct stacks **stacks)
{
	struct stacks *new = *stacks = NEW(struct stacks, 1);
	struct bpf_object *object = probes_object(context->probes);

	new->context = context;
	TRY(catalog_new(&new->catalog));
	TRY(backtracer_new(context, &new->binaries, new->catalog, &new->backtracer));
	TRY(attach_program(object, "on_mapping", &new->links));
	if (!(context->captured & CAPTURE_STACKS))
		return NULL;
	/* Attached after on_switch, it runs after it, by when the token before has been used. */
	TRY(attach_program(object, "on_block", &new->links));
	return attach_program(object, "list_open_blocks", &new->links);
}

void stacks_close(struct stacks *stacks)
{
	detach_all(&stacks->links);
	backtracer_free(stacks->backtracer);
	catalog_free(stacks->catalog);
	binaries_deinit(&stacks->binaries);

	vec_free(&stacks->last_end_ns);
	free(stacks);
}

void stacks_start(struct stacks *stacks, struct trace_writer *writer)
{
	stacks->writer = writer;
	/* Every binary is kept open. The command has started, so it does not inherit this. */
	file_allow_many();
}

void stacks_drain(struct stacks *stacks)
{
	catalog_write_names(stacks->catalog, stacks->writer);
}

uint32_t stacks_id(struct stacks *stacks, uint32_t token)
{
	return token ? catalog_stack(stacks->catalog, token, stacks->writer) : NONE;
}

static void add_block(struct stacks *stacks, uint32_t thread, uint32_t stack, struct span span)
{
	span.from_ns = MIN(span.from_ns, span.to_ns);
	tallies_add(stacks->context->tallies,
		    &(struct tally){
			    .key = { .kind = TALLY_BLOCK, .thread = thread, .stack = stack },
			    .span = span,
			    .count = 1,
			    .time_ns = span_length(span),
		    });
}

/* When the block before a slice began. One whose start is unknown gets no length. */
static int64_t block_start_ns(struct stacks *stacks, const struct slice *slice)
{
	int64_t time_ns = stacks->last_end_ns.at[slice->thread];

	if (!time_ns)
		time_ns = catalog_found_asleep_ns(stacks->catalog, slice->thread) -
			  stacks->context->origin_ns;
	return time_ns < 0 || slice->after_hole ? slice->ready_ns : time_ns;
}

static bool follows_block(const struct slice_event *event, const struct slice *slice)
{
	if (slice->cause == CAUSE_UNKNOWN)
		return event->wakeup.block_stack;
	return slice->cause != CAUSE_RESUMED && slice->cause != CAUSE_BIRTH;
}

void stacks_note_slice(struct stacks *stacks, const struct slice_event *event,
		       const struct slice *slice)
{
	uint32_t blocked_at = stacks_id(stacks, event->wakeup.block_stack);

	vec_extend(&stacks->last_end_ns, slice->thread + 1);
	if (follows_block(event, slice))
		add_block(stacks, slice->thread, blocked_at,
			  (struct span){ block_start_ns(stacks, slice), slice->ready_ns });
	if (slice->cause == CAUSE_PEER)
		tallies_add(stacks->context->tallies,
			    &(struct tally){
				    .key = { .kind = TALLY_WAKEUP,
					     .thread = slice->waker,
					     .stack = stacks_id(stacks, event->wakeup.waker_stack),
					     .wakee = slice->thread,
					     .wakee_stack = blocked_at,
					     .via = slice->via },
				    .span = { slice->ready_ns, slice->ready_ns },
				    .count = 1,
			    });
	stacks->last_end_ns.at[slice->thread] = slice->end_ns;
}

static void add_open_block(void *context, const void *record)
{
	const struct open_block *block = record;
	struct stacks *stacks = context;
	int64_t origin_ns = stacks->context->origin_ns;
	int64_t end_ns = probes_memory(stacks->context->probes)->globals->end_ns;

	add_block(stacks, block->thread, stacks_id(stacks, block->token),
		  (struct span){ (int64_t)block->since_ns - origin_ns, end_ns - origin_ns });
}

struct error *stacks_finish(struct stacks *stacks)
{
	if (stacks->context->captured & CAPTURE_STACKS)
		TRY(run_iterator(*vec_last(&stacks->links), sizeof(struct open_block),
				 add_open_block, stacks));
	catalog_finish_naming(stacks->catalog);
	stacks_drain(stacks);
	return NULL;
}

uint64_t stacks_lost(const struct stacks *stacks)
{
	return catalog_lost(stacks->catalog);
}
