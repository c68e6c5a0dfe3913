// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/elf_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "core/file.h"

int open_regular(const char *format, ...)
{
	CLEANUP(close_fd) int handle = -1;
	char path[2 * PATH_MAX];
	struct stat status;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	handle = open(path, O_PATH | O_CLOEXEC);
	/* Those in /proc, where a read may have effects, claim to be empty. */
	if (handle < 0 || fstat(handle, &status) < 0 || !S_ISREG(status.st_mode) || !status.st_size)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

Elf *elf_file_open(int fd)
{
	Elf *elf = fd < 0 || !elf_version(EV_CURRENT) ? NULL : elf_begin(fd, ELF_C_READ, NULL);

	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

void elf_file_close(Elf **elf)
{
	elf_end(*elf);
}

Elf_Scn *elf_file_section(Elf *elf, const char *name)
{
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *found;

		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
			continue;
		found = elf_strptr(elf, names, header.sh_name);
		if (found && strcmp(found, name) == 0)
			return section;
	}
	return NULL;
}
