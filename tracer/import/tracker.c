// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/tracker.h"

#include "tracer/import/run_state.h"

#define LONGEST_SWITCH_NS (200 * NS_PER_US)

static uint32_t find_or_add_task(struct tracker *tracker, uint32_t tid)
{
	uint32_t index = task_table_find(tracker->table, tid);

	if (index == NONE)
		return task_table_add(tracker->table, tid, 0);
	return task_at(tracker, index)->phase == TASK_GONE
		       ? task_table_add(tracker->table, tid, tracker->now_ns)
		       : index;
}

static uint32_t update_task(struct tracker *tracker, const struct task_info *info)
{
	uint32_t index = find_or_add_task(tracker, info->tid);

	task_update(task_at(tracker, index), info);
	return index;
}

static void on_switch(struct tracker *tracker, const struct event *event)
{
	struct cpu *cpu = &tracker->cpus[event->cpu];
	uint32_t tids[] = { event->subject.tid, event->other.tid };

	/* Two instances of the tracer may both have recorded it. */
	if (memcmp(tids, cpu->last_tids, sizeof(tids)) == 0 &&
	    tracker->now_ns - cpu->switched_ns <= NS_PER_US)
		return;
	if (event->subject.tid) {
		uint32_t index = update_task(tracker, &event->subject);
		struct task *task = task_at(tracker, index);

		if (event->current_tid == event->subject.tid && event->current_tgid)
			task->tgid = event->current_tgid;
		task->has_left_cpu = true;
		mark_running(tracker, index, event->cpu);
		end_slice(tracker, index, tracker->now_ns,
			  state_ending(&tracker->log->states, event->value, task->kernel_thread));
	}
	infer_switch_out(tracker, cpu->task);
	if (event->other.tid) {
		uint32_t index = update_task(tracker, &event->other);

		infer_switch_out(tracker, index);
		begin_slice(tracker, index, event->cpu, tracker->now_ns);
	}
	cpu->switched_ns = tracker->now_ns;
	memcpy(cpu->last_tids, tids, sizeof(tids));
}

/*
 * A line may still name the thread that has just been switched out: 32-bit Arm used to take
 * interrupts in the middle of a switch. If another has woken it since, it is back on an idle CPU.
 */
static bool is_leaving(const struct tracker *tracker, const struct cpu *cpu, uint32_t tid)
{
	int64_t since_ns = tracker->now_ns - cpu->switched_ns;
	const struct waking *latest;
	uint32_t index;

	if (tid != cpu->last_tids[0] || since_ns > LONGEST_SWITCH_NS)
		return false;
	index = task_table_find(tracker->table, tid);
	latest = &task_at(tracker, index)->latest;
	return since_ns <= 2 * NS_PER_US || cpu->task != NONE || latest->origin == ORIGIN_UNSEEN ||
	       latest->waker == index;
}

/* The thread in a line's first column, or NONE. */
static uint32_t current_task(struct tracker *tracker, const struct event *event)
{
	const struct cpu *cpu = &tracker->cpus[event->cpu];
	uint32_t index;
	struct task *task;

	if (event->current_tid == 0 || event->current_tid == NONE)
		return NONE;
	if (is_leaving(tracker, cpu, event->current_tid))
		return task_table_find(tracker->table, event->current_tid);
	index = find_or_add_task(tracker, event->current_tid);
	task = task_at(tracker, index);
	/* That column's names are from when the trace was printed, so they are a last resort. */
	if (!task->info.name[0])
		task_update(task, &event->other);
	task->tgid = event->current_tgid ?: task->tgid;
	mark_running(tracker, index, event->cpu);
	return index;
}

static void on_wakeup(struct tracker *tracker, const struct event *event)
{
	uint32_t waker = current_task(tracker, event);
	struct task *task;

	if (!event->subject.tid ||
	    (event->kind == EVENT_WAKEUP && tracker->log->counts[EVENT_WAKING]))
		return;
	task = task_at(tracker, update_task(tracker, &event->subject));
	task->latest =
		(struct waking){ tracker->now_ns, waker, event->origin, event->cpu == task->cpu };
}

/* task_newtask, sched_process_fork and sched_wakeup_new may all report the same birth. */
static void on_birth(struct tracker *tracker, const struct event *event)
{
	uint32_t parent = current_task(tracker, event),
		 index = task_table_find(tracker->table, event->subject.tid);
	struct task *task = index == NONE ? NULL : task_at(tracker, index);

	if (!event->subject.tid || event->subject.tid == event->current_tid)
		return;
	if (!task || !task->born || task->has_slices || task->phase != TASK_READY) {
		infer_switch_out(tracker, index);
		task = task_at(tracker,
			       task_table_add(tracker->table, event->subject.tid, tracker->now_ns));
		task->born = true;
		task->parent = parent;
		task->phase = TASK_READY;
	}
	task->shares_tgid |= event->value;
	task_update(task, &event->subject);
}

