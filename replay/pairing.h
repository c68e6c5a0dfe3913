// SPDX-License-Identifier: GPL-2.0-or-later
/* Pairs the posts on one channel with the waits that they ended. */
#pragma once

#include "core/memory.h"

/* A thread's stretch from one wait to the next, in which it holds at most one unit. */
struct holding {
	int64_t end_us;
	uint32_t unit;	  /* or NONE */
	uint32_t sender;  /* the holding whose post began this one, or NONE */
	bool post_queued; /* a post of its own was never received */
	bool post_lost;
};

struct logged_post {
	int64_t at_us;
	uint32_t holding;
	bool broadcast;
};

struct logged_wait {
	int64_t reached_us, returned_us; /* the second may be NEVER_US */
	uint32_t holding;
};

struct pairing {
	VEC(struct logged_post) posts;
	VEC(struct logged_wait) waits;
};

/* Sets `sender`, `post_queued` and `post_lost` in the holdings. */
void pairing_match(struct pairing *pairing, bool lossy, struct holding *holdings);
void pairing_deinit(struct pairing *pairing);
