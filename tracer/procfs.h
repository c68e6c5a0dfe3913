// SPDX-License-Identifier: GPL-2.0-or-later
/* What /proc says of a process. One that has gone has no threads, no code and no parent. */
#pragma once

#include "core/memory.h"

struct mapped_file {
	char path[64]; /* opens it, even if it is deleted or in another mount namespace */
};

typedef VEC(struct mapped_file) mapped_file_vec;

void procfs_list_threads(uint32_t tgid, index_vec *tids);

/* The files that are mapped as code. It takes the threads because the first may have exited. */
void procfs_list_code(const index_vec *tids, mapped_file_vec *files);

uint32_t procfs_parent(uint32_t tgid);
uint32_t procfs_process_of(uint32_t tid);
