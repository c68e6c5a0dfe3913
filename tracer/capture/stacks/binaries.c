// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/binaries.h"

#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/file.h"
#include "tracer/capture/elf_file.h"
#include "tracer/capture/stacks/debug_files.h"

enum {
	MOST_OPEN = 1 << 12
};

/* Every 64-bit process has the same as ours, and only a 32-bit one has it below 4 GB. */
static int open_vdso(const struct code_mapping *mapping)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = header && mapping->start > UINT32_MAX ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd < 0 || write(fd, header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)) > 0)
		return fd;
	close(fd);
	return -1;
}

/* Overlayfs and btrfs give stat() another device than the mapping has, and other high bits. */
static int keep_if_mapped(int fd, const struct code_mapping *mapping)
{
	struct stat status;

	if (fd < 0 ||
	    (fstat(fd, &status) == 0 && (uint32_t)status.st_ino == (uint32_t)mapping->inode))
		return fd;
	close(fd);
	return -1;
}

/* The first way needs CAP_SYS_ADMIN, and only the last works once the thread has gone. */
static int open_mapped(const struct code_mapping *mapping, uint32_t tid)
{
	int fd;

	if (strcmp(mapping->path, "[vdso]") == 0)
		return open_vdso(mapping);
	if (!mapping->inode)
		return -1;
	fd = keep_if_mapped(open_regular("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, tid,
					 mapping->start, mapping->end),
			    mapping);
	if (fd < 0)
		fd = keep_if_mapped(open_regular("/proc/%u/root%s", tid, mapping->path), mapping);
	if (fd < 0)
		fd = keep_if_mapped(open_regular("/proc/%u/exe", tid), mapping);
	return fd >= 0 ? fd : keep_if_mapped(open_regular("%s", mapping->path), mapping);
}

static void load(struct binary *binary, uint32_t tid)
{
	size_t count = 0;

	fstat(binary->fd, &binary->status);
	binary->elf = elf_file_open(binary->fd);
	if (!binary->elf)
		return;
	elf_getphdrnum(binary->elf, &count);
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (gelf_getphdr(binary->elf, i, &segment) && segment.p_type == PT_LOAD)
			vec_push(&binary->segments, segment);
	}
	if (!elf_file_section(binary->elf, ".debug_info"))
		binary->debug_fd = debug_file_open(binary->elf, binary->path, tid);
	binary->debug_elf = elf_file_open(binary->debug_fd);
	binary->shared_debug_fd = debug_file_open_shared(binary->debug_elf ?: binary->elf, tid);
	cfi_init(&binary->cfi, binary->elf, binary->debug_elf);
}

/* Copying another program over a file keeps its inode. */
static bool is_unchanged(const struct binary *binary)
{
	struct stat now;

	return fstat(binary->fd, &now) == 0 && now.st_size == binary->status.st_size &&
	       now.st_mtim.tv_sec == binary->status.st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == binary->status.st_mtim.tv_nsec;
}

static struct binary *find_latest(const binary_vec *binaries, const struct code_mapping *mapping,
				  uint32_t generator)
{
	for (size_t i = binaries->len; i-- > 0;) {
		struct binary *binary = binaries->at[i];

		if (binary->inode == mapping->inode && binary->device == mapping->device &&
		    binary->generator == generator && strcmp(binary->path, mapping->path) == 0)
			return binary;
	}
	return NULL;
}

struct binary *binaries_find(binary_vec *binaries, struct code_mapping *mapping, uint32_t tgid,
			     uint32_t tid)
{
	bool has_room = binaries->len < MOST_OPEN;
	struct binary *binary = mapping->binary;
	uint32_t generator;
	int fd;

	/* A child shares the mappings that it inherited, but writes a perf map of its own. */
	if (binary && (!binary->generator || binary->generator == tgid))
		return binary;
	generator = has_room && strcmp(mapping->path, GENERATED_CODE) == 0 ? tgid : 0;
	binary = find_latest(binaries, mapping, generator);
	if (binary && is_unchanged(binary))
		return mapping->binary = binary;
	fd = has_room ? open_mapped(mapping, tid) : -1;
	if (binary && binary->fd < 0 && fd < 0)
		return mapping->binary = binary;
	binary = NEW(struct binary, 1);
	*binary = (struct binary){
		.path = must_strdup(mapping->path),
		.fd = fd,
		.debug_fd = -1,
		.shared_debug_fd = -1,
		.generator = generator,
		.perf_map.directory_fd = -1,
		.device = mapping->device,
		.inode = mapping->inode,
	};
	if (fd >= 0)
		load(binary, tid);
	if (generator)
		binary->perf_map = perf_map_locate(tid);
	vec_push(binaries, binary);
	return mapping->binary = binary;
}

void binaries_deinit(binary_vec *binaries)
{
	vec_each(entry, binaries) {
		struct binary *binary = *entry;

		cfi_deinit(&binary->cfi);
		elf_end(binary->elf);
		elf_end(binary->debug_elf);
		close_fd(&binary->fd);
		close_fd(&binary->debug_fd);
		close_fd(&binary->shared_debug_fd);
		close_fd(&binary->perf_map.directory_fd);
		vec_free(&binary->segments);
		free(binary->path);
		free(binary);
	}
	vec_free(binaries);
}

uint64_t binary_address(const struct binary *binary, uint64_t file_offset)
{
	vec_each(segment, &binary->segments) {
		if (file_offset - segment->p_offset < segment->p_filesz)
			return file_offset - segment->p_offset + segment->p_vaddr;
	}
	return file_offset;
}
