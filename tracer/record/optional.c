// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/optional.h"

#include <bpf/libbpf.h>
#include <unistd.h>

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void leave_out(struct bpf_object *object, const char *const *programs,
		      const char *const *maps)
{
	for (; *programs; programs++)
		bpf_program__set_autoload(bpf_object__find_program_by_name(object, *programs),
					  false);
	for (; *maps; maps++) {
		struct bpf_map *map = bpf_object__find_map_by_name(object, *maps);
		bool is_ring = bpf_map__type(map) == BPF_MAP_TYPE_RINGBUF;

		bpf_map__set_max_entries(map, is_ring ? getpagesize() : 1);
	}
}

void leave_out_unused(struct bpf_object *object, uint32_t captured)
{
	if (!(captured & NEEDS_STACKS))
		leave_out(object,
			  NAMES("on_block", "on_mapping", "install_rule", "list_open_blocks"),
			  NAMES("stack_samples", "stack_tokens", "unwind_rules", "code_epochs"));
	if (!(captured & CAPTURE_HANDOFFS))
		leave_out(object, NAMES("on_transfer"), NAMES("transfers"));
	if (!(captured & CAPTURE_LOCKS))
		leave_out(object, NAMES("on_sample", "on_watch_sample", "on_write"),
			  NAMES("lock_events"));
	if (!(captured & CAPTURE_SYSCALLS))
		leave_out(
			object,
			NAMES("send_syscalls", "leave_syscall", "enter_syscall", "sweep_syscalls"),
			NAMES("syscall_batches"));
	if (!(captured & CAPTURE_MEMORY))
		leave_out(object,
			  NAMES("heap_enter", "heap_return", "new_enter", "new_return", "heap_exec",
				"heap_exit", "mapping_enter", "mapping_return", "slab_alloc",
				"slab_free", "slab_kmalloc"),
			  NAMES("heap_events", "slab_counters", "slab_uses", "slab_objects"));
}
