// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/text/converter.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"

/* The file is passed as a descriptor, so that its name is never taken for an option. */
#define INPUT_PATH "/proc/self/fd/0"
#define MOST_DATA (UINT64_C(2) << 30)

enum {
	STATUS_NOT_RUN = 127
};

/* Without plugins, states are printed as the traced kernel would. -l shows interrupt context. */
static char *const trace_cmd[] = {
	"trace-cmd", "report", "-N", "-l", "-t", "-i", INPUT_PATH, NULL
};

/* No field here needs a symbol, so perf opens no path that the file names. */
static char *const perf[] = { "perf",	 "script",
			      "--force", "--header",
			      "--ns",	 "--show-lost-events",
			      "-F",	 "comm,pid,tid,cpu,time,event,trace",
			      "-i",	 INPUT_PATH,
			      NULL };

/* Both programs seek, so piped or compressed input is copied to a temporary file. */
static struct error *open_seekable(struct stream *stream, int fd, int *whole)
{
	if (!stream->below && lseek(fd, 0, SEEK_CUR) == (off_t)stream->produced) {
		*whole = fcntl(fd, F_DUPFD_CLOEXEC, 0);
		return *whole < 0 ? error_os(errno, "cannot read %s", stream->name) : NULL;
	}
	TRY(file_temporary(whole));
	while (stream_waiting(stream)) {
		TRY(file_write_temporary(*whole, stream_bytes(stream), stream_waiting(stream)));
		stream->taken = stream->buffer.len;
		TRY(stream_fill(stream, 1));
	}
	return NULL;
}

static _Noreturn void exec_converter(char *const *argv, int input, int output, int log)
{
	struct rlimit data = { MOST_DATA, MOST_DATA }, core = { 0, 0 };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_DATA, &data);
	setrlimit(RLIMIT_CORE, &core);
	setenv("LC_ALL", "C", true);
	setenv("PERF_CONFIG", "/dev/null", true);
	unsetenv("DEBUGINFOD_URLS");
	if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(log, STDERR_FILENO) >= 0)
		execvp(argv[0], argv);
	_exit(STATUS_NOT_RUN);
}

struct error *converter_start(struct converter *converter, enum file_format format,
			      struct stream *stream, int fd)
{
	char *const *argv = format == FORMAT_PERF_DATA ? perf : trace_cmd;
	CLEANUP(close_fd) int whole = -1;
	int ends[2];

	*converter = (struct converter){
		.program = argv[0], .name = stream->name, .output = -1, .log = -1
	};
	TRY(open_seekable(stream, fd, &whole));
	TRY(file_temporary(&converter->log));
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_os(errno, "cannot run %s", argv[0]);
	converter->output = ends[0];
	converter->pid = fork();
	if (converter->pid == 0)
		exec_converter(argv, whole, ends[1], converter->log);
	close_fd(&ends[1]);
	return converter->pid < 0 ? error_os(errno, "cannot run %s", argv[0]) : NULL;
}

/* The last line that the program wrote to standard error. */
static const char *last_error_line(const struct converter *converter, char *tail, size_t size)
{
	off_t end = lseek(converter->log, 0, SEEK_END);
	ssize_t length = pread(converter->log, tail, size - 1, MAX(end - (off_t)size + 1, 0));
	const char *line;

	while (length > 0 && tail[length - 1] == '\n')
		length--;
	if (length <= 0)
		return "it gave no reason";
	tail[length] = '\0';
	line = strrchr(tail, '\n');
	return line ? line + 1 + strspn(line + 1, " ") : tail;
}

struct error *converter_finish(struct converter *converter)
{
	const char *program = converter->program;
	char tail[256];
	int status = 0;

	TEMP_FAILURE_RETRY(waitpid(converter->pid, &status, 0));
	converter->pid = 0;
	if (status == 0)
		return NULL;
	if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NOT_RUN)
		return error_new(
			"%s needs %s, which is not in $PATH; install it, or import the text of '%s %s'",
			converter->name, program, program,
			program == perf[0] ? perf[1] : trace_cmd[1]);
	return error_new(
		"%s cannot read %s (%s); it is damaged, lacks scheduler events, or needs a newer %s",
		program, converter->name,
		WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
				    : last_error_line(converter, tail, sizeof(tail)),
		program);
}

void converter_deinit(struct converter *converter)
{
	if (!converter->program)
		return;
	if (converter->pid > 0) {
		kill(converter->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(converter->pid, NULL, 0));
	}
	close_fd(&converter->output);
	close_fd(&converter->log);
}
