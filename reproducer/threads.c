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

static struct thread **task_threads; /* one of each task's */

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

/* Weights and limits are for fair threads, and some kernels refuse others a group. */
void take_settings(void)
{
	int policy = self->task->sched.policy;

	prctl(PR_SET_NAME, self->task->name);
	if (self->task->cgroup != self->inherited_cgroup && policy != SCHED_FIFO &&
	    policy != SCHED_RR && !self->task->sched.period_ns)
		cgroup_join(self->task->cgroup);
	set_affinity(self->task);
	set_scheduling(self->task);
}

static void *play_thread(void *thread)
{
	self = thread;
	take_settings();
	self->next_line = working_set(self->task->working_set_kb);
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

void start_thread(void *(*function)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t id;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	if ((errno = pthread_create(&id, &attributes, function, argument)))
		err(1, "cannot start a thread");
}

struct thread *thread_of(int task)
{
	return task_threads[task];
}

static void end_process(int signal_number)
{
	(void)signal_number;
	kill(play.has_born_processes ? 0 : getpid(), SIGKILL);
}

/* It ends with its parent. Processes that are born later are in its group, and end with it. */
static void tie_to(pid_t parent)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (play.has_born_processes && (setpgid(0, 0) < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0))
		err(1, "cannot start a process group");
	signal(SIGCHLD, SIG_IGN);
	signal(SIGTERM, end_process);
	if (prctl(PR_SET_PDEATHSIG, play.has_born_processes ? SIGTERM : SIGKILL) < 0 ||
	    getppid() != parent)
		_exit(1);
}

static bool share_a_process(const struct thread *a, const struct thread *b)
{
	return a == b || (a->task->process >= 0 && a->task->process == b->task->process &&
			  !a->task->is_born && !b->task->is_born);
}

/* The first thread of a process is one of the workload's. */
static void start_process(struct thread *first)
{
	pid_t parent = getpid(), child = fork();

	if (child < 0)
		err(1, "cannot start a process");
	if (child) {
		first->process = child;
		return;
	}
	tie_to(parent);
	for (struct thread *other = first + 1; other->task; other++) {
		if (share_a_process(first, other))
			start_thread(play_thread, other);
	}
	play_thread(first);
}

void threads_start(struct thread *threads)
{
	int64_t *clocks_ns = shared_memory(workload.task_count, sizeof(*clocks_ns));

	task_threads = shared_memory(workload.task_count, sizeof(struct thread *));
	for (struct thread *thread = threads; thread->task; thread++) {
		task_threads[thread->task - workload.tasks] = thread;
		thread->clock_ns = thread->task->has_own_clocks
					   ? &thread->own_clock_ns
					   : &clocks_ns[thread->task - workload.tasks];
		*thread->clock_ns = play.zero_ns + 1000 * thread->task->delay;
		thread->random = play.seed * 0x9e3779b97f4a7c15 + (thread - threads);
		if (thread->task->is_born)
			thread->next_line = working_set(thread->task->working_set_kb);
	}
	for (struct thread *thread = threads; thread->task; thread++) {
		const struct thread *first = threads;

		while (!share_a_process(first, thread))
			first++;
		if (first == thread && !thread->task->is_born)
			start_process(thread);
	}
}

void threads_end(const struct thread *threads)
{
	for (const struct thread *thread = threads; thread->task; thread++) {
		if (thread->process)
			kill(thread->process, play.has_born_processes ? SIGTERM : SIGKILL);
	}
}
