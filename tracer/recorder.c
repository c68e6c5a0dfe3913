// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/recorder.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <limits.h>

#include "core/format/trace_writer.h"
#include "core/machine.h"
#include "tracer/capture/capture.h"
#include "tracer/record/classify.h"
#include "tracer/record/descriptions.h"
#include "tracer/record/flight_recorder.h"
#include "tracer/record/interval_rings.h"
#include "tracer/record/rings.h"
#include "tracer/record/splicer.h"

/* That a flight recorder keeps, at least. */
#define BEFORE_STALL_NS (50 * NS_PER_MS)

enum {
	MOST_SWEEPS = 16
};

struct recorder {
	struct probes *probes;
	const struct shared_memory *memory;
	struct ring_buffer *descriptions;
	struct trace_writer *file;
	struct trace_writer *writer;	/* the file's, or the flight recorder's */
	struct flight_recorder *flight; /* NULL without --last */
	struct interval_filter intervals;
	uint64_t *interval_positions;
	struct extras extras;
	struct captures *captures;
	struct tallies *tallies;
	struct windows windows;
	struct splicer *splicer; /* NULL without windows */
	slice_event_vec exits;	 /* in gaps; each follows its thread's slices into the file */
	struct error *failure;	 /* from a callback */
	struct describer describer;
	bool sees_start_up;
	int64_t origin_ns;
	int64_t drained_ns;
	int64_t flushed_ns;
	int64_t last_end_ns; /* of any slice */
	int64_t all_run_ns;  /* between windows too */
	int64_t handoff_cost_ns;
	uint64_t dropped, missed; /* as far as the file has been told */
	struct recorder_totals totals;
	uint8_t described[TRACE_MAX_THREADS / CHAR_BIT];
};

static bool is_described(const struct recorder *recorder, uint32_t id)
{
	return recorder->described[id / CHAR_BIT] >> id % CHAR_BIT & 1;
}

static void write_thread(struct recorder *recorder, const struct thread *thread)
{
	recorder->totals.threads += !is_described(recorder, thread->id);
	recorder->described[thread->id / CHAR_BIT] |= 1 << thread->id % CHAR_BIT;
	if (recorder->splicer)
		splicer_note_thread(recorder->splicer, thread);
	else
		trace_write_thread(recorder->writer, thread);
}

static int on_description(void *context, void *data, size_t size)
{
	struct recorder *recorder = context;
	const struct thread_event *event = data;
	CLEANUP(thread_deinit) struct thread thread = describe_thread(&recorder->describer, event);

	(void)size;

	write_thread(recorder, &thread);
	if (event->exited_in_gap)
		vec_push(&recorder->exits, { .wakeup.waker = NO_THREAD,
					     .start_ns = event->seen_ns,
					     .end_ns = event->seen_ns,
					     .thread = event->thread,
					     .departure = LEFT_DEAD });
	if (recorder->describer.cpu_groups.has_quotas && !recorder->memory->globals->has_quotas)
		recorder->memory->globals->has_quotas = true;
	if (event->new_image && (!event->born || thread.tid == thread.tgid) && !recorder->failure)
		recorder->failure = captures_follow(recorder->captures, thread.tgid);
	return 0;
}

/* A description that found no room comes later, and then replaces this one. */
static void ensure_described(struct recorder *recorder, uint32_t id)
{
	if (id == NONE || is_described(recorder, id))
		return;
	ring_buffer__consume(recorder->descriptions);
	if (!is_described(recorder, id))
		write_thread(recorder, &(struct thread){ .id = id,
							 .parent = NONE,
							 .name = "unknown",
							 .sched.util_max = CAPACITY_FULL,
							 .affinity = "",
							 .cgroup = "" });
}

static void on_interval(void *context, const struct cpu_interval *interval)
{
	struct recorder *recorder = context;
	struct cpu_interval copy = *interval;

	if (interval_is_of_traced_thread(interval))
		ensure_described(recorder, interval->thread);
	if (!recorder->splicer || splice_interval(recorder->splicer, &copy))
		trace_write_interval(recorder->writer, &copy);
}