static void on_runtime(struct tracker *tracker, const struct event *event)
{
	struct task *task;
	uint32_t index;

	if (!event->subject.tid)
		return;
	/* sched_stat_runtime may follow a thread's last switch-out; that is no new thread. */
	index = task_table_find(tracker->table, event->subject.tid);
	if (index != NONE && task_at(tracker, index)->phase == TASK_GONE)
		return;
	index = update_task(tracker, &event->subject);
	if (event->current_tid == event->subject.tid)
		current_task(tracker, event);
	task = task_at(tracker, index);
	task->runtime_ns = MIN(task->runtime_ns + (int64_t)event->value, TRACE_MAX_NS);
}

static void on_frequency(struct tracker *tracker, const struct event *event)
{
	struct cpu *cpu = &tracker->cpus[event->cpu];

	cpu->lost_time_ns = lost_time_at(cpu, tracker->now_ns);
	cpu->lost_time_until_ns = tracker->now_ns;
	cpu->slowdown =
		event->value ? 1 - ratio((double)event->value, (double)tracker->log->top_frequency)
			     : 0;
}

static void close_hole(struct tracker *tracker, struct cpu *cpu)
{
	struct loss loss = { cpu->seen_ns, tracker->now_ns, cpu->lost };

	if (tracker->visitor->loss)
		tracker->visitor->loss(tracker->visitor->context, &loss);
	infer_switch_out(tracker, cpu->task);
	tracker->hole_end_ns = cpu->switched_ns = tracker->now_ns;
	cpu->lost = 0;
	memset(cpu->last_tids, 0, sizeof(cpu->last_tids));
}

static struct error *on_event(void *context, const struct event *event)
{
	struct tracker *tracker = context;
	struct span span = tracker->log->span;
	struct cpu *cpu = &tracker->cpus[event->cpu];
	bool past_span = tracker->visited++ >= tracker->log->added_in_span;

	tracker->now_ns = CLAMP(event->time_ns - span.from_ns, tracker->now_ns, span_length(span));
	if (event->kind == EVENT_FREQUENCY)
		on_frequency(tracker, event);
	if (event->kind == EVENT_FREQUENCY || event->time_ns < span.from_ns)
		return NULL;
	if (event->kind == EVENT_LOSS)
		cpu->lost += event->value;
	if (event->kind == EVENT_LOSS || past_span)
		return NULL;
	if (cpu->lost)
		close_hole(tracker, cpu);
	cpu->seen_ns = tracker->now_ns;
	if (event->kind == EVENT_SWITCH)
		on_switch(tracker, event);
	else if (event->kind == EVENT_BIRTH)
		on_birth(tracker, event);
	else if (event->kind == EVENT_RUNTIME)
		on_runtime(tracker, event);
	else
		on_wakeup(tracker, event);
	if (tracker->table->tasks.len > IMPORT_MAX_THREADS)
		return error_new("%s has more than %d threads; import a part of it",
				 tracker->log->name, IMPORT_MAX_THREADS);
	return NULL;
}

/* A thread that is still without a CPU gets an empty slice, which accounts for its wait. */
static void finish_task(struct tracker *tracker, uint32_t index)
{
	struct task *task = task_at(tracker, index);
	bool woken = task->latest.origin != ORIGIN_UNSEEN && task->latest.time_ns >= task->end_ns;

	/* The last sched_stat_runtime is stale, so the slice's length is used instead. */
	task->runtime_ns = 0;
	if (task->phase == TASK_ON_CPU) {
		end_slice(tracker, index, tracker->now_ns, END_RUNNING);
	} else if (task->phase != TASK_GONE && (woken || task->phase == TASK_READY)) {
		begin_slice(tracker, index, task->cpu, tracker->now_ns);
		end_slice(tracker, index, tracker->now_ns, END_PREEMPTED);
	}
}

struct error *track(struct event_log *log, struct task_table *table,
		    const struct track_visitor *visitor)
{
	AUTO_FREE struct cpu *cpus = NEW(struct cpu, log->cpus.len);
	struct tracker tracker = { .log = log, .visitor = visitor, .table = table, .cpus = cpus };

	for (size_t i = 0; i < log->cpus.len; i++)
		cpus[i].task = NONE;
	TRY(spool_scan(&log->events, on_event, &tracker));
	for (size_t i = 0; i < log->cpus.len; i++) {
		if (cpus[i].lost)
			close_hole(&tracker, &cpus[i]);
	}
	for (uint32_t index = 0; index < table->tasks.len; index++)
		finish_task(&tracker, index);
	vec_each(task, &table->tasks) {
		if (!task->tgid && task->shares_tgid && task->parent != NONE)
			task->tgid = table->tasks.at[task->parent].tgid;
	}
	return NULL;
}
