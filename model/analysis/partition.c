// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/partition.h"

#include <math.h>

#include "model/analysis/pools.h"
#include "model/params.h"

/* A factor between the CPU time, or the wake-ups, of a thread in one pool and in the next. */
#define POOL_JUMP 1.5

/* One source or target of a thread's wake-ups, with its share of them. */
struct contact {
	uint32_t thread;
	uint32_t key;
	double share;
};

typedef VEC(struct contact) contact_vec;

struct member {
	const struct thread *identity;
	const struct thread_summary *totals;
	const struct thread_traffic *traffic; /* if it is to be known by its messages */
	struct pool_mean pool;
	uint32_t class;
	uint32_t kind;	/* idle and transient threads stay apart from the rest */
	bool is_judged; /* by its behaviour and its place, and not by its name alone */
	double measure;
	const struct contact *contacts, *contacts_end; /* its place, sorted by key */
};

typedef VEC(struct member) member_vec;

enum {
	KIND_REGULAR,
	KIND_IDLE,
	KIND_TRANSIENT
};

size_t name_stem_length(const char *name)
{
	size_t length = strlen(name);

	while (length && strchr("0123456789-_#:/. ", name[length - 1]))
		length--;
	return length ?: strlen(name);
}

bool thread_is_idle(const struct summary *summary, uint32_t id)
{
	const struct thread_summary *thread = &summary->threads.at[id];

	/* In a short trace of a whole system, threads that each wake a few times add up to much. */
	if (!summary->trace->threads.at[id].born && !thread->exited &&
	    thread->run_ns > fmax(BUSY_CPU_SHARE * span_length(thread->life),
				  BUSY_WORK_SHARE * summary->run_ns))
		return false;
	return !thread_is_transient(summary, id) &&
	       thread->run_ns <= IDLE_CPU_SHARE * span_length(thread->life) &&
	       __builtin_popcountll(thread->active_bins) <= IDLE_ACTIVE_BINS &&
	       thread->by_cause[CAUSE_TIMER] <= IDLE_TIMER_WAKEUPS &&
	       thread->activations <= FEW_WAKEUPS + 2 * thread->children;
}

static int compare_identities(const void *left, const void *right)
{
	const struct member *a = left, *b = right;
	const struct thread *x = a->identity, *y = b->identity;
	size_t stem = name_stem_length(x->name);

	return COMPARE(stem, name_stem_length(y->name)) ?: strncmp(x->name, y->name, stem) ?:
	       COMPARE(x->sched.policy, y->sched.policy) ?: COMPARE(x->sched.priority, y->sched.priority) ?:
	       COMPARE(x->sched.runtime_ns, y->sched.runtime_ns) ?: COMPARE(x->sched.period_ns, y->sched.period_ns) ?:
	       COMPARE(x->sched.deadline_ns, y->sched.deadline_ns) ?:
	       COMPARE(x->sched.util_min, y->sched.util_min) ?: COMPARE(x->sched.util_max, y->sched.util_max) ?:
	       COMPARE(x->sched.cpu_group, y->sched.cpu_group) ?: COMPARE(a->kind, b->kind);
}

static int compare_measures(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return COMPARE(a->class, b->class) ?: COMPARE(a->measure, b->measure) ?: COMPARE(a->identity->id, b->identity->id);
}

static uint32_t split_by_identity(member_vec *members)
{
	uint32_t count = 0;

	vec_sort(members, compare_identities);
	vec_each(member, members) {
		count += member == members->at || compare_identities(member - 1, member) != 0;
		member->class = count - 1;
	}
	return count;
}

static bool is_idle_namesake(const struct member *regular, struct member idle)
{
	bool is_idle = idle.kind == KIND_IDLE;

	idle.kind = regular->kind;
	return is_idle && compare_identities(regular, &idle) == 0;
}

/* Among many threads that each wake only a few times, some seem idle by chance. */
static void join_idle_by_chance(member_vec *members)
{
	const struct member *end = members->at + members->len;

	for (struct member *first = members->at, *next; first < end; first = next) {
		double wakeups = 0;

		for (next = first; next < end && next->class == first->class; next++)
			wakeups += thread_wakeups(next->totals);
		if (first->kind != KIND_REGULAR || next - first < FEW_WAKEUPS ||
		    wakeups > 2.0 * FEW_WAKEUPS * (next - first))
			continue;
		for (; next < end && is_idle_namesake(first, *next); next++) {
			next->kind = first->kind;
			next->class = first->class;
		}
	}
}