static void watch_for_stall(struct recorder *recorder, struct span wait)
{
	if (!recorder->extras.until_latency_ns || span_length(recorder->totals.stall) ||
	    span_length(wait) < recorder->extras.until_latency_ns)
		return;
	recorder->totals.stall = wait;
	if (recorder->flight)
		flight_recorder_hold(recorder->flight, wait.from_ns - BEFORE_STALL_NS);
}

static void on_slice(void *context, const struct slice_event *event)
{
	struct recorder *recorder = context;
	struct slice slice = classify_slice(event, recorder->origin_ns);

	ensure_described(recorder, slice.thread);
	ensure_described(recorder, slice.waker);
	recorder->last_end_ns = MAX(recorder->last_end_ns, slice.end_ns);
	recorder->all_run_ns += slice.clock_ns;
	captures_note_slice(recorder->captures, event, &slice);
	interval_filter_note_slice(&recorder->intervals, &slice);
	if (recorder->splicer && !splice_slice(recorder->splicer, &slice))
		return;
	watch_for_stall(recorder, (struct span){ slice.ready_ns, slice.start_ns });
	trace_write_slice(recorder->writer, &slice);
	recorder->totals.run_ns += slice.clock_ns;
	recorder->totals.activations += slice.cause != CAUSE_RESUMED;
}

static void on_tally(void *context, const struct tally *tally)
{
	struct recorder *recorder = context;
	struct tally copy = *tally;

	ensure_described(recorder, tally->key.thread);
	if (tally->key.kind == TALLY_WAKEUP)
		ensure_described(recorder, tally->key.wakee);
	if (!recorder->splicer || splice_tally(recorder->splicer, &copy))
		trace_write_tally(recorder->writer, &copy);
}

static void on_handoffs(void *context, struct handoff_sample *sample)
{
	struct recorder *recorder = context;

	vec_each(transfer, &sample->transfers)
		ensure_described(recorder, transfer->thread);
	if (recorder->splicer)
		splice_handoffs(recorder->splicer, sample);
	trace_write_handoffs(recorder->writer, sample);
	recorder->handoff_cost_ns += sample->probe_ns * (int64_t)sample->transfers.len;
}

/* Writes how far a counter has risen since it was last looked at, at from_ns. */
static void note_loss(struct recorder *recorder, uint64_t *known, uint64_t count, int64_t from_ns)
{
	struct loss loss = { from_ns, recorder_now_ns(recorder), count - *known };

	if (count <= *known)
		return;
	*known = count;
	if (recorder->splicer && !splice_loss(recorder->splicer, &loss))
		return;
	trace_write_loss(recorder->writer, &loss);
	recorder->totals.lost += loss.count;
}

static struct error *take_failure(struct recorder *recorder)
{
	struct error *failure = recorder->failure;

	recorder->failure = NULL;
	return failure;
}

struct error *recorder_new(struct probes *probes, const struct target *target, struct extras extras,
			   const struct notifier *notifier, struct recorder **recorder)
{
	struct recorder *new = *recorder = NEW(struct recorder, 1);
	struct capture_context context = {
		.probes = probes,
		.target = target,
		.notifier = notifier,
		.windows = &new->windows,
		.has_windows = records_windows(&extras),
		.on_handoffs = on_handoffs,
		.sink_context = new,
		.budget = extras.budget,
		/* A flight recorder keeps no tallies. */
		.captured = extras.captured & ~(extras.last_ns ? CAPTURE_LOCKS : 0),
	};

	new->probes = probes;
	new->extras = extras;
	new->sees_start_up = target->kind == TARGET_COMMAND;
	new->memory = probes_memory(probes);
	new->intervals = (struct interval_filter){ .keep = on_interval, .context = new };
	new->interval_positions = NEW(uint64_t, new->memory->cpu_count);
	new->windows.globals = new->memory->globals;
	context.origin_ns = new->origin_ns = new->memory->globals->origin_ns;
	context.tallies = new->tallies = tallies_new(&new->windows, on_tally, new);
	new->descriptions =
		ring_buffer__new(new->memory->descriptions_fd, on_description, new, NULL);
	if (!new->descriptions)
		return error_os(errno, "cannot map the trace buffers");
	return captures_open(&context, &new->captures);
}

struct error *recorder_expect(struct recorder *recorder, uint32_t tgid)
{
	return captures_follow(recorder->captures, tgid);
}

struct error *recorder_start(struct recorder *recorder, int fd, const char *name)
{
	struct machine machine;

