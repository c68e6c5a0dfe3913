// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/tracker.h"

#include "tracer/import/stays.h"

#define LONGEST_SWITCH_NS (200 * NS_PER_US)

static uint32_t living_task(struct tracker *tracker, uint32_t tid)
{
	uint32_t index = roster_find(tracker->roster, tid);

	if (index == NONE)
		return roster_add(tracker->roster, tid, 0);
	return task_at(tracker, index)->phase == TASK_GONE
		       ? roster_add(tracker->roster, tid, tracker->now_ns)
		       : index;
}

static uint32_t meet(struct tracker *tracker, const struct party *party)
{
	uint32_t index = living_task(tracker, party->tid);

	task_update(task_at(tracker, index), party);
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
		uint32_t index = meet(tracker, &event->subject);
		struct task *task = task_at(tracker, index);

		if (event->current_tid == event->subject.tid && event->current_tgid)
			task->tgid = event->current_tgid;
		task->has_left_cpu = true;
		find_running(tracker, index, event->cpu);
		end_stay(
			tracker, index, tracker->now_ns,
			state_ending(&tracker->journal->states, event->value, task->kernel_thread));
	}
	lose_track(tracker, cpu->task);
	if (event->other.tid) {
		uint32_t index = meet(tracker, &event->other);

		lose_track(tracker, index);
		begin_stay(tracker, index, event->cpu, tracker->now_ns);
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
	index = roster_find(tracker->roster, tid);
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
		return roster_find(tracker->roster, event->current_tid);
	index = living_task(tracker, event->current_tid);
	task = task_at(tracker, index);
	/* That column's names are from when the trace was printed, so they are a last resort. */
	if (!task->party.name[0])
		task_update(task, &event->other);
	task->tgid = event->current_tgid ?: task->tgid;
	find_running(tracker, index, event->cpu);
	return index;
}

static void on_wakeup(struct tracker *tracker, const struct event *event)
{
	uint32_t waker = current_task(tracker, event);
	struct task *task;

	if (!event->subject.tid ||
	    (event->kind == EVENT_WAKEUP && tracker->journal->counts[EVENT_WAKING]))
		return;
	task = task_at(tracker, meet(tracker, &event->subject));
	task->latest =
		(struct waking){ tracker->now_ns, waker, event->origin, event->cpu == task->cpu };
}

/* Up to three events tell of one birth. */
static void on_birth(struct tracker *tracker, const struct event *event)
{
	uint32_t parent = current_task(tracker, event),
		 index = roster_find(tracker->roster, event->subject.tid);
	struct task *task = index == NONE ? NULL : task_at(tracker, index);

	if (!event->subject.tid || event->subject.tid == event->current_tid)
		return;
	if (!task || !task->born || task->has_slices || task->phase != TASK_READY) {
		lose_track(tracker, index);
		task = task_at(tracker,
			       roster_add(tracker->roster, event->subject.tid, tracker->now_ns));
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
	/* The clock of a thread that has just been switched out may be brought up to date. */
	index = roster_find(tracker->roster, event->subject.tid);
	if (index != NONE && task_at(tracker, index)->phase == TASK_GONE)
		return;
	index = meet(tracker, &event->subject);
	if (event->current_tid == event->subject.tid)
		current_task(tracker, event);
	task = task_at(tracker, index);
	task->runtime_ns = MIN(task->runtime_ns + (int64_t)event->value, TRACE_MAX_NS);
}

static void on_frequency(struct tracker *tracker, const struct event *event)
{
	struct cpu *cpu = &tracker->cpus[event->cpu];

	cpu->slack_ns = slack_at(cpu, tracker->now_ns);
	cpu->slack_until_ns = tracker->now_ns;
	cpu->slowdown = event->value ? 1 - ratio((double)event->value,
						 (double)tracker->journal->top_frequency)
				     : 0;
}

static void close_hole(struct tracker *tracker, struct cpu *cpu)
{
	struct loss loss = { cpu->seen_ns, tracker->now_ns, cpu->lost };

	if (tracker->visitor->loss)
		tracker->visitor->loss(tracker->visitor->context, &loss);
	lose_track(tracker, cpu->task);
	tracker->hole_end_ns = cpu->switched_ns = tracker->now_ns;
	cpu->lost = 0;
	memset(cpu->last_tids, 0, sizeof(cpu->last_tids));
}

static struct error *on_event(void *context, const struct event *event)
{
	struct tracker *tracker = context;
	struct span span = tracker->journal->span;
	struct cpu *cpu = &tracker->cpus[event->cpu];
	bool past_span = tracker->visited++ >= tracker->journal->added_in_span;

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
	if (tracker->roster->tasks.len > IMPORT_MAX_THREADS)
		return error_new("%s has more than %d threads; import a part of it",
				 tracker->journal->name, IMPORT_MAX_THREADS);
	return NULL;
}

/* A thread that is still without a CPU gets an empty slice, which accounts for its wait. */
static void finish_task(struct tracker *tracker, uint32_t index)
{
	struct task *task = task_at(tracker, index);
	bool woken = task->latest.origin != ORIGIN_UNSEEN && task->latest.time_ns >= task->end_ns;

	/* Its clock was last brought up to date some time ago. */
	task->runtime_ns = 0;
	if (task->phase == TASK_ON_CPU) {
		end_stay(tracker, index, tracker->now_ns, END_RUNNING);
	} else if (task->phase != TASK_GONE && (woken || task->phase == TASK_READY)) {
		begin_stay(tracker, index, task->cpu, tracker->now_ns);
		end_stay(tracker, index, tracker->now_ns, END_PREEMPTED);
	}
}

struct error *track(struct journal *journal, struct roster *roster,
		    const struct track_visitor *visitor)
{
	AUTO_FREE struct cpu *cpus = NEW(struct cpu, journal->cpus.len);
	struct tracker tracker = {
		.journal = journal, .visitor = visitor, .roster = roster, .cpus = cpus
	};

	for (size_t i = 0; i < journal->cpus.len; i++)
		cpus[i].task = NONE;
	TRY(spool_scan(&journal->events, on_event, &tracker));
	for (size_t i = 0; i < journal->cpus.len; i++) {
		if (cpus[i].lost)
			close_hole(&tracker, &cpus[i]);
	}
	for (uint32_t index = 0; index < roster->tasks.len; index++)
		finish_task(&tracker, index);
	vec_each(task, &roster->tasks) {
		if (!task->tgid && task->shares_tgid && task->parent != NONE)
			task->tgid = roster->tasks.at[task->parent].tgid;
	}
	return NULL;
}
