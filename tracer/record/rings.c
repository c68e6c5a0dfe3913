// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/rings.h"

#include "core/heap.h"

/* Handing slots back takes a cache line from the writer, so it is done in batches. */
enum {
	RELEASE_BATCH = 1024
};

struct reader {
	const struct slice_event *next;
	const struct slice_event *slots;
	struct cpu_state *cpu;
	uint64_t position, head;
};

static void release(const struct reader *reader)
{
	__atomic_store_n(&reader->cpu->tail, reader->position, __ATOMIC_RELEASE);
}

static bool find_next(struct reader *reader, uint32_t ring_slots, uint64_t until_ns)
{
	reader->next = &reader->slots[reader->position & (ring_slots - 1)];
	return reader->position != reader->head && reader->next->end_ns <= until_ns;
}

static bool ends_first(const struct reader *a, const struct reader *b)
{
	return a->next->end_ns < b->next->end_ns;
}

void rings_drain(const struct shared_memory *memory, uint64_t until_ns, slice_event_visitor *visit,
		 void *context)
{
	AUTO_VEC VEC(struct reader) heap = { 0 };

	for (size_t cpu = 0; cpu < memory->cpu_count; cpu++) {
		struct reader reader = {
			.slots = memory->slots + cpu * memory->ring_slots,
			.cpu = &memory->cpus[cpu],
			.position = memory->cpus[cpu].tail,
			.head = __atomic_load_n(&memory->cpus[cpu].head, __ATOMIC_ACQUIRE),
		};

		if (find_next(&reader, memory->ring_slots, until_ns))
			heap_push(&heap, ends_first, reader);
	}
	while (heap.len) {
		visit(context, heap.at->next);
		if (++heap.at->position % RELEASE_BATCH == 0)
			release(heap.at);
		if (find_next(heap.at, memory->ring_slots, until_ns)) {
			heap_sink_top(&heap, ends_first);
		} else {
			release(heap.at);
			heap_pop(&heap, ends_first);
		}
	}
}

uint64_t rings_lost(const struct shared_memory *memory)
{
	uint64_t lost = memory->globals->lost;

	for (size_t cpu = 0; cpu < memory->cpu_count; cpu++)
		lost += __atomic_load_n(&memory->cpus[cpu].lost, __ATOMIC_RELAXED);
	return lost;
}