	machine_describe(&machine, backend_name(probes_backend(recorder->probes)));
	machine.captured = captures_enabled(recorder->captures) | CAPTURE_INTERVALS;
	recorder->writer = recorder->file = trace_writer_new(fd, name, &machine);
	if (recorder->extras.last_ns) {
		recorder->flight = flight_recorder_new(recorder->extras.last_ns);
		recorder->writer = trace_writer_to_sink(flight_recorder_take, recorder->flight);
	}
	recorder->describer = (struct describer){ .origin_ns = recorder->origin_ns,
						  .possible_cpus = recorder->memory->cpu_count,
						  .online_cpus = machine.online_cpus,
						  .cpu_groups.writer = recorder->writer };
	machine_deinit(&machine);
	if (records_windows(&recorder->extras))
		recorder->splicer = splicer_new(&recorder->windows, recorder->writer);
	/* The first window is open from the start, so that threads keep the order of their ages. */
	if (recorder->extras.budget > 0) {
		windows_add_boundary(&recorder->windows, 0);
		splicer_advance(recorder->splicer, 0);
	}
	captures_start(recorder->captures, recorder->writer);
	/* So that a file with a header tells of a tracer that has every probe in place. */
	ring_buffer__consume(recorder->descriptions);
	TRY(take_failure(recorder));
	return trace_writer_flush(recorder->file, 0);
}

void recorder_free(struct recorder *recorder)
{
	if (!recorder)
		return;
	captures_close(recorder->captures);
	tallies_free(recorder->tallies);
	splicer_free(recorder->splicer);
	windows_deinit(&recorder->windows);
	error_free(recorder->failure);
	ring_buffer__free(recorder->descriptions);
	if (recorder->flight)
		trace_writer_free(recorder->writer);
	trace_writer_free(recorder->file);
	flight_recorder_free(recorder->flight);
	interval_filter_deinit(&recorder->intervals);
	free(recorder->interval_positions);
	vec_free(&recorder->exits);
	describer_deinit(&recorder->describer);
	free(recorder);
}

int64_t recorder_now_ns(const struct recorder *recorder)
{
	return probes_now_ns(recorder->probes) - recorder->origin_ns;
}

static void note_dropped(struct recorder *recorder)
{
	note_loss(recorder, &recorder->dropped,
		  rings_lost(recorder->memory) + captures_lost(recorder->captures),
		  recorder->drained_ns);
}

static void drain_until(struct recorder *recorder, uint64_t until_ns)
{
	int64_t now_ns = recorder_now_ns(recorder);

	ring_buffer__consume(recorder->descriptions);
	interval_rings_drain(recorder->memory, recorder->interval_positions, &recorder->intervals);
	rings_drain(recorder->memory, until_ns, on_slice, recorder);
	captures_drain(recorder->captures);
	note_dropped(recorder);
	recorder->drained_ns = now_ns;
}

/* A slice may bring more descriptions in, and so more exits. */
static void write_exits(struct recorder *recorder)
{
	AUTO_VEC slice_event_vec exits = recorder->exits;

	recorder->exits = (slice_event_vec){ 0 };
	vec_each(event, &exits)
		on_slice(recorder, event);
}

void recorder_drain(struct recorder *recorder)
{
	drain_until(recorder, probes_now_ns(recorder->probes));
	write_exits(recorder);
}

struct error *recorder_sweep(struct recorder *recorder, enum sweep_mode mode)
{
	volatile struct globals *globals = recorder->memory->globals;

	for (int i = 0; i < MOST_SWEEPS; i++) {
		TRY(probes_sweep(recorder->probes, mode, NULL));
		ring_buffer__consume(recorder->descriptions);
		if (!globals->sweep_deferred)
			break;
	}
	return NULL;
}

static void note_missed(struct recorder *recorder)
{
	note_loss(recorder, &recorder->missed, probes_missed(recorder->probes),
		  recorder->flushed_ns);
}

/* Writes the pending tallies, and returns what now_ns is in the file. */
static int64_t flush_tallies(struct recorder *recorder, int64_t now_ns)
{
	tallies_flush(recorder->tallies);
	return recorder->splicer ? splicer_advance(recorder->splicer, now_ns) : now_ns;
}

