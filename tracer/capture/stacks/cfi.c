// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/cfi.h"

#include <dwarf.h>

#include "core/memory.h"
#include "tracer/capture/elf_file.h"

/* DWARF's register numbers. On x86-64, vfork() keeps its return address in rdi. */
#if defined(__x86_64__)
enum {
	DWARF_LINK = 5,
	DWARF_FP = 6,
	DWARF_SP = 7,
	SYSCALL_SIZE = 2,
};
#else
enum {
	DWARF_FP = 29,
	DWARF_LINK = 30,
	DWARF_SP = 31,
	SYSCALL_SIZE = 4,
};
#endif

void cfi_init(struct cfi *cfi, Elf *binary, Elf *debug)
{
	*cfi = (struct cfi){ .eh_frame = dwarf_getcfi_elf(binary) };
	if (elf_file_section(binary, ".debug_frame"))
		cfi->debug_frame_elf = binary;
	else if (elf_file_section(debug, ".debug_frame"))
		cfi->debug_frame_elf = debug;
}

void cfi_deinit(struct cfi *cfi)
{
	if (cfi->eh_frame)
		dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
}

static Dwarf_Frame *find_frame(struct cfi *cfi, uint64_t address)
{
	Dwarf_Frame *frame;

	if (dwarf_cfi_addrframe(cfi->eh_frame, address, &frame) == 0)
		return frame;
	if (cfi->debug_frame_elf) {
		cfi->dwarf = dwarf_begin_elf(cfi->debug_frame_elf, DWARF_C_READ, NULL);
		cfi->debug_frame_elf = NULL;
	}
	return dwarf_cfi_addrframe(dwarf_getcfi(cfi->dwarf), address, &frame) == 0 ? frame : NULL;
}

static struct place in_register(Dwarf_Word number, Dwarf_Word offset)
{
	struct place place = { .offset = (int32_t)offset };

	if (number == DWARF_SP)
		place.anchor = ANCHOR_SP;
	else if (number == DWARF_FP)
		place.anchor = ANCHOR_FP;
	else if (number == DWARF_LINK)
		place.anchor = ANCHOR_LINK;
	return place;
}

/*
 * An expression yields an address if `stored`, and otherwise the value. This knows the forms that
 * compilers and signal frames use; any other has no anchor.
 */
static struct place translate(const Dwarf_Op *ops, size_t count, bool stored)
{
	struct place place = { 0 };

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (place.stored)
			return (struct place){ 0 };
		if (op->atom == DW_OP_call_frame_cfa)
			place = (struct place){ .anchor = ANCHOR_CFA };
		else if (op->atom == DW_OP_bregx)
			place = in_register(op->number, op->number2);
		else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
			place = in_register(op->atom - DW_OP_breg0, op->number);
		else if (op->atom == DW_OP_regx)
			return in_register(op->number, 0);
		else if (op->atom == DW_OP_plus_uconst)
			place.offset = (int32_t)(place.offset + op->number);
		else if (op->atom == DW_OP_stack_value)
			stored = false;
		else if (op->atom == DW_OP_deref && !stored)
			place.stored = true;
		else
			return (struct place){ 0 };
	}
	place.stored |= stored;
	return place;
}

static struct place place_of(Dwarf_Frame *frame, int number)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count) < 0)
		return (struct place){ 0 };
	/* No expression at all means that the register is unchanged. */
	return ops ? translate(ops, count, true) : in_register(number, 0);
}

struct unwind_rule cfi_rule(struct cfi *cfi, uint64_t address)
{
	AUTO_FREE Dwarf_Frame *frame = cfi ? find_frame(cfi, address) : NULL;
	struct unwind_rule rule = { 0 };
	size_t count;
	Dwarf_Op *ops;
	int number;

	/* glibc's clone() ends its entry just before the system call, which returns twice. */
	if (cfi && !frame)
		frame = find_frame(cfi, address - SYSCALL_SIZE);
	if (!frame)
		return (struct unwind_rule){
			.cfa = { 16, ANCHOR_FP, false },
			.return_address = { -8, ANCHOR_CFA, true },
			.frame_pointer = { -16, ANCHOR_CFA, true },
		};
	number = dwarf_frame_info(frame, NULL, NULL, &rule.signal_frame);
	if (number < 0 || dwarf_frame_cfa(frame, &ops, &count) < 0 || !count)
		return rule;
	rule.cfa = translate(ops, count, false);
	rule.return_address = place_of(frame, number);
	rule.frame_pointer = place_of(frame, DWARF_FP);
	return rule;
}
