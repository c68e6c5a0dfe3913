// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/rtapp_program.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"
#include "core/memory.h"
#include "core/statistics.h"

enum {
	MOST_TRIALS = 7,
	BRIEF_TRIALS = 2
};

struct outcome {
	int status; /* the exit status, or -1 */
	double cpu_ns;
};

char *descriptor_path(int fd)
{
	return must_printf("/proc/self/fd/%d", fd);
}

char *inherited_path(int fd)
{
	fcntl(fd, F_SETFD, 0);
	return descriptor_path(fd);
}

/*
 * Each of rt-app's threads allocates 8 bytes for a set of CPUs, and CPU_EQUAL() reads 128 there,
 * which faults at the end of a heap. One heap that grows in large steps keeps that end far away.
 */
char **rtapp_environment(void)
{
	static char *const remedy[] = { "MALLOC_ARENA_MAX=1", "MALLOC_TOP_PAD_=67108864" };
	VEC(char *) variables = { 0 };

	for (char **variable = environ; *variable; variable++) {
		bool is_replaced = false;

		for (size_t i = 0; i < ARRAY_SIZE(remedy); i++)
			is_replaced |=
				strncmp(*variable, remedy[i], strcspn(remedy[i], "=") + 1) == 0;
		if (!is_replaced)
			vec_push(&variables, *variable);
	}
	for (size_t i = 0; i < ARRAY_SIZE(remedy); i++)
		vec_push(&variables, remedy[i]);
	vec_push(&variables, NULL);
	return variables.at;
}

static struct error *run_quietly(const char *program, char *path, struct outcome *outcome)
{
	AUTO_FREE char **environment = rtapp_environment();
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	int failure, status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	failure = posix_spawnp(&pid, program, &actions, NULL,
			       (char *[]){ (char *)program, path, NULL }, environment);
	posix_spawn_file_actions_destroy(&actions);
	if (failure) {
		struct error *error = error_coded(ERROR_NO_PLAYER, "cannot run %s: %s", program,
						  strerror(failure));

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

static struct error *play_text(const char *program, const char *text, struct outcome *outcome)
{
	CLEANUP(close_fd) int fd = -1;
	AUTO_FREE char *path = NULL;

	TRY(file_temporary(&fd));
	TRY(file_write_temporary(fd, text, strlen(text)));
	path = inherited_path(fd);
	return run_quietly(program, path, outcome);
}

struct error *rtapp_play_text(const char *program, const char *text, int *status)
{
	struct outcome outcome = { 0 };
	struct error *error = play_text(program, text, &outcome);

	*status = outcome.status;
	return error;
}

/* A trial load. At the calibration that it is given, a microsecond of `run` is 1,000 loops. */
struct load {
	int32_t threads, times;
	int32_t run, sleep_us;
};

static struct error *play(const struct rtapp_probe *probe, struct load load,
			  struct outcome *outcome)
{
	CLEANUP(json_release) json_object *root = json_object_new_object();
	json_object *task = json_add_object(json_add_object(root, "tasks"), "wlsynth");
	json_object *phase = json_add_object(json_add_object(task, "phases"), "0");

	json_add(root, "global", json_object_get(probe->global));
	json_add_text(task, "policy", "SCHED_OTHER");
	json_add_int(task, "instance", MAX(load.threads, 1));
	json_add_int(task, "loop", MAX(load.times, 1));
	if (load.run || !load.sleep_us)
		json_add_int(phase, "run", load.run);
	if (load.sleep_us)
		json_add_int(phase, "sleep", load.sleep_us);
	if (probe->cpus.len) {
		json_object *cpus = json_add_array(task, "cpus");

		vec_each(cpu, &probe->cpus)
			json_add_int(cpus, NULL, *cpu);
	}
	return play_text(probe->program, json_compact(root), outcome);
}

struct error *error_not_rtapp(const char *program)
{
	return error_coded(ERROR_NO_PLAYER, "%s does not run a simple rt-app file", program);
}

/* The CPU time of one of the load's iterations: the median of some trials, less rt-app's start-up.
 */
static struct error *time_iteration(const struct rtapp_probe *probe, struct load load,
				    size_t trials, double *iteration_ns)
{
	double times_ns[MOST_TRIALS];
	struct outcome start_up = { 0 }, outcome = { 0 };

	TRY(play(probe, (struct load){ .threads = load.threads }, &start_up));
	for (size_t i = 0; i < trials; i++) {
		TRY(play(probe, load, &outcome));
		if (start_up.status || outcome.status)
			return error_not_rtapp(probe->program);
		times_ns[i] = (outcome.cpu_ns - start_up.cpu_ns) / load.threads / load.times;
	}
	/* A busy sibling hyperthread slows the loop by half, and a median would pick one extreme.
	 */
	*iteration_ns = sample_of(times_ns, trials).mean;
	return NULL;
}

/*
 * The loop's speed depends on clock frequency and on sibling hyperthreads, and so on the load. It
 * is timed on as many CPUs as the workload kept busy, and about as busy.
 */
static struct error *time_loop(const struct rtapp_probe *probe, double busy_cpus, size_t trials,
			       double *ns_per_loop)
{
	const double burst_ns = 2e6, trial_ns = 160e6;
	struct load load = { .threads = 1, .times = 1, .run = 1000 };
	double iteration_ns = 0, pause_ns;

	TRY(time_iteration(probe, load, 1, &iteration_ns));
	load.run = (int32_t)CLAMP(load.run * ratio(burst_ns, iteration_ns), 10, 10000);
	load.threads = (int32_t)CLAMP(ceil(busy_cpus - 0.1), 1,
				      (long)probe->cpus.len ?: sysconf(_SC_NPROCESSORS_ONLN));
	pause_ns = burst_ns * (1 / CLAMP(busy_cpus / load.threads, 0.5, 1) - 1);
	load.sleep_us = pause_ns > burst_ns / 8 ? (int32_t)(pause_ns / NS_PER_US) : 0;
	load.times = (int32_t)(trial_ns / (burst_ns + pause_ns));
	TRY(time_iteration(probe, load, trials, &iteration_ns));
	if (iteration_ns < burst_ns / 16)
		return error_not_rtapp(probe->program);
	*ns_per_loop = iteration_ns / load.run / 1000;
	return NULL;
}

struct error *rtapp_time_loop(const struct rtapp_probe *probe, double busy_cpus,
			      double *ns_per_loop)
{
	return time_loop(probe, busy_cpus, MOST_TRIALS, ns_per_loop);
}

struct error *rtapp_time_loop_briefly(const struct rtapp_probe *probe, double busy_cpus,
				      double *ns_per_loop)
{
	return time_loop(probe, busy_cpus, BRIEF_TRIALS, ns_per_loop);
}

struct error *rtapp_time_sleep(const struct rtapp_probe *probe, int32_t sleep_us, double *cpu_ns)
{
	return time_iteration(probe,
			      (struct load){ .threads = 1, .times = 250, .sleep_us = sleep_us }, 3,
			      cpu_ns);
}
