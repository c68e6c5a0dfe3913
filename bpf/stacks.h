// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Gives user stacks their tokens. Nothing here uses per-CPU scratch memory, since one capture may
 * interrupt another.
 */
#pragma once

#include "bpf/unwind_walk.h"

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 32 << 20);
} stack_samples SEC(".maps");

/* From a walk's hash. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1 << 17);
	__type(key, __u64);
	__type(value, __u32);
} stack_tokens SEC(".maps");

/* By tgid. Processes that share an entry only have their rules installed again. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, CODE_EPOCHS);
	__type(key, __u32);
	__type(value, __u32);
} code_epochs SEC(".maps");

__u64 last_token SEC(".data.stacks");

/* What a capture starts from. */
struct capture {
	struct unwinder frame;
	__u64 image;
	__u32 tid, tgid;
};

static __always_inline __u32 *code_epoch(__u32 tgid)
{
	__u32 index = tgid & (CODE_EPOCHS - 1);

	return bpf_map_lookup_elem(&code_epochs, &index);
}

/* Begins a new image, because an address in this process may now hold other code. */
static __always_inline void forget_code(struct task_struct *task)
{
	__u32 *epoch = settings.stacks ? code_epoch(BPF_CORE_READ(task, tgid)) : NULL;

	if (epoch)
		__sync_fetch_and_add(epoch, 1);
}

static __always_inline bool prepare_capture(struct capture *capture, struct task_struct *task,
					    const struct thread_state *state, struct pt_regs *regs)
{
	__u32 tgid = state->kernel_pids[1], *epoch = code_epoch(tgid);

	if (!epoch || !BPF_CORE_READ(task, mm) ||
	    BPF_CORE_READ(task, flags) & (PF_KTHREAD | PF_IO_WORKER))
		return false;
	capture->image = (__u64)tgid << 32 | *epoch;
	capture->tid = state->tid;
	capture->tgid = state->tgid;
	capture->frame = (struct unwinder){
		.address = BPF_CORE_READ(regs, PROGRAM_COUNTER) -
			   ((__s32)BPF_CORE_READ(regs, SYSCALL_NUMBER) >= 0),
		.sp = BPF_CORE_READ(regs, sp),
		.fp = BPF_CORE_READ(regs, FRAME_POINTER),
		.link = BPF_CORE_READ(regs, LINK_REGISTER),
		.displaced = task_displaced_return(task),
	};
	if (capture->frame.displaced)
		capture->frame.trampoline = task_return_trampoline(task);
	return true;
}

/* NULL if it has to be counted as lost. The verifier must know copy_size as a constant. */
static __always_inline struct stack_sample *reserve_sample(const struct capture *capture,
							   __u32 copy_size)
{
	struct stack_sample *sample = NULL;

	if (last_token < MOST_TOKENS)
		sample = bpf_ringbuf_reserve(&stack_samples, sizeof(*sample) + copy_size, 0);
	if (!sample) {
		__sync_fetch_and_add(&globals.lost, 1);
		return NULL;
	}
	sample->time_ns = bpf_ktime_get_ns();
	sample->image = capture->image;
	sample->entry_sp = capture->frame.sp;
	sample->copy_base = 0;
	sample->rest = capture->frame;
	sample->token = __sync_fetch_and_add(&last_token, 1) + 1;
	sample->tid = capture->tid;
	sample->tgid = capture->tgid;
	sample->sleeper = NO_THREAD;
	sample->depth = 0;
	sample->complete = false;
	return sample;
}

static __always_inline __u32 submit_sample(struct stack_sample *sample)
{
	__u32 token = sample->token;

	bpf_ringbuf_submit(sample, 0);
	return token;
}

/* A main thread's stack ends where it began, and a C library puts another's below its TLS. */
static __always_inline __u64 stack_end(__u64 sp)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	__u64 first = BPF_CORE_READ(task, mm, start_stack),
	      tls = BPF_CORE_READ(task, THREAD_POINTER);

	if (first - sp < COPY_MOST)
		return first;
	return tls - sp < COPY_MOST ? tls : sp + COPY_MOST;
}

/* Walks `depth` frames again, this time into a sample, with a copy of the stack from base to end.
 */
