// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/debug_files.h"

#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "core/memory.h"
#include "tracer/capture/elf_file.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

enum {
	LONGEST_BUILD_ID = 64
};

/* The file that is looked for. It is known by its build id or, failing that, by its checksum. */
struct wanted {
	const uint8_t *id;
	ssize_t id_size;
	uint32_t crc;
	uint32_t tid;
};

static uint32_t checksum(int fd)
{
	uint8_t buffer[1 << 16];
	uint32_t crc = 0;
	ssize_t size;

	while ((size = read(fd, buffer, sizeof(buffer))) > 0)
		crc = crc32(crc, buffer, size);
	return crc;
}

static bool is_wanted(int fd, const struct wanted *wanted)
{
	CLEANUP(elf_file_close) Elf *elf = elf_file_open(fd);
	const void *id;

	if (!elf_file_section(elf, ".debug_str") && !elf_file_section(elf, ".symtab"))
		return false;
	if (wanted->id_size <= 0)
		return checksum(fd) == wanted->crc;
	return dwelf_elf_gnu_build_id(elf, &id) == wanted->id_size &&
	       memcmp(id, wanted->id, wanted->id_size) == 0;
}

static int keep_if_wanted(int fd, const struct wanted *wanted)
{
	if (fd < 0 || is_wanted(fd, wanted))
		return fd;
	close(fd);
	return -1;
}

static int open_in_either_root(const char *directory, const char *name, const struct wanted *wanted)
{
	int fd = keep_if_wanted(open_regular("/proc/%u/root%s/%s", wanted->tid, directory, name),
				wanted);

	return fd >= 0 ? fd : keep_if_wanted(open_regular("%s/%s", directory, name), wanted);
}

static int open_in_debug_directory(const char *name, const struct wanted *wanted)
{
	const char *other = getenv("WLSYNTH_DEBUG_DIR");
	int fd = other ? keep_if_wanted(open_regular("%s/%s", other, name), wanted) : -1;

	return fd >= 0 ? fd : open_in_either_root(DEBUG_DIRECTORY, name, wanted);
}

static int open_by_id(const struct wanted *wanted)
{
	char digits[2 * LONGEST_BUILD_ID + 1];
	AUTO_FREE char *name = NULL;

	if (wanted->id_size < 2 || wanted->id_size > LONGEST_BUILD_ID)
		return -1;
	for (ssize_t i = 0; i < wanted->id_size; i++)
		snprintf(digits + 2 * i, 3, "%02x", wanted->id[i]);
	name = must_printf(".build-id/%.2s/%s.debug", digits, digits + 2);
	return open_in_debug_directory(name, wanted);
}

/* In the places where gdb looks. */
static int open_by_link(const char *path, const char *link, const struct wanted *wanted)
{
	const char *slash = strrchr(path, '/');
	AUTO_FREE char *directory = must_printf("%.*s", slash ? (int)(slash - path) : 0, path);
	AUTO_FREE char *hidden = must_printf(".debug/%s", link);
	AUTO_FREE char *mirrored = must_printf("%s/%s", directory, link);
	int fd = open_in_either_root(directory, link, wanted);

	if (fd < 0)
		fd = open_in_either_root(directory, hidden, wanted);
	return fd >= 0 ? fd : open_in_debug_directory(mirrored, wanted);
}

int debug_file_open(Elf *binary, const char *path, uint32_t tid)
{
	struct wanted wanted = { .tid = tid };
	const char *link = dwelf_elf_gnu_debuglink(binary, &wanted.crc);
	const void *id = NULL;
	int fd;

	wanted.id_size = dwelf_elf_gnu_build_id(binary, &id);
	wanted.id = id;
	fd = open_by_id(&wanted);
	return fd >= 0 || !link ? fd : open_by_link(path, link, &wanted);
}

int debug_file_open_shared(Elf *debug, uint32_t tid)
{
	Elf_Data *link = elf_getdata(elf_file_section(debug, ".gnu_debugaltlink"), NULL);
	struct wanted wanted = { .tid = tid };
	const char *name = link ? link->d_buf : NULL;
	size_t name_size;
	int fd;

	if (!name)
		return -1;
	name_size = strnlen(name, link->d_size) + 1;
	if (name_size >= link->d_size)
		return -1;
	wanted.id = (const uint8_t *)name + name_size;
	wanted.id_size = link->d_size - name_size;
	fd = open_by_id(&wanted);
	return fd >= 0 || *name != '/' ? fd : open_in_either_root("", name, &wanted);
}
