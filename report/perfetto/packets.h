// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes the packets of a Perfetto trace. Perfetto sorts them by time when it opens the file, so
 * they may come in any order; but it does not keep the order of those with the same time.
 */
#pragma once

#include <stdio.h>

#include "core/format/bytes.h"
#include "core/format/trace.h"

/* A thread as the kernel's events would show it. All zeroes is a CPU's idle task. */
struct perfetto_task {
	uint32_t tid, tgid;
	int32_t prio;
	char name[THREAD_NAME_SIZE];
	uint64_t track; /* unique, and not 0 */
};

struct packet_writer {
	FILE *out;
	VEC(byte_vec) bundles; /* by CPU: kernel events that are in no packet yet */
	byte_vec packed;       /* scratch space for one packet */
	uint64_t flows;
};

/* Writes what is pending. */
void packet_writer_deinit(struct packet_writer *writer);

/* Names a thread, and its process if it is the main thread. */
void write_names(struct packet_writer *writer, int64_t time_ns, const struct perfetto_task *task,
		 const struct perfetto_task *parent);

/* The child is runnable from then on, and replaces any earlier thread that had its tid. */
void write_birth(struct packet_writer *writer, int64_t time_ns, const struct perfetto_task *parent,
		 const struct perfetto_task *child);
void write_waking(struct packet_writer *writer, int64_t time_ns, uint32_t cpu,
		  const struct perfetto_task *waker, const struct perfetto_task *wakee,
		  uint32_t target_cpu);
void write_switch(struct packet_writer *writer, int64_t time_ns, uint32_t cpu,
		  const struct perfetto_task *prev, enum ending ending,
		  const struct perfetto_task *next);

/* Puts an instant event on each thread's track, and a flow, drawn as an arrow, between them. */
void write_flow(struct packet_writer *writer, const struct perfetto_task *from, int64_t from_ns,
		const struct perfetto_task *to, int64_t to_ns, enum via via);
