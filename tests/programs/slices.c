// SPDX-License-Identifier: GPL-2.0-or-later
/* slices TRACE: prints each slice as a line of JSON, for what reports leave out. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "core/format/trace_reader.h"

static void print_slices(void *context, const struct slice *slices, size_t count)
{
	static const char *const causes[] = { "resumed", "peer",  "timer",  "io",
					      "outside", "birth", "unknown" };
	static const char *const waits[] = { "other", "duration", "deadline", "lock" };
	static const char *const endings[] = { "preempted", "sleep", "io", "exit", "running" };
	const struct thread *threads = ((const struct trace *)context)->threads.at;

	for (const struct slice *slice = slices; slice < slices + count; slice++)
		printf("{\"name\": \"%s\", \"waker\": \"%s\", \"cause\": \"%s\", \"wait\": \"%s\", "
		       "\"ending\": \"%s\", \"object\": %" PRIu64 ", \"start_ns\": %" PRId64
		       ", \"end_ns\": %" PRId64 ", \"clock_ns\": %" PRId64
		       ", \"after_hole\": %s, \"polled\": %d, \"yielded\": %d, \"cpu\": %d}\n",
		       threads[slice->thread].name,
		       slice->waker == NONE ? "" : threads[slice->waker].name, causes[slice->cause],
		       waits[slice->wait], endings[slice->ending], slice->object, slice->start_ns,
		       slice->end_ns, slice->clock_ns, slice->after_hole ? "true" : "false",
		       slice->polled, slice->yielded, slice->cpu);
}

int main(int argc, char **argv)
{
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	struct error *error;

	if (argc != 2)
		errx(2, "usage: slices TRACE");
	error = trace_open(&trace, argv[1]);
	if (error)
		errx(1, "%s", error->message);
	trace_scan(&trace, print_slices, &trace);
	return 0;
}
