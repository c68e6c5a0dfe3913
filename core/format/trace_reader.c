// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/trace_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/format/limits.h"
#include "core/format/records.h"
#include "core/format/slice_codec.h"
#include "core/loader.h"
#include "core/stream/seekable.h"
#include "core/text.h"

/* How far a thread's records have come. */
struct history {
	bool known, changed;
};

typedef VEC(struct history) history_vec;

/* The state of the pass that opens a file. */
struct opening {
	history_vec histories;
	const char *excess; /* what it has too much of */
};

static void end_sched_span(struct trace *trace, const struct thread *thread, int64_t now_ns)
{
	vec_push(&trace->sched_spans, { thread->id, { thread->since_ns, now_ns }, thread->sched });
}

/* Takes over the record's strings. */
static void update_thread(struct trace *trace, struct history *history, struct thread *record)
{
	struct thread *thread = &trace->threads.at[record->id];

	if (history->known && sched_params_equal(&thread->sched, &record->sched)) {
		record->since_ns = thread->since_ns;
	} else if (history->known) {
		end_sched_span(trace, thread, record->since_ns);
		history->changed = true;
	}
	thread_deinit(thread);
	*thread = *record;
	history->known = true;
}

static bool read_threads(struct trace *trace, struct cursor *in, struct opening *opening)
{
	history_vec *histories = &opening->histories;

	while (cursor_has_more(in)) {
		struct thread record = { 0 };

		if (!thread_get(in, &record)) {
			thread_deinit(&record);
			return false;
		}
		if (record.id >= most_entries(trace->file_size)) {
			opening->excess = "threads";
			thread_deinit(&record);
			return false;
		}
		vec_extend(&trace->threads, record.id + 1);
		vec_extend(histories, record.id + 1);
		update_thread(trace, &histories->at[record.id], &record);
	}
	return true;
}

static bool read_losses(struct trace *trace, struct cursor *in, struct opening *opening)
{
	while (cursor_has_more(in)) {
		struct loss loss;

		if (!loss_get(in, &loss))
			return false;
		if (trace->losses.len >= most_entries(trace->file_size)) {
			opening->excess = "losses";
			return false;
		}
		if (loss.count)
			vec_push(&trace->losses, loss);
		trace->lost += MIN(loss.count, INT64_MAX - trace->lost);
	}
	return true;
}

static bool read_cpu_groups(struct trace *trace, struct cursor *in)
{
	while (cursor_has_more(in)) {
		struct cpu_group group;

		if (!cpu_group_get(in, &group))
			return false;
		vec_extend(&trace->cpu_groups, group.number);
		trace->cpu_groups.at[group.number - 1] = group;
	}
	return true;
}

static bool read_machine(struct machine *machine, struct cursor *in)
{
	if (machine_get(in, machine))
		return true;
	machine_deinit(machine);
	*machine = (struct machine){ 0 };
	return false;
}

/* False on damage. Kinds that this version does not know are passed over. */
static bool read_chunk(struct trace *trace, struct loader *loader, const struct stored_block *block,
		       struct opening *opening)
{
	struct cursor in;

	switch (block->chunk.kind) {
	case CHUNK_MACHINE:
		return !trace->machine.source && loader_load(loader, trace->fd, block, &in) &&
		       read_machine(&trace->machine, &in);
	case CHUNK_THREADS:
		return loader_load(loader, trace->fd, block, &in) &&
		       read_threads(trace, &in, opening);
	case CHUNK_CPU_GROUPS:
		return loader_load(loader, trace->fd, block, &in) && read_cpu_groups(trace, &in);
	case CHUNK_LOSSES:
		return loader_load(loader, trace->fd, block, &in) &&
		       read_losses(trace, &in, opening);
	case CHUNK_SLICES:
		vec_push(&trace->blocks, *block);
		return true;
	case CHUNK_LOCATIONS:
	case CHUNK_STACKS:
	case CHUNK_TALLIES:
		vec_push(&trace->detail_blocks, *block);
		return true;
	case CHUNK_HANDOFFS:
		vec_push(&trace->handoff_blocks, *block);
		return true;
	case CHUNK_INTERVALS:
		vec_push(&trace->interval_blocks, *block);
		return true;
	case CHUNK_END:
		trace->complete = loader_load(loader, trace->fd, block, &in);
		if (trace->complete && cursor_has_more(&in)) {
			uint64_t gaps_ns = get_unsigned(&in);
			uint64_t start_up_ns = cursor_has_more(&in) ? get_unsigned(&in) : 0;

			trace->gaps_ns = (int64_t)MIN(gaps_ns, TRACE_MAX_NS);
			trace->start_up_ns = start_up_ns < (uint64_t)block->chunk.time_ns
						     ? (int64_t)start_up_ns
						     : 0;
		}
		return trace->complete;
	default:
		return true;
	}
}

