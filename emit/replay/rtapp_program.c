// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/replay/rtapp_program.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"
#include "emit/rtapp/global.h"

/* The loop's speed wanders, so it is timed over this long. */
static const double CALIBRATION_NS = 1.2e9;

enum {
	EXIT_INVALID_CONFIG = 2
};

struct outcome {
	int status; /* the exit status, or -1 */
	double cpu_ns;
};

char *inherited_path(int fd)
{
	fcntl(fd, F_SETFD, 0);
	return xprintf("/proc/self/fd/%d", fd);
}

static struct error *run_quietly(const char *program, char *path, struct outcome *outcome)
{
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	int failure, status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	failure = posix_spawnp(&pid, program, &actions, NULL,
			       (char *[]){ (char *)program, path, NULL }, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (failure) {
		struct error *error =
			error_new("cannot run %s: %s; install rt-app, or name it with --rt-app",
				  program, strerror(failure));

		error->errnum = failure;
		return error;
	}
	while (wait4(pid, &status, 0, &usage) < 0) {
		if (errno != EINTR)
			return error_os(errno, "cannot wait for %s", program);
	}
	outcome->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	outcome->cpu_ns = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
			  (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
	return NULL;
}

/* Has rt-app turn its loop some thousands of times: a microsecond is 1,000 turns at 1 ns each. */
static struct error *spin(const char *program, enum dialect dialect, int32_t thousands,
			  struct outcome *outcome)
{
	CLEANUP(json_release) json_object *root = json_object_new_object();
	json_object *task = json_add_object(json_add_object(root, "tasks"), "wlsynth");
	CLEANUP(close_fd) int fd = -1;
	AUTO_FREE char *path = NULL;

	json_add(root, "global",
		 global_section(dialect, &(struct calibration){ .ns_per_loop = 1 }, -1));
	json_add_text(task, "policy", policy_name(POLICY_OTHER));
	json_add_int(task, "loop", 1);
	json_add_int(json_add_object(json_add_object(task, "phases"), "0"), "run", thousands);
	TRY(file_temporary(&fd));
	if (dprintf(fd, "%s\n", json_compact(root)) < 0)
		return error_os(errno, "cannot write a temporary file");
	path = inherited_path(fd);
	return run_quietly(program, path, outcome);
}

static struct error *not_rtapp(const char *program)
{
	return error_new(
		"%s does not run a simple rt-app file; name a working rt-app with --rt-app",
		program);
}

struct error *rtapp_find_dialect(const char *program, enum dialect *dialect)
{
	struct outcome outcome;

	TRY(spin(program, DIALECT_UPSTREAM, 1, &outcome));
	*dialect = outcome.status == 0 ? DIALECT_UPSTREAM : DIALECT_1_0;
	return outcome.status == 0 || outcome.status == EXIT_INVALID_CONFIG ? NULL
									    : not_rtapp(program);
}

struct error *rtapp_calibrate(const char *program, struct calibration *calibration)
{
	const int32_t few = 2000;
	struct outcome brief, full;
	int32_t many;

	TRY(spin(program, DIALECT_1_0, few, &brief));
	many = (int32_t)CLAMP(few * ratio(CALIBRATION_NS, brief.cpu_ns), 2 * few, 900000);
	TRY(spin(program, DIALECT_1_0, many, &full));
	if (brief.status || full.status || full.cpu_ns < 1.5 * brief.cpu_ns)
		return not_rtapp(program);
	calibration->true_ns_per_loop = (full.cpu_ns - brief.cpu_ns) / (many - few) / 1000;
	calibration->ns_per_loop = MAX(lround(calibration->true_ns_per_loop), 1);
	return NULL;
}
