// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/scheduler.h"

#include "model/params.h"

int64_t default_slice_ns(size_t cpus)
{
	return BASE_SLICE_NS * (cpus >= 8 ? 4 : cpus >= 4 ? 3 : cpus >= 2 ? 2 : 1);
}

void scheduler_init(struct scheduler *sched, size_t threads, size_t cpus, int64_t idle_exit_ns,
		    double planned_steps, struct profile *profile)
{
	*sched = (struct scheduler){ .slice_ns = default_slice_ns(cpus),
				     .idle_exit_ns = idle_exit_ns,
				     .profile = profile,
				     .stepping = NONE,
				     .events_left = (int64_t)(SIMULATED_STEPS +
							      EVENTS_PER_STEP * planned_steps) };
	if (profile->span.to_ns > LONG_SIMULATION_NS)
		sched->slice_ns =
			MAX(sched->slice_ns, (int64_t)(profile->span.to_ns /
						       (LONG_SIMULATION_SLICES + planned_steps)));
	while (sched->lives < threads)
		vec_push(&sched->threads, { .life = sched->lives++ });
	for (size_t i = 0; i < CLAMP(MIN(cpus, threads), 1, SIMULATED_CPUS); i++)
		vec_push(&sched->cpus, { .current = NONE, .due_ns = INT64_MAX });
	vec_extend(&sched->first_due, 2 * sched->cpus.len);
	for (size_t node = sched->first_due.len - 1; node; node--)
		sched->first_due.at[node] = node >= sched->cpus.len ? node - sched->cpus.len
								    : sched->first_due.at[2 * node];
}

void scheduler_deinit(struct scheduler *sched)
{
	vec_each(cpu, &sched->cpus)
		vec_free(&cpu->queue);
	vec_free(&sched->cpus);
	vec_free(&sched->first_due);
	vec_free(&sched->threads);
	vec_free(&sched->timers);
}

void scheduler_wake_at(struct scheduler *sched, uint32_t thread, int64_t time_ns)
{
	struct sched_timer timer = { time_ns, thread };
	size_t at = sched->timers.len;

	vec_push(&sched->timers, timer);
	for (; at && sched->timers.at[(at - 1) / 2].time_ns > time_ns; at = (at - 1) / 2)
		sched->timers.at[at] = sched->timers.at[(at - 1) / 2];
	sched->timers.at[at] = timer;
}

static uint32_t pop_timer(struct scheduler *sched)
{
	struct sched_timer *heap = sched->timers.at, last = heap[--sched->timers.len];
	uint32_t thread = heap[0].thread;
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < sched->timers.len; at = child) {
		child += child + 1 < sched->timers.len &&
			 heap[child + 1].time_ns < heap[child].time_ns;
		if (last.time_ns <= heap[child].time_ns)
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return thread;
}

/* Charges its running thread up to now. Do so before looking at a CPU's threads. */
static void catch_up(struct scheduler *sched, struct sched_cpu *cpu)
{
	int64_t ran_ns = sched->now_ns - cpu->charged_ns;
	struct sched_thread *thread;

	if (ran_ns <= 0)
		return;
	cpu->charged_ns = sched->now_ns;
	if (cpu->current == NONE)
		return;
	thread = &sched->threads.at[cpu->current];
	thread->work_ns -= ran_ns;
	thread->burst_ns += ran_ns;
	thread->ran_ns += ran_ns;
	thread->vruntime += ran_ns;
	/* A thread that has a CPU to itself is not stopped at the end of its slice. */
	if (cpu->queue.len == 1 && thread->vruntime >= thread->deadline)
		thread->deadline = thread->vruntime + sched->slice_ns;
}

