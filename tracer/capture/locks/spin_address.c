// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/locks/spin_address.h"

#include <capstone/capstone.h>

#include "core/memory.h"

enum {
	MOST_INSTRUCTIONS = 12 /* from a pause to the load */
};

/* False for a register that was not saved, such as the stack pointer. */
static bool add_register(const struct spin_event *event, x86_reg name, int scale, uint64_t *sum)
{
	static const x86_reg saved[SPIN_REGISTERS] = { X86_REG_R15, X86_REG_R14, X86_REG_R13,
						       X86_REG_R12, X86_REG_RBP, X86_REG_RBX,
						       X86_REG_R11, X86_REG_R10, X86_REG_R9,
						       X86_REG_R8,  X86_REG_RAX, X86_REG_RCX,
						       X86_REG_RDX, X86_REG_RSI, X86_REG_RDI };

	for (int i = 0; i < SPIN_REGISTERS; i++) {
		if (saved[i] == name) {
			*sum += scale * event->registers[i];
			return true;
		}
	}
	return name == X86_REG_INVALID;
}

static struct spin_word memory_operand(const struct spin_event *event, const cs_insn *instruction)
{
	const cs_x86 *detail = &instruction->detail->x86;

	for (const cs_x86_op *operand = detail->operands;
	     operand < detail->operands + detail->op_count; operand++) {
		const x86_op_mem *place = &operand->mem;
		struct spin_word word = { place->disp, operand->size };

		if (operand->type != X86_OP_MEM || place->segment ||
		    instruction->id == X86_INS_NOP || instruction->id == X86_INS_LEA)
			continue;
		if (place->base == X86_REG_RIP)
			return (struct spin_word){
				word.address + instruction->address + instruction->size, word.bytes
			};
		if (add_register(event, place->base, 1, &word.address) &&
		    add_register(event, place->index, place->scale, &word.address))
			return word;
	}
	return (struct spin_word){ 0 };
}

/* A loop goes on by the jumps that lead back, and is left by those that lead forward. */
static struct spin_word follow_loop(csh decoder, cs_insn *instruction,
				    const struct spin_event *event)
{
	uint64_t first = event->loop - SPIN_CODE_REACH, at = event->loop;
	struct spin_word word = { 0 };

	for (int i = 0; i < MOST_INSTRUCTIONS && !word.address && at - first < sizeof(event->code);
	     i++) {
		const uint8_t *code = event->code + (at - first);
		size_t left = sizeof(event->code) - (at - first);
		const cs_x86_op *target = instruction->detail->x86.operands;

		if (!cs_disasm_iter(decoder, &code, &left, &at, instruction) ||
		    cs_insn_group(decoder, instruction, CS_GRP_RET) ||
		    cs_insn_group(decoder, instruction, CS_GRP_CALL))
			break;
		if (!cs_insn_group(decoder, instruction, CS_GRP_JUMP))
			word = memory_operand(event, instruction);
		else if (target->type == X86_OP_IMM &&
			 (instruction->id == X86_INS_JMP || (uint64_t)target->imm < at))
			at = target->imm;
	}
	return word;
}

struct spin_word find_spin_word(const struct spin_event *event)
{
	struct spin_word word;
	cs_insn *instruction;
	csh decoder;

	if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
		return (struct spin_word){ 0 };
	cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
	instruction = cs_malloc(decoder);
	if (!instruction)
		out_of_memory();
	word = follow_loop(decoder, instruction, event);
	cs_free(instruction, 1);
	cs_close(&decoder);
	return word;
}
