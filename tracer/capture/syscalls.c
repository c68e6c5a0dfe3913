// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/syscalls.h"

#include <errno.h>

#include "bpf/syscall_events.h"
#include "tracer/capture/syscall_names.h"
#include "tracer/record/attach.h"

/* In the order of attaching: no entry may be seen without its exit. */
static const char *const programs[] = { "send_syscalls", "leave_syscall", "enter_syscall",
					"sweep_syscalls", NULL };

struct syscalls {
	const struct capture_context *context;
	struct stacks *stacks;
	struct ring_buffer *batches;
	link_vec links;
	struct syscall_names names;
};

static struct span span_of(const struct syscalls *syscalls, uint64_t from_ns, uint64_t to_ns)
{
	int64_t origin_ns = syscalls->context->origin_ns;

	return (struct span){ (int64_t)from_ns - origin_ns, (int64_t)to_ns - origin_ns };
}

static void add_calls(struct syscalls *syscalls, struct tally tally, uint32_t number)
{
	syscall_name(&syscalls->names, number, tally.key.label);
	tallies_add(syscalls->context->tallies, &tally);
}

static void add_slot(struct syscalls *syscalls, const struct syscall_batch *batch,
		     const struct syscall_slot *slot)
{
	struct tally tally = {
		.key = { .kind = TALLY_SYSCALL, .thread = batch->thread },
		.span = span_of(syscalls, batch->from_ns, batch->to_ns),
		.amounts = { slot->count, slot->time_ns },
	};

	add_calls(syscalls, tally, slot->number);
	if (!(syscalls->context->captured & CAPTURE_STACKS))
		return;
	tally.key.kind = TALLY_SYSCALL_STACK;
	tally.key.stack = stacks_id(syscalls->stacks, slot->stack);
	tally.time_ns = 0;
	add_calls(syscalls, tally, slot->number);
}

static int on_batch(void *context, void *data, size_t size)
{
	struct syscalls *syscalls = context;
	const struct syscall_batch *batch = data;
	size_t used = (size - offsetof(struct syscall_batch, slots)) / sizeof(*batch->slots);
	struct tally long_call = {
		.key = { .kind = TALLY_SYSCALL, .thread = batch->thread },
		.span = span_of(syscalls, batch->to_ns, batch->to_ns + batch->long_call_ns),
		.amounts = { 0, batch->long_call_ns },
	};
	struct tally cpu = {
		.key = { .kind = TALLY_CPU, .thread = batch->thread },
		.span = span_of(syscalls, batch->cpu_from_ns, batch->cpu_to_ns),
		.amounts = { batch->user_ns, batch->kernel_ns },
	};

	for (size_t i = 0; i < used; i++)
		add_slot(syscalls, batch, &batch->slots[i]);
	if (batch->long_call_ns)
		add_calls(syscalls, long_call, batch->long_call);
	if (batch->user_ns || batch->kernel_ns)
		tallies_add(syscalls->context->tallies, &cpu);
	return 0;
}

struct error *syscalls_open(const struct capture_context *context, struct stacks *stacks,
			    struct syscalls **syscalls)
{
	struct bpf_object *object = probes_object(context->probes);
	struct syscalls *new = *syscalls = NEW(struct syscalls, 1);

	new->context = context;
	new->stacks = stacks;
	new->batches = ring_buffer__new(bpf_object__find_map_fd_by_name(object, "syscall_batches"),
					on_batch, new, NULL);
	if (!new->batches)
		return error_os(errno, "cannot map the buffer for system calls");
	for (const char *const *program = programs; *program; program++)
		TRY(attach_program(object, *program, &new->links));
	return NULL;
}

void syscalls_close(struct syscalls *syscalls)
{
	detach_all(&syscalls->links);
	ring_buffer__free(syscalls->batches);
	syscall_names_deinit(&syscalls->names);
	free(syscalls);
}

void syscalls_drain(struct syscalls *syscalls)
{
	ring_buffer__consume(syscalls->batches);
}

struct error *syscalls_finish(struct syscalls *syscalls)
{
	syscalls_drain(syscalls);
	TRY(run_iterator(*vec_last(&syscalls->links), 1, NULL, NULL));
	syscalls_drain(syscalls);
	return NULL;
}
