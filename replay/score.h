// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns rt-app's logs into throughput and latency. */
#pragma once

#include "replay/log_plan.h"
#include "replay/logs.h"
#include "replay/result.h"

/* Scores the span that follows the warm-up. A replay that hung or ended within it is an error. */
struct error *score_logs(struct score *score, const struct log_plan *plan, const struct logs *logs,
			 int64_t warm_up_ns, int64_t duration_ns);