struct error *recorder_flush(struct recorder *recorder)
{
	if (!recorder->memory->globals->paused)
		probes_cut_slices(recorder->probes);
	recorder_drain(recorder);
	note_missed(recorder);
	recorder->flushed_ns = recorder->drained_ns;
	TRY(trace_writer_flush(recorder->writer, flush_tallies(recorder, recorder->flushed_ns)));
	return take_failure(recorder);
}

/* Once every CPU is closed: accounts for the threads that are still waiting for one. */
static struct error *write_last_waits(struct recorder *recorder, int64_t end_ns)
{
	AUTO_VEC slice_event_vec waiting = { 0 };

	recorder->memory->globals->end_ns = recorder->origin_ns + end_ns;
	TRY(probes_sweep(recorder->probes, SWEEP_FINISH, &waiting));
	ring_buffer__consume(recorder->descriptions);
	vec_each(event, &waiting)
		on_slice(recorder, event);
	write_exits(recorder);
	return NULL;
}

struct error *recorder_pause(struct recorder *recorder)
{
	volatile struct globals *globals = recorder->memory->globals;

	windows_add_boundary(&recorder->windows, recorder_now_ns(recorder));
	globals->paused = true;
	probes_cut_slices(recorder->probes);
	drain_until(recorder, UINT64_MAX);
	TRY(write_last_waits(recorder, recorder_now_ns(recorder)));
	probes_detach_scheduler(recorder->probes);
	globals->resumed_ns = probes_now_ns(recorder->probes);
	return NULL;
}

struct error *recorder_resume(struct recorder *recorder)
{
	volatile struct globals *globals = recorder->memory->globals;

	TRY(probes_attach_scheduler(recorder->probes));
	globals->resumed_ns = probes_now_ns(recorder->probes);
	globals->paused = false;
	probes_cut_slices(recorder->probes);
	windows_add_boundary(&recorder->windows, recorder_now_ns(recorder));
	return NULL;
}

/* The cost stays a share of all that was recorded. */
static struct error *write_flight(struct recorder *recorder)
{
	struct recorder_totals *totals = &recorder->totals;
	struct flight_totals kept;

	TRY(flight_recorder_write(recorder->flight, totals->span.to_ns, recorder->file, &kept));
	totals->threads = kept.threads;
	totals->activations = kept.activations;
	totals->lost = kept.lost;
	totals->span = kept.span;
	totals->ran_out_of_room = kept.ran_out_of_room;
	return NULL;
}

struct error *recorder_finish(struct recorder *recorder)
{
	int64_t *duration_ns = &recorder->totals.span.to_ns;
	volatile struct globals *globals = recorder->memory->globals;

	globals->closing = true;
	probes_cut_slices(recorder->probes);
	*duration_ns = recorder_now_ns(recorder);
	note_missed(recorder);
	drain_until(recorder, UINT64_MAX);
	if (globals->enrolled && globals->exited == globals->enrolled)
		*duration_ns = recorder->flushed_ns;
	*duration_ns = MAX(*duration_ns, recorder->last_end_ns);

	TRY(write_last_waits(recorder, *duration_ns));
	TRY(captures_finish(recorder->captures));
	note_dropped(recorder);
	if (recorder->extras.budget > 0)
		trace_write_gaps(recorder->writer,
				 *duration_ns - windows_join(&recorder->windows, *duration_ns),
				 recorder->sees_start_up
					 ? windows_start_up_ns(&recorder->windows, *duration_ns)
					 : 0);
	*duration_ns = flush_tallies(recorder, *duration_ns);
	TRY(trace_writer_finish(recorder->writer, *duration_ns));
	if (recorder->flight)
		TRY(write_flight(recorder));
	return take_failure(recorder);
}

struct recorder_totals recorder_totals(const struct recorder *recorder)
{
	struct recorder_totals totals = recorder->totals;

	if (recorder->splicer)
		totals.threads = splicer_thread_count(recorder->splicer);
	if (recorder->file)
		totals.file_size = trace_writer_size(recorder->file);
	totals.cost_ns = (int64_t)((double)probes_cost_ns(recorder->probes) *
				   ratio(totals.run_ns, recorder->all_run_ns));
	totals.cost_ns += recorder->handoff_cost_ns + captures_cost_ns(recorder->captures);
	return totals;
}
