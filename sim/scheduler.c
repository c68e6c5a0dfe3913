// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/scheduler.h"

/* A pick looks no further along a queue, so that huge ones stay cheap. */
enum {
	MOST_CONSIDERED = 32
};

/* In steps. The allowance is for time slices: threads that share a CPU for minutes use it up. */
static const double EFFORT_ALLOWED = 1 << 18, EFFORT_PER_OP = 32;

/* Where ops are few and far between, true time slices would only take longer to deal out. */
static const int64_t LONG_RUN_NS = 600 * NS_PER_S;
static const double SLICES_IN_LONG_RUN = 1024;

int64_t default_slice_ns(size_t cpus)
{
	return 700 * NS_PER_US * (cpus >= 8 ? 4 : cpus >= 4 ? 3 : cpus >= 2 ? 2 : 1);
}

void toy_init(struct toy_scheduler *toy, size_t threads, size_t cpus, int64_t idle_exit_ns,
	      double planned_ops, struct profile *profile)
{
	*toy = (struct toy_scheduler){ .slice_ns = default_slice_ns(cpus),
				       .idle_exit_ns = idle_exit_ns,
				       .profile = profile,
				       .effort_left = (int64_t)(EFFORT_ALLOWED +
								EFFORT_PER_OP * planned_ops) };
	if (profile->span.to_ns > LONG_RUN_NS)
		toy->slice_ns = MAX(toy->slice_ns, (int64_t)(profile->span.to_ns /
							     (SLICES_IN_LONG_RUN + planned_ops)));
	vec_extend(&toy->threads, threads);
	for (size_t i = 0; i < CLAMP(MIN(cpus, threads), 1, 256); i++)
		vec_push(&toy->cpus, { .current = NONE });
}

void toy_deinit(struct toy_scheduler *toy)
{
	vec_each(cpu, &toy->cpus)
		vec_free(&cpu->queue);
	vec_free(&toy->cpus);
	vec_free(&toy->threads);
	vec_free(&toy->timers);
}

void toy_wake_at(struct toy_scheduler *toy, uint32_t thread, int64_t time_ns)
{
	struct toy_timer timer = { time_ns, thread };
	size_t at = toy->timers.len;

	vec_push(&toy->timers, timer);
	for (; at && toy->timers.at[(at - 1) / 2].time_ns > time_ns; at = (at - 1) / 2)
		toy->timers.at[at] = toy->timers.at[(at - 1) / 2];
	toy->timers.at[at] = timer;
}

static uint32_t pop_timer(struct toy_scheduler *toy)
{
	struct toy_timer *heap = toy->timers.at, last = heap[--toy->timers.len];
	uint32_t thread = heap[0].thread;
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < toy->timers.len; at = child) {
		child += child + 1 < toy->timers.len &&
			 heap[child + 1].time_ns < heap[child].time_ns;
		if (last.time_ns <= heap[child].time_ns)
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return thread;
}

static int64_t mean_vruntime(const struct toy_scheduler *toy, const struct toy_cpu *cpu)
{
	int64_t count = MIN(cpu->queue.len, MOST_CONSIDERED), sum = 0;

	for (int64_t i = 0; i < count; i++)
		sum += toy->threads.at[cpu->queue.at[i]].vruntime;
	return count ? sum / count + 1 : 0;
}

/* The earliest deadline among the threads that have had no more than their share. */
static uint32_t pick(const struct toy_scheduler *toy, const struct toy_cpu *cpu)
{
	int64_t mean = mean_vruntime(toy, cpu);
	uint32_t best = NONE;

	for (size_t i = 0; i < MIN(cpu->queue.len, MOST_CONSIDERED); i++) {
		const struct toy_thread *thread = &toy->threads.at[cpu->queue.at[i]];

		if (thread->vruntime <= mean &&
		    (best == NONE || thread->deadline < toy->threads.at[best].deadline))
			best = cpu->queue.at[i];
	}
	return best;
}

static void enqueue(struct toy_scheduler *toy, struct toy_cpu *cpu, uint32_t id)
{
	struct toy_thread *thread = &toy->threads.at[id];

	thread->vruntime = mean_vruntime(toy, cpu) - thread->lag -
			   thread->lag / (int64_t)MAX(cpu->queue.len, 1);
	thread->deadline = thread->vruntime + toy->slice_ns;
	thread->cpu = cpu - toy->cpus.at;
	vec_push(&cpu->queue, id);
}

static void dequeue(struct toy_scheduler *toy, uint32_t id)
{
	struct toy_thread *thread = &toy->threads.at[id];
	struct toy_cpu *cpu = &toy->cpus.at[thread->cpu];
	size_t at = 0;

	thread->lag = CLAMP(mean_vruntime(toy, cpu) - 1 - thread->vruntime, -2 * toy->slice_ns,
			    2 * toy->slice_ns);
	while (cpu->queue.at[at] != id)
		at++;
	memmove(cpu->queue.at + at, cpu->queue.at + at + 1, (--cpu->queue.len - at) * sizeof(id));
}

