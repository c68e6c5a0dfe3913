// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/symbols.h"

#include <dwarf.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "tracer/capture/elf_file.h"

enum {
	DEEPEST_SCOPE = 256
};

struct symbol {
	uint64_t start, end;
	const char *name;
};

/* Code that a unit or a function holds. */
struct range {
	uint64_t start, end;
	Dwarf_Die die;
	size_t unit;
};

typedef VEC(struct range) range_vec;
typedef VEC(Dwarf_Die) die_vec;

struct symbols {
	Elf *elf, *debug_elf, *shared_elf;
	Dwarf *dwarf, *shared_dwarf;
	VEC(struct symbol) table;
	range_vec units; /* libdw's own search needs .debug_aranges, which clang leaves out */
	VEC(range_vec) functions; /* of each unit; `at` is NULL until they are needed */
};

/* NULL unless it is a C++ or Rust name. A suffix such as ".cold" is left out. The caller frees it.
 */
static char *demangle(const char *name)
{
	char *bare, *readable;

	if (!name || name[0] != '_')
		return NULL;
	/* Rust's older scheme has dots and dollars within its names. */
	bare = strndup(name, strcspn(name, strchr(name, '$') ? "@" : ".@"));
	if (!bare)
		return NULL;
	readable = rust_demangle(bare, 0) ?: cplus_demangle_v3(bare, DMGL_PARAMS | DMGL_ANSI);
	free(bare);
	return readable;
}

/* Of several names for one address, the last is used: that with fewest underscores, then letters.
 */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	if (strspn(a->name, "_") != strspn(b->name, "_"))
		return COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
	return COMPARE(strcspn(b->name, "@"), strcspn(a->name, "@")) ?: strcmp(b->name, a->name);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

static bool read_table(struct symbols *symbols, Elf *elf, const char *name)
{
	Elf_Scn *section = elf_file_section(elf, name);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Sym entry;

	if (!data || !gelf_getshdr(section, &header))
		return false;
	for (int i = 0; gelf_getsym(data, i, &entry); i++) {
		struct symbol symbol = { entry.st_value, entry.st_value + entry.st_size,
					 elf_strptr(elf, header.sh_link, entry.st_name) };

		if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF &&
		    entry.st_size && symbol.name)
			vec_push(&symbols->table, symbol);
	}
	vec_sort(&symbols->table, compare_symbols);
	return true;
}

static void add_ranges(range_vec *ranges, struct range range)
{
	ptrdiff_t next = 0;
	Dwarf_Addr base;

	while ((next = dwarf_ranges(&range.die, next, &base, &range.start, &range.end)) > 0) {
		/* Code that the linker dropped is left at address 0. */
		if (range.start && range.start < range.end)
			vec_push(ranges, range);
	}
}

static void read_units(struct symbols *symbols)
{
	struct range range = { 0 };
	Dwarf_CU *unit = NULL;

	while (dwarf_get_units(symbols->dwarf, unit, &unit, NULL, NULL, &range.die, NULL) == 0) {
		add_ranges(&symbols->units, range);
		range.unit++;
	}
	vec_extend(&symbols->functions, range.unit);
	vec_sort(&symbols->units, compare_ranges);
}

/* They may be at any depth: a lambda is described within the function that it is written in. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void read_functions(Dwarf_Die *parent, int depth, range_vec *functions)
{
	Dwarf_Die die;

	if (depth == DEEPEST_SCOPE || dwarf_child(parent, &die) != 0)
		return;
	do {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			add_ranges(functions, (struct range){ .die = die });
		read_functions(&die, depth + 1, functions);
	} while (dwarf_siblingof(&die, &die) == 0);
}

struct symbols *symbols_new(const struct binary *binary)
{
	struct symbols *symbols = NEW(struct symbols, 1);

	symbols->elf = elf_file_open(binary->fd);
	symbols->debug_elf = elf_file_open(binary->debug_fd);
	symbols->shared_elf = elf_file_open(binary->shared_debug_fd);
	if (!symbols->elf)
		return symbols;
	if (!read_table(symbols, symbols->debug_elf, ".symtab") &&
	    !read_table(symbols, symbols->elf, ".symtab"))
		read_table(symbols, symbols->elf, ".dynsym");
	symbols->dwarf = dwarf_begin_elf(symbols->debug_elf ?: symbols->elf, DWARF_C_READ, NULL);
	if (!symbols->dwarf)
		return symbols;
	if (symbols->shared_elf)
		symbols->shared_dwarf = dwarf_begin_elf(symbols->shared_elf, DWARF_C_READ, NULL);
	if (symbols->shared_dwarf)
		dwarf_setalt(symbols->dwarf, symbols->shared_dwarf);
	read_units(symbols);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	dwarf_end(symbols->dwarf);
	dwarf_end(symbols->shared_dwarf);
	elf_end(symbols->elf);
	elf_end(symbols->debug_elf);
	elf_end(symbols->shared_elf);
	vec_free(&symbols->table);
	vec_free(&symbols->units);
	vec_each(functions, &symbols->functions)
		vec_free(functions);
	vec_free(&symbols->functions);
	free(symbols);
}

/* The last element that starts at or before the address, if it also ends after it. */
#define find_covering(vec, address)                                                                \
	({                                                                                         \
		size_t count_ = vec_count_below(vec, start, (address) + 1);                        \
		count_ && (address) < (vec)->at[count_ - 1].end ? &(vec)->at[count_ - 1] : NULL;   \
	})

