// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns slices back into the scheduler's events, from which Perfetto draws states and CPUs. */
#include "report/perfetto/perfetto.h"

#include "core/priority.h"
#include "core/text.h"
#include "report/perfetto/packets.h"

enum {
	FIRST_SPARE_TID = 1 << 22, /* above the kernel's PID_MAX_LIMIT */
	FIRST_HIDDEN_NEIGHBOUR = FIRST_SPARE_TID + TRACE_MAX_THREADS,
	INTERVAL_CLEARANCE_NS = 4,
};

struct thread_track {
	struct perfetto_task task;
	int64_t last_ns; /* of its latest event */
	uint32_t cpu;
	bool runnable;
};

/* The end of a CPU's latest slice is held back, since the next may begin at that very time. */
struct cpu_state {
	const struct thread_track *thread; /* NULL before its first slice */
	int64_t end_ns;
	enum ending ending;
};

struct exporter {
	struct packet_writer writer;
	struct span span;
	struct thread_track *threads;
	VEC(struct cpu_state) cpus;
};

static const struct perfetto_task idle = { .prio = PRIO_NICE_0 };

/* A thread outside the tracer's PID namespace has tid 0, which Perfetto takes for an idle CPU. */
static struct perfetto_task task_of(const struct thread *thread)
{
	struct perfetto_task task = { .tid = thread->tid ?: FIRST_SPARE_TID + thread->id,
				      .prio = prio_from_sched(&thread->sched),
				      .track = thread->id + 1 };

	task.tgid = thread->tgid ?: task.tid;
	text_printable(task.name, sizeof(task.name), thread->name);
	return task;
}

static void declare_thread(struct exporter *exporter, const struct thread *identity,
			   int64_t from_ns)
{
	struct thread_track *thread = &exporter->threads[identity->id];
	bool born = identity->born && identity->first_ns == from_ns;
	const struct perfetto_task *parent = born && identity->parent != NONE
						     ? &exporter->threads[identity->parent].task
						     : &idle;

	if (born) {
		write_birth(&exporter->writer, from_ns, parent, &thread->task);
		thread->runnable = true;
		thread->last_ns = from_ns;
	}
	write_names(&exporter->writer, from_ns + born, &thread->task, parent);
}

/* No two events of a thread may have the same time, or Perfetto could swap them. */
static int64_t next_time(struct thread_track *thread, int64_t time_ns)
{
	thread->last_ns = MAX(time_ns, thread->last_ns + 1);
	return thread->last_ns;
}

/* A slice does not say where its waker ran, so the event goes to the CPU where it last did. */
static void wake(struct exporter *exporter, const struct slice *slice,
		 const struct thread_track *waker)
{
	struct thread_track *thread = &exporter->threads[slice->thread];

	write_waking(&exporter->writer,
		     next_time(thread, MAX(slice->ready_ns, exporter->span.from_ns)),
		     waker ? waker->cpu : slice->cpu, waker ? &waker->task : &idle, &thread->task,
		     slice->cpu);
}

static void leave_cpu(struct exporter *exporter, uint32_t number, const struct perfetto_task *next)
{
	const struct cpu_state *cpu = &exporter->cpus.at[number];

	write_switch(&exporter->writer, cpu->end_ns, number, &cpu->thread->task, cpu->ending, next);
}

/* Returns when it got the CPU. */
static int64_t enter_cpu(struct exporter *exporter, struct thread_track *thread, uint32_t number,
			 int64_t start_ns)
{
	const struct cpu_state *cpu = &exporter->cpus.at[number];

	if (cpu->thread == thread && cpu->ending == END_RUNNING && start_ns <= cpu->end_ns &&
	    thread->last_ns == cpu->end_ns)
		return cpu->end_ns;
	start_ns = next_time(thread, MAX(start_ns, cpu->end_ns));
	if (cpu->thread && start_ns == cpu->end_ns) {
		leave_cpu(exporter, number, &thread->task);
		return start_ns;
	}
	if (cpu->thread)
		leave_cpu(exporter, number, &idle);
	write_switch(&exporter->writer, start_ns, number, &idle, END_RUNNING, &thread->task);
	return start_ns;
}

