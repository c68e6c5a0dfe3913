// SPDX-License-Identifier: GPL-2.0-or-later
/* What /proc says of a process. One that has gone has no threads, no code and no parent. */
#pragma once

#include "core/memory.h"

/* A line of /proc/PID/maps. */
struct map_entry {
	uint64_t start, end, file_offset;
	uint64_t device, inode; /* 0 without a file */
	char *path;		/* as the kernel prints it; empty if it has none */
};

typedef VEC(struct map_entry) map_entry_vec;

struct mapped_file {
	char path[64]; /* opens it, even if it is deleted or in another mount namespace */
};

typedef VEC(struct mapped_file) mapped_file_vec;

void procfs_list_threads(uint32_t tgid, index_vec *tids);

/* The executable mappings, by a thread's id: a leader that has exited lists none. */
void procfs_read_code(uint32_t tid, map_entry_vec *entries);
void procfs_read_own_code(map_entry_vec *entries);
void map_entries_free(map_entry_vec *entries);

/* The files that are mapped as code. It takes the threads because the first may have exited. */
void procfs_list_code(const index_vec *tids, mapped_file_vec *files);

uint32_t procfs_parent(uint32_t tgid);
uint32_t procfs_process_of(uint32_t tid);
