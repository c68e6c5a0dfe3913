// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/memory.h"

#include <errno.h>
#include <sys/mman.h>

#include "tracer/capture/memory/heap.h"
#include "tracer/capture/memory/processes.h"
#include "tracer/capture/memory/slabs.h"
#include "tracer/record/attach.h"

struct memory {
	const struct capture_context *context;
	link_vec links;
	struct ring_buffer *events;
	int64_t drain_until_ns; /* by the programs' clock */
	struct processes *processes;
	struct heap *heap;
	struct slabs slabs;
	struct memory_globals *globals;
	struct slab_counter *counters;
	size_t most_counters;
};

/* Stops at the present, since busy threads could fill the ring as fast as it is emptied. */
static int on_event(void *context, void *data, size_t size)
{
	struct memory *memory = context;
	const struct heap_event *event = data;

	(void)size;
	switch (event->kind) {
	case HEAP_CODE:
		processes_revisit(memory->processes, event->tgid);
		break;
	case HEAP_EXIT:
		processes_note_exit(memory->processes, event->tgid);
		heap_forget(memory->heap, event->tgid);
		break;
	case HEAP_EXEC:
		heap_forget(memory->heap, event->tgid);
		break;
	default:
		heap_note_call(memory->heap, event);
	}
	return (int64_t)event->time_ns > memory->drain_until_ns ? -EAGAIN : 0;
}

static struct error *map_buffers(struct memory *memory, struct bpf_object *object)
{
	struct probes *probes = memory->context->probes;
	const struct bpf_map *counters = bpf_object__find_map_by_name(object, "slab_counters");

	memory->most_counters = bpf_map__max_entries(counters);
	memory->counters = probes_map_array(probes, "slab_counters", PROT_READ);
	memory->globals = probes_map_array(probes, "memory_globals", PROT_READ);
	memory->events = ring_buffer__new(bpf_object__find_map_fd_by_name(object, "heap_events"),
					  on_event, memory, NULL);
	if (!memory->counters || !memory->globals || !memory->events)
		return error_os(errno, "cannot map the trace buffers");
	return NULL;
}

/* Frees come first, so that no allocation is seen without its free. */
static struct error *attach(struct bpf_object *object, link_vec *links)
{
	TRY(attach_program(object, "heap_exit", links));
	TRY(attach_program(object, "heap_exec", links));
	TRY(attach_program(object, "mapping_enter", links));
	TRY(attach_program(object, "mapping_return", links));
	TRY(attach_tracepoint(object, "slab_free", "kfree", links));
	TRY(attach_tracepoint(object, "slab_free", "kmem_cache_free", links));
	TRY(attach_tracepoint(object, "slab_kmalloc", "kmalloc", links));
	TRY(attach_tracepoint(object, "slab_alloc", "kmem_cache_alloc", links));
	/* Linux 6.1 merged these two into those above. */
	error_free(attach_tracepoint(object, "slab_kmalloc", "kmalloc_node", links));
	error_free(attach_tracepoint(object, "slab_alloc", "kmem_cache_alloc_node", links));
	return NULL;
}

struct error *memory_open(const struct capture_context *context, struct stacks *stacks,
			  struct memory **memory)
{
	struct bpf_object *object = probes_object(context->probes);
	struct memory *new = *memory = NEW(struct memory, 1);

	new->context = context;
	new->heap = heap_new(context, stacks);
	TRY(processes_new(context, &new->processes));
	TRY(map_buffers(new, object));
	TRY(attach(object, &new->links));
	return processes_follow_named(new->processes);
}

void memory_close(struct memory *memory)
{
	detach_all(&memory->links);
	processes_free(memory->processes);
	heap_free(memory->heap);
	slabs_deinit(&memory->slabs);
	ring_buffer__free(memory->events);
	free(memory);
}

struct error *memory_follow(struct memory *memory, uint32_t tgid)
{
	return processes_follow(memory->processes, tgid);
}

void memory_drain(struct memory *memory)
{
	memory->drain_until_ns = probes_now_ns(memory->context->probes);
	ring_buffer__consume(memory->events);
	slabs_read(&memory->slabs, memory->context, memory->counters,
		   MIN(memory->globals->slab_counters, memory->most_counters));
	processes_poll(memory->processes);
}

struct error *memory_finish(struct memory *memory)
{
	memory_drain(memory);
	heap_flush(memory->heap);
	return NULL;
}

uint64_t memory_lost(const struct memory *memory)
{
	return memory->globals->lost + heap_lost(memory->heap) + processes_lost(memory->processes);
}
