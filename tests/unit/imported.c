// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/imported.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/file.h"

static void keep_notice(void *context, enum notice_kind kind, enum error_code code,
			const char *message)
{
	struct imported *imported = context;
	size_t used = strlen(imported->notices);

	snprintf(imported->notices + used, sizeof(imported->notices) - used, "%s\n", message);
}

static struct error *open_output(void *context, int *fd)
{
	*fd = dup(*(int *)context);
	return NULL;
}

static void describe_slices(void *context, const struct slice *slices, size_t count)
{
	static const char *const causes[] = { "resumed", "peer",  "timer",  "io",
					      "outside", "birth", "unknown" };
	static const char *const endings[] = { "preempted", "sleep", "io", "exit", "running" };
	struct imported *imported = context;
	const struct thread *threads = imported->trace.threads.at;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		size_t used = strlen(imported->schedule);

		vec_push(&imported->slices, *slice);
		snprintf(imported->schedule + used, sizeof(imported->schedule) - used,
			 "%s %" PRId64 " %" PRId64 " %" PRId64 " %s%s%s %s%s; ",
			 threads[slice->thread].name, slice->ready_ns / NS_PER_US,
			 slice->start_ns / NS_PER_US, slice->end_ns / NS_PER_US,
			 causes[slice->cause], slice->waker == NONE ? "" : "<",
			 slice->waker == NONE ? "" : threads[slice->waker].name,
			 endings[slice->ending], slice->after_hole ? " after a hole" : "");
	}
}

void import_bytes(struct imported *imported, const void *bytes, size_t size,
		  const struct selection *selection)
{
	struct notifier notifier = { keep_notice, imported };
	int output = -1;
	struct import_options options = { .name = "input",
					  .open_output = open_output,
					  .output_context = &output,
					  .output_name = "output",
					  .notifier = &notifier };
	struct error *error;

	*imported = (struct imported){ 0 };
	if (selection)
		options.selection = *selection;
	assert_ok(file_temporary(&options.fd));
	assert_ok(file_temporary(&output));
	assert_int_equal(pwrite(options.fd, bytes, size, 0), size);
	error = import_trace(&options, &(struct import_result){ 0 });
	close(options.fd);
	if (error) {
		snprintf(imported->error, sizeof(imported->error), "%s", error->message);
		snprintf(imported->schedule, sizeof(imported->schedule), "%s", error->message);
		error_free(error);
		close(output);
		return;
	}
	assert_ok(trace_open_fd(&imported->trace, output, "output"));
	trace_scan(&imported->trace, describe_slices, imported);
}

void imported_deinit(struct imported *imported)
{
	trace_deinit(&imported->trace);
	vec_free(&imported->slices);
}
