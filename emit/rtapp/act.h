// SPDX-License-Identifier: GPL-2.0-or-later
/* An act: one ensemble's share of a replay, in the encoding that a dry run likes best. */
#pragma once

#include "emit/rtapp/drafter.h"

struct act {
	struct ensemble ensemble;
	VEC(struct draft) drafts; /* those that replay, the best first; errors include handicaps */
};

/*
 * Drafts the census's ensemble within `bytes`, or in as few as it can. Fails if no encoding
 * replays. act_deinit() is due even then.
 */
struct error *act_draft(struct act *act, const struct production *production,
			const struct census *census, size_t bytes);
void act_deinit(struct act *act);
