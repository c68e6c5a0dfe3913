// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/perfetto/perfetto_reader.h"

#include <trace.pb-c.h>

#include "core/stream/compression.h"
#include "tracer/import/event_log.h"
#include "tracer/import/file_format.h"
#include "tracer/import/perfetto/bundles.h"

enum {
	ALIGNMENT = 8,
	MOST_GROWTH = 128, /* in unpacking: an empty event's two bytes become a whole struct */
	PHASE_START_OF_TRACE = 1,
};

/* A trace may hold several machines, each with CPUs and threads of its own. */
struct machine_reader {
	struct bundle_reader bundles;
	uint64_t lost_before, lost_in_all; /* by the kernel's counters */
};

struct reader {
	struct event_log *log;
	struct machine_reader host, guest; /* the guest is taken only if the host has no switches */
	struct event_log guest_log;
	struct error *guest_error;
	uint32_t guest_id;
	byte_vec arena;
	uint64_t packets;
	bool was_full; /* Perfetto's buffer, which then took no more */
};

static void list_thread(struct event_log *log, uint32_t tid, uint32_t tgid, bool has_parent,
			bool kernel_thread)
{
	if (tid >= IMPORT_MAX_TID || tgid >= IMPORT_MAX_TID)
		return;
	vec_extend(&log->listed, tid + 1);
	log->listed.at[tid] = (struct listed_thread){ tgid, has_parent, kernel_thread };
	log->has_tgids = true;
}

/* The packets of a Perfetto trace that describe the machine and its processes. */
static void read_process_tree(const Recorded__ProcessTree *tree, struct event_log *log)
{
	for (size_t i = 0; i < tree->n_threads; i++)
		list_thread(log, tree->threads[i]->tid, tree->threads[i]->tgid, false, false);
	for (size_t i = 0; i < tree->n_processes; i++) {
		const Recorded__ProcessTree__Process *process = tree->processes[i];

		list_thread(log, process->pid, process->pid,
			    process->is_kthread || process->ppid > 0,
			    process->is_kthread || process->ppid == KTHREADD_PID);
	}
}

static void read_system_info(const Recorded__SystemInfo *info, struct event_log *log)
{
	struct machine *machine = &log->machine;

	machine->online_cpus = MAX(machine->online_cpus, MIN(info->num_cpus, TRACE_MAX_CPUS));
	if (info->utsname) {
		event_log_keep_text(info->utsname->release, &machine->kernel);
		event_log_keep_text(info->utsname->machine, &machine->arch);
	}
}

static void read_cpu_info(const Recorded__CpuInfo *info, struct event_log *log)
{
	struct machine *machine = &log->machine;
	size_t count = MIN(info->n_cpus, TRACE_MAX_CPUS);
	uint64_t biggest = 0;

	machine->online_cpus = MAX(machine->online_cpus, count);
	for (size_t i = 0; i < count; i++) {
		struct event_log_cpu *cpu = event_log_cpu(log, i);

		for (size_t k = 0; k < info->cpus[i]->n_frequencies; k++)
			cpu->top_frequency = MAX(cpu->top_frequency, info->cpus[i]->frequencies[k]);
		log->top_frequency = MAX(log->top_frequency, cpu->top_frequency);
		biggest = MAX(biggest, info->cpus[i]->capacity);
	}
	machine->capacities.len = 0;
	for (size_t i = 0; biggest && i < count; i++)
		vec_push(&machine->capacities,
			 MAX((info->cpus[i]->capacity ?: biggest) * CAPACITY_FULL / biggest, 1));
}

/* A packet is unpacked into one block, since a malloc() for each event would take most of the time.
 */
static void *arena_alloc(void *context, size_t size)
{
	byte_vec *arena = context;
	uint8_t *start = arena->at + arena->len;

	if (size + ALIGNMENT > arena->cap - arena->len)
		return NULL;
	arena->len += roundup(size, ALIGNMENT);
	return start;
}

static void arena_free(void *context, void *pointer)
{
	(void)context, (void)pointer;
}

static void reader_deinit(struct reader *reader)
{
	vec_free(&reader->arena);
	bundle_reader_deinit(&reader->host.bundles);
	bundle_reader_deinit(&reader->guest.bundles);
	event_log_deinit(&reader->guest_log);
	error_free(reader->guest_error);
}

static void read_stats(struct machine_reader *reader, const Recorded__FtraceStats *stats)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < stats->n_cpu_stats; i++) {
		const Recorded__FtraceStats__Cpu *cpu = stats->cpu_stats[i];

		lost += MIN(cpu->overrun + cpu->commit_overrun + cpu->dropped_events, UINT32_MAX);
	}
	*(stats->phase == PHASE_START_OF_TRACE ? &reader->lost_before : &reader->lost_in_all) =
		lost;
}

static struct error *read_machine(struct machine_reader *machine, const Recorded__Packet *packet,
				  uint64_t number)
{
	struct event_log *log = machine->bundles.log;

	if (packet->process_tree)
		read_process_tree(packet->process_tree, log);
	if (packet->system_info)
		read_system_info(packet->system_info, log);
	if (packet->cpu_info)
		read_cpu_info(packet->cpu_info, log);
	if (packet->ftrace_stats)
		read_stats(machine, packet->ftrace_stats);
	return read_bundle(&machine->bundles, packet, number);
}

