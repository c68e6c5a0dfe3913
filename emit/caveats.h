// SPDX-License-Identifier: GPL-2.0-or-later
/* What a user should know about a replay before trusting it. */
#pragma once

#include "emit/emit.h"

/* Tells what the file does not represent, and what playing it takes. */
void notify_caveats(const struct emitted *emitted, const struct workload *workload,
		    const struct emit_options *options, const struct notifier *notifier);
