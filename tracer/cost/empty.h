// SPDX-License-Identifier: GPL-2.0-or-later
/* Empty BPF programs, attached where an operation will run into them. */
#pragma once

#include "tracer/cost/worker.h"
#include "tracer/record/attach.h"
#include "tracer/record/probes.h"

struct empty_probes {
	struct bpf_object *object;
	link_vec links;
};

/* The back end says which probes a context switch gets. empty_probes_deinit() is due either way. */
struct error *empty_probes_init(struct empty_probes *probes, enum operation operation,
				enum backend backend, pid_t worker);
void empty_probes_deinit(struct empty_probes *probes);
