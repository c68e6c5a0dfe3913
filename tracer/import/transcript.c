// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/transcript.h"

#include "core/format/trace_writer.h"
#include "core/priority.h"

/* So that a copy that is cut off, or damaged, loses no more than a recording would. */
#define FLUSH_PERIOD_NS (500 * NS_PER_MS)

struct transcript {
	const struct roster *roster;
	const struct habits *habits;
	const index_vec *ids;
	struct trace_writer *writer;
	int32_t *priorities; /* by task, as last written */
	struct import_result *result;
	int64_t flushed_ns;
	bool has_deadlines;
};

static uint32_t id_of(const struct transcript *transcript, uint32_t index)
{
	return index == NONE ? NONE : transcript->ids->at[index];
}

static void write_thread(struct transcript *transcript, uint32_t index, int32_t priority,
			 int64_t since_ns)
{
	const struct task *task = &transcript->roster->tasks.at[index];
	struct thread thread = {
		.id = id_of(transcript, index),
		.tid = task->party.tid,
		.tgid = task->tgid,
		.parent = id_of(transcript, task->parent),
		.first_ns = task->first_ns,
		.since_ns = since_ns,
		.born = task->born,
		.name = "unknown",
		.sched = sched_from_prio(priority == PRIORITY_UNKNOWN ? PRIO_NICE_0 : priority),
		.affinity = "",
		.cgroup = "",
	};

	if (task->party.name[0])
		memcpy(thread.name, task->party.name, sizeof(thread.name));
	trace_write_thread(transcript->writer, &thread);
	transcript->priorities[index] = priority;
	transcript->has_deadlines |= priority == PRIO_DEADLINE;
}

static void write_stay(void *context, const struct stay *stay)
{
	struct transcript *transcript = context;
	uint32_t index = stay->slice.thread;
	struct slice slice;

	if (id_of(transcript, index) == NONE)
		return;
	if (stay->priority != PRIORITY_UNKNOWN && stay->priority != transcript->priorities[index])
		write_thread(transcript, index, stay->priority, stay->slice.ready_ns);
	slice = habits_judge(transcript->habits, stay,
			     id_of(transcript, stay->slice.waker) != NONE);
	slice.thread = id_of(transcript, index);
	slice.waker = id_of(transcript, slice.waker);
	if (slice.end_ns - transcript->flushed_ns > FLUSH_PERIOD_NS) {
		/* The writer keeps a failure for the end. */
		error_free(trace_writer_flush(transcript->writer, 0));
		transcript->flushed_ns = slice.end_ns;
	}
	trace_write_slice(transcript->writer, &slice);
	transcript->result->activations += slice.cause != CAUSE_RESUMED;
}

static void write_loss(void *context, const struct loss *loss)
{
	struct transcript *transcript = context;

	trace_write_loss(transcript->writer, loss);
	transcript->result->lost += loss->count;
}

static struct trace_writer *start_file(const struct journal *journal, int fd, const char *name)
{
	const struct machine *told = &journal->machine;
	struct machine machine = {
		.source = "import",
		.kernel = told->kernel ?: "",
		.arch = told->arch ?: "",
		.cpu_model = "",
		.online_cpus = journal_cpu_count(journal),
	};

	return trace_writer_new(fd, name, &machine);
}

static struct error *write_all(struct transcript *transcript, struct journal *journal)
{
	CLEANUP(roster_deinit) struct roster again = { 0 };
	int64_t duration_ns = span_length(journal->span);

	for (uint32_t index = 0; index < transcript->ids->len; index++) {
		const struct task *task = &transcript->roster->tasks.at[index];

		if (id_of(transcript, index) == NONE)
			continue;
		write_thread(transcript, index, task->party.priority, task->first_ns);
		transcript->result->threads++;
	}
	TRY(track(journal, &again, &(struct track_visitor){ write_stay, write_loss, transcript }));
	if (journal->unreadable)
		write_loss(transcript,
			   &(struct loss){ duration_ns, duration_ns, journal->unreadable });
	transcript->result->duration_ns = duration_ns;
	return journal->cut_short ? trace_writer_flush(transcript->writer, duration_ns)
				  : trace_writer_finish(transcript->writer, duration_ns);
}

struct error *transcribe(const struct import_options *options, struct journal *journal,
			 const struct roster *roster, const struct habits *habits,
			 const index_vec *ids, struct import_result *result)
{
	AUTO_FREE int32_t *priorities = NEW(int32_t, ids->len);
	struct transcript transcript = { .roster = roster,
					 .habits = habits,
					 .ids = ids,
					 .priorities = priorities,
					 .result = result };
	struct error *error;
	int fd;

	TRY(options->open_output(options->output_context, &fd));
	transcript.writer = start_file(journal, fd, options->output_name);
	error = write_all(&transcript, journal);
	result->file_size = trace_writer_size(transcript.writer);
	trace_writer_free(transcript.writer);
	if (transcript.has_deadlines)
		notify(options->notifier, NOTICE_NOTE,
		       "events do not give SCHED_DEADLINE's parameters, so such threads become SCHED_FIFO 99");
	return error;
}
