// SPDX-License-Identifier: GPL-2.0-or-later
/* What the programs behind --memory share with tracer/memory/. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

/* How an allocator's function takes its arguments. It is the cookie of the probe there. */
enum signature {
	LIKE_MALLOC,
	LIKE_CALLOC,
	LIKE_REALLOC,
	LIKE_REALLOCARRAY,
	LIKE_MEMALIGN,
	LIKE_POSIX_MEMALIGN,
	LIKE_NEW,
	END_OF_NEW, /* no function, but a return instruction of one */
	LIKE_FREE,
	SIGNATURE_COUNT,
};

/* The part of a thread's state. */
struct heap_state {
	/* The outermost call of an allocator that is under way. */
	__u64 sp; /* 0 if there is none */
	__u64 size;
	__u64 old_address;  /* of realloc() */
	__u64 result_place; /* of posix_memalign() */
	__u32 stack;
	__u32 return_probes; /* that were pending when it began */
	bool is_free;

	__u64 new_sp; /* of an operator new that has not called the malloc family; otherwise 0 */

	__u64 began_ns; /* of that call, or of a system call that maps or unmaps */
	__u64 probe_ip; /* where the thread last met a probe at a function's entry */
};

enum heap_event_kind {
	HEAP_BLOCK,   /* the malloc family */
	HEAP_MAPPING, /* mmap, munmap and mremap */
	HEAP_CODE,    /* the process mapped code, which may be an allocator's */
	HEAP_EXEC,
	HEAP_EXIT, /* of the last thread */
};

/* One call, which released the old range and then made the new one. An address of 0 is neither. */
struct heap_event {
	__u64 began_ns, time_ns;
	__u64 old_address, old_size; /* a block's size is not known here */
	__u64 address, size;
	__u32 tgid;
	__u32 thread;
	__u32 stack; /* a token from capture_stack() */
	__u32 kind;  /* enum heap_event_kind */
};

enum {
	SLAB_NAME_SIZE = 40,
	SLAB_UNNAMED = '?', /* begins the name of a cache that the kernel does not identify */
};

/* One thread's use of one cache. */
struct slab_counter {
	__u64 allocs, frees;
	__u32 thread;
	__u32 object_size;
	char name[SLAB_NAME_SIZE]; /* empty for kmalloc(), whose caches go by their size */
};

struct memory_globals {
	__u64 lost;
	__u32 slab_counters; /* ever asked for, which may be more than there are */
};
