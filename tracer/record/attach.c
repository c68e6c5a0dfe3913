// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/attach.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "core/file.h"
#include "tracer/record/diagnose.h"

static int print_libbpf_log(enum libbpf_print_level level, const char *format, va_list arguments)
{
	return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, arguments);
}

struct bpf_object *open_bpf_object(const void *image, size_t size)
{
	/* Naming the BTF keeps libbpf from searching the modules', which needs CAP_SYS_ADMIN. */
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "wlsynth",
		    .btf_custom_path = KERNEL_BTF_PATH);

	libbpf_set_print(getenv("WLSYNTH_DEBUG") ? print_libbpf_log : NULL);
	return bpf_object__open_mem(image, size, &options);
}

static bool keep(struct bpf_link *link, link_vec *links)
{
	if (link)
		vec_push(links, link);
	return link;
}

static struct error *refusal(const char *place)
{
	return error_new("cannot attach to %s (%s); the kernel needs CONFIG_BPF_EVENTS=y", place,
			 strerror(errno));
}

struct error *attach_program(struct bpf_object *object, const char *program, link_vec *links)
{
	const struct bpf_program *found = bpf_object__find_program_by_name(object, program);

	if (!keep(bpf_program__attach(found), links))
		return refusal(bpf_program__section_name(found));
	return NULL;
}

static bool try_tracepoint(struct bpf_object *object, const char *program, const char *tracepoint,
			   link_vec *links)
{
	return keep(bpf_program__attach_raw_tracepoint(
			    bpf_object__find_program_by_name(object, program), tracepoint),
		    links);
}

struct error *attach_tracepoint(struct bpf_object *object, const char *program,
				const char *tracepoint, link_vec *links)
{
	return try_tracepoint(object, program, tracepoint, links) ? NULL : refusal(tracepoint);
}

struct error *attach_interrupts(struct bpf_object *object, link_vec *links)
{
	static const struct {
		const char *tracepoints, *programs;
		bool optional; /* only some architectures have it */
	} pairs[] = {
		{ "irq_handler", "hardirq", false },
		{ "softirq", "softirq", false },
		{ "hrtimer_expire", "hrtimer", false },
		{ "timer_expire", "timer", false },
		{ "call_function_single", "hardirq", true },
		{ "call_function", "hardirq", true },
		{ "irq_work", "hardirq", true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		AUTO_FREE char *entry = must_printf("%s_entry", pairs[i].tracepoints);
		AUTO_FREE char *end = must_printf("%s_exit", pairs[i].tracepoints);
		AUTO_FREE char *enter = must_printf("enter_%s", pairs[i].programs);
		AUTO_FREE char *leave = must_printf("leave_%s", pairs[i].programs);

		/* The exit first, so that no entry is seen without it. */
		if (try_tracepoint(object, leave, end, links))
			TRY(attach_tracepoint(object, enter, entry, links));
		else if (!pairs[i].optional)
			return refusal(end);
	}
	return attach_tracepoint(object, "raise_softirq", "softirq_raise", links);
}

/* Compilers add suffixes such as ".isra.0". Those with ".cold" or ".part" are not entries. */
static bool is_entry_of(const char *symbol, const char *function)
{
	size_t length = strlen(function);

	return strncmp(symbol, function, length) == 0 &&
	       (!symbol[length] || symbol[length] == '.') && !strstr(symbol, ".cold") &&
	       !strstr(symbol, ".part");
}

struct kprobe {
	const char *function, *program;
	bool attached;
};

static void close_file(FILE **file)
{
	if (*file)
		fclose(*file);
}

static struct error *attach_kprobe(struct bpf_object *object, struct kprobe *kprobe,
				   const char *symbol, link_vec *links)
{
	const struct bpf_program *program =
		bpf_object__find_program_by_name(object, kprobe->program);

	kprobe->attached = keep(bpf_program__attach_kprobe(program, false, symbol), links);
	if (!kprobe->attached)
		return error_coded(ERROR_NO_KPROBES,
				   "cannot put a kprobe on %s (%s), which takes root", symbol,
				   strerror(errno));
	return NULL;
}

struct error *attach_kprobes(struct bpf_object *object, link_vec *links)
{
	struct kprobe kprobes[] = {
		{ .function = "finish_task_switch", .program = "on_switch" },
		{ .function = "try_to_wake_up", .program = "on_wakeup" },
		{ .function = "do_futex", .program = "on_futex" },
	};
	CLEANUP(close_file) FILE *symbols = fopen("/proc/kallsyms", "re");
	char symbol[512];

	if (access("/sys/bus/event_source/devices/kprobe", F_OK) < 0)
		return error_coded(ERROR_NO_KPROBES,
				   "the kernel has no kprobes (CONFIG_KPROBE_EVENTS)");
	while (symbols && fscanf(symbols, "%*s %*s %511s%*[^\n]", symbol) == 1) {
		for (size_t i = 0; i < ARRAY_SIZE(kprobes); i++) {
			if (is_entry_of(symbol, kprobes[i].function))
				TRY(attach_kprobe(object, &kprobes[i], symbol, links));
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(kprobes); i++) {
		if (!kprobes[i].attached)
			return error_coded(ERROR_NO_KPROBES, "/proc/kallsyms does not list %s",
					   kprobes[i].function);
	}
	return NULL;
}

void detach_all(link_vec *links)
{
	vec_each(link, links)
		bpf_link__destroy(*link);
	vec_free(links);
}

struct error *run_iterator(const struct bpf_link *link, size_t size, record_visitor *visit,
			   void *context)
{
	CLEANUP(close_fd) int fd = bpf_iter_create(bpf_link__fd(link));
	AUTO_FREE void *record = must_calloc(1, size);
	ssize_t got;

	if (fd < 0)
		return error_os(errno, "cannot list the threads");
	while ((got = read(fd, record, size)) != 0) {
		if (got < 0 && errno != EAGAIN && errno != EINTR)
			return error_os(errno, "cannot list the threads");
		if (got == (ssize_t)size && visit)
			visit(context, record);
	}
	return NULL;
}

uint64_t program_missed(const struct bpf_object *object, const char *program)
{
	int fd = bpf_program__fd(bpf_object__find_program_by_name(object, program));
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);

	return bpf_obj_get_info_by_fd(fd, &info, &size) ? 0 : info.recursion_misses;
}

uint64_t link_missed(const struct bpf_link *link)
{
	enum {
		PERF_EVENT_KPROBE = 3
	};
	/* The kprobe form of struct bpf_link_info, which older headers lack. */
	struct {
		uint32_t link_type, id, program_id, padding;
		uint32_t event_type, more_padding;
		uint64_t name;
		uint32_t name_size, offset;
		uint64_t address, missed;
	} info = { 0 };
	uint32_t size = sizeof(info);

	if (bpf_obj_get_info_by_fd(bpf_link__fd(link), &info, &size) < 0 ||
	    info.link_type != BPF_LINK_TYPE_PERF_EVENT || info.event_type != PERF_EVENT_KPROBE)
		return 0;
	return info.missed;
}
