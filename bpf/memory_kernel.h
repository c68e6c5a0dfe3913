// SPDX-License-Identifier: GPL-2.0-or-later
/* As kernel.h, for what only --memory needs. */
#pragma once

#include "bpf/kernel.h"

enum {
	MAX_ERRNO = 4095,
	ZERO_SIZE_PTR = 16,
	MREMAP_DONTUNMAP = 0x4,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct uprobe_task___memory {
	unsigned int depth;
};

struct signal_struct___memory {
	struct {
		int counter;
	} live;
};

struct task_struct___memory {
	struct signal_struct___memory *signal;
	struct perf_event_context___memory *perf_event_ctxp;
};

struct list_head___memory {
	struct list_head___memory *next;
};

struct perf_event___memory {
	struct list_head___memory event_entry;
	struct {
		struct task_struct *target;
	} hw;
};

struct perf_event_context___memory {
	struct list_head___memory event_list;
	int nr_events;
};

/* Before 6.2, which merged the hardware and the software context. */
struct task_struct___two_contexts {
	struct perf_event_context___memory *perf_event_ctxp[2];
};

struct kmem_cache___memory {
	unsigned int size;
	const char *name;
};

/* From 6.1, where the tracepoints of the slab allocator stopped sharing their arguments. */
struct trace_event_raw_kmalloc___memory {
	unsigned long call_site;
};

/* Before that. */
struct trace_event_raw_kmem_alloc___memory {
	bool accounted; /* in 6.0 */
};

#if defined(__TARGET_ARCH_x86)
struct pt_regs___memory {
	unsigned long ax;
};
#endif

#pragma clang attribute pop

#if defined(__TARGET_ARCH_x86)
#define NR_MUNMAP 11
#define NR_MREMAP 25
#define RETURN_ADDRESS_SIZE 8 /* on the stack, at a function's entry */
#define FUNCTION_RESULT(context) (((struct pt_regs___memory *)(context))->ax)
#else
#define NR_MUNMAP 215
#define NR_MREMAP 216
#define RETURN_ADDRESS_SIZE 0
#define FUNCTION_RESULT(context) ((context)->regs[0])
#endif

/* How many probed functions, of any tracer, the thread has yet to return from. */
static __always_inline __u32 pending_return_probes(struct task_struct *task)
{
	struct uprobe_task___memory *probed;

	/* A read through NULL would do, but it takes a page fault. */
	probed = bpf_core_field_exists(task->utask) ? (void *)BPF_CORE_READ(task, utask) : NULL;
	return probed ? BPF_CORE_READ(probed, depth) : 0;
}

static __always_inline bool is_last_of_process(struct task_struct *task)
{
	return !BPF_CORE_READ((struct task_struct___memory *)task, signal, live.counter);
}

/* The task for which the newest of this one's software events was made, or NULL. */
static __always_inline struct task_struct *perf_event_target(struct task_struct *task)
{
	struct task_struct___two_contexts *older = (void *)task;
	struct perf_event_context___memory *context;
	struct perf_event___memory *event = NULL;

	if (bpf_core_field_exists(older->perf_event_ctxp))
		context = BPF_CORE_READ(older, perf_event_ctxp[1]);
	else
		context = BPF_CORE_READ((struct task_struct___memory *)task, perf_event_ctxp);
	if (!context || !BPF_CORE_READ(context, nr_events))
		return NULL;
	event = (void *)BPF_CORE_READ(context, event_list.next) -
		bpf_core_field_offset(event->event_entry);
	return BPF_CORE_READ(event, hw.target);
}

/*
 * The arguments of the tracepoints, after the call site and the object:
 *
 *		kmalloc				kmem_cache_alloc
 *	5.15	asked, size			asked, size
 *	6.0	cache, asked, size		cache, asked, size
 *	6.1	asked, size			cache
 */
static __always_inline bool all_slab_events_name_the_cache(void)
{
	struct trace_event_raw_kmem_alloc___memory *event = NULL;

	return bpf_core_field_exists(event->accounted);
}

static __always_inline __u32 kmalloc_size(struct bpf_raw_tracepoint_args *context)
{
	__u64 sizes[] = { context->args[3], context->args[4] };

	/* The verifier refuses an address in the context that a branch has chosen. */
	asm volatile("" : "+r"(sizes[0]), "+r"(sizes[1]));
	return all_slab_events_name_the_cache() ? sizes[1] : sizes[0];
}

/* NULL where the tracepoint does not tell; then kmalloc_size() gives the object's size. */
static __always_inline struct kmem_cache___memory *
allocating_cache(struct bpf_raw_tracepoint_args *context)
{
	if (bpf_core_type_exists(struct trace_event_raw_kmalloc___memory) ||
	    all_slab_events_name_the_cache())
		return (void *)context->args[2];
	return NULL;
}
