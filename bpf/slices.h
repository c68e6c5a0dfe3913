// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Turns context switches into slices. All that writes to a CPU's ring runs on that CPU with
 * interrupts off, so the ring needs no lock.
 */
#pragma once

#include "bpf/cpu_intervals.h"
#include "bpf/describe.h"
#include "bpf/gaps.h"

/* Reading a thread's attributes at every switch would cost more than all the rest. */
#define DESCRIBE_INTERVAL_NS 1000000

static __always_inline struct slice_event *reserve_slot(const struct cpu_state *cpu)
{
	__u32 index = bpf_get_smp_processor_id() * settings.ring_slots +
		      (cpu->head & (settings.ring_slots - 1));

	if (cpu->head - *(volatile __u64 *)&cpu->tail >= settings.ring_slots)
		return NULL;
	return bpf_map_lookup_elem(&slices, &index);
}

static __always_inline void take_wakeup(struct thread_state *state, struct wakeup *wakeup)
{
	if (wakeup->time_ns)
		state->reason = *wakeup;
	else
		state->reason = (struct wakeup){ .source = SOURCE_UNSEEN, .waker = NO_THREAD };
	if (wakeup->time_ns && wakeup->time_ns < state->end_ns)
		state->reason.time_ns = state->end_ns;
	if (settings.block_stacks)
		state->reason.block_stack = state->stacks.blocked_at;
	wakeup->time_ns = 0;
	state->earlier_wakeup.time_ns = 0;
}

static __always_inline void begin_slice(struct thread_state *state, __u64 now)
{
	if (state->phase == PHASE_BLOCKED)
		take_wakeup(state, &state->latest_wakeup);
	state->start_ns = now;
	state->phase = PHASE_RUNNING;
}

/* After a switch-in that was never reported. Of two wake-ups, the later came while it ran. */
static __always_inline void estimate_start(struct thread_state *state, __u64 start_ns)
{
	if (state->phase == PHASE_BLOCKED && state->earlier_wakeup.time_ns)
		take_wakeup(state, &state->earlier_wakeup);
	else if (state->phase == PHASE_BLOCKED)
		take_wakeup(state, &state->latest_wakeup);
	state->start_ns = start_ns > state->end_ns ? start_ns : state->end_ns;
}

static __always_inline void end_slice(struct cpu_state *cpu, struct task_struct *task,
				      struct thread_state *state, enum departure departure,
				      __u64 now)
{
	__u64 clock_ns = READ(task, se.sum_exec_runtime);
	struct slice_event *event;

	if (departure == LEFT_DEAD)
		cpu->lost += !describe(task, state, now);
	else if (now - state->described_ns > DESCRIBE_INTERVAL_NS ||
		 policy_and_priority(task) != state->described_priority)
		describe(task, state, now);
	if (state->phase != PHASE_RUNNING)
		estimate_start(state, now - (clock_ns - state->clock_ns));

	event = reserve_slot(cpu);
	if (event) {
		event->wakeup = state->reason;
		event->start_ns = state->start_ns;
		event->end_ns = now;
		event->clock_ns = clock_ns - state->clock_ns;
		event->thread = state->id;
		event->cpu = bpf_get_smp_processor_id();
		event->departure = departure;
		event->after_hole = state->after_hole;
		store_release(&cpu->head, cpu->head + 1);
	} else {
		cpu->lost++;
	}
	state->after_hole = !event;
	state->reason =
		(struct wakeup){ .time_ns = now, .source = SOURCE_NONE, .waker = NO_THREAD };
	state->end_ns = now;
	state->clock_ns = clock_ns;
}

/*
 * Not from the state, which a waker on another CPU may already have changed. A blocked thread
 * contributes to the load if it is uninterruptible and not TASK_IDLE.
 */
static __always_inline bool is_blocked_on_io(struct task_struct *task)
{
	return READ_BIT(task, sched_contributes_to_load) || READ_BIT(task, in_iowait);
}

/* sched_yield() ends a SCHED_DEADLINE job: the thread stays TASK_RUNNING, but awaits a timer. */
static __always_inline bool awaits_next_period(struct task_struct *task)
{
	return READ(task, policy) == SCHED_DEADLINE && READ_BIT(task, dl.dl_yielded) &&
	       READ_BIT(task, dl.dl_throttled);
}

static __always_inline bool is_in_sched_yield(struct task_struct *task)
{
	return (__s32)READ(user_registers(task), SYSCALL_NUMBER) == NR_SCHED_YIELD &&
	       !in_compat_call(task);
}

/*
 * PREEMPT_RT's spinlocks sleep only while their holder is off its CPU. That is the scheduler's
 * doing, and no wait of the program's, so it counts as preemption.
 */
static __always_inline bool awaits_spinlock(const struct thread_state *state, __u32 task_state)
{
	return is_preempt_rt() && (task_state == TASK_RTLOCK_WAIT ||
				   (task_state == TASK_WAKING && state->woken_for_spinlock));
}

