// SPDX-License-Identifier: GPL-2.0-or-later
/* What a build of rt-app can do. It has no useful version, so each feature is tried. */
#pragma once

#include "replay/rtapp_program.h"

struct rtapp_features {
	bool has_semaphores, has_batch, has_clamps;
	bool opens_logs;	     /* even with logging off */
	bool numbers_threads;	     /* it appends "-INDEX" to their names */
	bool hangs_on_shared_signal; /* at its end, if two threads wait for one */
};

/* The probe's section must be one that every build plays. errnum is ENOENT if there is no program.
 */
struct error *rtapp_find_features(const struct rtapp_probe *probe, struct rtapp_features *features);
