// SPDX-License-Identifier: GPL-2.0-or-later
/* What a user should know about a replay before trusting it. */
#pragma once

#include "emit/rtapp/plan.h"

/* `script` and `shortfall` are from plan_assemble(). */
void notify_caveats(const struct plan *plan, const struct script *script,
		    struct shortfall shortfall, const struct notifier *notifier);
