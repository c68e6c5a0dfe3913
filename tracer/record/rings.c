// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/rings.h"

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

static void sift_down(struct reader *heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct reader parent = heap[at];

		if (child + 1 < count && heap[child + 1].next->end_ns < heap[child].next->end_ns)
			child++;
		if (parent.next->end_ns <= heap[child].next->end_ns)
			break;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

void rings_drain(const struct shared_memory *memory, uint64_t until_ns, slice_event_visitor *visit,
		 void *context)
{
	AUTO_FREE struct reader *heap = NEW(struct reader, memory->cpu_count);
	size_t count = 0;

	for (size_t cpu = 0; cpu < memory->cpu_count; cpu++) {
		heap[count] = (struct reader){
			.slots = memory->slots + cpu * memory->ring_slots,
			.cpu = &memory->cpus[cpu],
			.position = memory->cpus[cpu].tail,
			.head = __atomic_load_n(&memory->cpus[cpu].head, __ATOMIC_ACQUIRE),
		};
		count += find_next(&heap[count], memory->ring_slots, until_ns);
	}
	for (size_t i = count / 2; i-- > 0;)
		sift_down(heap, count, i);

	while (count) {
		visit(context, heap->next);
		if (++heap->position % RELEASE_BATCH == 0)
			release(heap);
		if (!find_next(heap, memory->ring_slots, until_ns)) {
			release(heap);
			*heap = heap[--count];
		}
		sift_down(heap, count, 0);
	}
}

uint64_t rings_lost(const struct shared_memory *memory)
{
	uint64_t lost = memory->globals->lost;

	for (size_t cpu = 0; cpu < memory->cpu_count; cpu++)
		lost += __atomic_load_n(&memory->cpus[cpu].lost, __ATOMIC_RELAXED);
	return lost;
}
