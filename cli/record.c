// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/record.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "tracer/tracer.h"

struct error *check_can_record(void)
{
	struct probes *probes = NULL;
	struct error *error = probes_open(BACKEND_AUTO, &(struct target){ .kind = TARGET_COMMAND },
					  (struct extras){ 0 }, &probes);

	probes_close(probes);
	return error;
}

static struct error *open_trace(void *context, int *fd)
{
	*fd = fcntl(((struct recording *)context)->trace_fd, F_DUPFD_CLOEXEC, 0);
	return *fd < 0 ? error_os(errno, "cannot open a temporary file") : NULL;
}

/* The tracer shows no progress beside a command, and does not return until that has ended. */
struct progress {
	const char *activity;
	sem_t ended;
};

static void *show_progress(void *context)
{
	struct progress *progress = context;
	struct timespec next;
	int seconds = 0;

	clock_gettime(CLOCK_REALTIME, &next);
	do {
		notify(&terminal, NOTICE_PROGRESS, "%s: %d s gone", progress->activity, seconds++);
		next.tv_sec++;
	} while (TEMP_FAILURE_RETRY(sem_timedwait(&progress->ended, &next)) < 0);
	return NULL;
}

static struct error *record_with_progress(const struct tracer_options *options,
					  const char *activity, struct tracer_result *result)
{
	struct progress progress = { .activity = activity };
	struct error *error;
	pthread_t thread;
	bool is_shown;

	sem_init(&progress.ended, 0, 0);
	is_shown = pthread_create(&thread, NULL, show_progress, &progress) == 0;
	error = tracer_record(options, result);
	sem_post(&progress.ended);
	if (is_shown)
		pthread_join(thread, NULL);
	sem_destroy(&progress.ended);
	return error;
}

struct error *record_command(struct recording *recording)
{
	struct tracer_options options = {
		.target = { .kind = TARGET_COMMAND, .command = recording->command },
		.duration_ns = recording->limit_ns,
		.command_stdout = recording->log_fd,
		.command_stderr = recording->log_fd,
		.open_output = open_trace,
		.output_context = recording,
		.output_name = "the replay's trace",
		.stop = recording->stop,
	};
	struct tracer_result result;
	struct error *error;

	/* The tracer's command inherits this process's. */
	SWAP(environ, recording->environment);
	error = record_with_progress(&options, recording->activity, &result);
	SWAP(environ, recording->environment);
	/* rt-app ignores SIGTERM once it has begun to end. */
	if (result.command_pid && waitpid(result.command_pid, NULL, WNOHANG) == 0) {
		kill(result.command_pid, SIGKILL);
		waitpid(result.command_pid, NULL, 0);
	}
	recording->status = result.command_status;
	recording->cut_short = result.command_stopped;
	return error ?: *options.stop ? error_new("interrupted") : NULL;
}