static struct error *read_contents(struct reader *reader, const Recorded__Packet *packet)
{
	for (size_t i = 0; packet->trace_stats && i < packet->trace_stats->n_buffer_stats; i++)
		reader->was_full |= packet->trace_stats->buffer_stats[i]->chunks_discarded > 0;
	if (!packet->machine_id)
		return read_machine(&reader->host, packet, reader->packets);
	if (reader->guest_error || reader->log->counts[EVENT_SWITCH])
		return NULL;
	reader->guest_id = reader->guest_id ?: packet->machine_id;
	if (packet->machine_id == reader->guest_id)
		reader->guest_error = read_machine(&reader->guest, packet, reader->packets);
	else if (packet->ftrace_events)
		reader->guest_error =
			error_new("%s has several guests and no host; record one of them alone",
				  reader->log->name);
	return NULL;
}

/* Sets cut_short if the stream ends first. */
static struct error *skip_bytes(struct stream *stream, uint64_t size)
{
	while (size && !stream->cut_short) {
		size_t taken;

		TRY(stream_fill(stream, 1));
		taken = MIN(size, stream_waiting(stream));
		stream->taken += taken;
		stream->cut_short |= !taken;
		size -= taken;
	}
	return NULL;
}

/*
 * Finds the next packet that is not too long, and leaves its bytes waiting. False in *found at the
 * end, which is cut_short unless it lies between packets.
 */
static struct error *find_packet(struct stream *stream, uint64_t *size, bool *found)
{
	for (;;) {
		struct cursor in;

		TRY(stream_fill(stream, 1 + VARINT_MAX_BYTES));
		in = (struct cursor){ .at = stream_bytes(stream),
				      .end = stream_bytes(stream) + stream_waiting(stream) };
		if (!cursor_has_more(&in))
			return NULL;
		in.overrun = *in.at++ != PERFETTO_PACKET_TAG;
		*size = get_unsigned(&in);
		if (in.overrun)
			break;
		stream->taken += in.at - stream_bytes(stream);
		if (*size > IMPORT_MAX_PACKET) {
			TRY(skip_bytes(stream, *size));
			continue;
		}
		TRY(stream_fill(stream, *size));
		*found = stream_waiting(stream) >= *size;
		if (*found)
			return NULL;
		break;
	}
	stream->cut_short = true;
	return NULL;
}

/* NULL at the end. It holds until the next call. */
static struct error *next_packet(struct reader *reader, struct stream *stream,
				 const Recorded__Packet **packet)
{
	ProtobufCAllocator allocator = { arena_alloc, arena_free, &reader->arena };

	for (*packet = NULL; !*packet;) {
		uint64_t size = 0;
		bool found = false;

		TRY(find_packet(stream, &size, &found));
		if (!found)
			break;
		reader->packets++;
		reader->arena.len = 0;
		vec_reserve(&reader->arena, MIN((size + 4) * MOST_GROWTH, IMPORT_MAX_UNPACKED));
		*packet = recorded__packet__unpack(&allocator, size, stream_bytes(stream));
		stream->taken += size;
		if (!*packet)
			event_log_note_unreadable(reader->log, reader->packets);
	}
	return NULL;
}

/* Perfetto never compresses within a compressed packet. */
static struct error *read_compressed(struct reader *reader, struct stream *whole,
				     const Recorded__Packet *packet)
{
	const ProtobufCBinaryData *data =
		packet->has_zstd_packets ? &packet->zstd_packets : &packet->deflated_packets;
	CLEANUP(stream_close) struct stream *stream = stream_of_part(whole, data->data, data->len);
	struct error *error;

	stream = packet->has_zstd_packets ? decode_zstd(stream) : decode_zlib(stream);
	while (!(error = next_packet(reader, stream, &packet)) && packet)
		TRY(read_contents(reader, packet));
	if (error && error->code != ERROR_UNDECODABLE)
		return error;
	if (error || stream->cut_short)
		event_log_note_unreadable(reader->log, reader->packets);
	error_free(error);
	return NULL;
}

struct error *read_perfetto(struct stream *stream, struct event_log *log)
{
	CLEANUP(reader_deinit)
	struct reader reader = { .log = log,
				 .host.bundles.log = log,
				 .guest_log = { log->name, "packet" } };
	const struct machine_reader *taken = &reader.host;
	const Recorded__Packet *packet = NULL;
	uint64_t known;

	log->place = "packet";
	reader.guest.bundles.log = &reader.guest_log;
	for (;;) {
		TRY(next_packet(&reader, stream, &packet));
		if (!packet)
			break;
		if (packet->has_deflated_packets || packet->has_zstd_packets)
			TRY(read_compressed(&reader, stream, packet));
		else
			TRY(read_contents(&reader, packet));
	}
	if (!log->counts[EVENT_SWITCH] && reader.guest_id) {
		struct error *error = reader.guest_error;

		reader.guest_error = NULL;
		TRY(error);
		for (uint64_t i = 0; i < log->unreadable; i++)
			event_log_note_unreadable(&reader.guest_log, log->first_unreadable_place);
		SWAP(*log, reader.guest_log);
		taken = &reader.guest;
	}
	/* A bundle tells where events were lost, but not how many. */
	known = taken->lost_before + log->counts[EVENT_LOSS];
	log->lost_unplaced = MAX(taken->lost_in_all, known) - known;
	log->cpus_end_apart = stream->cut_short || reader.was_full;
	return NULL;
}