/* Finds the first sound header at or after `offset`. */
static bool find_chunk(int fd, int64_t offset, struct stored_block *block)
{
	uint8_t window[4096];
	ssize_t size;

	while ((size = pread(fd, window, sizeof(window), offset)) >= CHUNK_HEADER_SIZE) {
		for (ssize_t at = 0; at + CHUNK_HEADER_SIZE <= size; at++, offset++) {
			if (chunk_get_header(window + at, &block->chunk)) {
				block->offset = offset + CHUNK_HEADER_SIZE;
				return true;
			}
		}
	}
	return false;
}

/* Where their records were damaged, threads are known by their slices alone. */
static void find_nameless_threads(struct trace *trace, struct loader *loader,
				  history_vec *histories)
{
	AUTO_VEC slice_vec slices = { 0 };

	vec_each(block, &trace->blocks) {
		struct cursor payload;

		if (!loader_load(loader, trace->fd, block, &payload) ||
		    !slices_decode(payload, &slices))
			continue;
		vec_each(slice, &slices) {
			if (slice->thread < most_entries(trace->file_size))
				vec_extend(histories, slice->thread + 1);
		}
	}
	vec_extend(&trace->threads, histories->len);
}

static void settle_threads(struct trace *trace, history_vec *histories)
{
	for (uint32_t id = 0; id < histories->len; id++) {
		struct thread *thread = &trace->threads.at[id];

		if (histories->at[id].changed)
			end_sched_span(trace, thread, trace->duration_ns);
		if (!histories->at[id].known) {
			*thread = (struct thread){ .id = id,
						   .parent = NONE,
						   .name = "unknown",
						   .sched.util_max = CAPACITY_FULL,
						   .affinity = must_strdup(""),
						   .cgroup = must_strdup("") };
		}
		thread->since_ns = thread->first_ns = MIN(thread->first_ns, trace->duration_ns);
		if (thread->parent >= trace->threads.len)
			thread->parent = NONE;
	}
	trace_focus(trace, (struct span){ 0, trace->duration_ns });
}

void trace_focus(struct trace *trace, struct span span)
{
	AUTO_FREE int64_t *longest_ns =
		trace->sched_spans.len ? NEW(int64_t, trace->threads.len) : NULL;

	vec_each(held, &trace->sched_spans) {
		int64_t held_ns = span_overlap(span, held->span.from_ns, held->span.to_ns);

		if (held_ns >= longest_ns[held->thread]) {
			longest_ns[held->thread] = held_ns;
			trace->threads.at[held->thread].sched = held->sched;
		}
	}
}

struct error *trace_excess(const struct trace *trace, const char *what)
{
	return error_new(
		"%s claims far more %s than a recording of %s holds, so wlsynth did not write it; record it again",
		trace->name, what, text_size(trace->file_size).text);
}

static void index_chunks(struct trace *trace, struct loader *loader, struct opening *opening)
{
	int64_t offset = SIGNATURE_SIZE, plain_bytes = 0;
	struct stored_block block = { 0 };

	while (!trace->complete && !opening->excess && find_chunk(trace->fd, offset, &block)) {
		if (block.offset != offset + CHUNK_HEADER_SIZE) {
			vec_push(&trace->damage, { offset });
			block.after_damage = true;
		}
		offset = block.offset + block.chunk.stored_size;
		if (offset > trace->file_size)
			break;
		plain_bytes += block.chunk.plain_size /
			       (block.chunk.kind == CHUNK_SLICES ? SLICE_BYTES_PER_BYTE : 1);
		if (plain_bytes > most_plain_bytes(trace->file_size)) {
			opening->excess = "data";
			break;
		}
		block.since_ns = trace->duration_ns;
		if (!read_chunk(trace, loader, &block, opening))
			vec_push(&trace->damage,
				 { block.offset - CHUNK_HEADER_SIZE, block.chunk.kind });
		/* The other kinds are written ahead of the slices of their time. */
		if (block.chunk.kind == CHUNK_SLICES || block.chunk.kind == CHUNK_END) {
			trace->duration_ns = MAX(trace->duration_ns, block.chunk.time_ns);
			block.after_damage = false;
		}
	}
}

static struct error *read_chunks(struct trace *trace)
{
	CLEANUP(loader_deinit) struct loader loader = { 0 };
	struct opening opening = { 0 };

