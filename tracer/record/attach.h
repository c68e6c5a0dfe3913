// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens BPF programs, and connects them to their places in the kernel. */
#pragma once

#include <bpf/libbpf.h>

#include "core/error.h"
#include "core/memory.h"

typedef VEC(struct bpf_link *) link_vec;

/* NULL, with errno set, on failure. */
struct bpf_object *open_bpf_object(const void *image, size_t size);

/* Each adds to `links`, also when it fails part of the way. */
struct error *attach_program(struct bpf_object *object, const char *program, link_vec *links);
struct error *attach_tracepoint(struct bpf_object *object, const char *program,
				const char *tracepoint, link_vec *links);
struct error *attach_interrupts(struct bpf_object *object, link_vec *links);
struct error *attach_kprobes(struct bpf_object *object, link_vec *links);

void detach_all(link_vec *links);

typedef void record_visitor(void *context, const void *record);

/* Runs an attached task iterator, whose records have this size. `visit` may be NULL. */
struct error *run_iterator(const struct bpf_link *link, size_t size, record_visitor *visit,
			   void *context);

/* How often the kernel skipped a program because it was running on that CPU already. */
uint64_t program_missed(const struct bpf_object *object, const char *program);

/* How often the kernel skipped a kprobe. It is 0 for other links, and before Linux 6.7. */
uint64_t link_missed(const struct bpf_link *link);
