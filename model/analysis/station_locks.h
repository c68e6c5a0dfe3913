// SPDX-License-Identifier: GPL-2.0-or-later
/* Which stations take which locks, and what that tells of the items that pass between them. */
#pragma once

#include "model/analysis/stations.h"

/* Needs only the stations' threads. */
void find_measured_locks(struct network *network);

/* How often both take a lock, which then guards a queue between them; or 0. */
double guarded_items_per_s(const struct station *from, const struct station *to);

bool has_guarded_items(const struct station *station);
bool stations_share_lock(const struct station *a, const struct station *b);
double station_passes_per_s(const struct station *station);

/* Once triggers and routes are known: adds barriers, and the locks that no watch has measured. */
void find_other_locks(struct network *network, const contact_vec *contacts);
