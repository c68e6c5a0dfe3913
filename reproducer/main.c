// SPDX-License-Identifier: 0BSD
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reproducer/runtime.h"

#define LONGEST_S 1e9

static const char usage[] =
	"options:\n"
	"  -d SECONDS  score this long\n"
	"  -w SECONDS  play this long before that\n"
	"  -l FACTOR   make arrivals come so many times as often\n"
	"  -t NS       take a turn of the work loop to last this long, and do not time it\n"
	"  -i LETTERS  let threads inherit their p: policy, n: nice value and slice,\n"
	"              c: CPUs, g: cgroup\n"
	"  -r SEED     draw other times from the distributions\n"
	"  -j          print JSON\n"
	"  -q          describe the workload in JSON, and do not play it\n"
	"  -s          stop before starting the threads, until SIGCONT";

struct options {
	double seconds, warm_up_s;
	bool as_json, describes, stops;
};

static double parse_number(int option, double least)
{
	char *end;
	double number = strtod(optarg, &end);

	if (*end || end == optarg || !(number >= least && number <= LONGEST_S))
		errx(2, "-%c takes a number from %g, not '%s'", option, least, optarg);
	return number;
}

static struct options parse_options(int argc, char **argv)
{
	struct options options = { .seconds = workload.seconds < 0 ? LONGEST_S : workload.seconds };

	play = (struct play){ .turn_ns = workload.turn_ns, .load = 1, .inherited = "" };
	for (int option; (option = getopt(argc, argv, "d:w:l:t:i:r:jqs")) != -1;) {
		if (option == 'd')
			options.seconds = parse_number(option, 1e-6);
		else if (option == 'w')
			options.warm_up_s = parse_number(option, 0);
		else if (option == 'l')
			play.load = parse_number(option, 1e-3);
		else if (option == 't')
			play.turn_ns = parse_number(option, 1e-3);
		else if (option == 'i')
			play.inherited = optarg;
		else if (option == 'r')
			play.seed = (uint64_t)parse_number(option, 0);
		else if (option == '?')
			errx(2, "%s", usage);
		options.as_json |= option == 'j';
		options.describes |= option == 'q';
		options.stops |= option == 's';
	}
	if (optind < argc)
		errx(2, "%s", usage);
	return options;
}

static void describe(const char *cgroup_failure)
{
	printf("{\"unit\": \"%s\", \"per_s\": %f, \"open\": %d, \"latency\": %d, \"periodic\": %d, "
	       "\"seconds\": %f, \"turn_ns\": %f, \"cgroup_failure\": \"%s\"}\n",
	       workload.unit ? workload.unit : "bursts", workload.traced_per_s,
	       workload.is_open_loop, workload.has_latency, workload.is_periodic, workload.seconds,
	       play.turn_ns, cgroup_failure ? cgroup_failure : "");
}

static struct thread *list_threads(int *count)
{
	struct thread *threads, *next;

	for (int i = 0; i < workload.task_count; i++) {
		*count += workload.tasks[i].threads;
		play.has_processes |= workload.tasks[i].process != 0;
	}
	for (int i = 0; i < workload.channel_count; i++)
		play.has_born_processes |= workload.channels[i].mechanism == NEW_PROCESS;
	play.has_processes |= play.has_born_processes;
	next = threads = shared_memory(*count + 1, sizeof(*threads));
	for (int i = 0; i < workload.task_count; i++) {
		for (int thread = 0; thread < workload.tasks[i].threads; thread++)
			next++->task = &workload.tasks[i];
	}
	return threads;
}

static void allow_many_files(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* A process of the workload ends only if it has failed, and then it has said why. */
static void await_end(const sigset_t *child_signal)
{
	for (int64_t left_ns; (left_ns = play.to_ns - now_ns()) > 0;) {
		sigtimedwait(child_signal, NULL,
			     &(struct timespec){ left_ns / NS_PER_S, left_ns % NS_PER_S });
		if (waitpid(-1, NULL, WNOHANG) > 0)
			errx(1, "a process of the workload has ended");
	}
}

int main(int argc, char **argv)
{
	struct options options = parse_options(argc, argv);
	const char *cgroup_failure = cgroups_make();
	struct thread *threads;
	sigset_t child_signal;
	int count = 0;

	if (!play.turn_ns)
		play.turn_ns = time_turn();
	if (options.describes) {
		describe(cgroup_failure);
		cgroups_remove();
		return 0;
	}
	if (cgroup_failure && !options.as_json)
		warnx("cannot make cgroups (%s), so it plays without their weights and limits",
		      cgroup_failure);
	allow_many_files();
	threads = list_threads(&count);
	score_init();
	channels_init();
	if (options.stops)
		raise(SIGSTOP);
	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_signal, NULL);
	/* Time for all the threads to start. */
	play.zero_ns = now_ns() + 10000000 + 200000LL * count;
	play.from_ns = play.zero_ns + (int64_t)(1e9 * options.warm_up_s);
	play.to_ns = play.from_ns + (int64_t)(1e9 * options.seconds);
	threads_start(threads);
	await_end(&child_signal);
	threads_end(threads);
	cgroups_remove();
	score_print(threads, count, options.as_json);
	return 0;
}
