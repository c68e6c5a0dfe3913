// SPDX-License-Identifier: GPL-2.0-or-later
/* A component in one encoding, judged by simulation. */
#pragma once

#include "emit/lower/encoding.h"

struct candidate {
	struct encoding encoding;
	struct component
		component; /* without the what-ifs, and with its overhead not yet deducted */
	struct compromises compromises;
	double error; /* against the trace; infinite if it stalls */
};

/* Encodes a copy of the component, and adds redundant wake-ups for as long as that helps. */
struct error *candidate_init(struct candidate *candidate, const struct lowering *lowering,
			     const struct component *component, struct encoding encoding);
void candidate_deinit(struct candidate *candidate);
