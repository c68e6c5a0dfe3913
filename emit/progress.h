// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells what emit is doing, once it takes long. */
#pragma once

#include "core/error.h"

struct progress {
	const struct notifier *notifier;
	int64_t start_ns, shown_ns;
};

struct progress progress_start(const struct notifier *notifier);

/* Does nothing too soon after the start or the last notice, so it may be called often. */
void progress_show(struct progress *progress, const char *stage);
void progress_show_now(struct progress *progress, const char *stage);
void progress_end(struct progress *progress);
