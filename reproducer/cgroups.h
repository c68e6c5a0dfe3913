// SPDX-License-Identifier: 0BSD
#if USES_CGROUPS
/* The workload's cgroups are made below the one that it was started in, and removed after. */
static struct {
	char own[PATH_MAX];
	bool is_v1, are_made, had_controller;
	pid_t owner, remover;
} tree;

static void find_own_cgroup(void) {
	FILE *list = fopen("/proc/self/cgroup", "r");
	char line[PATH_MAX / 2];

	while (list && !tree.is_v1 && fgets(line, sizeof(line), list)) {
		line[strcspn(line, "\n")] = '\0';
		tree.is_v1 = strstr(line, ":cpu:/") || strstr(line, ":cpu,cpuacct:/");
		if (tree.is_v1 || strncmp(line, "0::/", 4) == 0)
			snprintf(tree.own, sizeof(tree.own), "/sys/fs/cgroup%s%s", tree.is_v1 ? "/cpu" : "",
				 strchr(line, '/'));
	}
	if (list)
		fclose(list);
}

/* Of a file in a cgroup, or of the cgroup if that is "". Number 0 is the program's own. */
static const char *cgroup_path(char path[PATH_MAX], int number, const char *file) {
	char parent[PATH_MAX];

	snprintf(path, PATH_MAX, "%s", file);
	for (; number; number = cgroups[number - 1].parent) {
		snprintf(parent, PATH_MAX, "wlsynth.%d.%d/%.2000s", (int)tree.owner, number, path);
		memcpy(path, parent, PATH_MAX);
	}
	snprintf(parent, PATH_MAX, "%.2040s/%.2040s", tree.own, path);
	return memcpy(path, parent, PATH_MAX);
}

static bool write_setting(int number, const char *file, const char *value) {
	char path[PATH_MAX];
	int fd = open(cgroup_path(path, number, file), O_WRONLY);
	bool is_written = fd >= 0 && write(fd, value, strlen(value)) >= 0;

	if (fd >= 0)
		close(fd);
	return is_written;
}

/* v2's groups are threaded: those may lie below one that has processes, and split a process. */
static bool make_cgroup(int number) {
	const struct cgroup *cgroup = &cgroups[number - 1];
	char path[PATH_MAX], weight[16], limit[48], period[24];
	int v2_weight = (cgroup->shares * 100 + 512) / 1024;

	v2_weight = v2_weight < 1 ? 1 : v2_weight > 10000 ? 10000 : v2_weight;
	snprintf(weight, sizeof(weight), "%d", tree.is_v1 ? cgroup->shares : v2_weight);
	snprintf(period, sizeof(period), "%d", cgroup->period);
	snprintf(limit, sizeof(limit), "%lld %s", (long long)cgroup->quota, tree.is_v1 ? "" : period);
	if (mkdir(cgroup_path(path, number, ""), 0755) < 0)
		return false;
	if (!tree.is_v1)
		return write_setting(number, "cgroup.type", "threaded") &&
		       write_setting(cgroup->parent, "cgroup.subtree_control", "+cpu") &&
		       write_setting(number, "cpu.weight", weight) &&
		       (!cgroup->quota || write_setting(number, "cpu.max", limit));
	limit[strcspn(limit, " ")] = '\0';
	return write_setting(number, "cpu.shares", weight) &&
	       (!cgroup->quota || (write_setting(number, "cpu.cfs_period_us", period) &&
				   write_setting(number, "cpu.cfs_quota_us", limit)));
}

static bool has_cpu_controller(void) {
	char path[PATH_MAX], name[32] = "";
	FILE *list = fopen(cgroup_path(path, 0, "cgroup.subtree_control"), "r");

	while (list && fscanf(list, "%31s", name) == 1 && strcmp(name, "cpu") != 0)
		continue;
	if (list)
		fclose(list);
	return strcmp(name, "cpu") == 0;
}

/* A process of its own, which waits until all of the workload's have closed the pipe by ending. */
static void remove_when_unused(int lifeline) {
	char path[PATH_MAX];
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setpgid(0, 0);
	while (read(lifeline, path, 1) > 0)
		continue;
	for (int number = COUNT(cgroups); number > 0; number--) {
		/* A process closes its files a moment before it leaves its cgroup. */
		for (int tries = 0; tries < 500 && rmdir(cgroup_path(path, number, "")) < 0 && errno == EBUSY; tries++)
			usleep(10000);
	}
	if (!tree.is_v1 && !tree.had_controller)
		write_setting(0, "cgroup.subtree_control", "-cpu");
	_exit(0);
}

/* Returns NULL, or why it may not. */
static const char *cgroups_make(void) {
	int ends[2];

	if (strchr(inherited, 'g'))
		return NULL;
	find_own_cgroup();
	if (!*tree.own)
		return "there are no cgroups";
	tree.owner = getpid();
	tree.had_controller = has_cpu_controller();
	if (pipe(ends) < 0 || (tree.remover = fork()) < 0)
		err(1, "cannot start a process");
	close(ends[tree.remover ? 0 : 1]);
	if (!tree.remover)
		remove_when_unused(ends[0]);
	for (int number = 1; number <= COUNT(cgroups); number++) {
		if (!make_cgroup(number))
			return strerror(errno);
	}
	tree.are_made = true;
	return NULL;
}

static void cgroup_join(int number) {
	if (tree.are_made && number && !write_setting(number, tree.is_v1 ? "tasks" : "cgroup.threads", "0"))
		err(1, "cannot move %s to its cgroup; '-i g' plays without", self->task->name);
}
#endif
