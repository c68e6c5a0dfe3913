// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/slabs.h"

#include <stdio.h>
#include <unistd.h>

/* As in /proc/slabinfo. Above two pages, kmalloc() takes whole pages instead. */
static void name_cache(const struct slab_counter *counter, char label[LABEL_SIZE])
{
	uint32_t size = counter->object_size;

	if (counter->name[0] == SLAB_UNNAMED)
		snprintf(label, LABEL_SIZE, "unnamed-%u", size);
	else if (counter->name[0])
		snprintf(label, LABEL_SIZE, "%.*s", SLAB_NAME_SIZE, counter->name);
	else if (size > 2 * (uint32_t)getpagesize())
		snprintf(label, LABEL_SIZE, "kmalloc-large");
	else if (size >= 1024)
		snprintf(label, LABEL_SIZE, "kmalloc-%uk", size / 1024);
	else
		snprintf(label, LABEL_SIZE, "kmalloc-%u", size);
}

static void read_counter(const struct slab_counter *counter, struct slab_seen *seen,
			 int64_t time_ns, struct tallies *tallies)
{
	/* In this order, so that no free is seen before its allocation. */
	uint64_t frees = __atomic_load_n(&counter->frees, __ATOMIC_ACQUIRE);
	uint64_t allocs = __atomic_load_n(&counter->allocs, __ATOMIC_ACQUIRE);
	struct tally tally;

	if (allocs == seen->allocs && frees == seen->frees)
		return;
	tally = (struct tally){
		.key = { .kind = TALLY_SLAB, .thread = counter->thread },
		.span = { time_ns, time_ns },
	};
	name_cache(counter, tally.key.label);
	tally.allocs = allocs - seen->allocs;
	tally.frees = frees - seen->frees;
	tally.alloc_bytes = tally.allocs * counter->object_size;
	tally.free_bytes = tally.frees * counter->object_size;
	*seen = (struct slab_seen){ allocs, frees };
	tallies_add(tallies, &tally);
}

/* What is new is dated at the reading before, since this one may lie beyond the trace's end. */
void slabs_read(struct slabs *slabs, const struct capture_context *context,
		const struct slab_counter *counters, size_t count)
{
	int64_t now_ns = probes_now_ns(context->probes) - context->origin_ns;

	vec_extend(&slabs->seen, count);
	for (size_t i = 0; i < count; i++)
		read_counter(&counters[i], &slabs->seen.at[i], slabs->read_ns, context->tallies);
	slabs->read_ns = now_ns;
}

void slabs_deinit(struct slabs *slabs)
{
	vec_free(&slabs->seen);
}
