// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Walks the current thread's user stack by the rules that the tracer has installed. The functions
 * that are not static are verified once, and not for each call.
 */
#pragma once

#include "bpf/hash.h"
#include "bpf/state.h"
#include "bpf/unwind.h"

/* Libraries are mapped no further than this from where the kernel begins to place mappings. */
#define LIBRARY_REACH (1ULL << 38)
#define PAGE_LEAST 4096

enum {
	SCAN_WORDS = 8, /* more would not fit the BPF stack beside every caller */
	SCAN_BYTES = SCAN_WORDS * sizeof(__u64),
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1 << 17);
	__type(key, struct rule_key);
	__type(value, struct unwind_rule);
} unwind_rules SEC(".maps");

enum walk_status {
	WALK_GOING,
	WALK_COMPLETE,
	WALK_STUCK, /* no rule is known for the frame */
};

struct walk {
	struct unwinder frame;
	__u64 image;
	__u64 hash; /* of the image and the frames passed */
	__u32 depth;
	__u32 status; /* enum walk_status */
};

struct scan {
	__u64 hash;
	__u64 next, sp, end;
	__u64 code_start, code_size, libraries_start;
};

static inline bool read_stack_word(void *memory, __u64 address, __u64 *word)
{
	return !bpf_probe_read_user(word, sizeof(*word), (void *)address);
}

/* The tracer runs this, since the kernel skips a CPU's kprobes while a system call updates a map.
 */
SEC("raw_tp")
int install_rule(struct bpf_raw_tracepoint_args *context)
{
	union rule_entry entry;

#pragma unroll
	for (__u32 i = 0; i < sizeof(entry) / sizeof(*entry.words); i++)
		entry.words[i] = *(volatile __u64 *)&context->args[i];
	bpf_map_update_elem(&unwind_rules, &entry.key, &entry.rule, BPF_NOEXIST);
	return 0;
}

__noinline int walk_step(struct walk *walk)
{
	const struct unwind_rule *rule;
	struct rule_key key;

	if (!settings.stacks || !walk)
		return WALK_STUCK;
	key = (struct rule_key){ walk->image, walk->frame.address };
	rule = bpf_map_lookup_elem(&unwind_rules, &key);
	if (!rule)
		return walk->status = WALK_STUCK;
	walk->hash = mix(walk->hash, key.address);
	if (++walk->depth == WALK_MAX_DEPTH ||
	    !unwind_step(&walk->frame, rule, read_stack_word, NULL))
		return walk->status = WALK_COMPLETE;
	return WALK_GOING;
}

/* Walks no further than `depth` frames, and notes them in the sample. */
__noinline int walk_into(struct walk *walk, __u32 depth, struct stack_sample *sample)
{
	if (!settings.stacks || !walk || !sample)
		return 0;
	for (__u32 i = 0; i < WALK_MAX_DEPTH && walk->depth < depth; i++) {
		sample->addresses[i] = walk->frame.address;
		if (walk_step(walk) != WALK_GOING)
			break;
	}
	sample->rest = walk->frame;
	sample->depth = walk->depth;
	sample->complete = walk->status == WALK_COMPLETE;
	return 0;
}

__noinline int scan_word(struct scan *scan, __u64 address, __u64 word)
{
	if (!scan || address < scan->sp)
		return 0;
	word &= USER_ADDRESS_MASK;
	if (word >= scan->sp && word < scan->end)
		return 0;
	if (word - scan->code_start < scan->code_size ||
	    word - scan->libraries_start < 2 * LIBRARY_REACH)
		scan->hash = mix(mix(scan->hash, address), word);
	return 0;
}

__noinline int scan_words(struct scan *scan)
{
	__u64 words[SCAN_WORDS], address;

	if (!settings.stacks || !scan)
		return 0;
	address = scan->next;
	if (bpf_probe_read_user(words, sizeof(words), (void *)address)) {
		scan->next = (address | (PAGE_LEAST - 1)) + 1;
		return 0;
	}
	scan->next += sizeof(words);
	for (__u32 i = 0; i < SCAN_WORDS; i++)
		scan_word(scan, address + i * sizeof(*words), words[i]);
	return 0;
}

/*
 * Adds to the hash of a stuck walk every word up to `end` that may be a return address. A loop
 * then sends one sample, and not one for each turn that it makes before the rules arrive.
 */
__noinline int walk_guess_rest(struct walk *walk, __u64 end)
{
	struct mm_struct *mm;
	struct scan scan;

	if (!settings.stacks || !walk)
		return 0;
	mm = BPF_CORE_READ((struct task_struct *)bpf_get_current_task(), mm);
	scan.hash = mix(mix(walk->hash, walk->frame.address), walk->frame.sp);
	scan.hash = mix(scan.hash, LINK_IS_RETURN_ADDRESS ? walk->frame.link : 0);
	scan.hash = mix(scan.hash, walk->frame.displaced);
	scan.sp = walk->frame.sp;
	scan.end = end;
	scan.next = scan.sp & -(__u64)SCAN_BYTES;
	scan.code_start = BPF_CORE_READ(mm, start_code);
	scan.code_size = BPF_CORE_READ(mm, end_code) - scan.code_start;
	scan.libraries_start = BPF_CORE_READ(mm, mmap_base) - LIBRARY_REACH;
	for (__u32 i = 0; i < COPY_MOST / SCAN_BYTES && scan.next < end; i++)
		scan_words(&scan);
	walk->hash = scan.hash;
	return 0;
}
