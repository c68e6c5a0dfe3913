// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/groups.h"

#include <math.h>
#include <stdio.h>

#include "core/text.h"
#include "model/analysis/partition.h"

const char *role_name(enum role role)
{
	static const char *const names[] = {
		[ROLE_PRODUCER] = "producer", [ROLE_CONSUMER] = "consumer",
		[ROLE_STAGE] = "stage",	      [ROLE_MUTUAL] = "mutual",
		[ROLE_PERIODIC] = "periodic", [ROLE_INDEPENDENT] = "independent",
		[ROLE_IDLE] = "idle",	      [ROLE_CLIENT] = "client",
		[ROLE_SERVER] = "server",
	};

	return names[role];
}

const char *link_kind_name(enum link_kind kind)
{
	static const char *const names[] = { [LINK_WORK] = "work",
					     [LINK_REPLY] = "reply",
					     [LINK_LOCK] = "lock",
					     [LINK_RARE] = "rare" };

	return names[kind];
}

const char *link_mechanism(const struct link *link)
{
	uint64_t births = link->count;
	enum via most = 0;

	for (enum via via = 0; via < VIA_COUNT; via++) {
		births -= link->by_via[via];
		if (link->by_via[via] > link->by_via[most])
			most = via;
	}
	return births > link->by_via[most] ? "birth" : via_name(most);
}

/* The name that its threads share, or else the stem of their names. */
static void name_after_threads(struct group *group, const struct trace *trace)
{
	const char *first = trace->threads.at[group->threads.at[0]].name;
	size_t length = strlen(first);

	vec_each(id, &group->threads) {
		if (strcmp(trace->threads.at[*id].name, first) != 0)
			length = name_stem_length(first);
	}
	snprintf(group->stem, sizeof(group->stem), "%.*s", (int)name_stem_length(first), first);
	snprintf(group->name, sizeof(group->name), "%.*s", (int)length, first);
	text_printable(group->name, sizeof(group->name), length ? group->name : "unnamed");
}

static int compare_names(const void *left, const void *right)
{
	const struct group *const *a = left, *const *b = right;

	return strcmp((*a)->name, (*b)->name) ?: COMPARE(*a, *b);
}

void name_add_letters(char name[GROUP_NAME_SIZE], size_t number)
{
	size_t length = strlen(name), letters = 1;

	for (size_t rest = number / 26; rest; rest /= 26)
		letters++;
	if (length + 1 + letters >= GROUP_NAME_SIZE)
		return;
	name[length] = '.';
	name[length + 1 + letters] = '\0';
	for (; letters; letters--, number /= 26)
		name[length + letters] = (char)('a' + number % 26);
}

/* Returns whether anything was renamed, since a new name may itself be taken. */
static bool tell_namesakes_apart(struct grouping *grouping)
{
	AUTO_VEC VEC(struct group *) sorted = { 0 };
	bool renamed = false;

	vec_each(group, &grouping->groups)
		vec_push(&sorted, group);
	vec_sort(&sorted, compare_names);
	for (size_t first = 0, end; first < sorted.len; first = end) {
		for (end = first + 1; end < sorted.len; end++) {
			if (strcmp(sorted.at[first]->name, sorted.at[end]->name) != 0)
				break;
		}
		for (size_t i = first; end - first > 1 && i < end; i++) {
			name_add_letters(sorted.at[i]->name, i - first);
			sorted.at[i]->has_namesakes = true;
		}
		renamed |= end - first > 1;
	}
	return renamed;
}

