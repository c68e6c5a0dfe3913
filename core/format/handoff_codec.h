// SPDX-License-Identifier: GPL-2.0-or-later
/* A sample of hand-offs as the payload of one chunk. */
#pragma once

#include "core/format/bytes.h"
#include "core/format/handoffs.h"

enum {
	HANDOFF_PARTS = 9, /* a header, then the columns */
	/* Of channels, and of transfers. It keeps the largest sample within a chunk. */
	HANDOFF_MAX_ROWS = 1 << 17,
};

/* Appends to the parts. Its transfers must be sorted, and inside its span. */
void handoffs_encode(const struct handoff_sample *sample, byte_vec parts[HANDOFF_PARTS]);

/*
 * Replaces the sample's contents; false on damage. Its transfers are then sorted and name valid
 * channels, but their threads and the span are still to be checked against the trace.
 */
bool handoffs_decode(struct cursor in, struct handoff_sample *sample);
