// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The messages that traced threads sent and received, whether or not anybody slept. They are
 * sampled: a trace holds every transfer of a few short spans. The enums' values are part of the
 * format.
 */
#pragma once

#include "core/format/trace.h"

enum medium {
	MEDIUM_PIPE,
	MEDIUM_UNIX,
	MEDIUM_TCP,
	MEDIUM_EVENTFD,
	MEDIUM_BINDER,
	MEDIUM_COUNT,
};

/* One direction: a pipe, an eventfd, or what one end of a connection receives. */
struct channel {
	uint64_t key;	  /* the same in every sample of a trace */
	uint32_t reverse; /* the connection's other direction, if the sample has it, or NONE */
	uint32_t capacity_bytes; /* how much it holds before a sender blocks; 0 if unknown */
	uint8_t medium;		 /* enum medium */
	bool to_server;		 /* it is received by the end that accepted the connection */
};

/* A system call that moved data. */
struct transfer {
	int64_t time_ns; /* when it returned: a send's may be later than its receive's */
	uint32_t thread;
	uint32_t channel; /* its position in the sample's channels */
	uint32_t bytes;
	bool is_send;
};

/* It stands alone, so that losing one costs no other. */
struct handoff_sample {
	struct span span;
	int64_t probe_ns; /* about how much CPU time recording added to each transfer */
	VEC(struct channel) channels;
	VEC(struct transfer) transfers; /* by time; none is missing from the span */
};

void handoff_sample_deinit(struct handoff_sample *sample);

/* Sets `reverse` to NONE wherever two channels do not name each other. */
void handoff_sample_drop_unpaired_reverses(struct handoff_sample *sample);
