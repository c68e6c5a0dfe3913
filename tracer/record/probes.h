// SPDX-License-Identifier: GPL-2.0-or-later
/* The BPF programs of one back end, loaded and attached. Nothing outlives the descriptors. */
#pragma once

#include "core/format/trace.h"
#include "tracer/record/optional.h"
#include "tracer/record/target.h"

enum backend {
	BACKEND_AUTO,
	BACKEND_TRACEPOINT,
	BACKEND_KPROBE,
	BACKEND_COUNT,
};

const char *backend_name(enum backend backend);

/* The memory that is shared with the programs. */
struct shared_memory {
	volatile struct globals *globals;
	struct cpu_state *cpus;
	const struct slice_event *slots;	/* ring_slots for each CPU */
	const struct interval_event *intervals; /* STAY_SLOTS for each */
	uint32_t cpu_count;
	uint32_t ring_slots;
	int descriptions_fd;
};

/* What to load beside the scheduler's probes, and which part of the recording is wanted. */
struct extras {
	uint32_t captured; /* enum capture */
	bool on_signal;
	double budget;		  /* a share of the threads' CPU time; 0 for no limit */
	int64_t last_ns;	  /* to keep, of the recording's end; 0 for all */
	int64_t until_latency_ns; /* a wait for a CPU that ends the recording; 0 for none */
};

static inline bool records_windows(const struct extras *extras)
{
	return extras->on_signal || extras->budget > 0;
}

struct bpf_object;
struct probes;

typedef VEC(struct slice_event) slice_event_vec;

/* Threads that exist already are traced only after a sweep with SWEEP_ENROL. */
struct error *probes_open(enum backend backend, const struct target *target, struct extras extras,
			  struct probes **probes);
void probes_close(struct probes *probes);

struct bpf_object *probes_object(const struct probes *probes);
enum backend probes_backend(const struct probes *probes);
const struct shared_memory *probes_memory(const struct probes *probes);

/* The enum capture that was asked for, less CAPTURE_USUAL if the kernel rejected that. */
uint32_t probes_loaded(const struct probes *probes);

/* NULL, with errno set, on failure. It stays mapped until probes_close(). */
void *probes_map_array(struct probes *probes, const char *name, int protection);

/* The programs' clock, which is not this process's if it is in a time namespace. */
int64_t probes_now_ns(const struct probes *probes);

struct error *probes_add_target_id(struct probes *probes, uint32_t id);

/* Visits every thread. SWEEP_FINISH appends to `waiting`; for other modes it may be NULL. */
struct error *probes_sweep(struct probes *probes, enum sweep_mode mode, slice_event_vec *waiting);

/* Has each CPU record its slice so far. While globals->closing or paused is set, that is its last.
 */
void probes_cut_slices(struct probes *probes);

/* Those on switches, wake-ups and interrupts. Births and exits are followed all along. */
struct error *probes_attach_scheduler(struct probes *probes);
void probes_detach_scheduler(struct probes *probes);

/* How often the kernel skipped a program that follows threads. */
uint64_t probes_missed(const struct probes *probes);

/* An estimate of the CPU time that the programs have taken from the traced threads. */
int64_t probes_cost_ns(const struct probes *probes);
