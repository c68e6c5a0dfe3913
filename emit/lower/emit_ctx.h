// SPDX-License-Identifier: GPL-2.0-or-later
/* What all the parts of one replay have in common. */
#pragma once

#include "emit/rtapp/writer.h"
#include "model/sample/timeline.h"
#include "sim/simulator.h"

struct what_ifs {
	double work, rate;	 /* factors */
	const uint32_t *threads; /* by group; 0 for as many as were traced */
};

struct emit_ctx {
	const struct workload *workload;
	const struct timeline *timeline;
	struct file_settings settings;
	struct dry_machine machine;
	bool exact;
	struct what_ifs what_ifs;
};

/* About how many activations fit in so many bytes. */
size_t activations_in(size_t bytes);

void apply_what_ifs(struct script *script, const struct emit_ctx *ctx);

/* Copies a script, and makes the copy ready for rt-app to play for `duration_s`, if that is
 * positive. */
struct shortfall script_for_rtapp(struct script *copy, const struct script *script,
				  const struct emit_ctx *ctx, int32_t duration_s);
