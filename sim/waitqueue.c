// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/waitqueue.h"

#include "sim/costs.h"

void charge_block(struct machine_state *machine, uint32_t thread, int64_t until_ns)
{
	struct sched_thread *blocked = &machine->scheduler.threads.at[thread];

	blocked->work_ns += block_cost_ns(machine->host, until_ns - blocked->since_ns);
}

void waitqueue_wait(struct machine_state *machine, struct waitqueue *queue, uint32_t thread)
{
	machine->next_waiter[thread] = 0;
	machine->is_queued[thread] = true;
	*(queue->first ? &machine->next_waiter[queue->last - 1] : &queue->first) = thread + 1;
	queue->last = thread + 1;
	queue->length++;
	scheduler_block(&machine->scheduler, thread);
}

uint32_t waitqueue_wake(struct machine_state *machine, struct waitqueue *queue, uint32_t waker)
{
	uint32_t thread = queue->first - 1;

	if (!queue->first)
		return NONE;
	queue->first = machine->next_waiter[thread];
	queue->length--;
	machine->is_queued[thread] = false;
	machine->scheduler.threads.at[waker].work_ns += wake_cost_ns(machine->host);
	charge_block(machine, thread, machine->scheduler.now_ns);
	scheduler_wake(&machine->scheduler, thread, true);
	return thread;
}

bool sim_mutex_try(struct machine_state *machine, struct sim_mutex *mutex, uint32_t thread)
{
	if (!mutex->held)
		return mutex->held = true;
	waitqueue_wait(machine, &mutex->waiters, thread);
	return false;
}

void sim_mutex_unlock(struct machine_state *machine, struct sim_mutex *mutex, uint32_t thread)
{
	mutex->held = false;
	waitqueue_wake(machine, &mutex->waiters, thread);
}
