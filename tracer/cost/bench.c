// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/cost/bench.h"

#include <empty.skel.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>

#include "core/statistics.h"
#include "tracer/cost/worker.h"
#include "tracer/record/attach.h"
#include "tracer/record/diagnose.h"
#include "tracer/record/probes.h"
#include "tracer/record/procfs.h"
#include "tracer/tracer.h"

enum attachment {
	ATTACH_NOTHING,
	ATTACH_EMPTY,
	ATTACH_TRACER,
	ATTACH_TRACER_ELSEWHERE, /* tracing another thread */
};

struct setup {
	const char *name;
	enum attachment attachment;
	enum backend backend;
};

enum {
	MOST_SETUPS = 8,
	TRIAL_COUNT = 1000
};

struct experiment {
	const char *name;
	uint64_t count; /* 0: as many as take TARGET_NS */
	size_t runs; /* in each repeat: many short ones tell a small difference from the machine's
			drift */
	struct setup setups[MOST_SETUPS]; /* the first is the baseline */
};

struct samples {
	VEC(double) times_ns, extras_ns;
};

static const double TARGET_NS = 25e6;

/* clang-format off */
#define NOTHING { "nothing", ATTACH_NOTHING, BACKEND_AUTO }
#define AT_A_CALL(empty) { NOTHING, { empty, ATTACH_EMPTY, BACKEND_AUTO }, { "wlsynth", ATTACH_TRACER, BACKEND_AUTO } }

static const struct experiment experiments[OPERATION_COUNT] = {
	[OPERATION_SWITCH] = { "context switch", 0, 5, {
		NOTHING,
		{ "empty tracepoints", ATTACH_EMPTY, BACKEND_TRACEPOINT },
		{ "wlsynth tracepoint", ATTACH_TRACER, BACKEND_TRACEPOINT },
		{ "wlsynth tracepoint, untraced thread", ATTACH_TRACER_ELSEWHERE, BACKEND_TRACEPOINT },
		{ "empty kprobes", ATTACH_EMPTY, BACKEND_KPROBE },
		{ "wlsynth kprobe", ATTACH_TRACER, BACKEND_KPROBE },
		{ "wlsynth kprobe, untraced thread", ATTACH_TRACER_ELSEWHERE, BACKEND_KPROBE },
	} },
	[OPERATION_SYSCALL] = { "system call", 0, 2, AT_A_CALL("empty tracepoint") },
	[OPERATION_USLEEP] = { "usleep(1000)", 1000, 1, AT_A_CALL("empty uprobe") },
	[OPERATION_CALL] = { "libc call", 50000, 1, AT_A_CALL("empty uprobe") },
};
/* clang-format on */

struct empty_probes {
	struct bpf_object *object;
	link_vec links;
};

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

