// SPDX-License-Identifier: GPL-2.0-or-later
/* Divides groups into stations, and puts those in the order in which work flows. */
#pragma once

#include "model/analysis/network.h"

/* All that went from one station to another. */
struct contact {
	uint32_t from, to;
	double wakeups, lock_handovers, births;
	double blocked_ns; /* of the wakee */
	double by_via[VIA_COUNT];
	double messages_per_s; /* requests, or writes to a stream */
	double capacity;       /* of such a stream */
	bool are_requests;
};

typedef VEC(struct contact) contact_vec;

/* Sets the stations' groups, threads and requests, and `station_of`. The contacts are sorted. */
void find_stations(struct network *network, contact_vec *contacts,
		   const struct network_hints *hints);

/* Gives one with no counts if there is none. */
const struct contact *find_contact(const contact_vec *contacts, uint32_t from, uint32_t to);

/* Whether it is more than starting and stopping takes, and matters to the wakee. */
bool contact_is_significant(const struct network *network, const struct contact *contact);
