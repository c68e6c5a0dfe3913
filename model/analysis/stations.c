// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/stations.h"

#include <math.h>

#include "core/heap.h"

/* What decides whether a group's threads are interchangeable. */
struct group_habits {
	bool meets_at_barrier;
	double inner_wakeups;
	double own_messages, shared_messages; /* that it reads, by the channels' readers */
};

struct ticker {
	uint32_t thread;
	double ticks_per_ns;
};

/* A station that waits for its turn in the order. */
struct candidate {
	uint32_t station;
	double score;
};

static void add_thread(struct network *network, uint32_t station, uint32_t thread)
{
	struct station *own;

	vec_extend(&network->stations, station + 1);
	own = &network->stations.at[station];
	own->group = network->grouping->group_of[thread];
	vec_push(&own->threads, thread);
	thread_summary_add(&own->totals, &network->grouping->summary->threads.at[thread]);
}

static void deal_threads(struct network *network, const struct group *group, size_t stations)
{
	size_t first = network->stations.len;

	for (size_t i = 0; i < group->threads.len; i++)
		add_thread(network, first + i % stations, group->threads.at[i]);
}

static int compare_tickers(const void *left, const void *right)
{
	const struct ticker *a = left, *b = right;

	return COMPARE(b->ticks_per_ns, a->ticks_per_ns) ?: COMPARE(a->thread, b->thread);
}

static void split_by_period(struct network *network, const struct group *group)
{
	AUTO_VEC VEC(struct ticker) tickers = { 0 };
	double fastest = INFINITY;

	vec_each(id, &group->threads) {
		const struct thread_summary *thread = &network->grouping->summary->threads.at[*id];

		vec_push(&tickers,
			 { *id, ratio(thread->by_cause[CAUSE_TIMER] - 2.0, thread->interval_ns) });
	}
	vec_sort(&tickers, compare_tickers);
	vec_each(ticker, &tickers) {
		bool is_apart = ticker == tickers.at || tickers.len <= FEW_THREADS ||
				PERIOD_TOLERANCE * ticker->ticks_per_ns < fastest;

		fastest = is_apart ? ticker->ticks_per_ns : fastest;
		add_thread(network, network->stations.len - !is_apart, ticker->thread);
	}
}

struct pinned_thread {
	uint32_t thread;
	const char *affinity;
};

static int compare_affinities(const void *left, const void *right)
{
	const struct pinned_thread *a = left, *b = right;

	return strcmp(a->affinity, b->affinity) ?: COMPARE(a->thread, b->thread);
}

/* Does nothing, and returns false, if all its threads may run on the same CPUs. */
static bool split_by_affinity(struct network *network, const struct group *group)
{
	AUTO_VEC VEC(struct pinned_thread) sorted = { 0 };

	vec_each(id, &group->threads)
		vec_push(&sorted,
			 { *id, network->grouping->summary->trace->threads.at[*id].affinity });
	vec_sort(&sorted, compare_affinities);
	if (!sorted.len || strcmp(sorted.at[0].affinity, vec_last(&sorted)->affinity) == 0)
		return false;
	vec_each(each, &sorted)
		add_thread(network,
			   network->stations.len - (each > sorted.at &&
						    strcmp(each->affinity, each[-1].affinity) == 0),
			   each->thread);
	return true;
}

static struct group_habits *find_habits(const struct network *network)
{
	const struct grouping *grouping = network->grouping;
	struct group_habits *habits = NEW(struct group_habits, grouping->groups.len);

	vec_each(lock, &network->contention->locks) {
		vec_each(user, &lock->users)
			habits[grouping->group_of[user->thread]].meets_at_barrier |=
				lock->is_barrier;
	}
	vec_each(link, &grouping->links) {
		if (link->from == link->to)
			habits[link->to].inner_wakeups += link->count - link->lock_count;
	}
	vec_each(flow, &grouping->flows) {
		if (flow->sender == NONE || flow->receiver == NONE)
			continue;
		habits[flow->receiver].own_messages += flow->messages - flow->shared;
		habits[flow->receiver].shared_messages += flow->shared;
		habits[flow->sender].inner_wakeups +=
			flow->sender == flow->receiver ? flow->messages : 0;
	}
	return habits;
}

