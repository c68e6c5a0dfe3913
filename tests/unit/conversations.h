// SPDX-License-Identifier: GPL-2.0-or-later
/* Made-up programs that pass messages. Each lasts a second. */
#pragma once

#include "tests/unit/sketch.h"

struct service {
	uint32_t connections; /* of one "client" thread to one "server" thread */
	uint32_t round_trips; /* in a transaction, of different sizes */
	bool hides_client;
	bool shares_name; /* the client is called "server" too */
};

/* Each thread wakes once for all the connections: 100 µs of work a request, and 50 µs a reply. */
void load_closed_service(struct workload *workload, struct service service);

/*
 * 250 random arrivals a second at "client", each of three round trips to one of two "server"s, at
 * 100 µs of work a request.
 */
void load_open_service(struct workload *workload);

/*
 * "source" writes 2,000 messages a second, at 200 µs each, to a pipe that holds 16. "filter" reads
 * four at once, and writes one to "sink".
 */
void load_pipeline(struct workload *workload);
