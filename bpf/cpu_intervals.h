// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Notes what has each CPU when no traced thread does. The tracer keeps only what delayed one. A
 * ring that the tracer has not emptied in time is overwritten: that loses an explanation, and no
 * slice.
 */
#pragma once

#include "bpf/targets.h"

/* Shorter ones explain too little to be worth a slot. */
#define SHORTEST_IDLE_NS 20000
#define SHORTEST_INTERRUPT_NS 50000
#define LONG_WAIT_NS 100000

static __always_inline struct interval_event *
begin_interval(const struct cpu_state *cpu, enum occupant occupant, __u64 from_ns, __u64 to_ns)
{
	__u32 number = bpf_get_smp_processor_id();
	__u32 index = number * INTERVAL_SLOTS + (cpu->intervals & (INTERVAL_SLOTS - 1));
	struct interval_event *event = bpf_map_lookup_elem(&intervals, &index);

	if (event) {
		event->occupant = occupant;
		event->cpu = number;
		event->from_ns = from_ns;
		event->to_ns = to_ns;
	}
	return event;
}

static __always_inline void commit_interval(struct cpu_state *cpu)
{
	store_release(&cpu->intervals, cpu->intervals + 1);
}

/* For the untraced task that has had the CPU since the last switch. */
static __always_inline void end_interval(struct cpu_state *cpu, struct task_struct *task,
					 bool still_runnable, __u64 now)
{
	__u32 pid = READ(task, pid);
	struct interval_event *event;

	if (!pid && now - cpu->switched_ns < SHORTEST_IDLE_NS)
		return;
	event = begin_interval(cpu, pid ? OCCUPANT_TASK : OCCUPANT_IDLE, cpu->switched_ns, now);
	if (!event)
		return;
	if (pid) {
		event->id = globals.pid_level ? visible_tid(task) : pid;
		event->prio = READ(task, prio);
		event->still_runnable = still_runnable;
		event->is_tracer = (__u32)READ(task, tgid) == globals.tracer_tgid;
		read_comm(task, event->name);
	}
	commit_interval(cpu);
}

/* Looked up only once some cgroup is known to have a quota: it is another CPU's cache line. */
static __always_inline void note_throttling(struct task_struct *task, struct thread_state *state)
{
	state->throttled = globals.has_quotas && task_is_throttled(task);
}

/* For a traced thread that gets this CPU now. */
static __always_inline void explain_wait(struct cpu_state *cpu, const struct thread_state *state,
					 __u64 now)
{
	__u64 ready_ns = state->reason.time_ns;
	struct interval_event *event;

	if (!ready_ns || now - ready_ns < LONG_WAIT_NS)
		return;
	if (state->moved_ns > ready_ns + SHORTEST_IDLE_NS &&
	    (event = begin_interval(cpu, OCCUPANT_QUEUED, ready_ns, state->moved_ns))) {
		event->cpu = state->moved_from;
		event->id = state->id;
		commit_interval(cpu);
	}
	if (state->throttled && (event = begin_interval(cpu, OCCUPANT_THROTTLED, ready_ns, now))) {
		event->id = state->id;
		commit_interval(cpu);
	}
}

/* It is still on the CPU that it leaves. */
static __always_inline void note_migration(struct task_struct *task)
{
	struct thread_state *state = traced(task);

	if (!state)
		return;
	state->moved_ns = bpf_ktime_get_ns();
	state->moved_from = task_cpu(task);
}
