// SPDX-License-Identifier: GPL-2.0-or-later
/* An act: one component's share of a replay, in the encoding that a dry run likes best. */
#pragma once

#include "emit/lower/fitter.h"

struct component_plan {
	struct component component;
	VEC(struct draft) drafts; /* those that replay, the best first; errors include penaltys */
};

/*
 * Drafts the index's component within `bytes`, or in as few as it can. Fails if no encoding
 * replays. component_plan_deinit() is due even then.
 */
struct error *component_plan_init(struct component_plan *act, const struct emit_ctx *ctx,
				  const struct wakeup_index *index, size_t bytes);
void component_plan_deinit(struct component_plan *act);
