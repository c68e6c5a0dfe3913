// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/locks/perf_events.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/file.h"
#include "core/statistics.h"

/* arm64 traps before the write and then steps over it, which an exclusive store never survives. */
#ifdef __x86_64__
#define HAS_WATCHPOINTS true
#else
#define HAS_WATCHPOINTS false
#endif

enum {
	TIMED_WRITES = 31,
	TIMED_SAMPLES = 15,
	USUAL_SAMPLE_NS = 2000, /* where there is no fast clock to time */
	LONGEST_TRAP_NS = 8000	/* twice a virtual machine's; any more was a stall of its host */
};

static struct perf_event_attr clock_attr(uint64_t period_ns)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(struct perf_event_attr),
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = period_ns,
					 .disabled = 1 };
}

static struct perf_event_attr watchpoint_attr(uint64_t address)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_BREAKPOINT,
					 .size = sizeof(struct perf_event_attr),
					 .bp_type = HW_BREAKPOINT_W,
					 .bp_addr = address,
					 .bp_len = HW_BREAKPOINT_LEN_1,
					 .sample_period = 1,
					 .disabled = 1,
					 .exclude_kernel = 1 };
}

/* -1 on failure. An event of a thread, not a CPU, would slow every switch on the machine. */
static int open_event(const struct probes *probes, struct perf_event_attr attr, int cpu,
		      const char *program)
{
	int program_fd =
		bpf_program__fd(bpf_object__find_program_by_name(probes_object(probes), program));
	int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_BPF, program_fd) < 0)
		close_fd(&fd);
	return fd;
}

/* 0 if there are no watchpoints, or they do not fire, as under some hypervisors. */
static int64_t time_trap(const struct perf_events *events, volatile int *word)
{
	int64_t least_ns = LONGEST_TRAP_NS;
	uint64_t all = 0, count;

	vec_each(own, &events->cpus)
		ioctl(own->watchpoint_fd, PERF_EVENT_IOC_ENABLE, 0);
	for (int i = 0; i < TIMED_WRITES; i++) {
		int64_t start_ns = monotonic_ns();

		*word = i;
		least_ns = MIN(least_ns, monotonic_ns() - start_ns + 1);
	}
	vec_each(own, &events->cpus) {
		ioctl(own->watchpoint_fd, PERF_EVENT_IOC_DISABLE, 0);
		all += read(own->watchpoint_fd, &count, sizeof(count)) > 0 ? count : 0;
	}
	return all >= TIMED_WRITES ? least_ns : 0;
}

/* A sample shows as the longest gap between readings of the clock, in two of its periods. */
static int64_t time_sample(const struct perf_events *events)
{
	double costs_ns[TIMED_SAMPLES] = { 0 };

	vec_each(own, &events->cpus)
		ioctl(own->watch_clock_fd, PERF_EVENT_IOC_ENABLE, 0);
	for (int i = 0; i < TIMED_SAMPLES; i++) {
		int64_t start_ns = monotonic_ns();

		for (int64_t at_ns = start_ns; at_ns - start_ns < 2L * WATCH_SAMPLE_PERIOD_NS;) {
			int64_t gap_ns = monotonic_ns() - at_ns;

			costs_ns[i] = MAX(costs_ns[i], (double)gap_ns);
			at_ns += gap_ns;
		}
	}
	vec_each(own, &events->cpus)
		ioctl(own->watch_clock_fd, PERF_EVENT_IOC_DISABLE, 0);
	return MIN((int64_t)statistics_of(costs_ns, TIMED_SAMPLES).median,
		   WATCH_SAMPLE_PERIOD_NS / 2);
}

struct error *perf_events_open(struct perf_events *events, const struct probes *probes)
{
	const struct shared_memory *memory = probes_memory(probes);
	AUTO_FREE int *word = NEW(int, 1);

	events->probes = probes;
	events->globals = memory->globals;
	events->globals->watched_word = (uintptr_t)word;
	for (uint32_t cpu = 0; cpu < memory->cpu_count; cpu++) {
		struct cpu_events *own = vec_push(
			&events->cpus,
			{ open_event(probes, clock_attr(SAMPLE_PERIOD_NS), cpu, "on_sample"), -1,
			  -1 });

		if (own->clock_fd < 0 && errno != ENODEV) /* which an offline CPU gives */
			return error_os(errno, "cannot sample CPU %u", cpu);
		if (own->clock_fd < 0 || !HAS_WATCHPOINTS)
			continue;
		own->watch_clock_fd = open_event(probes, clock_attr(WATCH_SAMPLE_PERIOD_NS), cpu,
						 "on_watch_sample");
		own->watchpoint_fd =
			open_event(probes, watchpoint_attr((uintptr_t)word), cpu, "on_write");
	}
	events->costs.trap_ns = time_trap(events, word);
	events->costs.sample_ns = events->costs.trap_ns ? time_sample(events) : USUAL_SAMPLE_NS;
	return NULL;
}

void perf_events_close(struct perf_events *events)
{
	vec_each(own, &events->cpus) {
		close_fd(&own->clock_fd);
		close_fd(&own->watch_clock_fd);
		close_fd(&own->watchpoint_fd);
	}
	vec_free(&events->cpus);
}

void perf_events_sample(struct perf_events *events, uint32_t cpu, bool is_on)
{
	struct cpu_events *own = &events->cpus.at[cpu];

	if (own->is_sampled != is_on)
		ioctl(own->clock_fd, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	own->is_sampled = is_on;
}

static bool watch_on(struct cpu_events *own, uint64_t address)
{
	struct perf_event_attr attr = watchpoint_attr(address);
	uint64_t writes, more;

	if (read(own->watchpoint_fd, &writes, sizeof(writes)) < 0 ||
	    ioctl(own->watchpoint_fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr) < 0)
		return false;
	more = WATCH_WRITES - (own->writes_allowed - MIN(writes, own->writes_allowed));
	own->writes_allowed = writes + WATCH_WRITES;
	/* A watchpoint that has reached its limit stays stopped until its period is set. */
	return !ioctl(own->watch_clock_fd, PERF_EVENT_IOC_REFRESH, WATCH_SAMPLES) &&
	       !ioctl(own->watchpoint_fd, PERF_EVENT_IOC_REFRESH, more) &&
	       !ioctl(own->watchpoint_fd, PERF_EVENT_IOC_PERIOD, &attr.sample_period);
}

void perf_events_watch(struct perf_events *events, uint64_t address)
{
	events->globals->watched_word = address;
	vec_each(own, &events->cpus) {
		int64_t end_ns = probes_now_ns(events->probes) +
				 WATCH_SAMPLES * (int64_t)WATCH_SAMPLE_PERIOD_NS;

		own->writes = 0;
		own->watch.to_ns = own->is_sampled && watch_on(own, address) ? end_ns : 0;
		own->watch.from_ns = probes_now_ns(events->probes);
	}
}

bool perf_events_count(struct perf_events *events, const struct lock_event *event)
{
	struct cpu_events *own = &events->cpus.at[event->cpu];

	own->writes += event->kind == EVENT_WRITE;
	return own->writes < WATCH_WRITES && span_holds(own->watch, (int64_t)event->time_ns);
}

void perf_events_unwatch(struct perf_events *events)
{
	vec_each(own, &events->cpus)
		ioctl(own->watchpoint_fd, PERF_EVENT_IOC_DISABLE, 0);
}
