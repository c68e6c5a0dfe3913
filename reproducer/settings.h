// SPDX-License-Identifier: 0BSD
#if USES_SCHED
/* Only newer C libraries declare sched_setattr() and its argument. */
static void set_scheduling(const struct task *task) {
	bool has_priority = task->sched.policy == SCHED_FIFO || task->sched.policy == SCHED_RR;
	bool is_fair = task->sched.policy == SCHED_OTHER || task->sched.policy == SCHED_BATCH;
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice, priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
		uint32_t util_min, util_max;
	} now = { 0 }, attributes = { sizeof(attributes),
				      task->sched.policy,
				      task->sched.util_max ? 0x60 /* both clamps */ : 0,
				      has_priority ? 0 : task->sched.priority,
				      has_priority ? task->sched.priority : 0,
				      task->sched.runtime_ns,
				      task->sched.deadline_ns,
				      task->sched.period_ns,
				      task->sched.util_min,
				      task->sched.util_max };
	if (strchr(inherited, 'p') || (is_fair && strchr(inherited, 'n')) ||
	    !(attributes.policy || attributes.nice || attributes.runtime_ns || attributes.flags))
		return;
	/* What wlsynth run has set, by P, N or S, stays. */
	syscall(SYS_sched_getattr, 0, &now, sizeof(now), 0);
	if (strchr(inherited, 'P') && !(is_fair && (now.policy == SCHED_OTHER || now.policy == SCHED_BATCH)))
		return;
	attributes.policy = strchr(inherited, 'P') ? now.policy : attributes.policy;
	attributes.nice = is_fair && strchr(inherited, 'N') ? now.nice : attributes.nice;
	attributes.runtime_ns = is_fair && strchr(inherited, 'S') ? now.runtime_ns : attributes.runtime_ns;
	if (syscall(SYS_sched_setattr, 0, &attributes, 0) < 0)
		err(1, "cannot give %s its policy; '-i p' plays without", task->name);
}

#endif
#if USES_CPUS
static void set_affinity(const struct task *task) {
	cpu_set_t cpus;
	if (!task->cpus || strchr(inherited, 'c'))
		return;
	CPU_ZERO(&cpus);
	for (const char *next = task->cpus; next; next = strchr(next + 1, ',')) {
		long cpu = strtol(next + (*next == ','), NULL, 10);
		CPU_SET(cpu, &cpus);
	}
	if (sched_setaffinity(0, sizeof(cpus), &cpus) < 0)
		err(1, "cannot pin %s to CPUs %s; '-i c' plays without", task->name, task->cpus);
}

#endif
/* The traced times already include the program's own timer slack. */
static void take_settings(const struct task *task) {
	prctl(PR_SET_NAME, task->name);
	prctl(PR_SET_TIMERSLACK, 1);
#if USES_CGROUPS
	cgroup_join(task->cgroup);
#endif
#if USES_CPUS
	set_affinity(task);
#endif
#if USES_SCHED
	set_scheduling(task);
#endif
}
