// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread's scheduling parameters may change, as rt-app's do on the way out. */
#pragma once

#include "core/format/trace.h"

/* For how long a thread had some parameters. */
struct tenure {
	uint32_t thread;
	struct span span;
	struct sched_params sched;
};

typedef VEC(struct tenure) tenure_vec;

/* Gives each thread that has tenures the parameters that it held for longest within the span. */
void apply_longest_tenures(const tenure_vec *tenures, struct span span, struct thread *threads,
			   size_t count);