/* A client with a clock needs a server for each of its units, whichever connection that took. */
static bool has_paced_client(const struct network *network)
{
	const struct grouping *grouping = network->grouping;

	for (size_t i = 0; i < grouping->groups.len && !network->requests.are_from_outside; i++) {
		const struct thread_summary *totals = &grouping->groups.at[i].totals;

		if (network->requests.per_s_by_group[i] && !network->requests.follow_replies &&
		    totals->blocked_ns[CAUSE_TIMER] > TIMED_SHARE * thread_life_ns(totals))
			return true;
	}
	return false;
}

/*
 * A group is one pool, unless its threads have periods of their own, read connections of their
 * own, or mostly wait for each other.
 */
static void split_groups(struct network *network, const struct network_hints *hints)
{
	bool keeps_pools = hints->keeps_pools;
	const struct grouping *grouping = network->grouping;
	const struct requests *requests = &network->requests;
	AUTO_FREE struct group_habits *all = find_habits(network);
	bool keeps_connections = !keeps_pools && !has_paced_client(network);

	vec_each(group, &grouping->groups) {
		size_t index = group - grouping->groups.at, threads = group->threads.len;
		const struct group_habits *habits = &all[index];

		if (hints->keeps_affinity && !keeps_pools && split_by_affinity(network, group))
			continue;
		if (group->idle || group->transient ||
		    (requests->are_from_outside && requests->per_s_by_group[index])) {
			deal_threads(network, group, 1);
			continue;
		}
		if (2 * habits->inner_wakeups > thread_bursts(&group->totals) ||
		    (habits->meets_at_barrier && !keeps_pools))
			deal_threads(network, group,
				     MIN(threads, keeps_pools ? 2 : MOST_MUTUAL_STATIONS));
		else if (keeps_connections && habits->own_messages > habits->shared_messages &&
			 threads <= MOST_STATIONS_IN_GROUP)
			deal_threads(network, group, threads);
		else if (group->role == ROLE_PERIODIC && thread_is_periodic(&group->totals))
			split_by_period(network, group);
		else
			deal_threads(network, group, 1);
	}
}

