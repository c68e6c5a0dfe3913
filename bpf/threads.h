// SPDX-License-Identifier: GPL-2.0-or-later
/* Where tracing a thread begins: at its birth, at an exec, or in a sweep over all threads. */
#pragma once

#include "bpf/slices.h"
#include "bpf/stacks.h"
#include "bpf/targets.h"

/* A new state with an id, or NULL. A sweep may be racing for the same thread. */
static __always_inline struct thread_state *claim(struct task_struct *task)
{
	struct thread_state *state = NULL;

	if (is_tracer(task) || globals.closing)
		return NULL;
	if (globals.enrolled < settings.max_threads)
		state = state_create(task);
	if (!state) {
		__sync_fetch_and_add(&globals.lost, 1);
		return NULL;
	}
	if (__sync_lock_test_and_set(&state->claimed, 1))
		return NULL;
	state->id = __sync_fetch_and_add(&globals.enrolled, 1);
	state->kernel_pids[0] = READ(task, pid);
	state->kernel_pids[1] = READ(task, tgid);
	count_pids(state, 1);
	/* Another process may have had this number. */
	if (state->kernel_pids[0] == state->kernel_pids[1])
		forget_code(task);
	state->parent = NO_THREAD;
	state->tid = visible_tid(task);
	state->tgid = visible_tgid(task);
	state->first_ns = state->start_ns = state->end_ns = bpf_ktime_get_ns();
	state->reason = (struct wakeup){ .time_ns = state->first_ns, .waker = NO_THREAD };
	state->clock_ns = READ(task, se.sum_exec_runtime);
	state->voluntary_switches = READ(task, nvcsw);
	if (settings.syscalls) {
		state->syscalls.last_ns = state->syscalls.sent_ns = state->first_ns;
		state->syscalls.utime = READ(task, utime);
		state->syscalls.stime = READ(task, stime);
		state->syscalls.unseen = true;
	}
	return state;
}

static __always_inline void note_birth(struct task_struct *child)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *parent = traced(task), *state;
	bool inherits = parent && (settings.children || READ(child, tgid) == READ(task, tgid));

	if (!inherits && !is_in_target_cgroup(child))
		return;
	state = claim(child);
	if (!state)
		return;
	state->born = true;
	state->parent = parent ? parent->id : NO_THREAD;
	state->reason.source = SOURCE_BIRTH;
	state->reason.waker = state->parent;
	describe(child, state, state->first_ns);
	store_release(&state->phase, PHASE_RUNNABLE);
}

static __always_inline bool is_command(struct task_struct *task)
{
	return settings.target == TARGET_COMMAND && is_tracer(BPF_CORE_READ(task, real_parent));
}

SEC("raw_tp/sched_process_exec")
int on_exec(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);

	forget_code(task);
	if (state) {
		/* A second thread that execs takes over the leader's id. */
		state->tid = state->tgid;
		state->fingerprint = 0;
		describe(task, state, bpf_ktime_get_ns());
	} else if (is_command(task) || is_in_target_cgroup(task)) {
		state = claim(task);
		if (!state)
			return 0;
		describe(task, state, state->first_ns);
		store_release(&state->phase, PHASE_RUNNING);
	}
	return 0;
}

/* In a window, its last switch tells of a thread's end. */
SEC("raw_tp/sched_process_exit")
int on_exit(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);

	if (!state || !globals.paused)
		return 0;
	state->exited_in_gap = true;
	describe(task, state, bpf_ktime_get_ns());
	stop_tracing(task, state);
	return 0;
}

/* A whole process may be moving, so its threads are left to a sweep. */
SEC("raw_tp")
int on_cgroup_move(struct bpf_raw_tracepoint_args *context)
{
	if (is_target_cgroup((struct cgroup *)context->args[0]))
		__sync_fetch_and_add(&globals.cgroup_joins, 1);
	return 0;
}

static __always_inline struct thread_state *enrol_existing(struct task_struct *task)
{
	struct thread_state *state;
	enum phase phase = PHASE_RUNNABLE;

	if (READ(task, flags) & PF_EXITING || !is_target(task))
		return NULL;
	state = claim(task);
	if (!state)
		return NULL;
	if (task_is_on_cpu(task)) {
		phase = PHASE_RUNNING;
	} else if (READ(task, __state) != TASK_RUNNING) {
		phase = PHASE_BLOCKED;
		state->began_in_io = is_blocked_on_io(task);
		if (settings.block_stacks)
			state->stacks.blocked_at = capture_sleeper(task, state);
	}
	store_release(&state->phase, phase);
	return state;
}

/* An empty slice, which accounts for the wait of a thread that is still without a CPU. */
static __always_inline void output_wait(struct seq_file *output, struct task_struct *task,
					const struct thread_state *state)
{
	struct slice_event event = {
		.wakeup = state->reason,
		.start_ns = globals.end_ns,
		.end_ns = globals.end_ns,
		.thread = state->id,
		.cpu = task_cpu(task),
		.departure = LEFT_RUNNABLE,
		.after_hole = state->after_hole,
	};

	if (state->phase == PHASE_BLOCKED && state->latest_wakeup.time_ns > state->end_ns &&
	    state->latest_wakeup.time_ns <= globals.end_ns) {
		event.wakeup = state->latest_wakeup;
		event.wakeup.block_stack = state->stacks.blocked_at;
	} else if (state->phase != PHASE_RUNNABLE) {
		return;
	}
	bpf_seq_write(output, &event, sizeof(event));
}

SEC("iter/task")
int sweep(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct thread_state *state;

	if (!task || READ(task, __state) == TASK_DEAD)
		return 0;
	state = traced(task);
	if (!state && globals.sweep_mode == SWEEP_ENROL)
		state = enrol_existing(task);
	if (!state)
		return 0;
	globals.sweep_alive++;
	globals.sweep_deferred += !describe(task, state, bpf_ktime_get_ns());
	if (globals.sweep_mode == SWEEP_FINISH) {
		forget_gap(task, state);
		output_wait(context->meta->seq, task, state);
	}
	return 0;
}
