// SPDX-License-Identifier: 0BSD
static void *play_thread(void *thread) {
	self = thread;
	take_settings(self->task);
	sleep_until(zero_ns + 1000LL * self->task->delay + (int64_t)(self->number * seed * 7919) % 1000000);
	for (bool again = true; again; again = !self->task->plays_once)
		play(self->task->steps, NULL);
	wait_until(INT64_MAX, 0);
	return NULL;
}

static void start_thread(void *(*function)(void *), void *argument) {
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 1 << 18);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	if ((errno = pthread_create(&(pthread_t){ 0 }, &attributes, function, argument)))
		err(1, "cannot start a thread");
}
#if USES_BIRTHS

static struct thread **born_records; /* by task: where its lives add up their units */

/* Each life is the next visit of its task's steps. */
static void *live(void *queue) {
	int birth = (const struct queue *)queue - queues, lives = 0;
	struct thread *record = born_records[queues[birth].task], own = { .task = record->task };
	const struct step *starts[256] = { 0 }, *step = own.task->steps;
	for (; step->action != END && lives < COUNT(starts) - 1; step++) {
		if (step->action == RECEIVE && step->value == birth)
			starts[lives++] = step;
	}
	starts[lives] = step;
	self = &own;
	take_settings(own.task);
	lives = lives ? (int)(ADD(&record->dones, 1) % lives) : 0;
	play(starts[lives], starts[lives + 1]);
#if USES_ARRIVALS
	release_unit();
#endif
	ADD(&record->units, own.units);
	struct rusage usage;
	if (now_ns() >= from_ns && getrusage(RUSAGE_THREAD, &usage) == 0) {
		ADD(&record->run_ns, own.run_ns + 1000LL * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) +
					     1000000000LL * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec));
		ADD(&record->lock_ns, own.lock_ns);
		ADD(&record->blocks, usage.ru_nvcsw);
		ADD(&record->preemptions, usage.ru_nivcsw);
	}
	self = NULL;
	return NULL;
}

static void give_birth(int queue) {
	pid_t child;
	if (queues[queue].mechanism == NEW_THREAD) {
		start_thread(live, (void *)&queues[queue]);
	} else if ((child = fork()) < 0) {
		err(1, "%s cannot start a process", self->task->name);
	} else if (!child) {
		live((void *)&queues[queue]);
		/* Only this thread: those that it has started may have work left. */
		pthread_exit(NULL);
	}
}
#endif
#if USES_PROCESSES

static void end_group(int signal_number) {
	(void)signal_number;
	kill(0, SIGKILL);
}

static bool share_a_process(const struct thread *a, const struct thread *b) {
	return a == b || (a->task->process >= 0 && a->task->process == b->task->process && !a->task->is_born &&
			  !b->task->is_born);
}

/* It ends with its parent. Processes that are born later are in its group, and end with it. */
static void start_process(struct thread *first) {
	pid_t parent = getpid(), child = fork();
	if (child < 0)
		err(1, "cannot start a process");
	if (child)
		return;
	signal(SIGCHLD, SIG_IGN);
	signal(SIGTERM, end_group);
	if ((HAS_BORN_PROCESSES && (setpgid(0, 0) < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)) ||
	    prctl(PR_SET_PDEATHSIG, HAS_BORN_PROCESSES ? SIGTERM : SIGKILL) < 0 || getppid() != parent)
		_exit(1);
	for (struct thread *other = first + 1; other->task; other++) {
		if (share_a_process(first, other))
			start_thread(play_thread, other);
	}
	play_thread(first);
}
#endif

/* Returns them, in a list that ends with one that has no task. */
static struct thread *start_threads(double warm_up_s, double seconds) {
	int64_t *clocks_ns = shared_memory(COUNT(tasks) * sizeof(*clocks_ns));
	int count = 0;
	for (int i = 0; i < COUNT(tasks); i++)
		count += tasks[i].threads;
	struct thread *threads = shared_memory((count + 1) * sizeof(*threads)), *thread = threads;
	zero_ns = now_ns() + 10000000 + 200000LL * count; /* time for all to start */
	from_ns = zero_ns + (int64_t)(1e9 * warm_up_s);
	to_ns = from_ns + (int64_t)(1e9 * seconds);
#if USES_BIRTHS
	born_records = shared_memory(COUNT(tasks) * sizeof(struct thread *));
#endif
	for (int i = 0; i < COUNT(tasks); i++) {
#if USES_BIRTHS
		born_records[i] = thread;
#endif
		for (int own = 0; own < tasks[i].threads; own++, thread++) {
			*thread = (struct thread){ .task = &tasks[i], .number = thread - threads + 1 };
			thread->clock_ns = tasks[i].shares_clock ? &clocks_ns[i] : &thread->own_clock_ns;
			*thread->clock_ns = zero_ns + 1000LL * tasks[i].delay;
		}
	}
#if USES_PROCESSES
	for (thread = threads; thread->task; thread++) {
		const struct thread *first = threads;
		while (!share_a_process(first, thread))
			first++;
		if (first == thread && !thread->task->is_born)
			start_process(thread);
	}
#else
	for (thread = threads; thread->task; thread++)
		if (!thread->task->is_born)
			start_thread(play_thread, thread);
#endif
	return threads;
}
