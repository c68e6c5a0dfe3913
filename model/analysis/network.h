// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The program as a queueing network: stations, what sets each going, and the routes between them.
 * Routes lead only from earlier stations to later ones. All that goes back is credit, which a
 * receiver returns for each message. So the network cannot deadlock, whatever its rates are.
 */
#pragma once

#include "model/analysis/stations.h"

void network_init(struct network *network, const struct grouping *grouping,
		  const struct contention *contention, const struct network_hints *hints);
void network_deinit(struct network *network);

/* Whether it is one of the sources that together bring the main unit. */
bool station_begins_units(const struct network *network, const struct station *station);

/* Whether its wake-ups alone show outside clients in a closed loop. */
bool station_answers_at_once(const struct station *station);

/* Waits that neither a peer ended, nor io. */
double station_timed_waits(const struct station *station);
