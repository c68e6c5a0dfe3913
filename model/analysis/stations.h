// SPDX-License-Identifier: GPL-2.0-or-later
/* Divides groups into stations, and puts those in the order in which work flows. */
#pragma once

#include "model/analysis/locks.h"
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
	bool is_guarded;      /* its items were counted at the lock of their queue */
};

/* What the senders to some stations wait for: a reply, or room in the queue. */
struct credit {
	uint32_t tokens;	/* messages that may be in flight; 0 if the counts do not tell */
	bool is_call;		/* a sender waits for its own message to be done */
	enum message_kind kind; /* if it is by messages */
	bool by_messages;
};

enum lock_kind {
	LOCK_MUTEX,
	LOCK_BARRIER,
};

struct shared_lock {
	enum lock_kind kind;
	double spin_ns; /* for which a waiter spins before it blocks */
};

typedef VEC(struct shared_lock) shared_lock_vec;

struct lock_use {
	uint32_t lock;
	double per_s; /* 0 if only the hand-overs were seen */
	double hold_ns;
	double spin_ns; /* in all */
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
	uint32_t feeder; /* the station that sends it most, or NONE */
	uint32_t source; /* where that chain begins; perhaps at itself */
	uint32_t credit; /* that it returns, or NONE */
	VEC(struct lock_use) locks;
	bool is_closed;	    /* its source goes as fast as it is let */
	bool was_open;	    /* until the user said otherwise */
	bool is_background; /* only a rare visit of another sets it off */
	bool is_born;	    /* each of its messages is the birth of a thread */
	bool by_messages;   /* its visits were counted, and are not inferred from wake-ups */
	bool has_guarded_queue;
	bool replies_last;     /* after all that it has called */
	enum via via;	       /* of its messages */
	double requests_per_s; /* that enter here: round trips, from outside or of its own */
	bool calls_outside;    /* so that its wake-ups from there are replies */
};

struct network {
	const struct grouping *grouping;
	const struct contention *contention;
	struct requests requests;
	VEC(struct station) stations; /* in the order in which work flows */
	uint32_t *station_of;	      /* by thread; NONE for one outside the span */
	VEC(struct credit) credits;
	shared_lock_vec locks;
	uint32_t main_source; /* of most of the work, or NONE if all is idle */
};

/* What the user has said of the program. All zeroes is nothing. */
struct network_hints {
	const char *unit_group;
	enum loop loop;
	bool keeps_pools;    /* no pool is written thread by thread, since it is to be resized */
	bool keeps_affinity; /* threads that are pinned to different CPUs are apart */
};

/* Whether outside clients bring its visits. */
static inline bool station_is_entry(const struct network *network, const struct station *station)
{
	return station->requests_per_s && network->requests.are_from_outside;
}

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
