// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Counts the kernel objects that traced threads allocate. A free goes to the thread that allocated
 * the object, whoever makes it, since many are left to RCU or to a worker.
 */
#pragma once

#include "bpf/interrupts.h"
#include "bpf/memory_kernel.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct memory_globals);
} memory_globals SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1 << 17);
	__type(key, __u32);
	__type(value, struct slab_counter);
} slab_counters SEC(".maps");

struct slab_use {
	__u64 cache; /* its address, or 0 for kmalloc() */
	__u32 object_size;
	__u32 thread;
};

/* The index of the counter for each use. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1 << 17);
	__type(key, struct slab_use);
	__type(value, __u32);
} slab_uses SEC(".maps");

/* The same for each object that has not been freed, by its address. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1 << 18);
	__type(key, __u64);
	__type(value, __u32);
} slab_objects SEC(".maps");

static __always_inline struct memory_globals *find_memory_globals(void)
{
	return bpf_map_lookup_elem(&memory_globals, &(__u32){ 0 });
}

static __always_inline void count_memory_loss(void)
{
	struct memory_globals *shared = find_memory_globals();

	if (shared)
		__sync_fetch_and_add(&shared->lost, 1);
}

/* Only a thread itself adds its uses, so there is no race. */
static __always_inline __u32 *add_slab_use(const struct slab_use *use, const char *name)
{
	struct memory_globals *shared = find_memory_globals();
	__u32 index = shared ? __sync_fetch_and_add(&shared->slab_counters, 1) : -1;
	struct slab_counter *counter = bpf_map_lookup_elem(&slab_counters, &index);

	if (!counter)
		return NULL;
	counter->thread = use->thread;
	counter->object_size = use->object_size;
	if (name)
		bpf_probe_read_kernel_str(counter->name, sizeof(counter->name), name);
	else if (use->cache)
		counter->name[0] = SLAB_UNNAMED;
	bpf_map_update_elem(&slab_uses, use, &index, BPF_ANY);
	return bpf_map_lookup_elem(&slab_uses, use);
}

static __always_inline void free_slab_object(__u64 object)
{
	__u32 *index = bpf_map_lookup_elem(&slab_objects, &object);
	struct slab_counter *counter = index ? bpf_map_lookup_elem(&slab_counters, index) : NULL;

	if (!counter)
		return;
	__sync_fetch_and_add(&counter->frees, 1);
	bpf_map_delete_elem(&slab_objects, &object);
}

static __always_inline void add_slab_object(__u64 object, const struct slab_use *use,
					    const char *name)
{
	__u32 *index = bpf_map_lookup_elem(&slab_uses, use) ?: add_slab_use(use, name);
	struct slab_counter *counter = index ? bpf_map_lookup_elem(&slab_counters, index) : NULL;

	if (!counter) {
		count_memory_loss();
		return;
	}
	/* Objects that are freed in bulk pass no tracepoint, but show when they are used again. */
	free_slab_object(object);
	store_release(&counter->allocs, counter->allocs + 1);
	if (bpf_map_update_elem(&slab_objects, &object, index, BPF_ANY))
		count_memory_loss();
}

/* The traced thread for which the kernel has just allocated this object, or NULL. */
static __always_inline struct thread_state *slab_customer(__u64 object)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct cpu_state *cpu = this_cpu();
	struct thread_state *state;

	if (object <= ZERO_SIZE_PTR || !cpu || !in_task(&cpu->interruption))
		return NULL;
	state = traced(task);
	/* The kernel allocates to serve a uprobe, which is not the program's doing. */
	if (state && state->heap.probe_ip &&
	    state->heap.probe_ip == BPF_CORE_READ(user_registers(task), PROGRAM_COUNTER))
		return NULL;
	return state;
}

SEC("raw_tp")
int slab_kmalloc(struct bpf_raw_tracepoint_args *context)
{
	struct thread_state *state = slab_customer(context->args[1]);
	struct slab_use use = { .object_size = kmalloc_size(context) };

	if (!state)
		return 0;
	use.thread = state->id;
	add_slab_object(context->args[1], &use, NULL);
	return 0;
}

SEC("raw_tp")
int slab_alloc(struct bpf_raw_tracepoint_args *context)
{
	struct thread_state *state = slab_customer(context->args[1]);
	struct kmem_cache___memory *cache = allocating_cache(context);
	struct slab_use use = { .cache = cache ? (__u64)cache : -1 };

	if (!state)
		return 0;
	use.thread = state->id;
	use.object_size = cache ? BPF_CORE_READ(cache, size) : kmalloc_size(context);
	add_slab_object(context->args[1], &use, cache ? BPF_CORE_READ(cache, name) : NULL);
	return 0;
}

SEC("raw_tp")
int slab_free(struct bpf_raw_tracepoint_args *context)
{
	if (context->args[1] > ZERO_SIZE_PTR)
		free_slab_object(context->args[1]);
	return 0;
}