/* Do so after any change to a CPU's threads. */
static void set_due(struct scheduler *sched, struct sched_cpu *cpu)
{
	uint32_t *tree = sched->first_due.at;

	cpu->due_ns = INT64_MAX;
	if (cpu->current != NONE) {
		const struct sched_thread *thread = &sched->threads.at[cpu->current];
		int64_t slice_ns = cpu->queue.len > 1 ? MAX(thread->deadline - thread->vruntime, 0)
						      : INT64_MAX;

		cpu->due_ns = cpu->charged_ns + MIN(thread->work_ns, slice_ns);
	}
	for (size_t node = (sched->cpus.len + (cpu - sched->cpus.at)) / 2; node; node /= 2) {
		uint32_t left = tree[2 * node], right = tree[2 * node + 1];

		tree[node] =
			sched->cpus.at[right].due_ns < sched->cpus.at[left].due_ns ? right : left;
	}
}

static int64_t mean_vruntime(const struct scheduler *sched, const struct sched_cpu *cpu)
{
	int64_t count = MIN(cpu->queue.len, RUN_QUEUE_DEPTH), sum = 0;

	for (int64_t i = 0; i < count; i++)
		sum += sched->threads.at[cpu->queue.at[i]].vruntime;
	return count ? sum / count + 1 : 0;
}

/* The earliest deadline among the threads that have had no more than their share. */
static uint32_t pick(const struct scheduler *sched, const struct sched_cpu *cpu)
{
	int64_t mean = mean_vruntime(sched, cpu);
	uint32_t best = NONE;

	for (size_t i = 0; i < MIN(cpu->queue.len, RUN_QUEUE_DEPTH); i++) {
		const struct sched_thread *thread = &sched->threads.at[cpu->queue.at[i]];

		if (thread->vruntime <= mean &&
		    (best == NONE || thread->deadline < sched->threads.at[best].deadline))
			best = cpu->queue.at[i];
	}
	return best;
}

static void enqueue(struct scheduler *sched, struct sched_cpu *cpu, uint32_t id)
{
	struct sched_thread *thread = &sched->threads.at[id];

	thread->vruntime = mean_vruntime(sched, cpu) - thread->lag -
			   thread->lag / (int64_t)MAX(cpu->queue.len, 1);
	thread->deadline = thread->vruntime + sched->slice_ns;
	thread->cpu = cpu - sched->cpus.at;
	sched->waiting += cpu->queue.len > 0;
	vec_push(&cpu->queue, id);
}

static void dequeue(struct scheduler *sched, uint32_t id)
{
	struct sched_thread *thread = &sched->threads.at[id];
	struct sched_cpu *cpu = &sched->cpus.at[thread->cpu];
	size_t at = 0;

	thread->lag = CLAMP(mean_vruntime(sched, cpu) - 1 - thread->vruntime, -2 * sched->slice_ns,
			    2 * sched->slice_ns);
	while (cpu->queue.at[at] != id)
		at++;
	memmove(cpu->queue.at + at, cpu->queue.at + at + 1, (--cpu->queue.len - at) * sizeof(id));
	sched->waiting -= cpu->queue.len > 0;
}

/* Moves a waiting thread from the longest queue, if that evens them out. */
static void balance(struct scheduler *sched, struct sched_cpu *cpu)
{
	struct sched_cpu *busiest = cpu;
	uint32_t id;

	if (!sched->waiting)
		return;
	vec_each(other, &sched->cpus)
		busiest = other->queue.len > busiest->queue.len ? other : busiest;
	if (busiest->queue.len < cpu->queue.len + 2)
		return;
	id = busiest->queue.at[busiest->queue.at[0] == busiest->current];
	catch_up(sched, busiest);
	dequeue(sched, id);
	enqueue(sched, cpu, id);
	set_due(sched, busiest);
}

static void record_runnable(struct scheduler *sched, uint32_t id)
{
	const struct sched_thread *thread = &sched->threads.at[id];

	profile_add_runnable(sched->profile, thread->since_ns, sched->now_ns);
	profile_add_work(sched->profile, thread->life, thread->since_ns, sched->now_ns,
			 thread->burst_ns);
}

void scheduler_renew(struct scheduler *sched, uint32_t id)
{
	sched->threads.at[id].life = sched->lives++;
	sched->threads.at[id].woken_by_peer = false;
}

