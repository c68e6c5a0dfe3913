// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/probes.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <kprobe.skel.h>
#include <tracepoint.skel.h>

#include "tracer/record/attach.h"
#include "tracer/record/cgroup.h"
#include "tracer/record/diagnose.h"

/* In slots. The CPUs share the budget, within these bounds for each. */
enum {
	RING_BUDGET = 1 << 18,
	RING_MOST = 1 << 17,
	RING_LEAST = 1 << 12,
};

enum {
	LOCK_RING_BYTES = 64 << 10 /* for each CPU: a watch, and the samples of a quarter second */
};

struct mapping {
	void *address;
	size_t size;
};

struct probes {
	enum backend backend;
	struct extras extras;
	struct bpf_object *object;
	link_vec links, scheduler_links;
	uint64_t missed_by_detached;
	const struct bpf_link *sweep;
	VEC(struct mapping) mappings;
	struct shared_memory memory;
	int64_t clock_offset_ns;
};

const char *backend_name(enum backend backend)
{
	static const char *const names[] = { "auto", "tracepoint", "kprobe" };

	return names[backend];
}

static struct bpf_map *find_map(const struct probes *probes, const char *name)
{
	return bpf_object__find_map_by_name(probes->object, name);
}

static int program_fd(const struct probes *probes, const char *name)
{
	return bpf_program__fd(bpf_object__find_program_by_name(probes->object, name));
}

static uint32_t ring_slots_for(uint32_t cpu_count)
{
	uint32_t slots = RING_MOST;

	while (slots > RING_LEAST && slots * cpu_count > RING_BUDGET)
		slots /= 2;
	return slots;
}

static struct error *choose_settings(const struct target *target, const struct extras *extras,
				     uint32_t cpu_count, struct settings *settings)
{
	uint32_t captured = extras->captured;
	struct cgroup_id cgroup_id = { 0 };

	if (target->kind == TARGET_CGROUP)
		TRY(cgroup_find_id(target->cgroup, &cgroup_id));
	*settings = (struct settings){
		.cgroup_id = cgroup_id.number,
		.cgroup_hierarchy = cgroup_id.hierarchy,
		.target = target->kind,
		.ring_slots = ring_slots_for(cpu_count),
		/* Every CPU may be past the check at once. */
		.max_threads = TRACE_MAX_THREADS - cpu_count,
		.children = target->children || target->kind == TARGET_COMMAND,
		.syscalls = captured & CAPTURE_SYSCALLS,
		.stacks = captured & NEEDS_STACKS,
		.block_stacks = captured & CAPTURE_STACKS,
		.memory = captured & CAPTURE_MEMORY,
		.budgeted = extras->budget > 0,
	};
	return NULL;
}

static struct error *load(struct probes *probes, const struct settings *settings, size_t id_count)
{
	uint32_t cpus = probes->memory.cpu_count;
	size_t size;
	const void *image = probes->backend == BACKEND_KPROBE ? kprobe_bpf__elf_bytes(&size)
							      : tracepoint_bpf__elf_bytes(&size);

	probes->object = open_bpf_object(image, size);
	if (!probes->object)
		return diagnose_load_failure(backend_name(probes->backend), errno);
	bpf_map__set_max_entries(find_map(probes, "lock_events"), cpus * LOCK_RING_BYTES);
	leave_out_unused(probes->object, probes->extras.captured);
	bpf_program__set_autoload(bpf_object__find_program_by_name(probes->object, "on_signal"),
				  probes->extras.on_signal);
	bpf_program__set_autoload(bpf_object__find_program_by_name(probes->object, "on_exit"),
				  settings->budgeted);
	if (bpf_map__set_initial_value(find_map(probes, ".rodata.settings"), settings,
				       sizeof(*settings)) ||
	    bpf_map__set_max_entries(find_map(probes, "cpus"), cpus) ||
	    bpf_map__set_max_entries(find_map(probes, "slices"), cpus * settings->ring_slots) ||
	    bpf_map__set_max_entries(find_map(probes, "intervals"), cpus * INTERVAL_SLOTS) ||
	    bpf_map__set_max_entries(find_map(probes, "target_ids"), MAX(id_count, 1)) ||
	    bpf_object__load(probes->object))
		return diagnose_load_failure(backend_name(probes->backend), errno);
	return NULL;
}

