// SPDX-License-Identifier: 0BSD
/* What a workload is written in. Times are microseconds. */
enum action {
	END,
	WORK,  /* a fixed amount, however often the thread is preempted */
	SLEEP, /* for this long */
#if USES_IO
	IO, /* the same, but the thread keeps its unit of work */
#endif
	TICK, /* wait until this long after the last tick was due */
#if USES_PACE
	PACE, /* the same, but do not make up for being late */
#endif
#if USES_YIELDS
	YIELD,
#endif
	RECEIVE, /* from this queue */
	SEND,
#if USES_MUTEXES
	LOCK,
	UNLOCK,
#endif
#if USES_BARRIERS
	BARRIER, /* wait for every thread that has this step */
#endif
#if USES_ARRIVES
	ARRIVE, /* a unit arrived when the last sleep or tick was due */
#endif
#if USES_ISSUES
	ISSUE, /* a unit arrives now, and is sent */
#endif
#if USES_DONE
	DONE, /* so many units end here */
#endif
	REPEAT, /* the steps up to AGAIN, so many times */
	AGAIN
};

struct step {
	enum action action;
	double value;
};

struct queue {
	enum { FUTEX, CONDITION, PIPE, SOCKET, EVENTFD, NEW_THREAD, NEW_PROCESS } mechanism;
	int initial, capacity; /* in messages; a capacity of 0 is never reached */
	bool by_epoll, carries_units;
#if USES_CONNECTIONS
	int connections, replies; /* it has at most so many requests, which are answered on that queue */
#endif
#if USES_BIRTHS
	int task; /* that is born for each message */
#endif
};

struct task {
	const char *name;
	const struct step *steps; /* each thread repeats these */
	int threads, delay;
	bool shares_clock, plays_once, is_born;
#if USES_PROCESSES
	int process; /* tasks with one number share a process; -1: each thread has its own */
#endif
#if USES_CGROUPS
	int cgroup; /* counted from 1 */
#endif
#if USES_CPUS
	const char *cpus; /* as in "0,2", or NULL for any */
#endif
#if USES_SCHED
	struct {
		int policy, priority; /* a SCHED_ number; nice, or the real-time priority */
		int64_t runtime_ns, deadline_ns, period_ns;
		int util_min, util_max; /* a util_max of 0 sets no clamp */
	} sched;
#endif
};
#if USES_CGROUPS

struct cgroup {
	int parent;    /* counted from 1; 0 is the one that the program is started in */
	int shares;    /* its weight; the default is 1024 */
	int64_t quota; /* of CPU time in each period; 0 for no limit */
	int period;
};
#endif
