// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/record.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "cli/signals.h"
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
		.stop = catch_stop_signals(),
	};
	struct tracer_result result;
	struct error *error = tracer_record(&options, &result);

	/* rt-app ignores SIGTERM once it has begun to end. */
	if (result.command_pid && waitpid(result.command_pid, NULL, WNOHANG) == 0) {
		kill(result.command_pid, SIGKILL);
		waitpid(result.command_pid, NULL, 0);
	}
	release_stop_signals();
	recording->status = result.command_status;
	recording->cut_short = result.command_stopped;
	return error ?: *options.stop ? error_new("interrupted") : NULL;
}
