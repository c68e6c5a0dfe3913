// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds separate debug files, in a traced thread's root and in ours, and never on the network. */
#pragma once

#include <gelf.h>

/* Each returns a descriptor, or -1. `path` is the binary's, as the thread `tid` sees it. */
int debug_file_open(Elf *binary, const char *path, uint32_t tid);

/* The file to which dwz has moved what several debug files have in common. */
int debug_file_open_shared(Elf *debug, uint32_t tid);
