// SPDX-License-Identifier: 0BSD
/* Starts the processes and their threads. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "reproducer/runtime.h"

enum {
	SET_BOTH_CLAMPS = 0x60,
	THREAD_STACK_BYTES = 1 << 18
};

/* Only newer C libraries declare sched_setattr() and its argument. */
static void set_scheduling(const struct task *task)
{
	bool has_priority = task->sched.policy == SCHED_FIFO || task->sched.policy == SCHED_RR;
	bool is_fair = task->sched.policy == SCHED_OTHER || task->sched.policy == SCHED_BATCH;
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice, priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
		uint32_t util_min, util_max;
	} attributes = { sizeof(attributes),
			 task->sched.policy,
			 task->sched.util_max ? SET_BOTH_CLAMPS : 0,
			 has_priority ? 0 : task->sched.priority,
			 has_priority ? task->sched.priority : 0,
			 task->sched.runtime_ns,
			 task->sched.deadline_ns,
			 task->sched.period_ns,
			 task->sched.util_min,
			 task->sched.util_max };

	if (strchr(play.inherited, 'p') || (is_fair && strchr(play.inherited, 'n')) ||
	    !(attributes.policy || attributes.nice || attributes.runtime_ns || attributes.flags))
		return;
	if (syscall(SYS_sched_setattr, 0, &attributes, 0) < 0)
		err(1, "cannot give %s its policy; '-i p' plays without", task->name);
}

static void set_affinity(const struct task *task)
{
	cpu_set_t cpus;

	if (!task->cpus || strchr(play.inherited, 'c'))
		return;
	CPU_ZERO(&cpus);
	for (const char *next = task->cpus; next; next = strchr(next + 1, ',')) {
		long cpu = strtol(next + (*next == ','), NULL, 10);

		CPU_SET(cpu, &cpus);
	}
	if (sched_setaffinity(0, sizeof(cpus), &cpus) < 0)
		err(1, "cannot pin %s to CPUs %s; '-i c' plays without", task->name, task->cpus);
}

static void *play_thread(void *thread)
{
	self = thread;
	prctl(PR_SET_NAME, self->task->name);
	self->next_line = working_set(self->task->working_set_kb);
	set_affinity(self->task);
	set_scheduling(self->task);
	sleep_until(play.zero_ns + 1000 * self->task->delay);
	do {
		self->task->pass();
		stop_if_over();
	} while (!self->task->plays_once);
	unit_release(&self->unit);
	for (;;)
		pause();
	return NULL;
}

/* The first thread of a process is one of the workload's. */
static void start_process(struct thread *first)
{
	pid_t parent = getpid(), child = fork();
	pthread_attr_t attributes;
	pthread_t id;

	if (child < 0)
		err(1, "cannot start a process");
	if (child)
		return;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
		_exit(1);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	for (struct thread *other = first + 1; first->task->process >= 0 && other->task; other++) {
		if (other->task->process == first->task->process &&
		    (errno = pthread_create(&id, &attributes, play_thread, other)))
			err(1, "cannot start a thread");
	}
	play_thread(first);
}

/* The list ends with a thread that has no task. */
void threads_start(struct thread *threads)
{
	int64_t *clocks_ns = shared_memory(workload.task_count, sizeof(*clocks_ns));

	for (struct thread *thread = threads; thread->task; thread++) {
		thread->clock_ns = &clocks_ns[thread->task - workload.tasks];
		*thread->clock_ns = play.zero_ns + 1000 * thread->task->delay;
	}
	for (struct thread *thread = threads; thread->task; thread++) {
		const struct thread *first = threads;

		while (first->task->process != thread->task->process)
			first++;
		if (thread->task->process < 0 || first == thread)
			start_process(thread);
	}
}