static __always_inline enum departure departure_of(struct task_struct *task,
						   const struct thread_state *state, bool preempted)
{
	__u32 task_state = READ(task, __state);

	if (task_state == TASK_DEAD)
		return LEFT_DEAD;
	if (preempted || task_state == TASK_RUNNING || awaits_spinlock(state, task_state))
		return LEFT_RUNNABLE;
	return is_blocked_on_io(task) ? LEFT_FOR_IO : LEFT_ASLEEP;
}

/* The kernel counts each thread's switches, which exposes any that no program was run for. */
static __always_inline void count_switch(struct cpu_state *cpu, struct task_struct *task,
					 struct thread_state *state)
{
	__u64 voluntary = READ(task, nvcsw);
	__u64 switches = voluntary + READ(task, nivcsw);

	if (state->switches && switches > state->switches + 1 && !globals.closing &&
	    !globals.paused) {
		cpu->lost += switches - state->switches - 1;
		state->after_hole = true;
	}
	state->switches = switches;
	state->voluntary_switches = voluntary;
}

static __always_inline void stop_tracing(struct task_struct *task, struct thread_state *state)
{
	state->phase = PHASE_UNTRACED;
	count_pids(state, -1);
	state_delete(task);
	__sync_fetch_and_add(&globals.exited, 1);
}

static __always_inline void switch_out(struct cpu_state *cpu, struct task_struct *task,
				       struct thread_state *state, bool preempted, __u64 now)
{
	enum departure departure = departure_of(task, state, preempted);
	/* That timer wakes nobody, so no other program would see it. */
	bool yielded = departure == LEFT_RUNNABLE && awaits_next_period(task);

	if (yielded)
		departure = LEFT_ASLEEP;
	forget_gap(task, state);
	count_switch(cpu, task, state);
	end_slice(cpu, task, state,
		  departure == LEFT_RUNNABLE && is_in_sched_yield(task) ? LEFT_YIELDING : departure,
		  now);
	if (departure == LEFT_RUNNABLE)
		note_throttling(task, state);
	if (yielded)
		state->latest_wakeup =
			(struct wakeup){ .time_ns = READ(task, dl.dl_timer._softexpires),
					 .source = SOURCE_TIMER,
					 .waker = NO_THREAD };
	if (departure == LEFT_DEAD)
		stop_tracing(task, state);
	else
		state->phase = departure == LEFT_RUNNABLE ? PHASE_RUNNABLE : PHASE_BLOCKED;
}

/*
 * No interrupt spans a switch, so this makes good any exit that was missed. But under PREEMPT_RT a
 * softirq is preempted with the thread that runs it.
 */
static __always_inline void switch_interruption(struct cpu_state *cpu, struct task_struct *prev,
						struct thread_state *leaving,
						struct task_struct *next,
						const struct thread_state *arriving)
{
	if (is_preempt_rt() && leaving) {
		leaving->interruption = cpu->interruption;
		leaving->was_net_sender = cpu->net_sender == (__u32)READ(prev, pid);
	}
	cpu->interruption = (struct interruption){ 0 };
	if (is_preempt_rt() && arriving && arriving->interruption.softirq &&
	    READ(next, softirq_disable_cnt)) {
		cpu->interruption = arriving->interruption;
		cpu->interrupted_ns = bpf_ktime_get_ns();
		cpu->net_sender = arriving->was_net_sender ? READ(next, pid) : 0;
	}
}

/* `leaving` is NULL if that thread is not traced. */
static __always_inline void note_switch(struct task_struct *prev, struct thread_state *leaving,
					struct task_struct *next, bool preempted)
{
	struct thread_state *arriving = traced(next);
	struct cpu_state *cpu = this_cpu();
	__u64 now;

	if (!cpu || cpu->closed)
		return;
	switch_interruption(cpu, prev, leaving, next, arriving);
	now = bpf_ktime_get_ns();
	if (leaving)
		switch_out(cpu, prev, leaving, preempted, now);
	else
		end_interval(cpu, prev, READ(prev, __state) == TASK_RUNNING, now);
	cpu->switched_ns = now;
	cpu->running_pid = arriving ? READ(next, pid) : 0;
	if (arriving) {
		cpu->running_id = arriving->id;
		forget_gap(next, arriving);
		begin_slice(arriving, now);
		explain_wait(cpu, arriving, now);
	}
	if (leaving || arriving)
		count_run(cpu, now);
}

/* The tracer runs this on each CPU, by an interrupt, to record what is under way there so far. */
SEC("raw_tp")
int cut_slice(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct cpu_state *cpu = this_cpu();
	__u64 now = bpf_ktime_get_ns();

	if (!cpu)
		return 0;
	if (cpu->closed) {
		/* Nothing has been followed here since the pause. */
		cpu->interruption = (struct interruption){ 0 };
		cpu->switched_ns = now;
		cpu->running_pid = 0;
	}
	if (state) {
		forget_gap(task, state);
		end_slice(cpu, task, state, LEFT_NOT_YET, now);
		state->start_ns = now;
		state->phase = PHASE_RUNNING;
	} else {
		end_interval(cpu, task, true, now);
	}
	cpu->switched_ns = now;
	cpu->closed = globals.closing || globals.paused;
	return 0;
}
