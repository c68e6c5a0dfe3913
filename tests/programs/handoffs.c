// SPDX-License-Identifier: GPL-2.0-or-later
/* handoffs TRACE: prints each sample of hand-offs as a line of JSON. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "core/format/trace_reader.h"

static void print_sample(void *context, const struct handoff_sample *sample)
{
	static const char *const media[] = { "pipe", "unix", "tcp", "eventfd" };
	const struct thread *threads = ((const struct trace *)context)->threads.at;

	printf("{\"from_ns\": %" PRId64 ", \"to_ns\": %" PRId64 ", \"probe_ns\": %" PRId64
	       ", \"transfers\": [",
	       sample->span.from_ns, sample->span.to_ns, sample->probe_ns);
	vec_each(transfer, &sample->transfers) {
		const struct channel *channel = &sample->channels.at[transfer->channel];

		printf("%s{\"time_ns\": %" PRId64 ", \"name\": \"%s\", \"is_send\": %s, "
		       "\"bytes\": %u, \"medium\": \"%s\", \"key\": %" PRIu64
		       ", \"reverse\": %" PRIu64 ", \"capacity\": %u, \"to_server\": %s}",
		       transfer == sample->transfers.at ? "" : ", ", transfer->time_ns,
		       threads[transfer->thread].name, transfer->is_send ? "true" : "false",
		       transfer->bytes, media[channel->medium], channel->key,
		       channel->reverse == NONE ? 0 : sample->channels.at[channel->reverse].key,
		       channel->capacity_bytes, channel->to_server ? "true" : "false");
	}
	puts("]}");
}

int main(int argc, char **argv)
{
	CLEANUP(trace_deinit) struct trace trace = { 0 };
	struct error *error;

	if (argc != 2)
		errx(2, "usage: handoffs TRACE");
	error = trace_open(&trace, argv[1]);
	if (error)
		errx(1, "%s", error->message);
	if (!(trace.machine.captured & CAPTURE_HANDOFFS))
		errx(1, "%s was recorded without hand-offs", argv[1]);
	trace_scan_handoffs(&trace, print_sample, &trace);
	return 0;
}
