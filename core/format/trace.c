// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/trace.h"

void slice_forget_wakeup(struct slice *slice)
{
	slice->cause = CAUSE_UNKNOWN;
	slice->waker = NONE;
	slice->via = VIA_UNKNOWN;
	slice->wait = WAIT_OTHER;
	slice->polled = false;
	slice->object = 0;
}

const char *via_name(enum via via)
{
	static const char *const names[VIA_COUNT] = {
		[VIA_UNKNOWN] = "unknown", [VIA_FUTEX] = "futex", [VIA_PIPE] = "pipe",
		[VIA_SOCKET] = "socket",   [VIA_POLL] = "poll",	  [VIA_SIGNAL] = "signal",
		[VIA_OTHER] = "other",
	};

	return names[via];
}

const char *policy_name(enum policy policy)
{
	static const char *const names[] = {
		[POLICY_OTHER] = "SCHED_OTHER", [POLICY_FIFO] = "SCHED_FIFO",
		[POLICY_RR] = "SCHED_RR",	[POLICY_BATCH] = "SCHED_BATCH",
		[POLICY_IDLE] = "SCHED_IDLE",	[POLICY_DEADLINE] = "SCHED_DEADLINE",
		[POLICY_EXT] = "SCHED_EXT",
	};

	return policy < ARRAY_SIZE(names) && names[policy] ? names[policy] : "an unknown policy";
}

bool sched_params_equal(const struct sched_params *a, const struct sched_params *b)
{
	return a->policy == b->policy && a->priority == b->priority &&
	       a->runtime_ns == b->runtime_ns && a->deadline_ns == b->deadline_ns &&
	       a->period_ns == b->period_ns && a->util_min == b->util_min &&
	       a->util_max == b->util_max && a->cpu_group == b->cpu_group;
}

void thread_deinit(struct thread *thread)
{
	free(thread->affinity);
	free(thread->cgroup);
}

void machine_deinit(struct machine *machine)
{
	free(machine->source);
	free(machine->kernel);
	free(machine->arch);
	free(machine->cpu_model);
	free(machine->scheduler);
	vec_free(&machine->capacities);
}
