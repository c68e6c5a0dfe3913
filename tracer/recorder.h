// SPDX-License-Identifier: GPL-2.0-or-later
/* Moves what the BPF programs produce into a trace file. */
#pragma once

#include "tracer/record/probes.h"

struct recorder;

struct recorder_totals {
	uint32_t threads;
	uint64_t activations;
	uint64_t lost;
	int64_t run_ns;	 /* of the traced threads */
	int64_t cost_ns; /* the estimated part of that which the probes took */
	uint64_t file_size;
	struct span span;     /* of the recording, that the finished file holds */
	bool ran_out_of_room; /* for as much as was to be kept */
	struct span stall;    /* the first wait of until_latency_ns or more; empty if none */
};

/* Before any thread is traced. recorder_free() is due even after a failure. */
struct error *recorder_new(struct probes *probes, const struct target *target, struct extras extras,
			   const struct notifier *notifier, struct recorder **recorder);
void recorder_free(struct recorder *recorder);

/* Tells of a command that is about to be exec'd. */
struct error *recorder_expect(struct recorder *recorder, uint32_t tgid);

/* Takes over fd. The name is for messages. All below needs this first. */
struct error *recorder_start(struct recorder *recorder, int fd, const char *name);

/* Counts from the attaching, and runs on between windows. */
int64_t recorder_now_ns(const struct recorder *recorder);

/* Empties the kernel's buffers. */
void recorder_drain(struct recorder *recorder);

/* As probes_sweep(), and repeated until every thread's description has found room. */
struct error *recorder_sweep(struct recorder *recorder, enum sweep_mode mode);

/* Brings the file up to date, slices under way included. */
struct error *recorder_flush(struct recorder *recorder);

/* For a budget: ends a window and detaches the scheduler's probes, and the reverse. */
struct error *recorder_pause(struct recorder *recorder);
struct error *recorder_resume(struct recorder *recorder);

/* Completes the file. If all threads have exited, the trace ends where the last one did. */
struct error *recorder_finish(struct recorder *recorder);

struct recorder_totals recorder_totals(const struct recorder *recorder);
