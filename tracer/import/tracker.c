// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/tracker.h"

#include "tracer/import/run_state.h"

#define LONGEST_SWITCH_NS (200 * NS_PER_US)
#define MOST_SKEW_NS (10 * NS_PER_MS)

static inline uint32_t find_or_add_task(struct tracker *tracker, uint32_t tid)
{
	uint32_t index = task_table_find(tracker->table, tid);

	if (index == NONE)
		return task_table_add(tracker->table, tid, 0);
	return task_at(tracker, index)->phase == TASK_GONE
		       ? task_table_add(tracker->table, tid, tracker->now_ns)
		       : index;
}

static inline uint32_t update_task(struct tracker *tracker, const struct task_info *info)
{
	uint32_t index = find_or_add_task(tracker, info->tid);

	task_update(task_at(tracker, index), info);
	return index;
}

static void check_switch_in(struct tracker *tracker, struct imported_task *task, uint32_t cpu)
{
	task->began_unwoken = task->phase == TASK_BLOCKED && !task->in_hole &&
			      task->latest.origin == ORIGIN_UNSEEN &&
			      event_log_has_wakeups(tracker->log);
	tracker->skew->unwoken += task->began_unwoken;
	if (task->phase == TASK_ON_CPU && task->cpu != cpu) {
		struct cpu *other = &tracker->cpus[task->cpu];

		other->overlap.tid = task->info.tid;
		other->overlap.cpu = cpu;
		other->overlap.time_ns = tracker->now_ns;
		tracker->skew->doubled++;
	}
}

static void check_switch_out(struct tracker *tracker, struct cpu *cpu, uint32_t tid)
{
	int64_t behind_ns = tracker->now_ns - cpu->overlap.time_ns;

	if (tid && tid == cpu->overlap.tid && behind_ns <= MOST_SKEW_NS)
		skew_evidence_add(&tracker->skew->overlaps, cpu->overlap.cpu, behind_ns);
	cpu->overlap.tid = 0;
}

static void check_wakeup(struct tracker *tracker, struct imported_task *task, uint32_t cpu)
{
	int64_t behind_ns = tracker->now_ns - task->start_ns;

	if (task->began_unwoken && cpu != task->cpu && behind_ns <= MOST_SKEW_NS)
		skew_evidence_add(&tracker->skew->late_wakeups, task->cpu, behind_ns);
	task->began_unwoken = false;
}

