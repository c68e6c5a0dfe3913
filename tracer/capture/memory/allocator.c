// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/allocator.h"

#include <capstone/capstone.h>
#include <gelf.h>

#include "core/memory.h"
#include "tracer/capture/elf_file.h"

static const struct {
	const char *name;
	enum signature signature;
} functions[] = {
	{ "malloc", LIKE_MALLOC },
	{ "valloc", LIKE_MALLOC },
	{ "pvalloc", LIKE_MALLOC },
	{ "mallocx", LIKE_MALLOC },
	{ "calloc", LIKE_CALLOC },
	{ "realloc", LIKE_REALLOC },
	{ "rallocx", LIKE_REALLOC },
	{ "reallocarray", LIKE_REALLOCARRAY },
	{ "memalign", LIKE_MEMALIGN },
	{ "aligned_alloc", LIKE_MEMALIGN },
	{ "posix_memalign", LIKE_POSIX_MEMALIGN },
	{ "free", LIKE_FREE },
	{ "free_sized", LIKE_FREE },
	{ "free_aligned_sized", LIKE_FREE },
	{ "dallocx", LIKE_FREE },
	{ "sdallocx", LIKE_FREE },
};

/* Finds the instructions at which a function returns. */

typedef VEC(uint64_t) offset_vec;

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

/*
 * Follows direct jumps from a function's entry, also into a function that it ends by calling. All
 * are offsets in the file.
 */
static void find_return_sites(Elf *elf, uint64_t entry, offset_vec *sites)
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

/* What may follow an operator's first parameter: a size, an alignment, std::nothrow. */
static bool is_standard_overload(const char *rest)
{
	static const char *const parameters[] = { "m", "St11align_val_t", "RKSt9nothrow_t" };

	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++) {
		if (strncmp(rest, parameters[i], strlen(parameters[i])) == 0)
			rest += strlen(parameters[i]);
	}
	return !*rest;
}

static bool is_operator(const char *name, const char *single, const char *array)
{
	size_t length = strlen(single);

	return (strncmp(name, single, length) == 0 || strncmp(name, array, length) == 0) &&
	       is_standard_overload(name + length);
}

static enum signature signature_of(const char *name)
{
	if (is_operator(name, "_Znwm", "_Znam"))
		return LIKE_NEW;
	if (is_operator(name, "_ZdlPv", "_ZdaPv"))
		return LIKE_FREE;
	/* How jemalloc is named where it is built into a program. */
	if (strncmp(name, "je_", 3) == 0)
		name += 3;
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		if (strcmp(name, functions[i].name) == 0)
			return functions[i].signature;
	}
	return SIGNATURE_COUNT;
}

/* 0 unless the address is in the file's code: a breakpoint anywhere else would corrupt data. */
static uint64_t offset_of(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	}
	return 0;
}

static void add_entry(entry_point_vec *entries, struct entry_point entry)
{
	vec_each(known, entries) {
		if (known->offset == entry.offset)
			return;
	}
	if (entry.offset)
		vec_push(entries, entry);
}

static void search_table(Elf *elf, Elf_Scn *section, size_t strings, entry_point_vec *entries)
{
	Elf_Data *table = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
		enum signature signature;

		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
			continue;
		signature = signature_of(elf_strptr(elf, strings, symbol.st_name) ?: "");
		if (signature != SIGNATURE_COUNT)
			add_entry(entries, (struct entry_point){ offset_of(elf, symbol.st_value),
								 signature });
	}
}

/*
 * An exception cannot pass a return probe, so std::bad_alloc would end the program. Operator new
 * gets plain probes on its return instructions instead.
 */
static void add_ends_of_new(Elf *elf, entry_point_vec *entries)
{
	AUTO_VEC offset_vec sites = { 0 };

	vec_each(entry, entries) {
		if (entry->signature == LIKE_NEW)
			find_return_sites(elf, entry->offset, &sites);
	}
	vec_each(site, &sites)
		add_entry(entries, (struct entry_point){ *site, END_OF_NEW });
}

static bool has_signature(const entry_point_vec *entries, enum signature signature)
{
	vec_each(entry, entries) {
		if (entry->signature == signature)
			return true;
	}
	return false;
}

void allocator_find(int fd, entry_point_vec *entries)
{
	CLEANUP(elf_file_close) Elf *elf = elf_file_open(fd);
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	/* A 32-bit program passes its arguments in other places. */
	while (gelf_getclass(elf) == ELFCLASS64 && (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB))
			search_table(elf, section, header.sh_link, entries);
	}

	if (!has_signature(entries, LIKE_MALLOC) || !has_signature(entries, LIKE_FREE))
		vec_free(entries);
	add_ends_of_new(elf, entries);
}
