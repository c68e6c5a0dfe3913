// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns a binary's DWARF call frame information into rules that the kernel can follow too. */
#pragma once

#include <elfutils/libdw.h>

#include "bpf/stack_events.h"

struct cfi {
	Dwarf_CFI *eh_frame;
	/* Only for code that .eh_frame leaves out, since libdw reads all of the DWARF with it. */
	Elf *debug_frame_elf;
	Dwarf *dwarf;
};

/* The files must outlive it. `debug` may be NULL. */
void cfi_init(struct cfi *cfi, Elf *binary, Elf *debug);
void cfi_deinit(struct cfi *cfi);

/* Code that has no such information, or a NULL cfi, is taken to keep a frame pointer. */
struct unwind_rule cfi_rule(struct cfi *cfi, uint64_t address);