	index_chunks(trace, &loader, &opening);
	if (!opening.excess) {
		if (trace->damage.len)
			find_nameless_threads(trace, &loader, &opening.histories);
		settle_threads(trace, &opening.histories);
	}
	vec_free(&opening.histories);
	trace->complete &= !trace->damage.len;
	return opening.excess ? trace_excess(trace, opening.excess) : NULL;
}

static struct error *check_signature(const uint8_t *bytes, size_t size, const char *name)
{
	uint32_t version;

	if (size < SIGNATURE_SIZE || !signature_get(bytes, &version))
		return error_coded(ERROR_NOT_A_TRACE, "%s is %s", name,
				   size ? "not a wlsynth trace" : "empty, not a wlsynth trace");
	if (version > FORMAT_VERSION)
		return error_new(
			"%s has format version %u, newer than this wlsynth's %d; upgrade wlsynth",
			name, version, FORMAT_VERSION);
	return NULL;
}

struct error *trace_open_fd(struct trace *trace, int fd, const char *name)
{
	uint8_t signature[SIGNATURE_SIZE];
	struct stat status;
	ssize_t size;

	*trace = (struct trace){ .name = must_strdup(name), .fd = fd };
	size = pread(fd, signature, sizeof(signature), 0);
	if (size < 0 || fstat(fd, &status) < 0)
		return error_os(errno, "cannot read %s", name);
	TRY(check_signature(signature, size, name));
	trace->file_size = status.st_size;
	TRY(read_chunks(trace));
	if (trace->machine.source)
		return NULL;
	if (!trace->damage.len || !trace->threads.len)
		return error_new(
			"%s is damaged or cut off at its very start; copy or record it again",
			name);
	trace->machine = (struct machine){ .source = must_strdup("unknown"),
					   .kernel = must_strdup(""),
					   .arch = must_strdup(""),
					   .cpu_model = must_strdup("") };
	return NULL;
}

struct error *trace_open(struct trace *trace, const char *path)
{
	bool is_stdin = strcmp(path, "-") == 0;
	const char *name = is_stdin ? "standard input" : path;
	int fd;

	*trace = (struct trace){ 0 };
	if (is_stdin && isatty(STDIN_FILENO))
		return error_new("standard input is a terminal; name a trace file, or pipe one in");
	fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_coded(ERROR_NO_TRACE_FILE, "cannot open %s: %s", name,
				   strerror(errno));
	TRY(file_make_seekable(&fd, name, check_signature, MOST_PIPED_BYTES));
	return trace_open_fd(trace, fd, name);
}

void trace_deinit(struct trace *trace)
{
	if (!trace->name)
		return;
	close(trace->fd);
	free(trace->name);
	machine_deinit(&trace->machine);
	vec_each(thread, &trace->threads)
		thread_deinit(thread);
	vec_free(&trace->threads);
	vec_free(&trace->sched_spans);
	vec_free(&trace->cpu_groups);
	vec_free(&trace->losses);
	vec_free(&trace->damage);
	vec_free(&trace->misread_futexes);
	vec_free(&trace->blocks);
	vec_free(&trace->detail_blocks);
	vec_free(&trace->handoff_blocks);
	vec_free(&trace->interval_blocks);
	*trace = (struct trace){ 0 };
}

static void warn_of_damage(const struct trace *trace, const struct notifier *notifier)
{
	static const char *const contents[] = {
		[0] = "a header",
		[CHUNK_MACHINE] = "the machine",
		[CHUNK_THREADS] = "threads",
		[CHUNK_SLICES] = "slices",
		[CHUNK_LOSSES] = "losses",
		[CHUNK_END] = "the end",
		[CHUNK_LOCATIONS] = "code locations",
		[CHUNK_STACKS] = "stacks",
		[CHUNK_TALLIES] = "tallies",
		[CHUNK_HANDOFFS] = "hand-offs",
		[CHUNK_CPU_GROUPS] = "cgroups",
		[CHUNK_INTERVALS] = "untraced threads' slices",
	};

	vec_each(damage, &trace->damage)
		notify(notifier, NOTICE_WARNING,
		       "%s is incomplete: skipped 1 damaged block at byte %" PRId64 " (%s)",
		       trace->name, damage->offset, contents[damage->kind]);
}

void trace_warn(const struct trace *trace, const struct notifier *notifier)
{
	if (trace->lost)
		notify(notifier, NOTICE_WARNING, "%s: %" PRIu64 " records were lost while tracing",
		       trace->name, trace->lost);
	if (trace->damage.len)
		warn_of_damage(trace, notifier);
	else if (!trace->complete)
		notify(notifier, NOTICE_WARNING, "%s is incomplete: it was cut short after %s",
		       trace->name, text_duration(trace->duration_ns).text);
}