/* Replaces a scope with the one within it that holds the address. */
static bool descend(Dwarf_Die *scope, uint64_t address)
{
	for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope)) {
		if (dwarf_haspc(scope, address) > 0)
			return true;
	}
	return false;
}

/* Gathers the function that holds the address, then the calls inlined there, outermost first. */
static void find_calls(struct symbols *symbols, struct range *unit, uint64_t address,
		       die_vec *calls)
{
	range_vec *functions = &symbols->functions.at[unit->unit];
	const struct range *function;
	Dwarf_Die scope;

	if (!functions->at) {
		vec_reserve(functions, 1);
		read_functions(&unit->die, 0, functions);
		vec_sort(functions, compare_ranges);
	}
	function = find_covering(functions, address);
	if (!function)
		return;
	scope = *vec_push(calls, function->die);
	while (calls->len < LOCATION_MAX_FRAMES && descend(&scope, address)) {
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			vec_push(calls, scope);
	}
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return die ? dwarf_formstring(dwarf_attr_integrate(die, name, &attribute)) : NULL;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name, Dwarf_Word missing)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : missing;
}

/*
 * The DIE may be NULL, and the symbol empty. Only the symbol has the full name of a C++ function of
 * internal linkage, or the public name of one such as glibc's __libc_read().
 */
static char *function_name(Dwarf_Die *die, const char *symbol)
{
	const char *plain = text_of(die, DW_AT_name);
	char *name =
		demangle(text_of(die, DW_AT_linkage_name) ?: text_of(die, DW_AT_MIPS_linkage_name))
			?: demangle(symbol);

	if (name)
		return name;
	if (plain && (!*symbol || strspn(plain, "_") <= strspn(symbol, "_")))
		return must_strdup(plain);
	return must_printf("%.*s", (int)strcspn(symbol, "@"), symbol);
}

static char *file_name(Dwarf_Die *unit, const char *file)
{
	const char *directory = file && *file != '/' ? text_of(unit, DW_AT_comp_dir) : NULL;

	return directory && *directory == '/' ? must_printf("%s/%s", directory, file)
					      : must_strdup(file ?: "");
}

static const char *calling_file(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
		return NULL;
	return dwarf_filesrc(files, number_of(inlined, DW_AT_call_file, SIZE_MAX), NULL, NULL);
}

void symbols_name(struct symbols *symbols, struct location *location)
{
	uint64_t address = location->offset;
	const struct symbol *symbol = find_covering(&symbols->table, address);
	struct range *range = find_covering(&symbols->units, address);
	Dwarf_Die *unit = range ? &range->die : NULL;
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	AUTO_VEC die_vec functions = { 0 };
	int line = 0;

	if (unit)
		find_calls(symbols, range, address, &functions);
	if (!symbol && !row && !functions.len)
		return;
	if (row)
		dwarf_lineno(row, &line);
	for (size_t i = functions.len; i-- > 1;) {
		Dwarf_Die *inlined = &functions.at[i];

		vec_push(&location->frames,
			 (struct frame){ function_name(inlined, ""), file_name(unit, file), line });
		file = calling_file(unit, inlined);
		line = number_of(inlined, DW_AT_call_line, 0);
	}
	vec_push(&location->frames,
		 (struct frame){ function_name(functions.at, symbol ? symbol->name : ""),
				 file_name(unit, file), line });
}
