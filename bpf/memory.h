// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reports each call of the malloc family, by uprobes, and each mapping, by its system call. What an
 * allocator does to serve a call is left out. The tracer matches frees with allocations.
 */
#pragma once

#include "bpf/slab.h"
#include "bpf/stacks.h"
#include "bpf/targets.h"

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 16 << 20);
} heap_events SEC(".maps");

static __always_inline void send_heap_event(struct heap_event *event, struct task_struct *task,
					    const struct thread_state *state)
{
	event->time_ns = bpf_ktime_get_ns();
	event->tgid = state ? state->tgid : visible_tgid(task);
	event->thread = state ? state->id : NO_THREAD;
	if (!event->began_ns)
		event->began_ns = event->time_ns;
	if (bpf_ringbuf_output(&heap_events, event, sizeof(*event), BPF_RB_NO_WAKEUP))
		count_memory_loss();
}

/*
 * A tail call leaves the stack pointer as it was. The count of return probes tells it from a call
 * that follows one whose return was never seen.
 */
static __always_inline bool in_allocator(struct task_struct *task, const struct heap_state *heap,
					 __u64 sp)
{
	return sp <= heap->sp && pending_return_probes(task) > heap->return_probes;
}

/* A size that no allocator can supply if the product wraps to 0, which would read as a free. */
static __always_inline __u64 array_size(__u64 count, __u64 size)
{
	__u64 product = count * size;

	return count && size && !product ? -1 : product;
}

static __always_inline void note_arguments(struct heap_state *heap, enum signature signature,
					   __u64 first, __u64 second, __u64 third)
{
	heap->old_address = signature == LIKE_REALLOC || signature == LIKE_REALLOCARRAY ? first : 0;
	heap->result_place = signature == LIKE_POSIX_MEMALIGN ? first : 0;
	switch (signature) {
	case LIKE_MALLOC:
		heap->size = first;
		break;
	case LIKE_CALLOC:
		heap->size = array_size(first, second);
		break;
	case LIKE_REALLOCARRAY:
		heap->size = array_size(second, third);
		break;
	case LIKE_POSIX_MEMALIGN:
		heap->size = third;
		break;
	default:
		heap->size = second;
	}
}

/* The senders are functions of their own, because capture_stack() needs nearly all of the stack. */
static __noinline void send_free(struct task_struct *task, const struct thread_state *state,
				 __u64 address)
{
	struct heap_event event = { .kind = HEAP_BLOCK, .old_address = address };

	send_heap_event(&event, task, state);
}

SEC("uprobe")
int heap_enter(struct pt_regs *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	enum signature signature = bpf_get_attach_cookie(context);
	__u64 first = context->FUNCTION_ARG1;

	if (state) {
		struct heap_state *heap = &state->heap;

		heap->probe_ip = context->PROGRAM_COUNTER;
		if (in_allocator(task, heap, context->sp))
			return 0;
		heap->new_sp = 0;
		heap->sp = context->sp;
		heap->return_probes = pending_return_probes(task);
		heap->is_free = signature == LIKE_FREE;
		if (!heap->is_free) {
			note_arguments(heap, signature, first, context->FUNCTION_ARG2,
				       context->FUNCTION_ARG3);
			heap->began_ns = bpf_ktime_get_ns();
			heap->stack = capture_stack(state, context);
			return 0;
		}
	}
	/* With --tid, the thread that gives a block back need not be a traced one. */
	if (first &&
	    (signature == LIKE_FREE || signature == LIKE_REALLOC || signature == LIKE_REALLOCARRAY))
		send_free(task, state, first);
	return 0;
}

SEC("uretprobe")
int heap_return(struct pt_regs *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct heap_event event = { .kind = HEAP_BLOCK, .address = FUNCTION_RESULT(context) };
	struct heap_state *heap;

	if (!state || context->sp != state->heap.sp + RETURN_ADDRESS_SIZE)
		return 0;
	heap = &state->heap;
	heap->sp = 0;
	/* It was reported on entry. Its return matters because even free() may map an arena. */
	if (heap->is_free)
		return 0;
	if (heap->result_place) {
		if ((int)event.address)
			return 0;
		if (bpf_probe_read_user(&event.address, sizeof(event.address),
					(void *)heap->result_place))
			count_memory_loss();
	}
	/* Without a result the call has failed, unless it is realloc() to a size of 0. */
	if (!event.address && (heap->size || !heap->old_address))
		return 0;
	event.began_ns = heap->began_ns;
	event.old_address = heap->old_address;
	event.size = heap->size;
	event.stack = heap->stack;
	send_heap_event(&event, task, state);
	return 0;
}

