// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of this architecture's system calls, and of those of its 32-bit programs. */
#pragma once

#include "core/format/details.h"

/* All zeroes is an empty cache. */
struct syscall_names {
	VEC(char *) known;
};

void syscall_names_deinit(struct syscall_names *names);

/* `number` may have SYSCALL_COMPAT added. One without a name becomes "syscall_N". */
void syscall_name(struct syscall_names *names, uint32_t number, char label[LABEL_SIZE]);
