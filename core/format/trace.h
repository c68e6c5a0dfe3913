// SPDX-License-Identifier: GPL-2.0-or-later
/* What a trace holds. docs/format.md gives its encoding; the enums' values are part of that. */
#pragma once

#include "core/memory.h"

enum {
	THREAD_NAME_SIZE = 16,
	CAPACITY_FULL = 1024, /* the biggest CPU's capacity, and the highest utilisation clamp */
	SPEED_FULL = 1 << 14,
	TRACE_MAX_THREADS = 1 << 22,
	TRACE_MAX_CPUS = 1 << 13,
	TRACE_MAX_CPU_GROUPS = 1 << 14,
	DEFAULT_SHARES = 1024,
};

/* A year: sums of times stay far from overflow. */
#define TRACE_MAX_NS (NS_PER_S * 3600 * 24 * 365)

/* Why a slice's thread became runnable. */
enum cause {
	CAUSE_RESUMED, /* it had not blocked: the activation of its previous slice goes on */
	CAUSE_PEER,    /* a traced thread woke it */
	CAUSE_TIMER,
	CAUSE_IO,
	CAUSE_OUTSIDE, /* any other interrupt, or an untraced thread */
	CAUSE_BIRTH,
	CAUSE_UNKNOWN, /* runnable when tracing began, or its wake-up was not seen */
	CAUSE_COUNT,
};

/* The mechanism of a wake-up. */
enum via {
	VIA_UNKNOWN,
	VIA_FUTEX,
	VIA_PIPE,
	VIA_SOCKET,
	VIA_POLL,
	VIA_SIGNAL,
	VIA_OTHER,
	VIA_COUNT,
};

/* What the thread had asked for, in the block that the wake-up ended. */
enum wait {
	WAIT_OTHER,
	WAIT_DURATION, /* a relative sleep or time-out */
	WAIT_DEADLINE, /* a sleep until an absolute time, or a periodic timer */
	WAIT_LOCK,     /* a futex used as a mutex, or a sleeping lock in the kernel */
	WAIT_COUNT,
};

/* How a slice ended. */
enum ending {
	END_PREEMPTED, /* lost the CPU, or yielded it, while runnable */
	END_SLEEP,
	END_IO, /* in iowait or uninterruptible, TASK_IDLE aside */
	END_EXIT,
	END_RUNNING, /* still on its CPU: a long slice is recorded in parts */
	END_COUNT,
};

/*
 * One run of a thread on a CPU, with the wait for the CPU before it. An activation is a slice
 * and the CAUSE_RESUMED slices that follow it. Times count from the trace's start, and
 * the previous slice's end_ns <= ready_ns <= start_ns <= end_ns.
 */
struct slice {
	int64_t ready_ns; /* woken, born or preempted */
	int64_t start_ns;
	int64_t end_ns;
	int64_t clock_ns; /* what the thread's own CPU clock advanced by */
	uint64_t object;  /* the address of the futex waited on, or 0 */
	uint32_t thread;
	uint32_t waker; /* the peer, or the traced parent at a birth; otherwise NONE */
	uint16_t cpu;
	uint8_t cause;		/* enum cause */
	uint8_t via;		/* enum via */
	uint8_t wait : 6;	/* enum wait */
	bool polled : 1;	/* a peer woke it from epoll, poll or select */
	bool yielded : 1;	/* it ended, as END_PREEMPTED, in sched_yield() */
	uint8_t ending;		/* enum ending */
	bool after_hole : 1;	/* slices of this thread were lost just before this one */
	uint16_t slowdown : 15; /* how far its CPU ran below the top frequency, out of SPEED_FULL */
};

/* The kernel's SCHED_* numbers. */
enum policy {
	POLICY_OTHER = 0,
	POLICY_FIFO = 1,
	POLICY_RR = 2,
	POLICY_BATCH = 3,
	POLICY_IDLE = 5,
	POLICY_DEADLINE = 6,
	POLICY_EXT = 7,
};

