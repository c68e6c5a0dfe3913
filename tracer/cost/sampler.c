// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/cost/sampler.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>

#include "core/file.h"

enum {
	BUFFER_PAGES = 64
};

struct sample_record {
	struct perf_event_header header;
	uint32_t process, thread;
	uint64_t frame_count;
	uint64_t frames[];
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

static enum bpf_perf_event_ret on_record(void *context, int cpu, struct perf_event_header *header)
{
	const struct sample_record *sample = (const void *)header;
	struct sampler *sampler = context;

	(void)cpu;
	if (header->type == PERF_RECORD_SAMPLE)
		sampler->visit(sampler->context, sample->process, sample->frames,
			       sample->frame_count);
	else if (header->type == PERF_RECORD_LOST)
		sampler->lost += ((const struct lost_record *)header)->count;
	return LIBBPF_PERF_EVENT_CONT;
}

static bool open_events(struct sampler *sampler, uint32_t type, uint64_t config)
{
	struct perf_event_attr event = { .type = type,
					 .size = sizeof(event),
					 .config = config,
					 .freq = 1,
					 .sample_freq = SAMPLES_PER_S,
					 .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
					 .exclude_callchain_user = 1 };

	sampler->buffer = perf_buffer__new_raw(sampler->map_fd, BUFFER_PAGES, &event, on_record,
					       sampler, NULL);
	return sampler->buffer;
}

struct error *sampler_init(struct sampler *sampler, sample_visitor *visit, void *context)
{
	*sampler = (struct sampler){ .visit = visit, .context = context };
	libbpf_set_print(NULL);
	/* libbpf manages the CPUs' buffers for any event, given a map to keep the events in. */
	sampler->map_fd = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "samplers", sizeof(int),
					 sizeof(int), libbpf_num_possible_cpus(), NULL);
	sampler->by_cycles = open_events(sampler, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	if (sampler->by_cycles || open_events(sampler, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK))
		return NULL;
	return error_new(
		"cannot sample the CPUs (%s); it needs root, CONFIG_PERF_EVENTS=y, and kernel.perf_event_max_sample_rate at %d or more",
		strerror(errno), SAMPLES_PER_S);
}

void sampler_deinit(struct sampler *sampler)
{
	perf_buffer__free(sampler->buffer);
	close_fd(&sampler->map_fd);
}

void sampler_drain(struct sampler *sampler)
{
	perf_buffer__consume(sampler->buffer);
}
