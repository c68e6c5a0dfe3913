// SPDX-License-Identifier: GPL-2.0-or-later
/* The files behind mappings. Each is opened once and kept open, so that it outlasts its deletion.
 */
#pragma once

#include <sys/stat.h>

#include "core/memory.h"
#include "tracer/capture/stacks/cfi.h"
#include "tracer/capture/stacks/perf_map.h"

/* The path of code that has no file. Each process's counts as a binary of its own. */
#define GENERATED_CODE "[anon]"

struct binary {
	/* These never change, so any thread may use them. A missing file is -1. */
	char *path;
	int fd, debug_fd, shared_debug_fd;
	uint32_t generator; /* the process whose generated code it is, or 0 */
	struct perf_map perf_map;

	uint64_t device, inode; /* as the kernel gives them for a mapping */
	struct stat status;
	Elf *elf, *debug_elf;
	struct cfi cfi;
	VEC(GElf_Phdr) segments;
};

/* Executable memory in a process. */
struct code_mapping {
	uint64_t start, end, file_offset;
	uint64_t device, inode;
	uint64_t since_ns;
	char *path;
	struct binary *binary; /* NULL until it is needed */
};

typedef VEC(struct binary *) binary_vec;

/* The mapping's binary, as far as it can be reached through a thread that has it. Never NULL. */
struct binary *binaries_find(binary_vec *binaries, struct code_mapping *mapping, uint32_t tgid,
			     uint32_t tid);
void binaries_deinit(binary_vec *binaries);

/* The address that the file's tables use, or the offset itself if the file could not be read. */
uint64_t binary_address(const struct binary *binary, uint64_t file_offset);
