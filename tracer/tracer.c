// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/tracer.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "core/format/trace.h"
#include "core/text.h"
#include "tracer/record/budget.h"
#include "tracer/record/child.h"
#include "tracer/recorder.h"

#define DRAIN_PERIOD_NS (10 * NS_PER_MS)
#define FLUSH_PERIOD_NS (400 * NS_PER_MS)
#define SWEEP_PERIOD_NS NS_PER_S
#define AFTER_STALL_NS (200 * NS_PER_MS)

struct tracer {
	const struct tracer_options *options;
	struct probes *probes;
	volatile struct globals *globals;
	struct recorder *recorder;
	struct budget budget;
	struct child child;
	bool child_exited_unasked;
	int64_t next_flush_ns, next_sweep_ns;
	uint32_t cgroup_joins; /* as of the last sweep */
	uint64_t missed;       /* likewise */
	int empty_sweeps;      /* in a row */
};

static bool is_stopped(const struct tracer *tracer)
{
	return tracer->options->stop && *tracer->options->stop;
}

static struct error *start_targets(struct tracer *tracer)
{
	const struct tracer_options *options = tracer->options;

	if (options->target.kind == TARGET_COMMAND) {
		TRY(child_prepare(&tracer->child, options->target.command, options->command_stdout,
				  options->command_stderr));
		TRY(recorder_expect(tracer->recorder, tracer->child.pid));
		TRY(probes_add_target_id(tracer->probes, tracer->child.pid));
		return child_release(&tracer->child, options->target.command[0]);
	}
	TRY(probes_sweep(tracer->probes, SWEEP_ENROL, NULL));
	if (!tracer->globals->enrolled && options->target.kind != TARGET_CGROUP)
		return error_new(
			"the target has exited, or is wlsynth itself; name one that is running");
	return NULL;
}

static struct error *start(struct tracer *tracer)
{
	const struct tracer_options *options = tracer->options;
	int fd;

	TRY(target_check_ids(&options->target));
	TRY(probes_open(options->backend, &options->target, options->extras, &tracer->probes));
	tracer->globals = probes_memory(tracer->probes)->globals;
	TRY(recorder_new(tracer->probes, &options->target, options->extras, options->notifier,
			 &tracer->recorder));
	TRY(start_targets(tracer));
	TRY(options->open_output(options->output_context, &fd));
	TRY(recorder_start(tracer->recorder, fd, options->output_name));
	if (options->extras.on_signal)
		notify(options->notifier, NOTICE_NOTE,
		       "attached, and waiting: 'kill -USR1 %d' starts recording, and 'kill -USR2 %d' pauses it",
		       getpid(), getpid());
	tracer->next_flush_ns = FLUSH_PERIOD_NS;
	tracer->next_sweep_ns = SWEEP_PERIOD_NS;
	if (options->target.kind == TARGET_COMMAND)
		return NULL;
	/* For threads born to a parent that the first sweep had not reached yet. */
	return recorder_sweep(tracer->recorder, SWEEP_ENROL);
}

/* It enrols only when a target may have slipped by, since a named id may have been reused. */
static struct error *sweep(struct tracer *tracer)
{
	uint32_t joins = tracer->globals->cgroup_joins;
	uint64_t missed = probes_missed(tracer->probes);
	bool enrol = joins != tracer->cgroup_joins || missed != tracer->missed;

	tracer->cgroup_joins = joins;
	tracer->missed = missed;
	TRY(recorder_sweep(tracer->recorder, enrol ? SWEEP_ENROL : SWEEP_REFRESH));
	if (tracer->globals->enrolled && !tracer->globals->sweep_alive)
		tracer->empty_sweeps++;
	else
		tracer->empty_sweeps = 0;
	return NULL;
}

/* The sweeps settle it if an exit was missed. An empty cgroup is waited on to fill. */
static bool targets_are_gone(const struct tracer *tracer)
{
	uint32_t exited = tracer->globals->exited;

	if (tracer->child.running)
		return false;
	if (!tracer->globals->enrolled)
		return tracer->options->target.kind != TARGET_CGROUP;
	return exited == tracer->globals->enrolled || tracer->empty_sweeps >= 2;
}

static void show_progress(const struct tracer *tracer, int64_t now_ns)
{
	struct recorder_totals totals = recorder_totals(tracer->recorder);

	/* A command has the terminal to itself. */
	if (!tracer->child.pid)
		notify(tracer->options->notifier, NOTICE_PROGRESS,
		       "tracing for %s: %u threads, %" PRIu64 " activations; Ctrl-C ends it",
		       text_duration(now_ns).text, totals.threads, totals.activations);
}

static struct error *keep_to_budget(struct tracer *tracer, int64_t now_ns)
{
	struct recorder_totals totals = recorder_totals(tracer->recorder);
	bool was_paused = tracer->budget.is_paused;

	budget_update(&tracer->budget, &(struct usage){ now_ns, totals.run_ns, totals.cost_ns });
	if (tracer->budget.is_paused == was_paused)
		return NULL;
	return was_paused ? recorder_resume(tracer->recorder) : recorder_pause(tracer->recorder);
}