/* A measure of 0 says nothing, and stays with the smallest of the others. */
static uint32_t split_at_jumps(member_vec *members, double (*measure)(const struct member *),
			       double jump)
{
	uint32_t count = 0, class = NONE;

	vec_each(member, members)
		member->measure = member->is_judged ? measure(member) : 0;
	vec_sort(members, compare_measures);
	vec_each(member, members) {
		count += member->class != class ||
			 (member[-1].measure > 0 && member->measure > member[-1].measure * jump);
		class = member->class;
		member->class = count - 1;
	}
	return count;
}

static double pool_run_time(const struct member *member)
{
	return member->pool.run_ns;
}

static double pool_bursts(const struct member *member)
{
	return member->pool.bursts;
}

/* Which job a pool's thread gets is chance, and a late reader joins messages into one burst. */
static double mean_burst(const struct member *member)
{
	const struct thread_traffic *traffic = member->traffic;
	double burst_ns = ratio(member->totals->run_ns, thread_bursts(member->totals));

	if (member->pool.is_fed_by_others)
		burst_ns = ratio(member->pool.run_ns, member->pool.bursts);
	else if (traffic)
		burst_ns = ratio(traffic->run_ns, fmax(traffic->sent, traffic->received));
	return CLAMP(burst_ns, SHORTEST_BURST_NS, LONGEST_BURST_NS);
}

static double timer_period(const struct member *member)
{
	const struct thread_summary *totals = member->totals;
	uint64_t timers = totals->by_cause[CAUSE_TIMER];

	return timers > 2 && timers > totals->activations / 2
		       ? ratio(totals->interval_ns, timers - 2)
		       : 0;
}

static int compare_contacts(const void *left, const void *right)
{
	const struct contact *a = left, *b = right;

	return COMPARE(a->thread, b->thread) ?: COMPARE(a->key, b->key) ?: COMPARE(a->share, b->share);
}

static void merge_contacts(contact_vec *contacts)
{
	size_t kept = 0;

	vec_sort(contacts, compare_contacts);
	vec_each(contact, contacts) {
		struct contact *last = kept ? &contacts->at[kept - 1] : NULL;

		if (last && last->thread == contact->thread && last->key == contact->key)
			last->share += contact->share;
		else
			contacts->at[kept++] = *contact;
	}
	contacts->len = kept;
}

/* Which messages woke a thread was the scheduler's doing, so all of them stand in for that. */
static void replace_wakeups_by_messages(const struct traffic *traffic, const member_vec *members,
					const uint32_t *class_of, size_t threads,
					contact_vec *contacts)
{
	AUTO_FREE bool *by_messages = NEW(bool, threads);
	size_t kept = 0;

	vec_each(member, members)
		by_messages[member->identity->id] = member->traffic;

	vec_each(contact, contacts) {
		if (!by_messages[contact->thread])
			contacts->at[kept++] = *contact;
	}
	contacts->len = kept;
	vec_each(flow, &traffic->flows) {
		const uint32_t ends[] = { flow->sender, flow->receiver };

		for (int i = 0; i < 2; i++) {
			uint32_t other = ends[!i] == NONE ? NONE : class_of[ends[!i]];
			/* A reply counts as its request, or a client would look like its server. */
			bool gives_work = (i == 0) != (flow->kind == MESSAGE_REPLY);
			const struct thread_traffic *own;

			if (ends[i] == NONE || !by_messages[ends[i]])
				continue;
			own = &traffic->threads.at[ends[i]];
			vec_push(contacts, { ends[i],
					     other == NONE ? CAUSE_OUTSIDE
							   : CAUSE_COUNT + 2 * other + gives_work,
					     flow->messages / fmax(i ? own->received : own->sent,
								   flow->messages) });
		}
	}
}

