// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/cost/programs.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"

/* The kernel's limit on the functions of one program. */
enum {
	MOST_FUNCTIONS = 256
};

static bool read_info(int fd, struct bpf_prog_info *info)
{
	uint32_t size = sizeof(*info);

	return bpf_obj_get_info_by_fd(fd, info, &size) == 0;
}

static void add_program(struct program_list *list, uint32_t id, int fd)
{
	uint64_t starts[MOST_FUNCTIONS] = { 0 };
	uint32_t lengths[MOST_FUNCTIONS] = { 0 };
	struct bpf_prog_info info = { .nr_jited_ksyms = MOST_FUNCTIONS,
				      .jited_ksyms = (uintptr_t)starts,
				      .nr_jited_func_lens = MOST_FUNCTIONS,
				      .jited_func_lens = (uintptr_t)lengths };
	struct loaded_program *program =
		vec_push(&list->programs, { .id = id, .fd = fd, .type = "unknown" });

	if (!read_info(fd, &info))
		return;
	text_printable(program->name, sizeof(program->name), *info.name ? info.name : "unnamed");
	program->type = libbpf_bpf_prog_type_str(info.type) ?: "unknown";
	for (size_t i = 0; i < MOST_FUNCTIONS && starts[i] && lengths[i]; i++) {
		vec_push(&list->ranges,
			 { starts[i], starts[i] + lengths[i], list->programs.len - 1 });
		program->located = true;
	}
}

static int compare_ranges(const void *left, const void *right)
{
	return COMPARE(((const struct code_range *)left)->start,
		       ((const struct code_range *)right)->start);
}

struct error *program_list_extend(struct program_list *list)
{
	uint32_t id = list->programs.len ? vec_last(&list->programs)->id : 0;

	while (bpf_prog_get_next_id(id, &id) == 0) {
		int fd = bpf_prog_get_fd_by_id(id);

		if (fd >= 0)
			add_program(list, id, fd);
		else if (errno != ENOENT)
			return error_new("cannot open BPF program %u (%s); raise 'ulimit -n'", id,
					 strerror(errno));
	}
	vec_sort(&list->ranges, compare_ranges);
	return NULL;
}

struct error *program_list_init(struct program_list *list)
{
	*list = (struct program_list){ .statistics_fd = bpf_enable_stats(BPF_STATS_RUN_TIME) };
	if (list->statistics_fd >= 0)
		return program_list_extend(list);
	if (errno == EPERM)
		return error_new(
			"looking at other processes' BPF programs needs root (CAP_SYS_ADMIN); run it with sudo");
	return error_new(
		"the kernel keeps no BPF run-time statistics (%s); it needs Linux 5.8 or later with CONFIG_BPF_SYSCALL=y",
		strerror(errno));
}

void program_list_deinit(struct program_list *list)
{
	vec_each(program, &list->programs)
		close(program->fd);
	vec_free(&list->programs);
	vec_free(&list->ranges);
	close_fd(&list->statistics_fd);
}

void program_list_read_counters(struct program_list *list)
{
	vec_each(program, &list->programs) {
		struct bpf_prog_info info = { 0 };

		if (!read_info(program->fd, &info))
			continue;
		program->runs = info.run_cnt - program->earlier_runs;
		program->run_ns = info.run_time_ns - program->earlier_run_ns;
	}
}

void program_list_restart(struct program_list *list)
{
	program_list_read_counters(list);
	vec_each(program, &list->programs) {
		program->earlier_runs += program->runs;
		program->earlier_run_ns += program->run_ns;
	}
}

uint32_t program_at(const struct program_list *list, uint64_t address)
{
	size_t begun = vec_count_below(&list->ranges, start, address + 1);

	return begun && address < list->ranges.at[begun - 1].end
		       ? list->ranges.at[begun - 1].program
		       : NONE;
}