static struct error *run_periodic_work(struct tracer *tracer, int64_t now_ns)
{
	recorder_drain(tracer->recorder);
	if (tracer->budget.share > 0)
		TRY(keep_to_budget(tracer, now_ns));
	if (now_ns >= tracer->next_sweep_ns ||
	    tracer->globals->cgroup_joins != tracer->cgroup_joins) {
		tracer->next_sweep_ns = now_ns + SWEEP_PERIOD_NS;
		TRY(sweep(tracer));
	}
	if (now_ns >= tracer->next_flush_ns) {
		tracer->next_flush_ns = now_ns + FLUSH_PERIOD_NS;
		TRY(recorder_flush(tracer->recorder));
		show_progress(tracer, now_ns);
	}
	child_poll(&tracer->child);
	/* Ctrl-C reaches the command too. */
	if (!tracer->child.running && !is_stopped(tracer))
		tracer->child_exited_unasked = true;
	return NULL;
}

static struct error *record(struct tracer *tracer)
{
	int64_t limit_ns = tracer->options->duration_ns ?: TRACE_MAX_NS;
	int64_t after_stall_ns =
		MIN(tracer->options->extras.last_ns / 4 ?: INT64_MAX, AFTER_STALL_NS);
	int64_t now_ns;

	while ((now_ns = recorder_now_ns(tracer->recorder)) < limit_ns && !is_stopped(tracer)) {
		int64_t pause_ns;

		TRY(run_periodic_work(tracer, now_ns));
		if (targets_are_gone(tracer))
			break;
		if (span_length(recorder_totals(tracer->recorder).stall))
			limit_ns = MIN(limit_ns, now_ns + after_stall_ns);
		pause_ns =
			MIN(now_ns + DRAIN_PERIOD_NS, limit_ns) - recorder_now_ns(tracer->recorder);
		if (pause_ns > 0)
			nanosleep(&(struct timespec){ .tv_nsec = pause_ns }, NULL);
	}
	return NULL;
}

/* A full disk is no reason to end the command sooner than it would have been. */
static void wait_for_command(struct tracer *tracer, const struct error *error, int64_t started_ns)
{
	int64_t limit_ns = started_ns + (tracer->options->duration_ns ?: TRACE_MAX_NS);

	child_poll(&tracer->child);
	if (tracer->child.running)
		notify(tracer->options->notifier, NOTICE_WARNING,
		       "tracing has stopped, and the command goes on: %s", error->message);
	while (tracer->child.running && monotonic_ns() < limit_ns && !is_stopped(tracer)) {
		nanosleep(&(struct timespec){ .tv_nsec = DRAIN_PERIOD_NS }, NULL);
		child_poll(&tracer->child);
	}
}

static void end_command(struct tracer *tracer, struct tracer_result *result)
{
	child_terminate(&tracer->child, tracer->options->stop);
	if (tracer->child.running)
		notify(tracer->options->notifier, NOTICE_WARNING,
		       "the command is still running after SIGTERM, as process %d",
		       tracer->child.pid);
	result->command_pid = tracer->child.pid;
	result->command_status = tracer->child.status;
	result->command_stopped = !tracer->child_exited_unasked;
}

struct error *tracer_record(const struct tracer_options *options, struct tracer_result *result)
{
	struct tracer tracer = { .options = options, .budget.share = options->extras.budget };
	struct error *error, *midway = NULL;
	int64_t started_ns;

	*result = (struct tracer_result){ 0 };
	error = start(&tracer);
	started_ns = monotonic_ns();
	if (!error)
		error = midway = record(&tracer);
	if (!error)
		error = recorder_finish(tracer.recorder);
	if (!error && options->extras.on_signal && !tracer.globals->boundary_count)
		error = error_coded(ERROR_NO_SIGNAL_CAME,
				    "nothing was recorded, since no SIGUSR1 came");
	if (tracer.recorder) {
		struct recorder_totals totals = recorder_totals(tracer.recorder);

		result->duration_ns = span_length(totals.span);
		result->stall = (struct span){ totals.stall.from_ns - totals.span.from_ns,
					       totals.stall.to_ns - totals.span.from_ns };
		result->ran_out_of_room = totals.ran_out_of_room;
		result->windows = (tracer.globals->boundary_count + 1) / 2;
		result->elapsed_ns = recorder_now_ns(tracer.recorder);
		result->threads = totals.threads;
		result->activations = totals.activations;
		result->lost = totals.lost;
		result->file_size = totals.file_size;
		result->run_ns = totals.run_ns;
		result->cost_ns = totals.cost_ns;
		notify(options->notifier, NOTICE_PROGRESS, "%s", "");
	}
	recorder_free(tracer.recorder);
	probes_close(tracer.probes);
	/* As when SIGPIPE ends the tracer, the command is left to run. */
	if (midway && midway->errnum == EPIPE)
		return error;
	if (midway)
		wait_for_command(&tracer, midway, started_ns);
	if (tracer.child.pid)
		end_command(&tracer, result);
	return error;
}
