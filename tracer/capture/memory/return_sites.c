// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/return_sites.h"

#include <capstone/capstone.h>

enum {
	MOST_INSTRUCTIONS = 4096
};

#if defined(__x86_64__)
#define ARCHITECTURE CS_ARCH_X86, CS_MODE_64
#else
#define ARCHITECTURE CS_ARCH_ARM64, CS_MODE_ARM
#endif

struct walk {
	csh decoder;
	cs_insn *instruction;
	const uint8_t *file;
	size_t file_size;
	offset_vec pending, seen;
};

static bool is_one_of(const cs_insn *instruction, const char *mnemonics)
{
	AUTO_FREE char *word = must_printf(" %s ", instruction->mnemonic);

	return strstr(mnemonics, word);
}

static bool is_return(const cs_insn *instruction)
{
	return is_one_of(instruction, " ret repz ret bnd ret retaa retab ");
}

/* Capstone counts arm64's calls among the jumps. */
static bool is_branch(const struct walk *walk)
{
	return cs_insn_group(walk->decoder, walk->instruction, CS_GRP_JUMP) &&
	       !is_one_of(walk->instruction, " bl blr ");
}

static bool falls_through(const cs_insn *instruction)
{
	return !is_return(instruction) &&
	       !is_one_of(instruction, " jmp bnd jmp notrack jmp int3 ud2 hlt b br brk udf ");
}

/* The last operand, if it is a number; otherwise 0. */
static uint64_t target_of(const cs_insn *instruction)
{
	const char *operand = strrchr(instruction->op_str, ' ') ?: instruction->op_str;
	char *end;
	uint64_t target = strtoull(operand + strspn(operand, " #"), &end, 0);

	return *end ? 0 : target;
}

static bool is_new(struct walk *walk, uint64_t offset)
{
	vec_each(seen, &walk->seen) {
		if (*seen == offset)
			return false;
	}
	vec_push(&walk->seen, offset);
	return walk->seen.len <= MOST_INSTRUCTIONS;
}

static void follow(struct walk *walk, uint64_t offset, offset_vec *sites)
{
	while (offset && offset < walk->file_size && is_new(walk, offset)) {
		const uint8_t *code = walk->file + offset;
		size_t left = walk->file_size - offset;

		if (!cs_disasm_iter(walk->decoder, &code, &left, &offset, walk->instruction))
			return;
		if (is_return(walk->instruction))
			vec_push(sites, walk->instruction->address);
		else if (is_branch(walk))
			vec_push(&walk->pending, target_of(walk->instruction));
		if (!falls_through(walk->instruction))
			return;
	}
}

void find_return_sites(Elf *elf, uint64_t entry, offset_vec *sites)
{
	struct walk walk = { 0 };

	walk.file = (const uint8_t *)elf_rawfile(elf, &walk.file_size);
	if (!walk.file || cs_open(ARCHITECTURE, &walk.decoder) != CS_ERR_OK)
		return;
	cs_option(walk.decoder, CS_OPT_DETAIL, CS_OPT_ON);
	walk.instruction = cs_malloc(walk.decoder);
	if (!walk.instruction)
		out_of_memory();
	vec_push(&walk.pending, entry);
	while (walk.pending.len)
		follow(&walk, walk.pending.at[--walk.pending.len], sites);
	cs_free(walk.instruction, 1);
	cs_close(&walk.decoder);
	vec_free(&walk.pending);
	vec_free(&walk.seen);
}
