// SPDX-License-Identifier: 0BSD
/* What a workload is written in. Times are microseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum mechanism {
	FUTEX,
	PIPE,
	SOCKET,
	EVENTFD,
	NEW_THREAD, /* each message is the birth of one */
	NEW_PROCESS
};

struct channel {
	enum mechanism mechanism;
	int capacity;	    /* in messages, of a pipe or socket; 0 if it hardly ever fills */
	int initial;	    /* messages that it holds at the start */
	bool carries_units; /* a unit of work goes from sender to receiver, and is timed on */
	bool by_epoll;	    /* its receiver waits there, and not in read() */
	int task;	    /* that is born, counted from 0 */
};

struct cgroup {
	int parent;    /* counted from 1; 0 is the one that the program is started in */
	int shares;    /* its weight; the default is 1024 */
	int64_t quota; /* of CPU time in each period; 0 for no limit */
	int period;
};

/* A distribution is a list of these that ends with a share of 1. */
struct quantile {
	double share; /* of the draws that give this time or an earlier one of the list */
	double us;
};

struct task {
	const char *name;
	void (*pass)(void); /* each thread repeats this */
	int threads;
	int process; /* tasks with one number share a process; -1: each thread has its own */
	int64_t delay;
	bool has_own_clocks; /* or its threads take turns at one */
	bool plays_once;
	int working_set_kb; /* that each thread walks through as it works */
	bool is_born;	    /* a thread is created for each pass, by spawn() */
	int cgroup;	    /* counted as a cgroup's parent is */
	const char *cpus;   /* as in "0,2", or NULL for any */
	struct {
		int policy, priority; /* a SCHED_ number; nice, or the real-time priority */
		int64_t runtime_ns, deadline_ns, period_ns;
		int util_min, util_max; /* a util_max of 0 sets no clamp */
	} sched;
};

struct workload {
	const struct task *tasks;
	const struct channel *channels;
	int task_count, channel_count, mutex_count;
	double seconds;	  /* for how long it plays; negative for ever */
	double turn_ns;	  /* of the loop that does the work; 0 to time it at the start */
	const char *unit; /* NULL to count bursts of work */
	double traced_per_s;
	bool is_open_loop, has_latency, is_periodic;
	const struct cgroup *cgroups;
	int cgroup_count;
};

extern const struct workload workload;

void work(double us); /* a fixed amount, however often the thread is preempted */
void work_yielding(double us, int yields);
double draw(const struct quantile *distribution);
void sleep_for(int64_t us);
void wait_for_io(int64_t us);	 /* a sleep in which the thread keeps its unit of work */
void await_tick(int64_t period); /* of the task's clock, which does not slip */
void send_to(int channel);
void receive_from(int channel);
void spin_for(int channel,
	      int64_t us); /* yields until a message is there, for this CPU time at most */
void spawn(int channel);
void lock(int mutex);
void unlock(int mutex);
void arrive(void);	    /* a unit of an open loop arrived when the last sleep or tick was due */
void issue_to(int channel); /* one arrives now, and is sent */
void done(int units);	    /* so many units of a closed loop end here */
