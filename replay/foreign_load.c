// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/foreign_load.h"

#include <ctype.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/file.h"
#include "core/memory.h"

/* Of the CPUs. */
static const double DISTURBING_SHARE = 0.1;

enum stat_column {
	STAT_IDLE = 3,
	STAT_IOWAIT,
	STAT_IRQ,
	STAT_SOFTIRQ,
	STAT_STEAL
};

static int64_t cpu_time_ns(int who)
{
	struct rusage usage = { 0 };

	getrusage(who, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_S +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * NS_PER_US;
}

/* The kernel times idleness exactly, but only samples the busy columns at its ticks. */
void cpu_reading_add_stat(struct cpu_reading *reading, const char *stat, const cpu_set_t *cpus)
{
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);

	for (const char *line = stat; (line = strstr(line, "\ncpu"));) {
		char *next;

		line += strlen("\ncpu");
		if (!isdigit((unsigned char)*line) || !CPU_ISSET(strtoul(line, &next, 10), cpus))
			continue;
		reading->cpus++;
		for (int column = 0; column <= STAT_STEAL; column++) {
			int64_t ns = strtoll(next, &next, 10) * tick_ns;

			if (column == STAT_STEAL)
				reading->stolen_ns += ns;
			else if (column >= STAT_IDLE)
				reading->unused_ns += ns;
		}
	}
}

struct cpu_reading cpu_reading_now(void)
{
	AUTO_FREE char *stat = file_read_text("/proc/stat");
	struct cpu_reading reading = { .at_ns = monotonic_ns(),
				       .self_ns = cpu_time_ns(RUSAGE_SELF),
				       .children_ns = cpu_time_ns(RUSAGE_CHILDREN) };
	cpu_set_t cpus;

	if (stat && sched_getaffinity(0, sizeof(cpus), &cpus) == 0)
		cpu_reading_add_stat(&reading, stat, &cpus);
	return reading;
}

struct foreign_load foreign_load_between(const struct cpu_reading *first,
					 const struct cpu_reading *last)
{
	int64_t length_ns = last->at_ns - first->at_ns;
	int64_t own_ns = last->self_ns - first->self_ns + last->children_ns - first->children_ns;
	double stolen = ratio(last->stolen_ns - first->stolen_ns, length_ns);
	double busy = last->cpus - stolen - ratio(last->unused_ns - first->unused_ns, length_ns);

	if (!last->cpus || last->cpus != first->cpus)
		return (struct foreign_load){ 0 };
	return (struct foreign_load){ last->cpus, fmax(busy - ratio(own_ns, length_ns), 0),
				      stolen };
}

bool foreign_load_disturbs(const struct foreign_load *load)
{
	return load->tasks + load->stolen > DISTURBING_SHARE * load->cpus;
}
