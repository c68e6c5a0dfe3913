// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/splicer.h"

struct spliced_thread {
	struct thread thread; /* as last described; its strings are NULL until then */
	uint32_t id;	      /* in the file, or NONE */
	size_t boundaries;    /* before the end of its last slice in the file */
	bool has_slices;
	bool exited;
};

struct splicer {
	struct windows *windows;
	struct trace_writer *writer;
	VEC(struct spliced_thread) threads;
	uint32_t threads_in_file;
	size_t passed; /* the boundaries that have been acted on */
};

struct splicer *splicer_new(struct windows *windows, struct trace_writer *writer)
{
	struct splicer *splicer = NEW(struct splicer, 1);

	splicer->windows = windows;
	splicer->writer = writer;
	return splicer;
}

void splicer_free(struct splicer *splicer)
{
	if (!splicer)
		return;
	vec_each(entry, &splicer->threads)
		thread_deinit(&entry->thread);
	vec_free(&splicer->threads);
	free(splicer);
}

static struct spliced_thread *find_thread(struct splicer *splicer, uint32_t id)
{
	while (splicer->threads.len <= id)
		vec_push(&splicer->threads, (struct spliced_thread){ .id = NONE });
	return &splicer->threads.at[id];
}

static void write_thread(struct splicer *splicer, const struct spliced_thread *entry)
{
	struct thread thread = entry->thread;

	thread.id = entry->id;
	thread.born &= windows_hold(splicer->windows, thread.first_ns);
	thread.parent = thread.born && thread.parent < splicer->threads.len
				? splicer->threads.at[thread.parent].id
				: NONE;
	thread.first_ns = windows_join(splicer->windows, thread.first_ns);
	thread.since_ns = windows_join(splicer->windows, thread.since_ns);
	trace_write_thread(splicer->writer, &thread);
}

/* Returns its id in the file. */
static uint32_t add_to_file(struct splicer *splicer, struct spliced_thread *entry)
{
	if (entry->id == NONE) {
		entry->id = splicer->threads_in_file++;
		write_thread(splicer, entry);
	}
	return entry->id;
}

/* This finds the threads that sleep through a whole window. */
static void add_living_threads(struct splicer *splicer, int64_t time_ns)
{
	vec_each(entry, &splicer->threads) {
		if (entry->thread.cgroup && !entry->exited && entry->thread.first_ns <= time_ns)
			add_to_file(splicer, entry);
	}
}

void splicer_note_thread(struct splicer *splicer, const struct thread *thread)
{
	struct spliced_thread *entry = find_thread(splicer, thread->id);
	bool in_io = entry->thread.cgroup ? entry->thread.in_io : thread->in_io;

	thread_deinit(&entry->thread);
	entry->thread = *thread;
	entry->thread.in_io = in_io;
	entry->thread.affinity = must_strdup(thread->affinity);
	entry->thread.cgroup = must_strdup(thread->cgroup);
	if (entry->id != NONE)
		write_thread(splicer, entry);
	else if (splicer->passed % 2 &&
		 windows_passed(splicer->windows, thread->first_ns) <= splicer->passed)
		add_to_file(splicer, entry);
}

uint32_t splicer_thread_count(const struct splicer *splicer)
{
	return splicer->threads_in_file;
}

int64_t splicer_advance(struct splicer *splicer, int64_t now_ns)
{
	size_t passed = windows_passed(splicer->windows, now_ns);

	for (; splicer->passed < passed; splicer->passed++)
		add_living_threads(splicer,
				   splicer->windows->boundaries.at[splicer->passed].time_ns);
	return windows_join(splicer->windows, now_ns);
}

bool splice_slice(struct splicer *splicer, struct slice *slice)
{
	struct spliced_thread *entry = find_thread(splicer, slice->thread);
	size_t at_ready = windows_passed(splicer->windows, slice->ready_ns);
	size_t at_end = windows_passed(splicer->windows, slice->end_ns);
	struct span run = { slice->start_ns, slice->end_ns };

	splicer_advance(splicer, slice->end_ns);
	entry->exited = slice->ending == END_EXIT;
	if (at_ready == at_end && at_end % 2 == 0) {
		if (entry->id == NONE)
			entry->thread.in_io = slice->ending == END_IO;
		/* An exit is kept, at the seam, to end the thread's life. */
		if (entry->id == NONE || !entry->exited)
			return false;
	}
	if (at_ready % 2 == 0)
		slice_forget_wakeup(slice);
	/* What it did next is not in the file, so it cannot be left waiting for a CPU. */
	if (at_end % 2 == 0 && !entry->exited)
		slice->ending = END_SLEEP;
	slice->after_hole |=
		entry->has_slices && (at_ready != entry->boundaries || at_ready % 2 == 0);
	entry->has_slices = true;
	entry->boundaries = at_end;

	slice->clock_ns =
		(int64_t)((double)slice->clock_ns * windows_join_span(splicer->windows, &run));
	slice->ready_ns = windows_join(splicer->windows, slice->ready_ns);
	slice->start_ns = run.from_ns;
	slice->end_ns = run.to_ns;
	slice->thread = add_to_file(splicer, entry);
	if (slice->waker != NONE)
		slice->waker = add_to_file(splicer, find_thread(splicer, slice->waker));
	return true;
}

bool splice_tally(struct splicer *splicer, struct tally *tally)
{
	double share = windows_join_span(splicer->windows, &tally->span);

	if (share <= 0)
		return false;
	tally_scale(tally, share);
	tally->key.thread = add_to_file(splicer, find_thread(splicer, tally->key.thread));
	if (tally->key.kind == TALLY_WAKEUP)
		tally->key.wakee = add_to_file(splicer, find_thread(splicer, tally->key.wakee));
	return true;
}

bool splice_interval(struct splicer *splicer, struct cpu_interval *interval)
{
	if (windows_join_span(splicer->windows, &interval->span) <= 0)
		return false;
	if (interval_is_of_traced_thread(interval))
		interval->thread = add_to_file(splicer, find_thread(splicer, interval->thread));
	return true;
}

bool splice_loss(struct splicer *splicer, struct loss *loss)
{
	struct span span = { loss->from_ns, loss->to_ns };
	double share = windows_join_span(splicer->windows, &span);

	loss->from_ns = span.from_ns;
	loss->to_ns = span.to_ns;
	return share > 0;
}

void splice_handoffs(struct splicer *splicer, struct handoff_sample *sample)
{
	windows_join_span(splicer->windows, &sample->span);
	vec_each(transfer, &sample->transfers) {
		transfer->time_ns = windows_join(splicer->windows, transfer->time_ns);
		transfer->thread = add_to_file(splicer, find_thread(splicer, transfer->thread));
	}
}
