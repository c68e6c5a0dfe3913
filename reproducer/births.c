// SPDX-License-Identifier: 0BSD
/* Threads and processes that are born while it plays, and end after one pass. */
#include <sys/syscall.h>
#include <unistd.h>

#include "reproducer/runtime.h"

/* Being born is part of the work that was traced. */
static void *live(void *channel)
{
	int birth = (const struct channel *)channel - workload.channels;

	self = thread_of(workload.channels[birth].task);
	receive_from(birth);
	self->credit_ns += cpu_time_ns();
	take_settings();
	self->task->pass();
	unit_release(&self->unit);
	end_life(birth);
	return NULL;
}

void give_birth(int channel)
{
	int64_t before_ns = cpu_time_ns();
	pid_t child;

	thread_of(workload.channels[channel].task)->inherited_cgroup = self->task->cgroup;
	if (workload.channels[channel].mechanism == NEW_THREAD) {
		start_thread(live, (void *)&workload.channels[channel]);
	} else if ((child = fork()) < 0) {
		err(1, "%s cannot start a process", self->task->name);
	} else if (!child) {
		live((void *)&workload.channels[channel]);
		/* Only this thread: those that it has started may have work left. */
		syscall(SYS_exit, 0);
	}
	self->credit_ns += cpu_time_ns() - before_ns;
}