static void on_switch(struct tracker *tracker, const struct event *event)
{
	struct cpu *cpu = &tracker->cpus[event->cpu];
	uint32_t tids[] = { event->subject.tid, event->other.tid };

	/* Two instances of the tracer may both have recorded it. */
	if (memcmp(tids, cpu->last_tids, sizeof(tids)) == 0 &&
	    tracker->now_ns - cpu->switched_ns <= NS_PER_US)
		return;
	check_switch_out(tracker, cpu, event->subject.tid);
	if (event->subject.tid) {
		uint32_t index = update_task(tracker, &event->subject);
		struct imported_task *task = task_at(tracker, index);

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

		check_switch_in(tracker, task_at(tracker, index), event->cpu);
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
	struct imported_task *task;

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
	struct imported_task *task;

	if (!event->subject.tid ||
	    (event->kind == EVENT_WAKEUP && tracker->log->counts[EVENT_WAKING]))
		return;
	task = task_at(tracker, update_task(tracker, &event->subject));
	check_wakeup(tracker, task, event->cpu);
	task->latest = (struct waking){ tracker->now_ns, waker, event->origin,
					event->cpu == task->cpu, tracker->holes };
}

/* task_newtask, sched_process_fork and sched_wakeup_new may all report the same birth. */
static void on_birth(struct tracker *tracker, const struct event *event)
{
	uint32_t parent = current_task(tracker, event),
		 index = task_table_find(tracker->table, event->subject.tid);
	struct imported_task *task = index == NONE ? NULL : task_at(tracker, index);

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
	task->birth = task->birth ?: event->value;
	if (task->birth == BIRTH_PROCESS)
		task->tgid = event->subject.tid;
	/* Only kthreadd makes kernel threads. */
	if (parent != NONE)
		task_set_origin(task, event->current_tid == KTHREADD_PID);
	task_update(task, &event->subject);
}

static void on_runtime(struct tracker *tracker, const struct event *event)
{
	struct imported_task *task;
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

static void on_transaction(struct tracker *tracker, const struct event *event)
{
	struct transaction_end end = { tracker->now_ns, event->value, current_task(tracker, event),
				       event->subject.tid };

	if (end.task != NONE && tracker->visitor->transaction)
		tracker->visitor->transaction(tracker->visitor->context, &end);
}

/* A capacity is what a CPU does at its own top frequency. Without one, all CPUs count as alike. */
static void on_frequency(struct tracker *tracker, const struct event *event)
{
	const struct event_log *log = tracker->log;
	uint64_t top = log->machine.capacities.len ? log->cpus.at[event->subject.tid].top_frequency
						   : log->top_frequency;
	struct cpu *cpu = &tracker->cpus[event->subject.tid];

	cpu->lost_time_ns = lost_time_at(cpu, tracker->now_ns);
	cpu->lost_time_until_ns = tracker->now_ns;
	cpu->slowdown = event->value ? 1 - ratio((double)event->value, (double)top) : 0;
}

static void report_loss(struct tracker *tracker, uint64_t count)
{
	if (tracker->visitor->loss)
		tracker->visitor->loss(tracker->visitor->context,
				       &(struct loss){ tracker->now_ns, tracker->now_ns, count });
}

static void on_loss(struct tracker *tracker, const struct event *event)
{
	struct cpu *cpu = &tracker->cpus[event->cpu];

	report_loss(tracker, event->value);
	infer_switch_out(tracker, cpu->task);
	cpu->switched_ns = tracker->now_ns;
	cpu->overlap.tid = 0;
	memset(cpu->last_tids, 0, sizeof(cpu->last_tids));
}

/* Time stands still in a hole, in which the other CPUs are followed but give no slices. */
static void advance_clock(struct tracker *tracker, int64_t time_ns)
{
	const struct event_log *log = tracker->log;
	const struct span *hole;

	while ((hole = tracker->holes < log->holes.len ? &log->holes.at[tracker->holes] : NULL) &&
	       hole->to_ns <= time_ns) {
		tracker->cut_ns += span_length(*hole);
		tracker->holes++;
	}
	tracker->in_hole = hole && time_ns > hole->from_ns;
	time_ns = tracker->in_hole ? hole->from_ns : time_ns;
	tracker->now_ns = CLAMP(time_ns - log->span.from_ns - tracker->cut_ns, tracker->now_ns,
				log->duration_ns);
}

static struct error *on_event(void *context, const struct event *event)
{
	struct tracker *tracker = context;
	bool past_span = tracker->past_span;

	tracker->past_span |= event->number == tracker->log->end.number;
	advance_clock(tracker, event->time_ns);
	if (event->kind == EVENT_FREQUENCY)
		on_frequency(tracker, event);
	if (event->kind == EVENT_FREQUENCY || event->time_ns < tracker->log->span.from_ns)
		return NULL;
	if (event->kind == EVENT_LOSS)
		on_loss(tracker, event);
	if (event->kind == EVENT_LOSS || past_span ||
	    (tracker->in_hole && (event->kind == EVENT_RUNTIME || event->kind == EVENT_BINDER)))
		return NULL;
	if (event->kind == EVENT_SWITCH)
		on_switch(tracker, event);
	else if (event->kind == EVENT_BIRTH)
		on_birth(tracker, event);
	else if (event->kind == EVENT_RUNTIME)
		on_runtime(tracker, event);
	else if (event->kind == EVENT_BINDER)
		on_transaction(tracker, event);
	else
		on_wakeup(tracker, event);
	if (tracker->table->tasks.len > IMPORT_MAX_THREADS)
		return error_new("%s has more than %d threads; import a part of it",
				 tracker->log->name, IMPORT_MAX_THREADS);
	return NULL;
}

/* A thread outside the namespace has id 0 there, as the idle task does. */
static struct error *on_event_in_namespace(void *context, const struct event *event)
{
	struct tracker *tracker = context;
	uint32_t running = tracker->cpus[event->cpu].task;
	struct event on_host = *event;

	if (event->kind == EVENT_SWITCH)
		on_host.current_tid = event->subject.tid;
	else if (running != NONE)
		on_host.current_tid = task_at(tracker, running)->info.tid;
	else
		on_host.current_tid = event_log_host_tid(tracker->log, event->current_tid);
	on_host.current_tgid =
		event_log_host_tid(tracker->log, event->current_tgid) ?: event->current_tgid;
	return on_event(tracker, &on_host);
}

/* Of the threads that had one tid, a list of processes is taken to tell of the last. */
static void find_processes(const struct event_log *log, struct task_table *table)
{
	vec_each(task, &table->tasks) {
		uint32_t tid = task->info.tid;

		if (tid < log->listed.len &&
		    task == &table->tasks.at[task_table_find(table, tid)]) {
			task->tgid = task->tgid ?: log->listed.at[tid].tgid;
			if (log->listed.at[tid].has_parent)
				task_set_origin(task, log->listed.at[tid].kernel_thread);
		}
		if (!task->tgid && task->birth == BIRTH_THREAD && task->parent != NONE)
			task->tgid = table->tasks.at[task->parent].tgid;
	}
	/* A kernel thread is alone in its process. */
	vec_each(task, &table->tasks) {
		uint32_t leader =
			task->tgid < IMPORT_MAX_TID ? task_table_find(table, task->tgid) : NONE;

		if (!task->tgid || task->tgid == task->info.tid)
			continue;
		task_set_origin(task, false);
		if (leader != NONE)
			task_set_origin(&table->tasks.at[leader], false);
	}
}

/* A thread that is still without a CPU gets an empty slice, which accounts for its wait. */
static void finish_task(struct tracker *tracker, uint32_t index)
{
	struct imported_task *task = task_at(tracker, index);
	bool woken = is_woken(tracker, task) && task->latest.time_ns >= task->end_ns;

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
		    const struct track_visitor *visitor, struct clock_skew *skew)
{
	AUTO_FREE struct cpu *cpus = NEW(struct cpu, log->cpus.len);
	struct tracker tracker = {
		.log = log,
		.visitor = visitor,
		.table = table,
		.cpus = cpus,
		.skew = skew,
	};

	for (size_t i = 0; i < log->cpus.len; i++)
		cpus[i].task = NONE;
	TRY(spool_scan(&log->events, log->shifts_ns.at,
		       event_log_mixes_namespaces(log) ? on_event_in_namespace : on_event,
		       &tracker));
	tracker.in_hole = false;
	for (uint32_t index = 0; index < table->tasks.len; index++)
		finish_task(&tracker, index);
	find_processes(log, table);
	return NULL;
}
