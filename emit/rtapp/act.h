// SPDX-License-Identifier: GPL-2.0-or-later
/* An act: one ensemble's share of a replay, in the encoding that a dry run likes best. */
#pragma once

#include "emit/rtapp/dry_run.h"
#include "emit/rtapp/writer.h"
#include "model/compose.h"

/* What all the acts of a replay have in common. */
struct production {
	const struct workload *workload;
	const struct timeline *timeline;
	struct file_settings settings;
	struct dry_machine machine;
	bool exact;
	const uint32_t *wanted_threads; /* by group; 0 for as many as were traced */
};

/* One encoding of the ensemble, fitted to its share of the file. */
struct draft {
	struct script script; /* with its costs not yet deducted */
	enum coupling coupling;
	size_t scenes, bytes;
	double error;	 /* by the dry run, plus the encoding's handicap */
	double unqueued; /* the share of its waits whose waker is early, and is lost or held up */
};

struct act {
	struct ensemble ensemble;
	VEC(struct draft) drafts; /* those that replay, the best first */
};

/* Drafts act->ensemble within `bytes`, or in as few as it can. Fails if no encoding replays. */
struct error *act_draft(struct act *act, const struct production *production, size_t bytes);
void act_deinit(struct act *act);

/* About how many activations fit in so many bytes. */
size_t activations_in(size_t bytes);

/* Copies a script, and makes the copy ready for rt-app. Returns shares of its waits. */
struct shortfall script_for_rtapp(struct script *copy, const struct script *script,
				  const struct production *production);
