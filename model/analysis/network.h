// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The program as a queueing network: stations, what sets each going, and the routes between them.
 * Routes lead only from earlier stations to later ones. All that goes back is credit, which a
 * receiver returns for each message. So the network cannot deadlock, whatever its rates are.
 */
#pragma once

#include "model/analysis/requests.h"

enum loop {
	LOOP_NONE,   /* not known */
	LOOP_OPEN,   /* units arrive at their own times, and queue when they are late */
	LOOP_CLOSED, /* a unit begins when another ends */
};

/* What begins a visit, which is one turn of a station's behaviour. */
enum trigger {
	TRIGGER_NONE,	 /* the station is idle */
	TRIGGER_MESSAGE, /* in its queue */
	TRIGGER_CLOCK,	 /* which does not slip when the station is late */
	TRIGGER_SLEEP,	 /* its end */
	TRIGGER_SELF,	 /* the end of the last visit */
};

struct route {
	uint32_t to;
	double per_s;
	double replies_per_s; /* the wake-ups that came back */
	double batch;	      /* how many traced messages each of its own stands for */
};

/* What the senders to some stations wait for: a reply, or room in the queue. */
struct credit {
	uint32_t tokens;	/* messages that may be in flight; 0 if the counts do not tell */
	bool is_call;		/* a sender waits for its own message to be done */
	enum message_kind kind; /* if it is by messages */
	bool by_messages;
};

/* Threads of one group that do the same, and have one queue. */
struct station {
	uint32_t group;
	index_vec threads;
	struct thread_summary totals;
	uint32_t size; /* how many threads play it */

	enum trigger trigger;
	double visits_per_s;
	VEC(struct route) routes;
	uint32_t feeder;       /* the station that sends it most, or NONE */
	uint32_t source;       /* where that chain begins; perhaps at itself */
	uint32_t credit;       /* that it returns, or NONE */
	uint32_t lock;	       /* that it contends for, or NONE */
	bool is_closed;	       /* its source goes as fast as it is let */
	bool was_open;	       /* until the user said otherwise */
	bool is_background;    /* only a rare visit of another sets it off */
	bool is_born;	       /* each of its messages is the birth of a thread */
	bool by_messages;      /* its visits were counted, and are not inferred from wake-ups */
	bool replies_last;     /* after all that it has called */
	enum via via;	       /* of its messages */
	double requests_per_s; /* that enter here: round trips, from outside or of its own */
	bool calls_outside;    /* so that its wake-ups from there are replies */
};

struct network {
	const struct grouping *grouping;
	struct requests requests;
	VEC(struct station) stations; /* in the order in which work flows */
	uint32_t *station_of;	      /* by thread; NONE for one outside the span */
	VEC(struct credit) credits;
	uint32_t locks;
	uint32_t main_source; /* of most of the work, or NONE if all is idle */
};

/* What the user has said of the program. All zeroes is nothing. */
struct network_hints {
	const char *unit_group;
	enum loop loop;
	bool keeps_pools;    /* no pool is written thread by thread, since it is to be resized */
	bool keeps_affinity; /* threads that are pinned to different CPUs are apart */
};

void network_init(struct network *network, const struct grouping *grouping,
		  const struct network_hints *hints);
void network_deinit(struct network *network);

/* Whether outside clients bring its visits. */
static inline bool station_is_entry(const struct network *network, const struct station *station)
{
	return station->requests_per_s && network->requests.are_from_outside;
}

/* Whether it is one of the sources that together bring the main unit. */
bool station_begins_units(const struct network *network, const struct station *station);

/* Whether its wake-ups alone show outside clients in a closed loop. */
bool station_answers_at_once(const struct station *station);

/* Waits that neither a peer ended, nor io. */
double station_timed_waits(const struct station *station);