/* Moves a waiting thread from the longest queue, if that evens them out. */
static void balance(struct toy_scheduler *toy, struct toy_cpu *cpu)
{
	const struct toy_cpu *busiest = cpu;
	uint32_t id;

	vec_each(other, &toy->cpus)
		busiest = other->queue.len > busiest->queue.len ? other : busiest;
	if (busiest->queue.len < cpu->queue.len + 2)
		return;
	id = busiest->queue.at[busiest->queue.at[0] == busiest->current];
	dequeue(toy, id);
	enqueue(toy, cpu, id);
}

static void record_runnable(struct toy_scheduler *toy, uint32_t id)
{
	const struct toy_thread *thread = &toy->threads.at[id];

	profile_add_runnable(toy->profile, thread->since_ns, toy->now_ns);
	profile_add_work(toy->profile, id, thread->since_ns, toy->now_ns, thread->burst_ns);
}

void toy_block(struct toy_scheduler *toy, uint32_t id)
{
	struct toy_thread *thread = &toy->threads.at[id];
	struct toy_cpu *cpu = &toy->cpus.at[thread->cpu];

	record_runnable(toy, id);
	profile_add_burst(toy->profile, toy->now_ns, thread->burst_ns, thread->woken_by_peer);
	thread->runnable = false;
	thread->since_ns = toy->now_ns;
	dequeue(toy, id);
	if (!cpu->queue.len)
		balance(toy, cpu);
	cpu->current = pick(toy, cpu);
}

void toy_wake(struct toy_scheduler *toy, uint32_t id, bool by_peer)
{
	struct toy_thread *thread = &toy->threads.at[id];
	struct toy_cpu *cpu = &toy->cpus.at[thread->cpu];

	vec_each(other, &toy->cpus)
		cpu = cpu->queue.len && !other->queue.len ? other : cpu;
	if (thread->lag < 0 && toy->now_ns - thread->since_ns > -thread->lag)
		thread->lag = 0;
	thread->runnable = true;
	thread->woken_by_peer = by_peer;
	thread->since_ns = toy->now_ns;
	thread->burst_ns = 0;
	enqueue(toy, cpu, id);
	if (cpu->current == NONE)
		cpu->awake_ns = toy->now_ns + toy->idle_exit_ns;
	if (cpu->current == NONE ||
	    (toy->threads.at[cpu->current].vruntime > mean_vruntime(toy, cpu) &&
	     pick(toy, cpu) == id))
		cpu->current = id;
}

static int64_t next_event_ns(const struct toy_scheduler *toy)
{
	int64_t next_ns = toy->timers.len ? toy->timers.at[0].time_ns : INT64_MAX;

	vec_each(cpu, &toy->cpus) {
		const struct toy_thread *thread;
		int64_t left_ns;

		if (cpu->current == NONE)
			continue;
		thread = &toy->threads.at[cpu->current];
		left_ns = cpu->queue.len > 1 ? MIN(thread->work_ns,
						   MAX(thread->deadline - thread->vruntime, 0))
					     : thread->work_ns;
		next_ns = MIN(next_ns, MAX(toy->now_ns, cpu->awake_ns) + left_ns);
	}
	return MIN(next_ns, toy->profile->span.to_ns);
}

static void advance(struct toy_scheduler *toy, int64_t to_ns)
{
	bool has_waiting = false;

	vec_each(cpu, &toy->cpus) {
		int64_t ran_ns = MAX(to_ns - MAX(toy->now_ns, cpu->awake_ns), 0);
		struct toy_thread *thread;

		if (cpu->current == NONE)
			continue;
		thread = &toy->threads.at[cpu->current];
		has_waiting |= cpu->queue.len > 1;
		thread->work_ns -= ran_ns;
		thread->burst_ns += ran_ns;
		thread->vruntime += ran_ns;
	}
	toy->now_ns = to_ns;
	vec_each(cpu, &toy->cpus) {
		if (cpu->current != NONE) {
			struct toy_thread *thread = &toy->threads.at[cpu->current];

			if (thread->vruntime < thread->deadline)
				continue;
			thread->deadline = thread->vruntime + toy->slice_ns;
		}
		if (cpu->current != NONE || has_waiting)
			balance(toy, cpu);
		cpu->current = pick(toy, cpu);
	}
}

uint32_t toy_next(struct toy_scheduler *toy)
{
	while (toy->now_ns < toy->profile->span.to_ns) {
		if (--toy->effort_left < 0) {
			toy->profile->span.to_ns = toy->now_ns;
			break;
		}
		vec_each(cpu, &toy->cpus) {
			if (cpu->current != NONE && cpu->awake_ns <= toy->now_ns &&
			    !toy->threads.at[cpu->current].work_ns)
				return cpu->current;
		}
		advance(toy, MAX(next_event_ns(toy), toy->now_ns));
		while (toy->timers.len && toy->timers.at[0].time_ns <= toy->now_ns)
			toy_wake(toy, pop_timer(toy), false);
	}
	for (uint32_t id = 0; id < toy->threads.len; id++) {
		if (toy->threads.at[id].runnable)
			record_runnable(toy, id);
	}
	return NONE;
}
