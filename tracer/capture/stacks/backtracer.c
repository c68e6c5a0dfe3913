// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/backtracer.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include "bpf/unwind.h"
#include "core/file.h"
#include "tracer/capture/stacks/mapping_events.h"
#include "tracer/capture/worker_thread.h"

#define PRUNE_PERIOD_NS (2 * NS_PER_S)

_Static_assert((int)WALK_MAX_DEPTH == STACK_MAX_DEPTH, "the kernel's walks fit a trace");

struct backtracer {
	const struct probes *probes;
	binary_vec *binaries;
	struct catalog *catalog;
	struct worker_thread thread;
	struct ring_buffer *samples;
	event_ring_vec events;
	struct mappings mappings;
	int install_fd, stop_fd;
	bool stopping;
};

struct stack_memory {
	const struct stack_sample *sample;
	size_t copy_size;
	bool read_late; /* from the process, which may have moved on */
};

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static inline bool read_stack_word(void *memory, __u64 address, __u64 *word)
{
	struct stack_memory *stack = memory;
	uint64_t offset = address - stack->sample->copy_base;
	struct iovec ours = { word, sizeof(*word) }, theirs = { (void *)address, sizeof(*word) };

	if (offset < stack->copy_size && offset + sizeof(*word) <= stack->copy_size) {
		memcpy(word, stack->sample->copy + offset, sizeof(*word));
		return true;
	}
	/* A register that has been popped already, or a frame pointer that was none. */
	if (address < stack->sample->rest.sp)
		return false;
	stack->read_late = true;
	return process_vm_readv(stack->sample->tid, &ours, 1, &theirs, 1, 0) == sizeof(*word);
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* The file's last two fields are the stack pointer and the program counter of a blocked thread. */
static bool is_still_there(const struct stack_sample *sample)
{
	AUTO_FREE char *path = must_printf("/proc/%u/syscall", sample->tid);
	AUTO_FREE char *field = must_printf(" 0x%" PRIx64, (uint64_t)sample->entry_sp);
	AUTO_FREE char *text = file_read_text(path);
	char *last = text ? strrchr(text, ' ') : NULL;

	if (!last)
		return false;
	*last = '\0';
	return strcmp(strrchr(text, ' ') ?: "", field) == 0;
}

/* False for a return address outside all code, which comes of a wrong guess at a frame pointer. */
static bool append(struct backtracer *backtracer, const struct stack_sample *sample,
		   uint64_t address, struct backtrace *backtrace, struct binary **binary)
{
	struct code_mapping *mapping = mappings_find(&backtracer->mappings, sample, address);

	*binary = mapping ? binaries_find(backtracer->binaries, mapping, sample->tgid, sample->tid)
			  : NULL;
	if (mapping)
		address = binary_address(*binary, address - mapping->start + mapping->file_offset);
	if (mapping || !backtrace->depth)
		backtrace->at[backtrace->depth++] = (struct code_address){ *binary, address };
	return mapping;
}

static void install_rule(const struct backtracer *backtracer, union rule_entry entry)
{
	LIBBPF_OPTS(bpf_test_run_opts, options, .ctx_in = &entry, .ctx_size_in = sizeof(entry));

	bpf_prog_test_run_opts(backtracer->install_fd, &options);
}

static void walk_on(struct backtracer *backtracer, struct stack_memory *stack,
		    struct backtrace *backtrace)
{
	const struct stack_sample *sample = stack->sample;
	struct unwinder frame = sample->rest;
	size_t sure_depth = backtrace->depth;
	struct unwind_rule rule;
	/* Installing rules is most of the work, so a backlog of short-lived processes clears
	 * quickly. */
	bool alive = process_exists(sample->tgid);

	do {
		struct rule_key key = { sample->image, frame.address };
		struct binary *binary;

		rule = (struct unwind_rule){ 0 };
		if (append(backtracer, sample, frame.address, backtrace, &binary))
			rule = cfi_rule(&binary->cfi, backtrace->at[backtrace->depth - 1].offset);
		if (alive)
			install_rule(backtracer, (union rule_entry){ .key = key, .rule = rule });
		if (!stack->read_late)
			sure_depth = backtrace->depth;
	} while (backtrace->depth < STACK_MAX_DEPTH &&
		 unwind_step(&frame, &rule, read_stack_word, stack));
	if (backtrace->depth > sure_depth && !is_still_there(sample))
		backtrace->depth = sure_depth;
}

static int on_sample(void *context, void *data, size_t size)
{
	struct backtracer *backtracer = context;
	const struct stack_sample *sample = data;
	struct stack_memory stack = { sample, size - sizeof(*sample), false };
	struct backtrace backtrace = { .depth = 0 };
	struct binary *binary;
	bool going = true;

	mapping_events_drain(&backtracer->events, &backtracer->mappings);
	for (size_t i = 0; going && i < MIN(sample->depth, WALK_MAX_DEPTH); i++)
		going = append(backtracer, sample, sample->addresses[i], &backtrace, &binary);
	if (going && !sample->complete && backtrace.depth < STACK_MAX_DEPTH)
		walk_on(backtracer, &stack, &backtrace);
	catalog_add(backtracer->catalog, sample, &backtrace);
	return __atomic_load_n(&backtracer->stopping, __ATOMIC_RELAXED) ? -ECANCELED : 0;
}

static void *run(void *context)
{
	struct backtracer *backtracer = context;
	AUTO_VEC VEC(struct pollfd) waits = { 0 };
	int64_t pruned_ns = probes_now_ns(backtracer->probes);

	vec_push(&waits, (struct pollfd){ backtracer->stop_fd, POLLIN, 0 });
	vec_push(&waits, (struct pollfd){ ring_buffer__epoll_fd(backtracer->samples), POLLIN, 0 });
	vec_each(ring, &backtracer->events)
		vec_push(&waits, (struct pollfd){ ring->fd, POLLIN, 0 });
	while (!__atomic_load_n(&backtracer->stopping, __ATOMIC_RELAXED)) {
		int64_t now_ns;

		poll(waits.at, waits.len, PRUNE_PERIOD_NS / NS_PER_MS);
		now_ns = probes_now_ns(backtracer->probes);
		mapping_events_drain(&backtracer->events, &backtracer->mappings);
		ring_buffer__consume(backtracer->samples);
		if (now_ns - pruned_ns >= PRUNE_PERIOD_NS) {
			mappings_prune(&backtracer->mappings, pruned_ns);
			pruned_ns = now_ns;
		}
	}
	return NULL;
}

struct error *backtracer_new(const struct capture_context *context, binary_vec *binaries,
			     struct catalog *catalog, struct backtracer **backtracer)
{
	struct backtracer *new = *backtracer = NEW(struct backtracer, 1);
	struct bpf_object *object = probes_object(context->probes);

	new->probes = context->probes;
	new->binaries = binaries;
	new->catalog = catalog;
	new->install_fd = bpf_program__fd(bpf_object__find_program_by_name(object, "install_rule"));
	new->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (new->stop_fd >= 0)
		new->samples =
			ring_buffer__new(bpf_object__find_map_fd_by_name(object, "stack_samples"),
					 on_sample, new, NULL);
	if (!new->samples)
		return error_os(errno, "cannot map the buffer for stacks");
	if (!mapping_events_init(&new->events, probes_memory(context->probes)->cpu_count))
		notify(context->notifier, NOTICE_WARNING,
		       "perf events are refused (%s), so short-lived processes may have no frames; run as root",
		       strerror(errno));
	vec_each(id, &context->target->ids)
		mappings_foresee(&new->mappings, *id);
	return worker_thread_start(&new->thread, run, new);
}

void backtracer_free(struct backtracer *backtracer)
{
	if (!backtracer)
		return;
	__atomic_store_n(&backtracer->stopping, true, __ATOMIC_RELAXED);
	eventfd_write(backtracer->stop_fd, 1);
	worker_thread_join(&backtracer->thread);
	ring_buffer__free(backtracer->samples);
	mapping_events_deinit(&backtracer->events);
	mappings_deinit(&backtracer->mappings);
	close_fd(&backtracer->stop_fd);
	free(backtracer);
}
