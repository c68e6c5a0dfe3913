// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/import_writer.h"

#include "core/format/trace_writer.h"
#include "core/interval_filter.h"
#include "core/priority.h"
#include "tracer/import/binder.h"
#include "tracer/import/tracker.h"

/* The recorder's period too: it bounds what a truncated or damaged copy loses. */
#define FLUSH_PERIOD_NS (500 * NS_PER_MS)

struct import_writer {
	const struct task_table *table;
	const struct wakeup_stats *stats;
	const index_vec *ids;
	struct trace_writer *writer;
	int32_t *priorities; /* by task, as last written */
	struct import_result *result;
	struct binder *binder; /* NULL without transactions */
	struct interval_filter intervals;
	time_vec cpu_ends_ns; /* of each CPU's latest slice, whoever had it */
	index_vec last_cpus;  /* by task */
	int64_t flushed_ns;
	bool has_deadlines;
};

static uint32_t id_of(const struct import_writer *import, uint32_t index)
{
	return index == NONE ? NONE : import->ids->at[index];
}

static void write_thread(struct import_writer *import, uint32_t index, int32_t priority,
			 int64_t since_ns)
{
	const struct imported_task *task = &import->table->tasks.at[index];
	struct thread thread = {
		.id = id_of(import, index),
		.tid = task->info.tid,
		.tgid = task->tgid,
		.parent = id_of(import, task->parent),
		.first_ns = task->first_ns,
		.since_ns = since_ns,
		.born = task->born,
		.name = "unknown",
		.sched = sched_from_prio(priority == PRIORITY_UNKNOWN ? PRIO_NICE_0 : priority),
		.affinity = "",
		.cgroup = "",
	};

	if (task->info.name[0])
		memcpy(thread.name, task->info.name, sizeof(thread.name));
	trace_write_thread(import->writer, &thread);
	import->priorities[index] = priority;
	import->has_deadlines |= priority == PRIO_DEADLINE;
}

static void write_interval(void *context, const struct cpu_interval *interval)
{
	trace_write_interval(((struct import_writer *)context)->writer, interval);
}

/* The events do not say when a waiting thread was moved. That is mostly just before it runs. */
static void note_intervals(struct import_writer *import, const struct raw_slice *raw)
{
	const struct slice *slice = &raw->slice;
	const struct task_info *info = &import->table->tasks.at[slice->thread].info;
	struct cpu_interval interval = { .kind = INTERVAL_IDLE, .cpu = slice->cpu };
	uint32_t last_cpu = import->last_cpus.at[slice->thread];

	vec_extend(&import->cpu_ends_ns, slice->cpu + 1);
	interval.span = (struct span){ import->cpu_ends_ns.at[slice->cpu], slice->start_ns };
	if (span_length(interval.span) > 0 && !slice->after_hole)
		interval_filter_add(&import->intervals, &interval);
	import->cpu_ends_ns.at[slice->cpu] = MAX(interval.span.from_ns, slice->end_ns);
	import->last_cpus.at[slice->thread] = slice->cpu;
	if (id_of(import, slice->thread) == NONE) {
		interval = (struct cpu_interval){ { slice->start_ns, slice->end_ns },
						  info->tid,
						  slice->cpu,
						  INTERVAL_NEIGHBOUR,
						  .still_runnable = !ending_blocks(slice->ending),
						  .prio = raw->priority == PRIORITY_UNKNOWN
								  ? PRIO_NICE_0
								  : raw->priority };
		memcpy(interval.name, info->name, sizeof(interval.name));
		interval_filter_add(&import->intervals, &interval);
		return;
	}
	interval = (struct cpu_interval){ { slice->ready_ns, slice->start_ns },
					  id_of(import, slice->thread),
					  last_cpu,
					  .kind = INTERVAL_QUEUED };
	if (slice->cause == CAUSE_RESUMED && last_cpu != slice->cpu &&
	    span_length(interval.span) >= EXPLAINED_WAIT_NS)
		interval_filter_add(&import->intervals, &interval);
	interval_filter_note_slice(&import->intervals, slice);
}

/* A CPU with no later slice was idle to the end. */
static void note_last_idle_intervals(struct import_writer *import, int64_t duration_ns)
{
	for (size_t cpu = 0; cpu < import->cpu_ends_ns.len; cpu++) {
		struct cpu_interval interval = { { import->cpu_ends_ns.at[cpu], duration_ns },
						 .cpu = cpu,
						 .kind = INTERVAL_IDLE };

		if (interval.span.from_ns && span_length(interval.span) > 0)
			interval_filter_add(&import->intervals, &interval);
	}
}