/* If it calls malloc(), or throws, which does, then that call is what counts. */
SEC("uprobe")
int new_enter(struct pt_regs *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);

	if (!state)
		return 0;
	state->heap.probe_ip = context->PROGRAM_COUNTER;
	if (in_allocator(task, &state->heap, context->sp))
		return 0;
	state->heap.new_sp = context->sp;
	state->heap.size = context->FUNCTION_ARG1;
	state->heap.began_ns = bpf_ktime_get_ns();
	state->heap.stack = capture_stack(state, context);
	return 0;
}

SEC("uprobe")
int new_return(struct pt_regs *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct heap_event event = { .kind = HEAP_BLOCK, .address = FUNCTION_RESULT(context) };

	if (!state)
		return 0;
	state->heap.probe_ip = context->PROGRAM_COUNTER;
	if (context->sp != state->heap.new_sp)
		return 0;
	state->heap.new_sp = 0;
	event.began_ns = state->heap.began_ns;
	event.size = state->heap.size;
	event.stack = state->heap.stack;
	if (event.address)
		send_heap_event(&event, task, state);
	return 0;
}

static __always_inline bool serves_a_call(struct task_struct *task, const struct heap_state *heap,
					  __u64 sp)
{
	return sp <= heap->new_sp || in_allocator(task, heap, sp);
}

static __always_inline bool is_mapping_call(__s32 number)
{
	return number == NR_MMAP || number == NR_MUNMAP || number == NR_MREMAP;
}

SEC("raw_tp/sys_enter")
int mapping_enter(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = is_mapping_call(context->args[1]) ? traced(task) : NULL;

	if (state && !serves_a_call(task, &state->heap, BPF_CORE_READ(user_registers(task), sp)))
		state->heap.began_ns = bpf_ktime_get_ns();
	return 0;
}

/* Only the dynamic loader asks for MAP_DENYWRITE, and a library is not an allocation. */
static __always_inline bool maps_library(struct pt_regs *regs)
{
	return (__s32)READ(regs, SYSCALL_NUMBER) == NR_MMAP &&
	       READ(regs, SYSCALL_ARG4) & MAP_DENYWRITE;
}

/* Without a state, it reports only what the call released. */
static __noinline void send_mapping(struct task_struct *task, const struct thread_state *state,
				    __u64 result, __u32 stack)
{
	struct pt_regs *regs = user_registers(task);
	__s32 number = READ(regs, SYSCALL_NUMBER);
	struct heap_event event = {
		.kind = maps_library(regs) ? HEAP_CODE : HEAP_MAPPING,
		.size = READ(regs, SYSCALL_ARG2),
		.stack = stack,
	};

	if (number == NR_MUNMAP ||
	    (number == NR_MREMAP && !(READ(regs, SYSCALL_ARG4) & MREMAP_DONTUNMAP))) {
		event.old_address = READ(regs, SYSCALL_ARG1);
		event.old_size = event.size;
	}
	if (number == NR_MREMAP)
		event.size = READ(regs, SYSCALL_ARG3);
	if (state) {
		event.address = result;
		event.began_ns = state->heap.began_ns;
	}
	send_heap_event(&event, task, state);
}

SEC("raw_tp/sys_exit")
int mapping_return(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct pt_regs *regs = user_registers(task);
	__s32 number = READ(regs, SYSCALL_NUMBER);
	__u64 result = context->args[1];
	struct thread_state *state;

	if (!is_mapping_call(number) || result >= (__u64)-MAX_ERRNO || in_compat_call(task))
		return 0;
	state = traced(task);
	if (!state) {
		/* It may share its process with a thread that --tid names. */
		if (number != NR_MMAP && traced_pids[READ(task, tgid) & (PID_BUCKETS - 1)])
			send_mapping(task, NULL, result, 0);
	} else if (maps_library(regs)) {
		if (READ(regs, SYSCALL_ARG3) & PROT_EXEC)
			send_mapping(task, state, result, 0);
	} else if (!serves_a_call(task, &state->heap, READ(regs, sp))) {
		send_mapping(task, state, result, result ? capture_stack(state, regs) : 0);
	}
	return 0;
}

/* Attached after on_exec(), which may be what begins to trace the thread. */
SEC("raw_tp/sched_process_exec")
int heap_exec(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct heap_event event = { .kind = HEAP_EXEC };

	if (!state)
		return 0;
	state->heap = (struct heap_state){ 0 };
	send_heap_event(&event, task, state);
	return 0;
}

/* Before Linux 6.12 a task may exit with the probes of another process: see
 * tracer/memory/uprobes.c. */
static __always_inline bool takes_probes_away(struct task_struct *task)
{
	struct task_struct *owner = perf_event_target(task);

	return owner && BPF_CORE_READ(owner, tgid) != READ(task, tgid) && BPF_CORE_READ(owner, mm);
}

SEC("raw_tp/sched_process_exit")
int heap_exit(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct heap_event event = { .kind = HEAP_EXIT };

	if (state && takes_probes_away(task))
		count_memory_loss();
	if (state && is_last_of_process(task))
		send_heap_event(&event, task, state);
	return 0;
}