static void add_slice(struct exporter *exporter, const struct slice *slice)
{
	struct thread_track *thread = &exporter->threads[slice->thread];
	const struct thread_track *waker = NULL;
	struct span span = exporter->span;
	int64_t start_ns;

	if (slice->cause == CAUSE_PEER && slice->ready_ns >= span.from_ns)
		waker = &exporter->threads[slice->waker];
	if (!thread->runnable && slice->start_ns >= span.from_ns)
		wake(exporter, slice, waker);
	if (slice->start_ns >= span.to_ns)
		return;
	vec_extend(&exporter->cpus, slice->cpu + 1);
	start_ns = enter_cpu(exporter, thread, slice->cpu, MAX(slice->start_ns, span.from_ns));
	if (waker)
		write_flow(&exporter->writer, &waker->task, slice->ready_ns, &thread->task,
			   start_ns, slice->via);
	thread->cpu = slice->cpu;
	thread->runnable = !ending_blocks(slice->ending);
	exporter->cpus.at[slice->cpu] = (struct cpu_state){
		.thread = thread,
		.end_ns = next_time(thread, MIN(slice->end_ns, span.to_ns)),
		.ending = slice->end_ns > span.to_ns ? END_RUNNING : slice->ending,
	};
}

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	struct exporter *exporter = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		if (slice->end_ns > exporter->span.from_ns &&
		    slice->ready_ns < exporter->span.to_ns)
			add_slice(exporter, slice);
	}
}

/* Within the gap between two slices, which shows as idle, and clear of their events. */
static void add_interval(void *context, const struct cpu_interval *interval)
{
	struct exporter *exporter = context;
	uint32_t tid = interval->thread ?: (uint32_t)FIRST_HIDDEN_NEIGHBOUR + interval->cpu;
	struct perfetto_task task = { .tid = tid, .tgid = tid, .prio = interval->prio };
	int64_t from_ns =
			MAX(interval->span.from_ns, exporter->span.from_ns) + INTERVAL_CLEARANCE_NS,
		to_ns = MIN(interval->span.to_ns, exporter->span.to_ns) - INTERVAL_CLEARANCE_NS;

	if (interval->kind != INTERVAL_NEIGHBOUR || to_ns <= from_ns)
		return;
	text_printable(task.name, sizeof(task.name), interval->name);
	write_switch(&exporter->writer, from_ns, interval->cpu, &idle, END_RUNNING, &task);
	/* Its next interval may not be in the trace, so it is not left runnable. */
	write_switch(&exporter->writer, to_ns, interval->cpu, &task, END_SLEEP, &idle);
}

void report_perfetto(FILE *out, struct workload *workload)
{
	struct trace *trace = &workload->trace;
	AUTO_FREE struct thread_track *threads = NEW(struct thread_track, trace->threads.len);
	struct exporter exporter = { .writer.out = out,
				     .span = workload->summary.span,
				     .threads = threads };

	vec_each(thread, &trace->threads)
		threads[thread->id] =
			(struct thread_track){ .task = task_of(thread), .last_ns = -1 };
	vec_each(thread, &trace->threads) {
		const struct thread_summary *totals = &workload->summary.threads.at[thread->id];

		if (thread_is_present(totals))
			declare_thread(&exporter, thread, totals->life.from_ns);
	}
	trace_scan(trace, add_slices, &exporter);
	for (uint32_t number = 0; number < exporter.cpus.len; number++) {
		if (exporter.cpus.at[number].thread)
			leave_cpu(&exporter, number, &idle);
	}
	trace_scan_intervals(trace, add_interval, &exporter);
	packet_writer_deinit(&exporter.writer);
	vec_free(&exporter.cpus);
}
