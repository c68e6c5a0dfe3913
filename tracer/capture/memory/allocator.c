// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/allocator.h"

#include "tracer/capture/elf_file.h"
#include "tracer/capture/memory/return_sites.h"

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
