// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows each unit of work along the wake-ups that it causes, and keeps the slowest. */
#pragma once

#include "model/stalls/chain.h"

struct slow_request {
	uint32_t first_thread, last_thread;
	struct span span;
	chain_vec chain; /* from its last thread back */
	struct span cut;
};

typedef VEC(struct slow_request) slow_request_vec;

struct request_follower;

/* NULL if none are wanted, or if the unit has no latency. */
struct request_follower *request_follower_new(const struct workload *workload, size_t most,
					      slow_request_vec *slowest);
void request_follower_add(struct request_follower *follower, const struct slice *slices,
			  size_t count);

/* Frees it. Takes NULL. */
void request_follower_finish(struct request_follower *follower);
