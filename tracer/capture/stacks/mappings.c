// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/mappings.h"

#include <errno.h>
#include <signal.h>

#include "tracer/record/procfs.h"

enum {
	LONGEST_HISTORY = 1 << 12,
	MOST_ANCESTORS = 64,
};

static void clear(code_mapping_vec *mappings)
{
	vec_each(mapping, mappings)
		free(mapping->path);
	vec_free(mappings);
}

static struct mapped_process *get(struct mappings *all, uint32_t pid, uint64_t time_ns)
{
	size_t index = vec_count_below(&all->by_pid, pid, pid);
	struct mapped_process *process;

	if (index == all->by_pid.len || all->by_pid.at[index].pid != pid) {
		vec_push(&all->by_pid, (struct mapped_process){ 0 });
		process = &all->by_pid.at[index];
		memmove(process + 1, process, (all->by_pid.len - 1 - index) * sizeof(*process));
		*process = (struct mapped_process){ .pid = pid };
	}
	process = &all->by_pid.at[index];
	process->active_ns = MAX(process->active_ns, time_ns);
	return process;
}

static void add(code_mapping_vec *mappings, struct code_mapping mapping)
{
	static const char suffix[] = " (deleted)";
	const char *path = mapping.path;
	size_t length = path ? strlen(path) : 0;

	if (length >= sizeof(suffix) && strcmp(path + length - strlen(suffix), suffix) == 0)
		length -= strlen(suffix);
	/* Generated code has no file, and so is known by its address. */
	if (path && (!length || strcmp(path, "//anon") == 0)) {
		mapping.path = must_strdup(GENERATED_CODE);
		mapping.file_offset = mapping.start;
	} else if (path) {
		mapping.path = must_printf("%.*s", (int)length, path);
	}
	vec_push(mappings, mapping);
}

void mappings_note_mapping(struct mappings *all, uint32_t pid, struct code_mapping mapping)
{
	struct mapped_process *process = get(all, pid, mapping.since_ns);

	/* A compiler of code at run time maps without end. /proc then has to do. */
	if (process->history.len == LONGEST_HISTORY) {
		clear(&process->history);
		process->parent = 0;
		process->listed_image = 0;
	}
	add(&process->history, mapping);
}

void mappings_note_exec(struct mappings *all, uint32_t pid, uint64_t time_ns)
{
	mappings_note_mapping(all, pid,
			      (struct code_mapping){ .end = UINT64_MAX, .since_ns = time_ns });
}

void mappings_note_fork(struct mappings *all, uint32_t pid, uint32_t parent, uint64_t time_ns)
{
	struct mapped_process *process = get(all, pid, time_ns);

	process->parent = parent;
	process->forked_ns = time_ns;
}

static struct code_mapping *find_latest(const code_mapping_vec *mappings, uint64_t address,
					uint64_t from_ns, uint64_t to_ns)
{
	struct code_mapping *latest = NULL;

	vec_each(mapping, mappings) {
		if (address < mapping->start || address >= mapping->end ||
		    mapping->since_ns < from_ns || mapping->since_ns > to_ns)
			continue;
		latest = mapping;
		from_ns = mapping->since_ns;
	}
	return latest;
}

/* One that has gone keeps its last list. */
static void list_mappings(struct mapped_process *process, uint32_t tid)
{
	CLEANUP(map_entries_free) map_entry_vec entries = { 0 };

	procfs_read_code(tid, &entries);
	if (entries.len)
		clear(&process->listed);
	vec_each(entry, &entries)
		add(&process->listed, (struct code_mapping){ .start = entry->start,
							     .end = entry->end,
							     .file_offset = entry->file_offset,
							     .device = entry->device,
							     .inode = entry->inode,
							     .path = entry->path });
}

void mappings_foresee(struct mappings *all, uint32_t tid)
{
	struct mapped_process *process = get(all, procfs_process_of(tid), 0);

	process->sampled = true;
	list_mappings(process, tid);
}

static struct code_mapping *find_listed(struct mappings *all, uint32_t pid, uint32_t tid,
					const struct stack_sample *sample, uint64_t address)
{
	struct mapped_process *process = get(all, pid, sample->time_ns);

	if (process->listed_image != sample->image)
		list_mappings(process, tid);
	process->listed_image = sample->image;
	return find_latest(&process->listed, address, 0, 0);
}

struct code_mapping *mappings_find(struct mappings *all, const struct stack_sample *sample,
				   uint64_t address)
{
	uint64_t time_ns = sample->time_ns;
	uint64_t trusted_ns = all->lost_ns < time_ns ? all->lost_ns : 0;
	struct code_mapping *mapping;
	uint32_t pid = sample->tgid;

	if (!pid)
		return NULL;
	get(all, pid, time_ns)->sampled = true;
	/* What a process has not mapped itself, its parent had at the fork. */
	for (int i = 0; i < MOST_ANCESTORS; i++) {
		const struct mapped_process *process = get(all, pid, sample->time_ns);
		uint64_t forked_ns = process->forked_ns <= time_ns ? process->forked_ns : 0;

		mapping = find_latest(&process->history, address, MAX(forked_ns, trusted_ns),
				      time_ns);
		if (mapping)
			return mapping->path ? mapping : NULL;
		if (!process->parent || forked_ns <= trusted_ns)
			break;
		pid = process->parent;
		time_ns = forked_ns;
	}
	mapping = find_listed(all, sample->tgid, sample->tid, sample, address);
	return mapping || pid == sample->tgid ? mapping
					      : find_listed(all, pid, pid, sample, address);
}

bool process_exists(uint32_t pid)
{
	return kill(pid, 0) == 0 || errno != ESRCH;
}

static void process_deinit(struct mapped_process *process)
{
	clear(&process->history);
	clear(&process->listed);
}

void mappings_prune(struct mappings *all, uint64_t before_ns)
{
	size_t kept = 0;

	vec_each(process, &all->by_pid) {
		/* One that has just gone may still have samples on their way. */
		if (process->sampled && process->active_ns < before_ns)
			process->sampled = process_exists(process->pid);
		else if (process->active_ns < before_ns) {
			process_deinit(process);
			continue;
		}
		all->by_pid.at[kept++] = *process;
	}
	all->by_pid.len = kept;
}

void mappings_deinit(struct mappings *all)
{
	vec_each(process, &all->by_pid)
		process_deinit(process);
	vec_free(&all->by_pid);
}