static int compare_contacts(const void *left, const void *right)
{
	const struct contact *a = left, *b = right;

	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static void merge_contact(struct contact *sum, const struct contact *more)
{
	sum->wakeups += more->wakeups;
	sum->lock_handovers += more->lock_handovers;
	sum->births += more->births;
	sum->blocked_ns += more->blocked_ns;
	for (enum via via = 0; via < VIA_COUNT; via++)
		sum->by_via[via] += more->by_via[via];
	sum->messages_per_s += more->messages_per_s;
	sum->capacity = fmax(sum->capacity, more->capacity);
	sum->are_requests |= more->are_requests;
}

/* Its ends are threads. Most go between the same stations as the last. */
static void add_contact(const struct network *network, contact_vec *contacts,
			struct contact contact)
{
	contact.from = network->station_of[contact.from];
	contact.to = network->station_of[contact.to];
	if (contact.from == NONE || contact.to == NONE)
		return;
	if (contacts->len && compare_contacts(vec_last(contacts), &contact) == 0)
		merge_contact(vec_last(contacts), &contact);
	else
		vec_push(contacts, contact);
}

static void add_messages(struct network *network, contact_vec *contacts, const struct flow *flow)
{
	const struct grouping *grouping = network->grouping;
	uint32_t sender = flow->sender == NONE ? NONE : grouping->group_of[flow->sender];
	uint32_t receiver = flow->receiver == NONE ? NONE : grouping->group_of[flow->receiver];
	bool are_requests = flow->kind == MESSAGE_REQUEST;

	if (sender == NONE || flow->kind == MESSAGE_REPLY ||
	    !find_flow(grouping, sender, receiver, flow->kind))
		return;
	if (receiver == NONE)
		network->stations.at[network->station_of[flow->sender]].calls_outside |=
			are_requests;
	/* A stream that has no room to count, such as an eventfd, only says "look". */
	else if (are_requests || flow->capacity)
		add_contact(network, contacts,
			    (struct contact){ flow->sender, flow->receiver,
					      .messages_per_s = sampled_per_s(grouping, sender,
									      flow->messages),
					      .capacity = flow->capacity,
					      .are_requests = are_requests });
}

static void list_contacts(struct network *network, contact_vec *contacts)
{
	const struct summary *summary = network->grouping->summary;
	size_t kept = 0;

	for (size_t id = 0; id < summary->threads.len; id++)
		network->station_of[id] = NONE;
	vec_each(station, &network->stations) {
		vec_each(id, &station->threads)
			network->station_of[*id] = station - network->stations.at;
	}
	contacts->len = 0;
	vec_each(edge, &summary->edges) {
		struct contact contact = { edge->waker, edge->wakee, edge->count - edge->lock_count,
					   edge->lock_count, .blocked_ns = edge->blocked_ns };

		contact.by_via[edge->via] = contact.wakeups;
		add_contact(network, contacts, contact);
	}
	vec_each(thread, &summary->trace->threads) {
		uint32_t group = network->grouping->group_of[thread->id];

		if (thread->parent != NONE &&
		    summary->threads.at[thread->id].by_cause[CAUSE_BIRTH] && group != NONE &&
		    network->grouping->groups.at[group].transient)
			add_contact(network, contacts,
				    (struct contact){ thread->parent, thread->id, .births = 1 });
	}
	vec_each(flow, &summary->traffic.flows)
		add_messages(network, contacts, flow);
	vec_sort(contacts, compare_contacts);
	vec_each(contact, contacts) {
		if (kept && compare_contacts(contact, &contacts->at[kept - 1]) == 0)
			merge_contact(&contacts->at[kept - 1], contact);
		else
			contacts->at[kept++] = *contact;
	}
	contacts->len = kept;
}

const struct contact *find_contact(const contact_vec *contacts, uint32_t from, uint32_t to)
{
	static const struct contact none;
	const struct contact key = { .from = from, .to = to };

	if (!contacts->len)
		return &none;
	return bsearch(&key, contacts->at, contacts->len, sizeof(key), compare_contacts) ?: &none;
}

bool contact_is_significant(const struct network *network, const struct contact *contact)
{
	const struct station *from = &network->stations.at[contact->from],
			     *to = &network->stations.at[contact->to];
	const struct group *groups = network->grouping->groups.at;
	double count = contact->wakeups + contact->births;

	if (groups[from->group].idle || groups[to->group].idle)
		return false;
	return contact->messages_per_s ||
	       (count > 2.0 * (groups[to->group].transient ? 1 : to->threads.len) &&
		count >= SIGNIFICANT_LINK_SHARE * thread_bursts(&to->totals));
}

/* The station that waits for the outside and passes each request to this reader, or the reader. */
static struct station *find_entry(const struct network *network, const contact_vec *contacts,
				  struct station *reader)
{
	struct station *entry = reader;
	double most = thread_bursts(&reader->totals) / 3.0;

	vec_each(contact, contacts) {
		struct station *from = &network->stations.at[contact->from];

		if (&network->stations.at[contact->to] != reader ||
		    contact->wakeups + contact->births <= most || contact->are_requests ||
		    find_contact(contacts, contact->to, contact->from)->are_requests ||
		    (!contact->births && from->totals.by_cause[CAUSE_OUTSIDE] <=
						 reader->totals.by_cause[CAUSE_OUTSIDE]))
			continue;
		most = contact->wakeups + contact->births;
		entry = from;
	}
	return entry;
}

static void place_requests(struct network *network, contact_vec *contacts)
{
	const struct requests *requests = &network->requests;
	const struct group *groups = network->grouping->groups.at;

	vec_each(station, &network->stations) {
		double per_s = requests->per_s_by_group[station->group] *
			       ratio(station->totals.run_ns, groups[station->group].totals.run_ns);
		struct station *entry = station;

		if (per_s && requests->are_from_outside)
			entry = find_entry(network, contacts, station);
		/* Threads that read requests themselves are entries alike, whoever wakes whom. */
		if (requests->per_s_by_group[entry->group])
			entry = station;
		entry->requests_per_s += per_s;
	}
}

/* Whether the work surely goes this way, however many wake-ups come back. */
static bool shows_direction(const struct network *network, const contact_vec *contacts,
			    const struct contact *contact)
{
	const struct contact *back = find_contact(contacts, contact->to, contact->from);

	if (back->messages_per_s > contact->messages_per_s || back->births > contact->births)
		return false;
	/* The few hand work to the many. */
	return contact->messages_per_s || contact->births ||
	       (back->wakeups && contact->wakeups >= back->wakeups &&
		network->stations.at[contact->from].threads.len <
			network->stations.at[contact->to].threads.len);
}

/* How much it counts against the wakee's coming before its waker: mostly a share of its time. */
static double dependence(const struct network *network, const contact_vec *contacts,
			 const struct contact *contact)
{
	const struct station *to = &network->stations.at[contact->to];
	const struct contact *back = find_contact(contacts, contact->to, contact->from);

	if (contact->from == contact->to || station_is_entry(network, to) ||
	    !contact_is_significant(network, contact))
		return 0;
	if (shows_direction(network, contacts, contact))
		return 1;
	if (back->from != back->to && contact_is_significant(network, back) &&
	    shows_direction(network, contacts, back))
		return 0;
	return ratio(contact->blocked_ns, thread_life_ns(&to->totals));
}

static bool goes_first(const struct candidate *a, const struct candidate *b)
{
	return a->score != b->score ? a->score < b->score : a->station < b->station;
}

/* Next comes the station that depends least on those that are still to come. */
static void put_in_order(struct network *network, const contact_vec *contacts)
{
	size_t count = network->stations.len;
	AUTO_FREE struct station *unordered = network->stations.at;
	AUTO_FREE double *scores = NEW(double, count);
	AUTO_VEC VEC(struct candidate) heap = { 0 };
	typeof(network->stations) ordered = { 0 };

	vec_each(contact, contacts)
		scores[contact->to] += dependence(network, contacts, contact);
	for (uint32_t i = 0; i < count; i++) {
		scores[i] -= station_is_entry(network, &unordered[i]);
		heap_push(&heap, goes_first, { i, scores[i] });
	}
	while (heap.len) {
		uint32_t next = heap.at[0].station;

		heap_pop(&heap, goes_first);
		if (isnan(scores[next]))
			continue;
		scores[next] = NAN;
		vec_push(&ordered, unordered[next]);
		for (size_t i = vec_count_below(contacts, from, next);
		     i < contacts->len && contacts->at[i].from == next; i++) {
			uint32_t to = contacts->at[i].to;

			scores[to] -= dependence(network, contacts, &contacts->at[i]);
			if (!isnan(scores[to]))
				heap_push(&heap, goes_first, { to, scores[to] });
		}
	}
	network->stations = ordered;
}

void find_stations(struct network *network, contact_vec *contacts,
		   const struct network_hints *hints)
{
	network->station_of = NEW(uint32_t, network->grouping->summary->threads.len);
	split_groups(network, hints);
	list_contacts(network, contacts);
	place_requests(network, contacts);
	put_in_order(network, contacts);
	list_contacts(network, contacts);
}
