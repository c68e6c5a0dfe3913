// SPDX-License-Identifier: GPL-2.0-or-later
/* The wake graph, reduced to groups with roles. */
#pragma once

#include "model/analysis/summary.h"

enum role {
	ROLE_PRODUCER,
	ROLE_CONSUMER,
	ROLE_STAGE,
	ROLE_MUTUAL,
	ROLE_PERIODIC,
	ROLE_INDEPENDENT,
	ROLE_IDLE,
	ROLE_CLIENT,
	ROLE_SERVER,
};

enum {
	GROUP_NAME_SIZE = 32
};

struct group {
	char name[GROUP_NAME_SIZE];  /* printable and unique */
	char stem[THREAD_NAME_SIZE]; /* of its threads' names */
	bool has_namesakes;	     /* so that letters were added to its name */
	enum role role;
	bool transient; /* most of its threads come and go */
	bool idle;	/* all of them are */
	index_vec threads;
	struct thread_summary totals;  /* sums over its threads; `life` is not used */
	struct thread_traffic traffic; /* likewise */
	bool passes_messages;	       /* for most of its work */
};

enum link_kind {
	LINK_WORK,  /* hands work on, or goes between equals */
	LINK_REPLY, /* goes back against the flow of work: "done", or "there is room" */
	LINK_LOCK,  /* hand-overs of locks, and little else */
	LINK_RARE,  /* too few to shape the graph: start-up, joins */
};

/* All wake-ups from one group to another, or within one. */
struct link {
	uint32_t from, to;
	enum link_kind kind;
	uint64_t count; /* includes the births of transient threads */
	uint64_t lock_count;
	uint64_t by_via[VIA_COUNT];
};

struct grouping {
	const struct summary *summary;
	VEC(struct group) groups;
	uint32_t *group_of;	/* by thread id; NONE for a thread outside the span */
	VEC(struct link) links; /* sorted by their ends */
	flow_vec flows; /* between groups, and sorted; those that are rare at both ends are left out
			 */
};

/*
 * The summary of the whole trace decides the groups and their names, so that they are the same in
 * every span. Leaves the roles and the links' kinds to assign_roles().
 */
void grouping_init(struct grouping *grouping, const struct summary *summary,
		   const struct summary *whole);
void grouping_deinit(struct grouping *grouping);

struct error *find_group(const struct grouping *grouping, const char *name, uint32_t *found);
/* Returns it, or NULL. */
const struct flow *find_flow(const struct grouping *grouping, uint32_t sender, uint32_t receiver,
			     enum message_kind kind);

/* The rate over the whole span of what the group did so often within the samples. */
double sampled_per_s(const struct grouping *grouping, uint32_t group, double count);
double flow_per_s(const struct grouping *grouping, const struct flow *flow);

/* Appends ".a" for 0, ".b" for 1 and so on: unlike digits, letters stay part of a name's stem. */
void name_add_letters(char name[GROUP_NAME_SIZE], size_t number);

const char *role_name(enum role role);
const char *link_kind_name(enum link_kind kind);

/* The mechanism of most of a link's wake-ups, or "birth". */
const char *link_mechanism(const struct link *link);
