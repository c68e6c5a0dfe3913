// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/cost/empty.h"

#include <errno.h>

#include <empty.skel.h>

#include "tracer/record/diagnose.h"
#include "tracer/record/procfs.h"

/* A worker is a fork, so its functions are where this process has them. */
static struct error *attach_uprobe(struct empty_probes *probes, const void *function, pid_t worker)
{
	CLEANUP(map_entries_free) map_entry_vec entries = { 0 };
	uintptr_t address = (uintptr_t)function;

	procfs_read_own_code(&entries);
	vec_each(entry, &entries) {
		struct bpf_link *link;

		if (address < entry->start || address >= entry->end)
			continue;
		link = bpf_program__attach_uprobe(
			bpf_object__find_program_by_name(probes->object, "at_call"), false, worker,
			entry->path, address - entry->start + entry->file_offset);
		if (!link)
			return error_new(
				"cannot attach a uprobe (%s); it needs root and CONFIG_UPROBE_EVENTS=y",
				strerror(errno));
		vec_push(&probes->links, link);
		return NULL;
	}
	return error_new("cannot find libc in /proc/self/maps; mount /proc");
}

struct error *empty_probes_init(struct empty_probes *probes, enum operation operation,
				enum backend backend, pid_t worker)
{
	bool at_switch = operation == OPERATION_SWITCH;
	const char *section = at_switch ? (backend == BACKEND_KPROBE ? "kprobe" : "tp_btf")
			      : operation == OPERATION_SYSCALL ? "raw_tp"
							       : "uprobe";
	struct bpf_program *program;
	size_t size;
	const void *image = empty_bpf__elf_bytes(&size);

	*probes = (struct empty_probes){ .object = open_bpf_object(image, size) };
	if (!probes->object)
		return diagnose_load_failure(section, errno);
	bpf_object__for_each_program(program, probes->object)
		bpf_program__set_autoload(program, strncmp(bpf_program__section_name(program),
							   section, strlen(section)) == 0);
	if (bpf_object__load(probes->object))
		return diagnose_load_failure(section, errno);
	if (operation_function(operation))
		return attach_uprobe(probes, operation_function(operation), worker);
	if (!at_switch)
		return attach_program(probes->object, "at_syscall", &probes->links);
	if (backend == BACKEND_KPROBE)
		return attach_kprobes(probes->object, &probes->links);
	TRY(attach_program(probes->object, "at_switch", &probes->links));
	return attach_program(probes->object, "at_waking", &probes->links);
}

void empty_probes_deinit(struct empty_probes *probes)
{
	vec_each(link, &probes->links)
		bpf_link__destroy(*link);
	vec_free(&probes->links);
	bpf_object__close(probes->object);
}