/* Keys below CAUSE_COUNT are causes; after them each class has one as waker and one as wakee. */
static void list_contacts(const struct summary *summary, const uint32_t *class_of,
			  contact_vec *contacts)
{
	AUTO_FREE uint64_t *sent = NEW(uint64_t, summary->threads.len);

	vec_each(edge, &summary->edges)
		sent[edge->waker] += edge->count - edge->lock_count;
	vec_each(edge, &summary->edges) {
		const struct thread_summary *waker = &summary->threads.at[edge->waker];
		const struct thread_summary *wakee = &summary->threads.at[edge->wakee];
		double count = edge->count - edge->lock_count;

		if (!count || class_of[edge->waker] == NONE)
			continue;
		vec_push(contacts, { edge->wakee, CAUSE_COUNT + 2 * class_of[edge->waker],
				     ratio(count, thread_wakeups(wakee) - wakee->lock_waits) });
		vec_push(contacts, { edge->waker, CAUSE_COUNT + 2 * class_of[edge->wakee] + 1,
				     ratio(count, MAX(sent[edge->waker] / 2,
						      waker->activations - waker->lock_waits)) });
	}
	for (uint32_t id = 0; id < summary->threads.len; id++) {
		const struct thread_summary *thread = &summary->threads.at[id];

		for (enum cause cause = CAUSE_TIMER; cause <= CAUSE_OUTSIDE; cause++) {
			if (thread->by_cause[cause])
				vec_push(contacts,
					 { id, cause,
					   ratio(thread->by_cause[cause],
						 thread_wakeups(thread) - thread->lock_waits) });
		}
	}
}

static void find_places(const struct summary *summary, member_vec *members, uint32_t *class_of,
			contact_vec *contacts)
{
	AUTO_FREE size_t *first = NEW(size_t, summary->threads.len + 1);

	vec_each(member, members)
		class_of[member->identity->id] = member->class;
	vec_reserve(contacts, 1);
	list_contacts(summary, class_of, contacts);
	replace_wakeups_by_messages(&summary->traffic, members, class_of, summary->threads.len,
				    contacts);
	merge_contacts(contacts);
	vec_each(contact, contacts)
		first[contact->thread + 1]++;
	for (size_t id = 0; id < summary->threads.len; id++)
		first[id + 1] += first[id];
	vec_each(member, members) {
		member->contacts = contacts->at + first[member->identity->id];
		member->contacts_end = contacts->at + first[member->identity->id + 1];
	}
}

static double place_distance(const struct member *a, const struct member *b)
{
	const struct contact *x = a->contacts, *y = b->contacts;
	double distance = 0;

	while (x < a->contacts_end || y < b->contacts_end) {
		int order = x == a->contacts_end   ? 1
			    : y == b->contacts_end ? -1
						   : COMPARE(x->key, y->key);
		double mine = order <= 0 ? x++->share : 0, theirs = order >= 0 ? y++->share : 0;

		distance += fabs(mine - theirs);
	}
	return distance;
}

/* Busiest first, each thread joins the class whose leader is nearest, or leads a new one. */
static uint32_t split_by_place(member_vec *members)
{
	const struct member *leaders[PARTITION_SPLIT];
	uint32_t count = 0, class = NONE;
	size_t leader_count = 0;

	vec_each(member, members)
		member->measure = -(double)member->totals->activations;
	vec_sort(members, compare_measures);
	vec_each(member, members) {
		bool sure =
			thread_wakeups(member->totals) - member->totals->lock_waits >= FEW_WAKEUPS;
		double nearest = INFINITY;

		if (member->class != class)
			leader_count = 0;
		class = member->class;
		for (size_t i = 0; i < leader_count; i++) {
			double distance =
				member->is_judged ? place_distance(member, leaders[i]) : 0;

			if (distance < nearest) {
				nearest = distance;
				member->class = leaders[i]->class;
			}
		}
		if (leader_count < PARTITION_SPLIT &&
		    nearest > (sure ? PLACE_DISTANCE : SURE_PLACE_DISTANCE)) {
			leaders[leader_count++] = member;
			member->class = count++;
		}
	}
	return count;
}

/*
 * Samples of hand-offs are short, and can miss a thread that is as busy as its namesakes. That must
 * not set it apart, so they are then all known by their wake-ups.
 */
