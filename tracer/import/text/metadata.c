// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/text/metadata.h"

#include "tracer/import/text/digits.h"

static const char *value_after(const char *line, const char *key)
{
	size_t length = strlen(key);

	return strncmp(line, key, length) == 0 ? skip_blanks(line + length) : NULL;
}

static void keep_cpu_count(const char *value, struct machine *machine)
{
	int64_t count;

	if (value && read_number(value, &count))
		machine->online_cpus = CLAMP(count, 0, TRACE_MAX_CPUS);
}

/* "CPU:1 [LOST 25 EVENTS]" from the kernel, "CPU:1 [25 EVENTS DROPPED]" from trace-cmd. */
static struct error *read_loss(const char *at, struct event_log *log)
{
	int64_t cpu, count = 0;

	at = read_number(at, &cpu);
	if (!at || cpu < 0 || cpu >= TRACE_MAX_CPUS || !value_after(at, " [") ||
	    !strstr(at, "EVENTS"))
		return NULL;
	read_number(at + strcspn(at, "0123456789"), &count);
	return event_log_add_loss(log, cpu, count);
}

/* "109/2000   #P:4" */
static void read_entries(const char *at, struct event_log *log)
{
	int64_t kept, written;

	at = read_number(at, &kept);
	if (!at || *at != '/' || !(at = read_number(at + 1, &written)))
		return;
	if (written > kept)
		log->idle_share = FULL_BUFFER_SHARE;
	keep_cpu_count(value_after(skip_blanks(at), "#P:"), &log->machine);
}

struct error *read_metadata(const char *line, struct event_log *log)
{
	struct machine *machine = &log->machine;
	const char *value;

	/* An instance's name or a prompt may come first. */
	if ((value = strstr(line, "CPU:")))
		return read_loss(value + strlen("CPU:"), log);
	if ((value = value_after(line, "# entries-in-buffer/entries-written:")))
		read_entries(value, log);
	if (value_after(line, "##### CPU"))
		log->idle_share = FULL_BUFFER_SHARE;
	keep_cpu_count(value_after(line, "cpus="), machine);
	keep_cpu_count(value_after(line, "# nrcpus online :"), machine);
	event_log_keep_text(value_after(line, "# os release :"), &machine->kernel);
	event_log_keep_text(value_after(line, "# arch :"), &machine->arch);
	return NULL;
}