void *probes_map_array(struct probes *probes, const char *name, int protection)
{
	const struct bpf_map *map = find_map(probes, name);
	size_t size = (size_t)bpf_map__value_size(map) * bpf_map__max_entries(map);
	void *address = mmap(NULL, size, protection, MAP_SHARED, bpf_map__fd(map), 0);

	if (address == MAP_FAILED)
		return NULL;
	vec_push(&probes->mappings, (struct mapping){ address, size });
	return address;
}

static struct error *share_memory(struct probes *probes)
{
	struct shared_memory *memory = &probes->memory;

	memory->globals = probes_map_array(probes, ".bss", PROT_READ | PROT_WRITE);
	memory->cpus = probes_map_array(probes, "cpus", PROT_READ | PROT_WRITE);
	memory->slots = probes_map_array(probes, "slices", PROT_READ);
	memory->intervals = probes_map_array(probes, "intervals", PROT_READ);
	memory->descriptions_fd = bpf_map__fd(find_map(probes, "descriptions"));
	if (!memory->globals || !memory->cpus || !memory->slots || !memory->intervals)
		return error_os(errno, "cannot map the trace buffers");
	return NULL;
}

static struct error *begin(struct probes *probes)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);

	if (bpf_prog_test_run_opts(program_fd(probes, "begin"), &options))
		return diagnose_load_failure(backend_name(probes->backend), errno);
	/* Read afterwards, so that probes_now_ns() is never ahead of the programs. */
	probes->clock_offset_ns = (int64_t)probes->memory.globals->origin_ns - monotonic_ns();
	return NULL;
}

struct error *probes_attach_scheduler(struct probes *probes)
{
	struct bpf_object *object = probes->object;
	link_vec *links = &probes->scheduler_links;

	TRY(attach_interrupts(object, links));
	if (probes->backend == BACKEND_KPROBE) {
		TRY(attach_kprobes(object, links));
	} else {
		TRY(attach_program(object, "on_switch", links));
		TRY(attach_program(object, "on_wakeup", links));
	}
	return attach_program(object, "on_migration", links);
}

static uint64_t missed_by_links(const struct probes *probes)
{
	uint64_t missed = probes->missed_by_detached;

	vec_each(link, &probes->scheduler_links)
		missed += link_missed(*link);
	return missed;
}

void probes_detach_scheduler(struct probes *probes)
{
	probes->missed_by_detached = missed_by_links(probes);
	detach_all(&probes->scheduler_links);
}

/* Births come last: no thread may be enrolled before its switches can be seen. */
static struct error *attach(struct probes *probes, const struct target *target)
{
	struct bpf_object *object = probes->object;
	link_vec *links = &probes->links;

	TRY(probes_attach_scheduler(probes));
	TRY(attach_program(object, "sweep", links));
	probes->sweep = *vec_last(links);
	TRY(begin(probes));
	if (probes->extras.on_signal)
		TRY(attach_program(object, "on_signal", links));
	if (probes->extras.budget > 0)
		TRY(attach_program(object, "on_exit", links));
	if (target->kind == TARGET_CGROUP)
		TRY(attach_tracepoint(object, "on_cgroup_move", "cgroup_attach_task", links));
	TRY(attach_program(object, "on_exec", links));
	return attach_program(object, "on_birth", links);
}

static struct error *set_up(struct probes *probes, const struct target *target)
{
	int cpu_count = libbpf_num_possible_cpus();
	struct settings settings;

	if (cpu_count < 0)
		return error_new("cannot count the CPUs (%s); mount /sys", strerror(-cpu_count));
	TRY(choose_settings(target, &probes->extras, cpu_count, &settings));
	probes->memory.cpu_count = cpu_count;
	probes->memory.ring_slots = settings.ring_slots;
	TRY(load(probes, &settings, target->ids.len));
	TRY(share_memory(probes));
	vec_each(id, &target->ids)
		TRY(probes_add_target_id(probes, *id));
	return attach(probes, target);
}

static struct error *open_exactly(enum backend backend, const struct target *target,
				  struct extras extras, struct probes **probes)
{
	struct error *error;

