// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/command.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "tracer/capture/elf_file.h"

#if defined(__x86_64__)
#define MULTIARCH "x86_64-linux-gnu"
#else
#define MULTIARCH "aarch64-linux-gnu"
#endif

#define SYSTEM_LIBRARIES                                                                           \
	"/usr/local/lib:/lib/" MULTIARCH ":/usr/lib/" MULTIARCH ":/lib64:/usr/lib64:/lib:/usr/lib"

/* Where libraries are looked for. */
struct search {
	const char *origin; /* the executable's directory */
	const char *run_path;
};

/* The first regular file of this name in a list of directories, or NULL. The caller frees it. */
static char *find_file(const char *name, const char *directories, const char *origin, int mode)
{
	AUTO_FREE char *list = must_strdup(directories);
	char *rest = list;

	if (strchr(name, '/'))
		return must_strdup(name);
	for (const char *directory; (directory = strsep(&rest, ":"));) {
		bool relative = strncmp(directory, "$ORIGIN", strlen("$ORIGIN")) == 0;
		char *path = relative ? must_printf("%s%s/%s", origin,
						    directory + strlen("$ORIGIN"), name)
				      : must_printf("%s/%s", *directory ? directory : ".", name);
		struct stat file;

		if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, mode) == 0)
			return path;
		free(path);
	}
	return NULL;
}

static void add_library(struct command_files *files, const char *name, const struct search *search)
{
	const char *lists[] = { getenv("LD_LIBRARY_PATH"), search->run_path, SYSTEM_LIBRARIES };
	char *path = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(lists) && name && !path; i++)
		path = lists[i] ? find_file(name, lists[i], search->origin, R_OK) : NULL;
	if (path)
		vec_push(&files->paths, path);
}

static void add_needed(struct command_files *files, Elf *elf, Elf_Scn *section, size_t strings,
		       struct search search)
{
	Elf_Data *table = elf_getdata(section, NULL);
	GElf_Dyn entry;

	for (int i = 0; table && gelf_getdyn(table, i, &entry); i++) {
		if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
			search.run_path = elf_strptr(elf, strings, entry.d_un.d_val);
	}
	for (int i = 0; table && gelf_getdyn(table, i, &entry); i++) {
		if (entry.d_tag == DT_NEEDED)
			add_library(files, elf_strptr(elf, strings, entry.d_un.d_val), &search);
	}
}

/* musl's loader is its C library. */
static bool add_loader(struct command_files *files, Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		const Elf_Data *path;

		if (segment.p_type != PT_INTERP)
			continue;
		path = elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz, ELF_T_BYTE);
		if (path)
			vec_push(&files->paths,
				 must_printf("%.*s", (int)path->d_size, (char *)path->d_buf));
		return true;
	}
	return false;
}

static void add_linked(struct command_files *files, const char *executable, struct search search)
{
	CLEANUP(close_fd) int fd = open_regular("%s", executable);
	CLEANUP(elf_file_close) Elf *elf = elf_file_open(fd);
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	files->is_static = elf && !add_loader(files, elf);
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
			add_needed(files, elf, section, header.sh_link, search);
	}
}

void command_files_init(struct command_files *files, const char *command)
{
	AUTO_FREE char *found = find_file(command, getenv("PATH") ?: "/bin:/usr/bin", "", X_OK);
	AUTO_FREE char *executable = found ? realpath(found, NULL) : NULL;
	AUTO_FREE char *directory = must_strdup(executable ?: "");
	AUTO_FREE char *preloads = must_strdup(getenv("LD_PRELOAD") ?: "");
	struct search search = { .origin = dirname(directory) };
	char *rest = preloads;

	*files = (struct command_files){ 0 };
	if (executable) {
		vec_push(&files->paths, must_strdup(executable));
		add_linked(files, executable, search);
	}
	for (const char *name; (name = strsep(&rest, ": "));)
		add_library(files, name, &search);
	/* For a script's interpreter, and for whatever the command runs in turn. */
	add_library(files, "libc.so.6", &search);
}

void command_files_deinit(struct command_files *files)
{
	vec_each(path, &files->paths)
		free(*path);
	vec_free(&files->paths);
}