static int compare_links(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

/* Adds to the last link if that has the same ends, as it mostly has. */
static void add_link(struct grouping *grouping, const struct link *link)
{
	struct link *last = grouping->links.len ? vec_last(&grouping->links) : NULL;

	if (link->from == NONE || link->to == NONE)
		return;
	if (!last || compare_links(last, link) != 0) {
		vec_push(&grouping->links, *link);
		return;
	}
	last->count += link->count;
	last->lock_count += link->lock_count;
	for (enum via via = 0; via < VIA_COUNT; via++)
		last->by_via[via] += link->by_via[via];
}

static void link_groups(struct grouping *grouping)
{
	const struct summary *summary = grouping->summary;
	const uint32_t *group_of = grouping->group_of;
	size_t count;

	vec_each(edge, &summary->edges) {
		struct link link = { .from = group_of[edge->waker],
				     .to = group_of[edge->wakee],
				     .count = edge->count,
				     .lock_count = edge->lock_count };

		link.by_via[edge->via] = edge->count;
		add_link(grouping, &link);
	}
	vec_each(thread, &summary->trace->threads) {
		if (thread->parent != NONE && group_of[thread->id] != NONE &&
		    grouping->groups.at[group_of[thread->id]].transient)
			add_link(grouping, &(struct link){ .from = group_of[thread->parent],
							   .to = group_of[thread->id],
							   .count = 1 });
	}
	vec_sort(&grouping->links, compare_links);
	count = grouping->links.len;
	grouping->links.len = 0;
	for (size_t i = 0; i < count; i++)
		add_link(grouping, &grouping->links.at[i]);
}

static void add_traffic(struct group *group, const struct summary *summary)
{
	double passing_ns = 0;

	vec_each(id, &group->threads) {
		const struct thread_traffic *thread = &summary->traffic.threads.at[*id];

		group->traffic.sent += thread->sent;
		group->traffic.received += thread->received;
		group->traffic.activations += thread->activations;
		group->traffic.run_ns += thread->run_ns;
		group->traffic.probe_ns += thread->probe_ns;
		if (group->transient ? thread->sent + thread->received > 0
				     : thread_passes_messages(&summary->traffic, *id))
			passing_ns += thread->run_ns;
	}
	group->passes_messages = 2 * passing_ns > group->traffic.run_ns;
}

static bool is_significant_for(const struct grouping *grouping, uint32_t end, double messages)
{
	const struct group *group = end == NONE ? NULL : &grouping->groups.at[end];

	return group && group->passes_messages && messages >= FEW_WAKEUPS &&
	       messages >= SIGNIFICANT_FLOW_SHARE * (group->traffic.sent + group->traffic.received);
}

static void find_flows(struct grouping *grouping)
{
	const struct summary *summary = grouping->summary;
	AUTO_VEC flow_vec flows = { 0 };

	vec_each(group, &grouping->groups)
		add_traffic(group, summary);
	vec_each(flow, &summary->traffic.flows)
		vec_push(&flows,
			 { flow->sender == NONE ? NONE : grouping->group_of[flow->sender],
			   flow->receiver == NONE ? NONE : grouping->group_of[flow->receiver],
			   flow->kind, flow->messages, flow->shared, flow->capacity });
	flows_merge(&flows);
	vec_each(flow, &flows) {
		if (is_significant_for(grouping, flow->sender, flow->messages) ||
		    is_significant_for(grouping, flow->receiver, flow->messages))
			vec_push(&grouping->flows, *flow);
	}
}

struct error *find_group(const struct grouping *grouping, const char *name, uint32_t *found)
{
	for (*found = 0; *found < grouping->groups.len; ++*found) {
		if (strcmp(grouping->groups.at[*found].name, name) == 0)
			return NULL;
	}
	return error_coded(ERROR_NO_SUCH_GROUP, "%s has no group '%s'",
			   grouping->summary->trace->name, name);
}

const struct flow *find_flow(const struct grouping *grouping, uint32_t sender, uint32_t receiver,
			     enum message_kind kind)
{
	const flow_vec *flows = &grouping->flows;

	for (size_t i = vec_count_below(flows, sender, sender);
	     i < flows->len && flows->at[i].sender == sender; i++) {
		if (flows->at[i].receiver == receiver && flows->at[i].kind == kind)
			return &flows->at[i];
	}
	return NULL;
}

/* A program that sampling has slowed finds more work waiting, and so spends less on blocking. */
static double less_blocking(double run_ns, double activations)
{
	return fmax(run_ns - activations * HOT_BLOCK_NS, run_ns / 2);
}

/*
 * Sampling slows a busy program, so its CPU time tells the rate better than the clock does. If each
 * message has a wake-up, those tell it too, and the middle one of the three stands up to a
 * start-up.
 */
double sampled_per_s(const struct grouping *grouping, uint32_t group, double count)
{
	const struct summary *summary = grouping->summary;
	const struct group *own = &grouping->groups.at[group];
	double by_cpu = summary_per_s(
		summary, ratio(less_blocking(own->totals.run_ns - own->traffic.probe_ns,
					     own->totals.activations),
			       less_blocking(own->traffic.run_ns, own->traffic.activations)));
	double by_wakeups =
		summary_per_s(summary, ratio(own->totals.activations, own->traffic.activations));
	double sampled_ns = 0;

	if (own->traffic.activations <
	    SATURATED_SHARE * fmax(own->traffic.sent, own->traffic.received))
		return count * by_cpu;
	vec_each(sample, &summary->traffic.messages.samples)
		sampled_ns += span_length(*sample);
	return count * CLAMP(ratio(NS_PER_S, sampled_ns), fmin(by_cpu, by_wakeups),
			     fmax(by_cpu, by_wakeups));
}

double flow_per_s(const struct grouping *grouping, const struct flow *flow)
{
	return sampled_per_s(grouping, flow->sender == NONE ? flow->receiver : flow->sender,
			     flow->messages);
}

static void name_groups(struct grouping *grouping, const struct summary *whole)
{
	AUTO_FREE uint32_t *class_of = NEW(uint32_t, whole->threads.len);

	vec_extend(&grouping->groups, partition_threads(whole, class_of));
	for (uint32_t id = 0; id < whole->threads.len; id++) {
		if (class_of[id] != NONE)
			vec_push(&grouping->groups.at[class_of[id]].threads, id);
	}
	vec_each(group, &grouping->groups)
		name_after_threads(group, whole->trace);
	for (int round = 0; round < GROUP_NAME_SIZE && tell_namesakes_apart(grouping);)
		round++;
}

/* Drops the threads that lie outside the summary's span, and sums up the others. */
static void narrow_group(struct group *group, const struct summary *summary)
{
	size_t kept = 0, transient = 0;

	group->idle = true;
	vec_each(id, &group->threads) {
		if (!thread_is_present(&summary->threads.at[*id]))
			continue;
		thread_summary_add(&group->totals, &summary->threads.at[*id]);
		transient += thread_is_transient(summary, *id);
		group->idle &= thread_is_idle(summary, *id);
		group->threads.at[kept++] = *id;
	}
	group->threads.len = kept;
	group->transient = 2 * transient > kept;
}

static void narrow_groups(struct grouping *grouping)
{
	size_t kept = 0;

	for (size_t id = 0; id < grouping->summary->threads.len; id++)
		grouping->group_of[id] = NONE;
	vec_each(group, &grouping->groups) {
		narrow_group(group, grouping->summary);
		vec_each(id, &group->threads)
			grouping->group_of[*id] = kept;
		if (group->threads.len)
			grouping->groups.at[kept++] = *group;
		else
			vec_free(&group->threads);
	}
	grouping->groups.len = kept;
}

void grouping_init(struct grouping *grouping, const struct summary *summary,
		   const struct summary *whole)
{
	*grouping = (struct grouping){ .summary = summary,
				       .group_of = NEW(uint32_t, summary->threads.len) };
	name_groups(grouping, whole);
	narrow_groups(grouping);
	link_groups(grouping);
	if (summary->traffic.flows.len)
		find_flows(grouping);
}

void grouping_deinit(struct grouping *grouping)
{
	vec_each(group, &grouping->groups)
		vec_free(&group->threads);
	vec_free(&grouping->flows);
	vec_free(&grouping->groups);
	vec_free(&grouping->links);
	free(grouping->group_of);
}