void scheduler_block(struct scheduler *sched, uint32_t id)
{
	struct sched_thread *thread = &sched->threads.at[id];
	struct sched_cpu *cpu = &sched->cpus.at[thread->cpu];

	catch_up(sched, cpu);
	record_runnable(sched, id);
	profile_add_burst(sched->profile, sched->now_ns, thread->burst_ns, thread->woken_by_peer);
	thread->runnable = false;
	thread->since_ns = sched->now_ns;
	dequeue(sched, id);
	if (!cpu->queue.len)
		balance(sched, cpu);
	cpu->current = pick(sched, cpu);
	set_due(sched, cpu);
}

/* The one that it last ran on, unless that is busy and another is idle. */
static struct sched_cpu *select_cpu(struct scheduler *sched, const struct sched_thread *thread)
{
	struct sched_cpu *last = &sched->cpus.at[thread->cpu];

	/* No CPU idles while a thread waits. */
	if (!last->queue.len || sched->waiting)
		return last;
	vec_each(cpu, &sched->cpus) {
		if (!cpu->queue.len)
			return cpu;
	}
	return last;
}

void scheduler_wake(struct scheduler *sched, uint32_t id, bool by_peer)
{
	struct sched_thread *thread = &sched->threads.at[id];
	struct sched_cpu *cpu = select_cpu(sched, thread);

	catch_up(sched, cpu);
	if (thread->lag < 0 && sched->now_ns - thread->since_ns > -thread->lag)
		thread->lag = 0;
	thread->runnable = true;
	thread->woken_by_peer = by_peer;
	thread->since_ns = sched->now_ns;
	thread->burst_ns = 0;
	enqueue(sched, cpu, id);
	if (cpu->current == NONE)
		cpu->charged_ns = sched->now_ns + sched->idle_exit_ns;
	if (cpu->current == NONE ||
	    (sched->threads.at[cpu->current].vruntime > mean_vruntime(sched, cpu) &&
	     pick(sched, cpu) == id))
		cpu->current = id;
	set_due(sched, cpu);
}

static void end_slice(struct scheduler *sched, struct sched_cpu *cpu)
{
	struct sched_thread *thread = &sched->threads.at[cpu->current];
	struct sched_cpu *lightest = cpu;

	thread->deadline = thread->vruntime + sched->slice_ns;
	cpu->current = pick(sched, cpu);
	set_due(sched, cpu);
	vec_each(other, &sched->cpus)
		lightest = other->queue.len < lightest->queue.len ? other : lightest;
	catch_up(sched, lightest);
	balance(sched, lightest);
	set_due(sched, lightest);
}

static void finish(struct scheduler *sched)
{
	vec_each(cpu, &sched->cpus)
		catch_up(sched, cpu);
	for (uint32_t id = 0; id < sched->threads.len; id++) {
		if (sched->threads.at[id].runnable)
			record_runnable(sched, id);
	}
}

uint32_t scheduler_next(struct scheduler *sched)
{
	/* Its step has given it new work. */
	if (sched->stepping != NONE)
		set_due(sched, &sched->cpus.at[sched->threads.at[sched->stepping].cpu]);
	for (; sched->events_left > 0; sched->events_left--) {
		struct sched_cpu *cpu = &sched->cpus.at[sched->first_due.at[1]];
		int64_t timer_ns = sched->timers.len ? sched->timers.at[0].time_ns : INT64_MAX;
		const struct sched_thread *thread;

		sched->now_ns = CLAMP(MIN(timer_ns, cpu->due_ns), sched->now_ns,
				      sched->profile->span.to_ns);
		if (sched->now_ns == sched->profile->span.to_ns)
			break;
		if (timer_ns <= sched->now_ns) {
			scheduler_wake(sched, pop_timer(sched), false);
			continue;
		}
		catch_up(sched, cpu);
		thread = &sched->threads.at[cpu->current];
		if (thread->work_ns <= 0 && thread->vruntime < thread->deadline) {
			sched->events_left--;
			return sched->stepping = cpu->current;
		}
		end_slice(sched, cpu);
	}
	sched->profile->span.to_ns = sched->now_ns;
	finish(sched);
	return NONE;
}
