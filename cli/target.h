// SPDX-License-Identifier: GPL-2.0-or-later
/* Settles what a file is written for, from the user's wishes and the installed rt-app. */
#pragma once

#include "emit/emit.h"

struct target_wishes {
	const char *program; /* NULL for the rt-app on the PATH, which need not exist */
	bool auto_calibration;
	bool tune;	 /* it is timed even if the calibration is given */
	bool plays_here; /* rt-app must exist, and is timed whatever CPU was traced */
};

static inline const char *target_program(const struct target_wishes *wishes)
{
	return wishes->program ?: "rt-app";
}

/*
 * Fills in the duration, the dialect and the calibration where they are left to be found out.
 * emit() will show its progress to the same notifier.
 */
struct error *settle_target(const struct target_wishes *wishes, const struct workload *workload,
			    struct emit_options *options, const struct notifier *notifier);