	*probes = NEW(struct probes, 1);
	(*probes)->backend = backend;
	(*probes)->extras = extras;
	error = set_up(*probes, target);
	if (error) {
		probes_close(*probes);
		*probes = NULL;
	}
	return error;
}

/* A trace without hand-offs and locks is better than none. */
static struct error *open_backend(enum backend backend, const struct target *target,
				  struct extras extras, struct probes **probes)
{
	struct error *error = open_exactly(backend, target, extras, probes);

	if (!error || !(extras.captured & CAPTURE_USUAL))
		return error;
	error_free(error);
	extras.captured &= ~CAPTURE_USUAL;
	return open_exactly(backend, target, extras, probes);
}

struct error *probes_open(enum backend backend, const struct target *target, struct extras extras,
			  struct probes **probes)
{
	struct error *error;

	*probes = NULL;
	TRY(diagnose_prerequisites());
	if (backend != BACKEND_AUTO)
		return open_backend(backend, target, extras, probes);
	error = open_backend(BACKEND_TRACEPOINT, target, extras, probes);
	if (error)
		error_free(open_backend(BACKEND_KPROBE, target, extras, probes));
	if (!*probes)
		return error;
	error_free(error);
	return NULL;
}

void probes_close(struct probes *probes)
{
	if (!probes)
		return;
	detach_all(&probes->scheduler_links);
	detach_all(&probes->links);
	vec_each(mapping, &probes->mappings)
		munmap(mapping->address, mapping->size);
	bpf_object__close(probes->object);

	vec_free(&probes->mappings);
	free(probes);
}

struct bpf_object *probes_object(const struct probes *probes)
{
	return probes->object;
}

enum backend probes_backend(const struct probes *probes)
{
	return probes->backend;
}

uint32_t probes_loaded(const struct probes *probes)
{
	return probes->extras.captured;
}

const struct shared_memory *probes_memory(const struct probes *probes)
{
	return &probes->memory;
}

int64_t probes_now_ns(const struct probes *probes)
{
	return monotonic_ns() + probes->clock_offset_ns;
}

struct error *probes_add_target_id(struct probes *probes, uint32_t id)
{
	uint8_t present = 1;

	if (bpf_map_update_elem(bpf_map__fd(find_map(probes, "target_ids")), &id, &present,
				BPF_ANY))
		return error_os(errno, "cannot pass id %u to the kernel", id);
	return NULL;
}

static void keep_waiting(void *waiting, const void *event)
{
	vec_push((slice_event_vec *)waiting, *(const struct slice_event *)event);
}

struct error *probes_sweep(struct probes *probes, enum sweep_mode mode, slice_event_vec *waiting)
{
	volatile struct globals *globals = probes->memory.globals;

	globals->sweep_mode = mode;
	globals->sweep_alive = 0;
	globals->sweep_deferred = 0;
	return run_iterator(probes->sweep, sizeof(struct slice_event), keep_waiting, waiting);
}

void probes_cut_slices(struct probes *probes)
{
	int fd = program_fd(probes, "cut_slice");

	for (uint32_t cpu = 0; cpu < probes->memory.cpu_count; cpu++) {
		LIBBPF_OPTS(bpf_test_run_opts, options, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

		/* It fails on a CPU that is offline, where there is nothing to cut. */
		bpf_prog_test_run_opts(fd, &options);
	}
}

uint64_t probes_missed(const struct probes *probes)
{
	static const char *const programs[] = { "on_switch", "on_wakeup", "on_birth", "on_exec" };
	uint64_t missed = missed_by_links(probes);

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		missed += program_missed(probes->object, programs[i]);
	return missed;
}

/*
 * A program cannot time its own entry, or the look-up of its threads' state. `wlsynth bench` shows
 * those to take nearly twice as long as the timed part.
 */
int64_t probes_cost_ns(const struct probes *probes)
{
	int64_t timed_ns = 0;

	for (uint32_t cpu = 0; cpu < probes->memory.cpu_count; cpu++)
		timed_ns += probes->memory.cpus[cpu].timed_ns;
	return timed_ns * TIMING_INTERVAL * 3;
}
