// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/mapping_events.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Within what perf lets any user lock for each CPU. */
enum {
	RING_SIZE = 1 << 18
};

/* Each record ends with its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent;
	} task;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, size, file_offset;
		uint32_t major, minor;
		uint64_t inode, generation;
		uint32_t protection, flags;
		char path[PATH_MAX + sizeof(uint64_t)];
	} mapping;
};

static int open_event(uint32_t cpu)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = true,
		.mmap = true,
		.mmap2 = true,
		.comm = true,
		.comm_exec = true,
		.task = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
		.watermark = true,
		.wakeup_watermark = RING_SIZE / 4,
	};

	return syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool mapping_events_init(event_ring_vec *rings, uint32_t cpu_count)
{
	for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
		struct event_ring ring = { open_event(cpu), MAP_FAILED };
		int errnum;

		if (ring.fd < 0 && errno == ENODEV)
			continue;
		if (ring.fd >= 0)
			ring.header = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE,
					   MAP_SHARED, ring.fd, 0);
		if (ring.header != MAP_FAILED) {
			vec_push(rings, ring);
			continue;
		}
		errnum = errno;
		if (ring.fd >= 0)
			close(ring.fd);
		mapping_events_deinit(rings);
		errno = errnum;
		return false;
	}
	return true;
}

void mapping_events_deinit(event_ring_vec *rings)
{
	vec_each(ring, rings) {
		munmap(ring->header, getpagesize() + RING_SIZE);
		close(ring->fd);
	}
	vec_free(rings);
}

static void copy_out(const struct event_ring *ring, uint64_t position, void *out, size_t size)
{
	const char *data = (const char *)ring->header + ring->header->data_offset;
	size_t offset = position % RING_SIZE, first = MIN(size, RING_SIZE - offset);

	memcpy(out, data + offset, first);
	memcpy((char *)out + first, data, size - first);
}

static void note(union record *record, uint64_t time_ns, struct mappings *all)
{
	uint32_t type = record->header.type;

	if (type == PERF_RECORD_LOST)
		all->lost_ns = MAX(all->lost_ns, time_ns);
	else if (type == PERF_RECORD_FORK && record->task.pid != record->task.parent)
		mappings_note_fork(all, record->task.pid, record->task.parent, time_ns);
	else if (type == PERF_RECORD_COMM && record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		mappings_note_exec(all, record->task.pid, time_ns);
	else if (type == PERF_RECORD_MMAP2)
		mappings_note_mapping(
			all, record->mapping.pid,
			(struct code_mapping){
				.start = record->mapping.start,
				.end = record->mapping.start + record->mapping.size,
				.file_offset = record->mapping.file_offset,
				.device = makedev(record->mapping.major, record->mapping.minor),
				.inode = record->mapping.inode,
				.since_ns = time_ns,
				.path = record->mapping.path,
			});
}

void mapping_events_drain(const event_ring_vec *rings, struct mappings *all)
{
	vec_each(ring, rings) {
		uint64_t head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
		uint64_t tail = ring->header->data_tail, time_ns;
		union record record;

		for (; tail != head; tail += record.header.size) {
			copy_out(ring, tail, &record.header, sizeof(record.header));
			copy_out(ring, tail, &record, MIN(record.header.size, sizeof(record)));
			copy_out(ring, tail + record.header.size - sizeof(time_ns), &time_ns,
				 sizeof(time_ns));
			note(&record, time_ns, all);
		}
		__atomic_store_n(&ring->header->data_tail, tail, __ATOMIC_RELEASE);
	}
}
