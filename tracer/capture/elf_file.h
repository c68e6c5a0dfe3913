// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens ELF files whose names and contents the traced program chose. */
#pragma once

#include <gelf.h>

#include "core/util.h"

/* A descriptor for reading, or -1. Nothing but a regular file is ever opened. */
PRINTF_LIKE(1) int open_regular(const char *format, ...);

/* NULL if it is no ELF file. It is read and not mapped, since it may be truncated at any time. */
Elf *elf_file_open(int fd);

/* For CLEANUP(). */
void elf_file_close(Elf **elf);

/* NULL if there is none with contents. */
Elf_Scn *elf_file_section(Elf *elf, const char *name);
