// SPDX-License-Identifier: GPL-2.0-or-later
/* The connected components of the wake graph. Each is modelled by itself. */
#pragma once

#include "model/sample/cohorts.h"

struct wake_component {
	index_vec threads; /* ascending */
	uint64_t activations;
	bool by_messages;     /* it is the loop of message_loop.h */
	bool solo;	      /* one periodic thread, which nothing else waits for */
	struct cohort cohort; /* that a solo thread stands for */
};

typedef VEC(struct wake_component) wake_component_vec;

/*
 * Idle threads are in none. Periodic groups are taken apart, into cohorts if they have over
 * `most_solos` threads, unless that is 0 or they are marked in `keep_whole`. The groups marked in
 * `in_message_loop` are one component.
 */
struct error *find_wake_components(const struct workload *workload, size_t most_solos,
				   const bool *keep_whole, const bool *in_message_loop,
				   wake_component_vec *components);
void wake_components_deinit(wake_component_vec *components);

void wake_component_add(struct wake_component *component, const struct workload *workload,
			uint32_t thread);

/* The thread's position in `threads`, or NONE. */
uint32_t wake_component_find(const struct wake_component *component, uint32_t thread);