__noinline int send_sample(const struct capture *capture, __u32 depth, __u64 base, __u64 end)
{
	struct stack_sample *sample;
	struct walk walk;
	__u32 size = 0;

	if (!settings.stacks || !capture)
		return 0;
	while (size < COPY_MOST && base + size < end)
		size = size ? 2 * size : COPY_PIECE;
	sample = reserve_sample(capture, size);
	if (!sample)
		return 0;
	walk = (struct walk){ .frame = capture->frame, .image = capture->image };
	walk_into(&walk, depth, sample);
	sample->copy_base = base;
	/* A piece that cannot be read is left as zeroes. */
	for (__u32 done = 0; done < size; done += COPY_PIECE)
		bpf_probe_read_user(sample->copy + done, COPY_PIECE, (void *)base + done);
	return submit_sample(sample);
}

__noinline int find_token(const struct capture *capture)
{
	__u64 base = 0, end = 0;
	struct walk walk;
	__u32 *known, token;

	if (!settings.stacks || !capture)
		return 0;
	walk = (struct walk){
		.frame = capture->frame,
		.image = capture->image,
		.hash = mix(0, capture->image),
	};
	for (int i = 0; i < WALK_MAX_DEPTH && walk_step(&walk) == WALK_GOING; i++)
		;
	if (walk.status == WALK_STUCK) {
		base = walk.frame.sp & -(__u64)COPY_PIECE;
		end = stack_end(walk.frame.sp);
		walk_guess_rest(&walk, end);
	}
	known = bpf_map_lookup_elem(&stack_tokens, &walk.hash);
	if (known)
		return *known;
	token = send_sample(capture, walk.depth, base, end);
	if (token)
		bpf_map_update_elem(&stack_tokens, &walk.hash, &token, BPF_NOEXIST);
	return token;
}

static __noinline __u32 capture_current(const struct thread_state *state, struct pt_regs *regs)
{
	struct capture capture;

	if (!prepare_capture(&capture, (void *)bpf_get_current_task(), state, regs))
		return 0;

	return find_token(&capture);
}

/* A token for the current thread's user stack, or 0. */
static __always_inline __u32 capture_stack(struct thread_state *state, struct pt_regs *regs)
{
	return settings.stacks ? capture_current(state, regs) : 0;
}

/* Another process's memory is out of reach here, so the tracer reads the stack itself. */
static __always_inline __u32 capture_sleeper(struct task_struct *task, struct thread_state *state)
{
	struct stack_sample *sample;
	struct capture capture;

	if (!prepare_capture(&capture, task, state, user_registers(task)))
		return 0;
	sample = reserve_sample(&capture, 0);
	if (!sample)
		return 0;
	sample->sleeper = state->id;
	return submit_sample(sample);
}

/* For both back ends: by the time of finish_task_switch(), the sleeper's memory is out of reach. */
SEC("raw_tp/sched_switch")
int on_block(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state;
	struct cpu_state *cpu;
	__u64 began_ns;

	if ((bool)context->args[0] || READ(task, __state) == TASK_RUNNING)
		return 0;
	state = traced(task);
	cpu = state ? this_cpu() : NULL;
	if (!cpu || cpu->closed)
		return 0;
	began_ns = bpf_ktime_get_ns();
	state->stacks.blocked_at = capture_stack(state, user_registers(task));
	count_run(cpu, began_ns);
	return 0;
}

/*
 * The kernel is finding room for a mapping. It may be for a library, in the place of one that was
 * closed. The dynamic loader's first mapping of a library is not executable, but has a rare flag.
 */
SEC("raw_tp/vm_unmapped_area")
int on_mapping(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct pt_regs *regs = user_registers(task);
	__u64 flags = READ(regs, SYSCALL_ARG4);

	if ((__s32)READ(regs, SYSCALL_NUMBER) == NR_MMAP && !(flags & MAP_ANONYMOUS) &&
	    (flags & MAP_DENYWRITE || READ(regs, SYSCALL_ARG3) & PROT_EXEC))
		forget_code(task);
	return 0;
}

SEC("iter/task")
int list_open_blocks(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct thread_state *state = task ? traced(task) : NULL;
	struct open_block block;

	/* One that has been woken gets a last slice instead. */
	if (!state || state->phase != PHASE_BLOCKED || state->latest_wakeup.time_ns > state->end_ns)
		return 0;
	block = (struct open_block){ state->end_ns, state->id, state->stacks.blocked_at };
	bpf_seq_write(context->meta->seq, &block, sizeof(block));
	return 0;
}