struct sched_params {
	uint32_t policy;    /* enum policy */
	int32_t priority;   /* the real-time priority under FIFO and RR, otherwise nice */
	int64_t runtime_ns; /* DEADLINE's budget, or a slice that a fair thread asked for */
	int64_t deadline_ns;
	int64_t period_ns;
	uint32_t util_min;  /* 0 unless asked for */
	uint32_t util_max;  /* CAPACITY_FULL unless asked for */
	uint32_t cpu_group; /* its number, or 0 if unknown */
};

/* A cgroup of the CPU controller, as it was when a traced thread was first seen in it. */
struct cpu_group {
	uint32_t number;	     /* from 1 */
	uint32_t parent;	     /* a lower number, or 0 */
	uint32_t shares;	     /* its weight, in v1's unit */
	int64_t quota_ns, period_ns; /* 0 without a limit */
};

typedef VEC(struct cpu_group) cpu_group_vec;

/* A thread as it is from since_ns on. It is recorded again whenever something here changes. */
struct thread {
	uint32_t id;  /* counts from 0, without gaps, and is never reused */
	uint32_t tid; /* in the tracer's PID namespace */
	uint32_t tgid;
	uint32_t parent;  /* the traced thread that created it, or NONE */
	int64_t first_ns; /* its birth, or when tracing it began */
	int64_t since_ns;
	bool born;  /* during the trace */
	bool in_io; /* blocked as in END_IO at first_ns */
	char name[THREAD_NAME_SIZE];
	struct sched_params sched;
	char *affinity; /* a CPU list such as "0-3,8"; empty if it may run anywhere */
	char *cgroup;	/* its cgroup v2 path; empty if unknown */
};

/* What was recorded beside the slices: see details.h, handoffs.h and cpu_intervals.h. */
enum capture {
	CAPTURE_SYSCALLS = 1 << 0,
	CAPTURE_STACKS = 1 << 1,
	CAPTURE_MEMORY = 1 << 2,
	CAPTURE_HANDOFFS = 1 << 3,
	CAPTURE_INTERVALS = 1 << 4,
	CAPTURE_LOCKS = 1 << 5,
	CAPTURE_USUAL = CAPTURE_HANDOFFS | CAPTURE_LOCKS, /* which need no option */
};

struct machine {
	char *source; /* what recorded the trace: a back end's name */
	char *kernel;
	char *arch;
	char *cpu_model;
	char *scheduler; /* a sched_ext scheduler's name, or NULL */
	uint32_t online_cpus;
	index_vec capacities; /* by CPU number */
	uint32_t captured;    /* enum capture */
};

/* Records dropped between two times. */
struct loss {
	int64_t from_ns, to_ns;
	uint64_t count;
};

/* A part of a trace. */
struct span {
	int64_t from_ns, to_ns;
};

static inline int64_t span_length(struct span span)
{
	return span.to_ns - span.from_ns;
}

/* Its length is negative if the two lie apart. */
static inline struct span span_intersection(struct span a, struct span b)
{
	return (struct span){ MAX(a.from_ns, b.from_ns), MIN(a.to_ns, b.to_ns) };
}

/* How much of [from_ns, to_ns) lies in the span. */
static inline int64_t span_overlap(struct span span, int64_t from_ns, int64_t to_ns)
{
	return MAX(0, MIN(to_ns, span.to_ns) - MAX(from_ns, span.from_ns));
}

static inline bool span_holds(struct span span, int64_t time_ns)
{
	return time_ns >= span.from_ns && time_ns < span.to_ns;
}

/* For totals over threads, which could pass 292 years. They stop short of that. */
static inline int64_t add_times(int64_t a_ns, int64_t b_ns)
{
	return MIN(a_ns + b_ns, 128 * TRACE_MAX_NS);
}

static inline bool ending_blocks(enum ending ending)
{
	return ending != END_PREEMPTED && ending != END_RUNNING;
}

static inline bool policy_is_realtime(enum policy policy)
{
	return policy == POLICY_FIFO || policy == POLICY_RR || policy == POLICY_DEADLINE;
}

/* For a slice whose wake-up lies outside the part of a recording that is kept. */
void slice_forget_wakeup(struct slice *slice);

const char *via_name(enum via via);
const char *policy_name(enum policy policy); /* "SCHED_FIFO" */
bool sched_params_equal(const struct sched_params *a, const struct sched_params *b);

void thread_deinit(struct thread *thread);
void machine_deinit(struct machine *machine);
