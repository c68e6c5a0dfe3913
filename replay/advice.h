// SPDX-License-Identifier: GPL-2.0-or-later
/* Searches for the scheduling parameters under which a replay does best. */
#pragma once

#include "replay/round.h"

struct advice_request {
	struct play_options play;
	struct setting arena; /* its CPUs and its neighbour, which every candidate has */
	int64_t time_ns;
	enum metric metric; /* METRIC_COUNT for the file's own: p99 in an open loop */
	bool allows_realtime;
};

struct advice {
	enum metric metric;
	struct setting setting; /* without the arena; it names nothing if the default is best */
	struct result result;	/* of fresh rounds: the default, and any winner */
	size_t candidates;
	bool lacked_rights; /* for a lower nice value */
};

/* advice_deinit() is due even after a failure. */
struct error *advice_search(const struct advice_request *request, struct advice *advice);
void advice_deinit(struct advice *advice);