static void write_slice(void *context, const struct raw_slice *raw)
{
	struct import_writer *import = context;
	uint32_t index = raw->slice.thread;
	struct slice slice;

	note_intervals(import, raw);
	if (id_of(import, index) == NONE)
		return;
	if (raw->priority != PRIORITY_UNKNOWN && raw->priority != import->priorities[index])
		write_thread(import, index, raw->priority, raw->slice.ready_ns);
	slice = wakeup_stats_classify(import->stats, raw, id_of(import, raw->slice.waker) != NONE);
	slice.thread = id_of(import, index);
	slice.waker = id_of(import, slice.waker);
	if (slice.end_ns - import->flushed_ns > FLUSH_PERIOD_NS) {
		/* The writer reports the failure again when it finishes. */
		error_free(trace_writer_flush(import->writer, 0));
		import->flushed_ns = slice.end_ns;
	}
	trace_write_slice(import->writer, &slice);
	import->result->activations += slice.cause != CAUSE_RESUMED;
}

static void write_loss(void *context, const struct loss *loss)
{
	struct import_writer *import = context;

	trace_write_loss(import->writer, loss);
	import->result->lost += loss->count;
	if (import->binder)
		binder_skip_to(import->binder, loss->to_ns);
}

static void write_transaction(void *context, const struct transaction_end *end)
{
	binder_add(((struct import_writer *)context)->binder, end);
}

static struct trace_writer *start_file(const struct event_log *log, int fd, const char *name)
{
	const struct machine *from_headers = &log->machine;
	struct machine machine = {
		.source = "import",
		.kernel = from_headers->kernel ?: "",
		.arch = from_headers->arch ?: "",
		.cpu_model = "",
		.online_cpus = event_log_cpu_count(log),
		.capacities = from_headers->capacities,
		.captured = CAPTURE_INTERVALS | (log->counts[EVENT_BINDER] ? CAPTURE_HANDOFFS : 0),
	};

	return trace_writer_new(fd, name, &machine);
}

static struct error *write_all(struct import_writer *import, struct event_log *log)
{
	CLEANUP(task_table_deinit) struct task_table second_pass = { 0 };
	CLEANUP(clock_skew_deinit) struct clock_skew skew = { 0 };
	int64_t duration_ns = log->duration_ns;
	uint64_t unplaced = log->unreadable + log->lost_unplaced;

	for (uint32_t index = 0; index < import->ids->len; index++) {
		const struct imported_task *task = &import->table->tasks.at[index];

		if (id_of(import, index) == NONE)
			continue;
		write_thread(import, index, task->info.priority, task->first_ns);
		import->result->threads++;
	}
	TRY(track(log, &second_pass,
		  &(struct track_visitor){ write_slice, write_loss, write_transaction, import },
		  &skew));
	note_last_idle_intervals(import, duration_ns);
	if (import->binder)
		binder_finish(import->binder, duration_ns);
	if (unplaced)
		write_loss(import, &(struct loss){ duration_ns, duration_ns, unplaced });
	import->result->duration_ns = duration_ns;
	return log->cut_short ? trace_writer_flush(import->writer, duration_ns)
			      : trace_writer_finish(import->writer, duration_ns);
}

struct error *import_write(const struct import_options *options, struct event_log *log,
			   const struct task_table *table, const struct wakeup_stats *stats,
			   const index_vec *ids, struct import_result *result)
{
	AUTO_FREE int32_t *priorities = NEW(int32_t, ids->len);
	struct import_writer import = { .table = table,
					.stats = stats,
					.ids = ids,
					.priorities = priorities,
					.result = result };
	struct error *error;
	int fd;

	TRY(options->open_output(options->output_context, &fd));
	import.writer = start_file(log, fd, options->output_name);
	import.intervals = (struct interval_filter){ .keep = write_interval, .context = &import };
	vec_extend(&import.last_cpus, ids->len);
	if (log->counts[EVENT_BINDER])
		import.binder = binder_new(import.writer, ids);
	error = write_all(&import, log);
	binder_free(import.binder);
	interval_filter_deinit(&import.intervals);
	vec_free(&import.cpu_ends_ns);
	vec_free(&import.last_cpus);
	result->file_size = trace_writer_size(import.writer);
	trace_writer_free(import.writer);
	if (import.has_deadlines)
		notify(options->notifier, NOTICE_NOTE,
		       "events do not give SCHED_DEADLINE's parameters, so such threads become SCHED_FIFO 99");
	return error;
}
