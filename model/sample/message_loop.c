// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/message_loop.h"

#include "model/metrics/profile.h"

double stream_capacity(const struct grouping *grouping, uint32_t receiver)
{
	const struct messages *messages = &grouping->summary->traffic.messages;
	AUTO_FREE bool *counted = NEW(bool, messages->connections);
	double capacity = 0;

	vec_each(message, &messages->all) {
		if (message->kind != MESSAGE_STREAM || !message->is_send || message->peer == NONE ||
		    grouping->group_of[message->peer] != receiver || counted[message->connection])
			continue;
		counted[message->connection] = true;
		capacity += message->capacity;
	}
	return capacity;
}

/* A request is neither made nor lost on its way, so each group sends as much as it receives. */
static bool conserves_requests(const struct grouping *grouping, const bool *in_loop, uint32_t group)
{
	double sent = 0;

	vec_each(flow, &grouping->flows) {
		if (flow->sender != group && flow->receiver != group)
			continue;
		if (flow->kind == MESSAGE_STREAM)
			continue;
		if (!flow_is_within(flow, in_loop))
			return false;
		sent += flow->sender == group ? flow->messages : 0;
	}
	return relative_gap(sent, grouping->groups.at[group].traffic.received) < UNBALANCED_SHARE;
}

/* With two streams into one group, the order in which it reads them would be the scheduler's. */
static bool is_pipeline_stage(const struct workload *workload, const bool *in_loop, uint32_t group)
{
	const struct grouping *grouping = &workload->grouping;
	size_t inputs = 0;

	vec_each(flow, &grouping->flows) {
		if (flow->receiver != group || !flow_is_within(flow, in_loop))
			continue;
		if (flow->kind != MESSAGE_STREAM)
			return false;
		inputs++;
	}
	if (group == workload->unit.sources.at[0])
		return !inputs;
	return inputs == 1 && grouping->groups.at[group].traffic.received &&
	       stream_capacity(grouping, group) > 0;
}

static bool is_message_loop(const struct workload *workload, const bool *in_loop)
{
	const struct unit_of_work *unit = &workload->unit;
	double work_ns = 0;
	size_t groups = 0;

	vec_each(group, &unit->path) {
		if (!in_loop[*group])
			continue;
		if (unit->evidence == UNIT_BY_STREAM
			    ? !is_pipeline_stage(workload, in_loop, *group)
			    : !conserves_requests(&workload->grouping, in_loop, *group))
			return false;
		work_ns += workload->grouping.groups.at[*group].totals.run_ns;
		groups++;
	}
	return groups > 1 && in_loop[unit->sources.at[0]] &&
	       work_ns >= MESSAGE_WORK_SHARE * unit->work_ns;
}

void find_message_loop(const struct workload *workload, bool *in_loop)
{
	const struct unit_of_work *unit = &workload->unit;

	if ((unit->loop == LOOP_OPEN && unit->gaps_ns.len < FEW_WAKEUPS) ||
	    unit->path.len > LONGEST_PATH ||
	    (unit->evidence != UNIT_BY_REQUESTS && unit->evidence != UNIT_BY_STREAM))
		return;
	vec_each(group, &unit->path)
		in_loop[*group] = workload->grouping.groups.at[*group].passes_messages;
	if (!is_message_loop(workload, in_loop))
		memset(in_loop, 0, workload->grouping.groups.len * sizeof(*in_loop));
}