/* The back end says which probes a context switch gets. empty_probes_deinit() is due either way. */
static struct error *empty_probes_init(struct empty_probes *probes, enum operation operation,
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

/* Empty BPF programs, attached where an operation will run into them. */
static void empty_probes_deinit(struct empty_probes *probes)
{
	vec_each(link, &probes->links)
		bpf_link__destroy(*link);
	vec_free(&probes->links);
	bpf_object__close(probes->object);
}

/* The tracer asks for its output once it has attached, which is the moment to begin. */
static struct error *release_worker(void *context, int *fd)
{
	*fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	if (*fd < 0)
		return error_os(errno, "cannot open /dev/null");
	worker_release(context);
	return NULL;
}

/* Without hand-offs: a run is so short that all of it would lie in their first sample. */
static struct error *trace_worker(struct worker *worker, const struct setup *setup)
{
	uint32_t id = worker->pid;
	struct tracer_options options = {
		.target = { .kind = setup->attachment == ATTACH_TRACER ? TARGET_PROCESSES
								       : TARGET_THREADS,
			    .ids = { &id, 1, 1 } },
		.backend = setup->backend,
		.open_output = release_worker,
		.output_context = worker,
		.output_name = "/dev/null",
	};

	return tracer_record(&options, &(struct tracer_result){ 0 });
}

static struct error *time_once(enum operation operation, uint64_t count, const struct setup *setup,
			       double *operation_ns)
{
	CLEANUP(worker_deinit) struct worker worker = { .socket = -1 };
	CLEANUP(empty_probes_deinit) struct empty_probes empty = { 0 };
	int64_t total_ns = 0;

	TRY(worker_start(&worker, operation, count));
	if (setup->attachment == ATTACH_EMPTY)
		TRY(empty_probes_init(&empty, operation, setup->backend, worker.pid));
	if (setup->attachment >= ATTACH_TRACER)
		TRY(trace_worker(&worker, setup));
	else
		worker_release(&worker);
	TRY(worker_result(&worker, &total_ns));
	*operation_ns = (double)total_ns / count;
	return NULL;
}

static void sum_up(struct bench_line *line, struct samples *samples)
{
	struct statistics times = statistics_of(samples->times_ns.at, samples->times_ns.len);

	line->operation_ns = times.median;
	line->total_ns = times.median * line->count;
	line->spread_ns = times.deviation;
	line->extra_ns = statistics_of(samples->extras_ns.at, samples->extras_ns.len).median;
	vec_free(&samples->times_ns);
	vec_free(&samples->extras_ns);
}

/* A machine's speed drifts, so each setup is held against the baseline just before and after it. */
static struct error *run_round(enum operation operation, struct bench_line *lines,
			       struct samples *samples)
{
	const struct setup *setups = experiments[operation].setups;
	double before_ns = 0, probed_ns = 0, after_ns = 0;

	TRY(time_once(operation, lines->count, setups, &before_ns));
	for (size_t i = 1; setups[i].name; i++) {
		lines[i].unavailable =
			lines[i].unavailable
				?: time_once(operation, lines->count, &setups[i], &probed_ns);
		if (lines[i].unavailable)
			continue;
		TRY(time_once(operation, lines->count, setups, &after_ns));
		vec_push(&samples[i].times_ns, probed_ns);
		vec_push(&samples[i].extras_ns, probed_ns - (before_ns + after_ns) / 2);
		vec_push(&samples->times_ns, before_ns);
		before_ns = after_ns;
	}
	vec_push(&samples->times_ns, before_ns);
	return NULL;
}

static struct error *run_experiment(enum operation operation, size_t repeats,
				    const struct notifier *notifier, bench_line_vec *lines)
{
	const struct experiment *experiment = &experiments[operation];
	struct samples samples[MOST_SETUPS] = { 0 };
	size_t first = lines->len, rounds = repeats * experiment->runs;
	uint64_t count = experiment->count;
	struct error *error = NULL;

	if (!count) {
		double operation_ns = 0;

		TRY(time_once(operation, TRIAL_COUNT, experiment->setups, &operation_ns));
		count = TRIAL_COUNT *
			(uint64_t)ceil(TARGET_NS / TRIAL_COUNT / fmax(operation_ns, 1));
	}
	for (const struct setup *setup = experiment->setups; setup->name; setup++)
		vec_push(lines,
			 { .operation = experiment->name, .probe = setup->name, .count = count });
	for (size_t round = 0; round < rounds && !error; round++) {
		notify(notifier, NOTICE_PROGRESS, "timing a %s: %zu of %zu", experiment->name,
		       round + 1, rounds);
		error = run_round(operation, &lines->at[first], samples);
	}
	for (size_t i = first; i < lines->len; i++)
		sum_up(&lines->at[i], &samples[i - first]);
	return error;
}

struct error *bench_run(size_t repeats, const struct notifier *notifier, bench_line_vec *lines)
{
	TRY(diagnose_prerequisites());
	for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
		TRY(run_experiment(operation, repeats, notifier, lines));
	notify(notifier, NOTICE_PROGRESS, "%s", "");
	return NULL;
}

void bench_lines_deinit(bench_line_vec *lines)
{
	vec_each(line, lines)
		error_free(line->unavailable);
	vec_free(lines);
}