static void choose_message_passers(member_vec *members, const struct traffic *traffic)
{
	AUTO_FREE uint64_t *busiest_missed_ns = NEW(uint64_t, members->len);

	vec_each(member, members) {
		uint64_t *most_ns = &busiest_missed_ns[member->class];

		if (thread_was_missed(traffic, member->identity->id))
			*most_ns = MAX(*most_ns, (uint64_t)member->totals->run_ns);
	}
	vec_each(member, members) {
		if (thread_passes_messages(traffic, member->identity->id) &&
		    (uint64_t)member->totals->run_ns > 2 * busiest_missed_ns[member->class])
			member->traffic = &traffic->threads.at[member->identity->id];
	}
}

/*
 * Short-lived namesakes that are all alive at once, and busy, are no series. They are a program
 * that ran for a part of the trace, and a window may hold nothing else.
 */
static void choose_judged(member_vec *members)
{
	for (size_t first = 0, end; first < members->len; first = end) {
		struct span common = members->at[first].totals->life;
		uint64_t wakeups = 0;

		for (end = first;
		     end < members->len && members->at[end].class == members->at[first].class;
		     end++) {
			const struct thread_summary *totals = members->at[end].totals;

			common.from_ns = MAX(common.from_ns, totals->life.from_ns);
			common.to_ns = MIN(common.to_ns, totals->life.to_ns);
			wakeups += thread_wakeups(totals);
		}
		for (size_t i = first; i < end; i++)
			members->at[i].is_judged =
				members->at[i].kind == KIND_REGULAR ||
				(members->at[i].kind == KIND_TRANSIENT && span_length(common) > 0 &&
				 wakeups >= FEW_WAKEUPS * (end - first));
	}
}

/* Pools that do the same, such as a server's shards, stay together. */
static void split_by_pool(const struct summary *summary, member_vec *members, uint32_t *class_of)
{
	AUTO_FREE struct pool_mean *pools = NULL;

	vec_each(member, members)
		class_of[member->identity->id] = member->class;
	pools = find_pools(summary, class_of);
	vec_each(member, members)
		member->pool = pools[member->identity->id];
	split_at_jumps(members, pool_run_time, POOL_JUMP);
	split_at_jumps(members, pool_bursts, POOL_JUMP);
}

static void number_by_first_thread(const member_vec *members, uint32_t count, uint32_t *class_of,
				   size_t threads)
{
	AUTO_FREE uint32_t *number = NEW(uint32_t, count);
	uint32_t numbered = 0;

	vec_each(member, members)
		class_of[member->identity->id] = member->class;
	for (size_t id = 0; id < threads; id++) {
		if (class_of[id] == NONE)
			continue;
		if (!number[class_of[id]])
			number[class_of[id]] = ++numbered;
		class_of[id] = number[class_of[id]] - 1;
	}
}

uint32_t partition_threads(const struct summary *summary, uint32_t *class_of)
{
	AUTO_VEC member_vec members = { 0 };
	uint32_t count, before = 0;

	for (uint32_t id = 0; id < summary->threads.len; id++) {
		class_of[id] = NONE;
		if (thread_is_present(&summary->threads.at[id]))
			vec_push(&members,
				 {
					 .identity = &summary->trace->threads.at[id],
					 .totals = &summary->threads.at[id],
					 .kind = thread_is_idle(summary, id)	    ? KIND_IDLE
						 : thread_is_transient(summary, id) ? KIND_TRANSIENT
										    : KIND_REGULAR,
				 });
	}
	split_by_identity(&members);
	if (members.len)
		join_idle_by_chance(&members);
	choose_judged(&members);
	split_by_pool(summary, &members, class_of);
	choose_message_passers(&members, &summary->traffic);
	split_at_jumps(&members, mean_burst, BURST_JUMP);
	count = split_at_jumps(&members, timer_period, PERIOD_JUMP);
	for (int round = 0; round < PARTITION_ROUNDS && count != before && count < members.len;
	     round++) {
		AUTO_VEC contact_vec contacts = { 0 };

		before = count;
		find_places(summary, &members, class_of, &contacts);
		count = split_by_place(&members);
	}
	number_by_first_thread(&members, count, class_of, summary->threads.len);
	return count;
}
