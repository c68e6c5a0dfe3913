// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/splicer.h"

struct member {
	struct thread thread; /* as last described; its strings are NULL until then */
	uint32_t id;	      /* in the file, or NONE */
	size_t boundaries;    /* before the end of its last slice in the file */
	bool has_slices;
	bool exited;
};

struct splicer {
	struct windows *windows;
	struct trace_writer *writer;
	VEC(struct member) members;
	uint32_t admitted;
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
	vec_each(member, &splicer->members)
		thread_deinit(&member->thread);
	vec_free(&splicer->members);
	free(splicer);
}

static struct member *member_of(struct splicer *splicer, uint32_t id)
{
	while (splicer->members.len <= id)
		vec_push(&splicer->members, (struct member){ .id = NONE });
	return &splicer->members.at[id];
}

static void write_member(struct splicer *splicer, const struct member *member)
{
	struct thread thread = member->thread;

	thread.id = member->id;
	thread.born &= windows_hold(splicer->windows, thread.first_ns);
	thread.parent = thread.born && thread.parent < splicer->members.len
				? splicer->members.at[thread.parent].id
				: NONE;
	thread.first_ns = windows_join(splicer->windows, thread.first_ns);
	thread.since_ns = windows_join(splicer->windows, thread.since_ns);
	trace_write_thread(splicer->writer, &thread);
}

/* Returns its id in the file. */
static uint32_t admit(struct splicer *splicer, struct member *member)
{
	if (member->id == NONE) {
		member->id = splicer->admitted++;
		write_member(splicer, member);
	}
	return member->id;
}

/* This finds the threads that sleep through a whole window. */
static void admit_living(struct splicer *splicer, int64_t time_ns)
{
	vec_each(member, &splicer->members) {
		if (member->thread.cgroup && !member->exited && member->thread.first_ns <= time_ns)
			admit(splicer, member);
	}
}

void splicer_note_thread(struct splicer *splicer, const struct thread *thread)
{
	struct member *member = member_of(splicer, thread->id);
	bool in_io = member->thread.cgroup ? member->thread.in_io : thread->in_io;

	thread_deinit(&member->thread);
	member->thread = *thread;
	member->thread.in_io = in_io;
	member->thread.affinity = must_strdup(thread->affinity);
	member->thread.cgroup = must_strdup(thread->cgroup);
	if (member->id != NONE)
		write_member(splicer, member);
	else if (splicer->passed % 2 &&
		 windows_passed(splicer->windows, thread->first_ns) <= splicer->passed)
		admit(splicer, member);
}

uint32_t splicer_thread_count(const struct splicer *splicer)
{
	return splicer->admitted;
}

int64_t splicer_advance(struct splicer *splicer, int64_t now_ns)
{
	size_t passed = windows_passed(splicer->windows, now_ns);

	for (; splicer->passed < passed; splicer->passed++)
		admit_living(splicer, splicer->windows->boundaries.at[splicer->passed].time_ns);
	return windows_join(splicer->windows, now_ns);
}

static void forget_wakeup(struct slice *slice)
{
	slice->cause = CAUSE_UNKNOWN;
	slice->waker = NONE;
	slice->via = VIA_UNKNOWN;
	slice->wait = WAIT_OTHER;
	slice->object = 0;
}

bool splice_slice(struct splicer *splicer, struct slice *slice)
{
	struct member *member = member_of(splicer, slice->thread);
	size_t at_ready = windows_passed(splicer->windows, slice->ready_ns);
	size_t at_end = windows_passed(splicer->windows, slice->end_ns);
	struct span run = { slice->start_ns, slice->end_ns };

	splicer_advance(splicer, slice->end_ns);
	member->exited = slice->ending == END_EXIT;
	if (at_ready == at_end && at_end % 2 == 0) {
		if (member->id == NONE)
			member->thread.in_io = slice->ending == END_IO;
		/* An exit is kept, at the seam, to end the thread's life. */
		if (member->id == NONE || !member->exited)
			return false;
	}
	if (at_ready % 2 == 0)
		forget_wakeup(slice);
	/* What it did next is not in the file, so it cannot be left waiting for a CPU. */
	if (at_end % 2 == 0 && !member->exited)
		slice->ending = END_SLEEP;
	slice->after_hole |=
		member->has_slices && (at_ready != member->boundaries || at_ready % 2 == 0);
	member->has_slices = true;
	member->boundaries = at_end;

	slice->clock_ns =
		(int64_t)((double)slice->clock_ns * windows_join_span(splicer->windows, &run));
	slice->ready_ns = windows_join(splicer->windows, slice->ready_ns);
	slice->start_ns = run.from_ns;
	slice->end_ns = run.to_ns;
	slice->thread = admit(splicer, member);
	if (slice->waker != NONE)
		slice->waker = admit(splicer, member_of(splicer, slice->waker));
	return true;
}

bool splice_tally(struct splicer *splicer, struct tally *tally)
{
	double share = windows_join_span(splicer->windows, &tally->span);

	if (share <= 0)
		return false;
	tally_scale(tally, share);
	tally->key.thread = admit(splicer, member_of(splicer, tally->key.thread));
	if (tally->key.kind == TALLY_WAKEUP)
		tally->key.wakee = admit(splicer, member_of(splicer, tally->key.wakee));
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
