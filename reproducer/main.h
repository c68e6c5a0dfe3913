// SPDX-License-Identifier: 0BSD
static double parse_number(int option, double least) {
	char *end;
	double number = strtod(optarg, &end);
	if (*end || end == optarg || !(number >= least && number <= 1e9))
		errx(2, "-%c takes a number from %g, not '%s'", option, least, optarg);
	return number;
}

int main(int argc, char **argv) {
	double seconds = SECONDS < 0 ? 1e9 : SECONDS, warm_up_s = 0;
	bool given[128] = { 0 };
	for (int option; (option = getopt(argc, argv, "d:w:l:t:i:r:jqs")) != -1; given[option] = true) {
		seconds = option == 'd' ? parse_number(option, 1e-6) : seconds;
		warm_up_s = option == 'w' ? parse_number(option, 0) : warm_up_s;
		load = option == 'l' ? LOAD * parse_number(option, 1e-3) : load;
		turn_ns = option == 't' ? parse_number(option, 1e-3) : turn_ns;
		seed = option == 'r' ? parse_number(option, 0) : seed;
		inherited = option == 'i' ? optarg : inherited;
	}
	if (given['?'] || optind < argc)
		errx(2, "options: -d SECONDS to score, -w SECONDS to warm up, -l LOAD, -t NS for a turn of work,\n"
			"-r SEED for another order of starting, -i to inherit p: policy, n: nice, c: CPUs, g: cgroup");
#if USES_CGROUPS
	const char *failure = cgroups_make();
	if (failure)
		errx(1,
		     "cannot make cgroups (%s): run it as root, or with '-i g' to leave out their weights and limits",
		     failure);
#endif
	turn_ns = turn_ns ? turn_ns : time_turn();
	if (given['q']) { /* -q, -j and -s are for wlsynth run */
		printf("{\"unit\": \"%s\", \"per_s\": %f, \"open\": %d, \"latency\": %d, \"periodic\": %d, "
		       "\"seconds\": %d, \"turn_ns\": %f}\n",
		       UNIT, TRACED_PER_S, IS_OPEN_LOOP, HAS_LATENCY, IS_PERIODIC, SECONDS, turn_ns);
		return 0;
	}
	score = shared_memory(sizeof(*score));
#if USES_QUEUES
	open_queues();
#endif
#if USES_LOCKS
	locks = shared_memory(COUNT(spin_us) * sizeof(*locks));
#endif
	if (given['s'])
		raise(SIGSTOP);
	const struct thread *threads = start_threads(warm_up_s, seconds);
	sleep_until(to_ns);
#if USES_PROCESSES
	/* A process of the workload ends only if it has failed, and then it has said why. */
	if (waitpid(-1, NULL, WNOHANG) > 0)
		errx(1, "a process of the workload has ended");
#endif
	print_score(threads, given['j']);
}
