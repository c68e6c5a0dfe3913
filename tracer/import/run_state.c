// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/run_state.h"

#include <math.h>

static enum cause cause_of(const struct imported_task *task)
{
	if (!task->has_slices && task->born)
		return CAUSE_BIRTH;
	if (!ending_blocks(task->ending) && !task->in_hole)
		return CAUSE_RESUMED;
	return task->reason.origin != ORIGIN_UNSEEN || task->has_slices ? CAUSE_PEER
									: CAUSE_UNKNOWN;
}

static uint16_t slowdown_of(const struct cpu *cpu, const struct imported_task *task, int64_t end_ns)
{
	double share = ratio(lost_time_at(cpu, end_ns) - task->start_lost_time_ns,
			     (double)(end_ns - task->start_ns));

	return lround(CLAMP(share * SPEED_FULL, 0, SPEED_FULL - 1));
}

void end_slice(struct tracker *tracker, uint32_t index, int64_t end_ns, enum ending ending)
{
	struct imported_task *task = task_at(tracker, index);
	struct cpu *cpu = &tracker->cpus[task->cpu];
	bool after_hole = task->has_slices && (task->in_hole || task->holes != tracker->holes);
	bool is_hidden = tracker->in_hole && task->start_ns == tracker->now_ns;
	struct raw_slice raw = {
		.slice = { .start_ns = task->start_ns,
			   .end_ns = end_ns,
			   .thread = index,
			   .waker = task->reason.waker,
			   .cpu = task->cpu,
			   .cause = cause_of(task),
			   .ending = ending,
			   .after_hole = after_hole,
			   .slowdown = tracker->log->counts[EVENT_FREQUENCY]
					       ? slowdown_of(cpu, task, end_ns)
					       : 0 },
		.origin = task->reason.origin,
		.after_io = task->ending == END_IO,
		.woken_locally = task->reason.local,
		.priority = task->info.priority,
	};
	struct slice *slice = &raw.slice;

	if (task->start_guessed && task->runtime_ns)
		slice->start_ns =
			MAX(end_ns - task->runtime_ns, MAX(task->end_ns, cpu->switched_ns));
	slice->start_ns = MIN(slice->start_ns, end_ns);
	slice->ready_ns = CLAMP(task->reason.time_ns, task->end_ns, slice->start_ns);
	slice->clock_ns =
		task->runtime_ns && slice->start_ns ? task->runtime_ns : end_ns - slice->start_ns;
	/* The clock may start early, but a thread cannot run for longer than time has passed. */
	slice->clock_ns = MIN(slice->clock_ns, end_ns - MIN(task->end_ns, slice->start_ns));
	if (slice->cause == CAUSE_RESUMED && after_hole)
		slice->cause = CAUSE_UNKNOWN;
	if (slice->cause == CAUSE_BIRTH)
		slice->waker = task->parent;
	raw.blocked_ns = slice->ready_ns - task->end_ns;
	if (!is_hidden || ending == END_EXIT)
		tracker->visitor->slice(tracker->visitor->context, &raw);

	task->phase = ending == END_EXIT      ? TASK_GONE
		      : ending_blocks(ending) ? TASK_BLOCKED
					      : TASK_READY;
	task->ending = ending;
	task->end_ns = end_ns;
	task->runtime_ns = 0;
	task->has_slices = true;
	task->in_hole = is_hidden;
	task->holes = tracker->holes;
	if (cpu->task == index)
		cpu->task = NONE;
}

void infer_switch_out(struct tracker *tracker, uint32_t index)
{
	if (index == NONE || task_at(tracker, index)->phase != TASK_ON_CPU)
		return;
	end_slice(tracker, index, task_at(tracker, index)->seen_ns, END_SLEEP);
	task_at(tracker, index)->in_hole = true;
}

void begin_slice(struct tracker *tracker, uint32_t index, uint32_t cpu, int64_t start_ns)
{
	struct imported_task *task = task_at(tracker, index);

	if (task->phase == TASK_READY)
		task->reason = (struct waking){ .time_ns = task->end_ns, .waker = NONE };
	else if (is_woken(tracker, task))
		task->reason = task->latest;
	else
		task->reason = (struct waking){ .time_ns = start_ns, .waker = NONE };
	task->latest.origin = ORIGIN_UNSEEN;
	task->phase = TASK_ON_CPU;
	task->cpu = cpu;
	task->start_ns = task->seen_ns = start_ns;
	task->start_guessed = false;
	task->start_lost_time_ns = lost_time_at(&tracker->cpus[cpu], start_ns);
	tracker->cpus[cpu].task = index;
}

void mark_running(struct tracker *tracker, uint32_t index, uint32_t cpu_number)
{
	struct cpu *cpu = &tracker->cpus[cpu_number];
	struct imported_task *task = task_at(tracker, index);

	if (cpu->task != index) {
		bool was_ready = task->phase == TASK_READY || is_woken(tracker, task);
		bool could_run = cpu->task == NONE &&
				 (was_ready || (task->phase == TASK_UNSEEN && !cpu->switched_ns));
		int64_t ready_ns = is_woken(tracker, task) ? task->latest.time_ns : 0;

		infer_switch_out(tracker, cpu->task);
		infer_switch_out(tracker, index);
		begin_slice(tracker, index, cpu_number,
			    could_run ? MAX(MAX(ready_ns, task->end_ns), cpu->switched_ns)
				      : tracker->now_ns);
		task->start_guessed = true;
	}
	task->seen_ns = tracker->now_ns;
}
