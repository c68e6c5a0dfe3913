// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/json/stalls.h"

#include "report/stall_wording.h"

static json_object *add_cause(json_object *list, const struct culprit *culprit, const char *name)
{
	json_object *object = json_add_object(list, NULL);

	json_add_text(object, "name", name);
	json_add_int(object, "ns", culprit->ns);
	json_add_text(object, "kind", culprit_kind_name(culprit->kind));
	return object;
}

void json_add_waiting(json_object *group, const struct group_waiting *waiting,
		      const struct grouping *grouping)
{
	json_object *list = json_add_array(group, "waited_behind");

	vec_each(culprit, &waiting->culprits)
		add_cause(list, culprit, group_culprit_name(culprit, grouping).text);
}

static void add_wakeup(json_object *object, const struct slice *slice)
{
	json_add_text(object, "woken_by", cause_name(slice));
	json_add(object, "waker",
		 slice->waker == NONE ? NULL : json_object_new_int64(slice->waker));
	json_add_bool(object, "lock", slice->wait == WAIT_LOCK);
}

void json_add_wait(json_object *object, const struct cpu_wait *wait)
{
	json_object *list, *idle = wait->idle_ns ? json_object_new_object() : NULL;

	json_add_int(object, "thread", wait->slice.thread);
	json_add_int(object, "at_ns", wait->span.from_ns);
	json_add_int(object, "delay_ns", span_length(wait->span));
	json_add_int(object, "cpu", wait->cpu);
	add_wakeup(object, &wait->slice);
	list = json_add_array(object, "causes");
	vec_each(culprit, &wait->culprits) {
		json_object *cause = add_cause(list, culprit, culprit_name(culprit).text);

		if (culprit->kind > CULPRIT_NEIGHBOUR)
			continue;
		json_add_int(cause, culprit->kind == CULPRIT_THREAD ? "thread" : "tid",
			     culprit->id);
		json_add_int(cause, "prio", culprit->prio);
	}
	if (idle) {
		json_add_int(idle, "cpu", wait->idle_cpu);
		json_add_int(idle, "ns", wait->idle_ns);
	}
	json_add(object, "idle_elsewhere", idle);
}

static void add_chain_and_cut(json_object *parent, const chain_vec *chain, struct span cut)
{
	json_object *list = json_add_array(parent, "chain");

	vec_each(link, chain) {
		json_object *object = json_add_object(list, NULL);

		json_add_int(object, "thread", link->first.thread);
		json_add_int(object, "at_ns", link->span.from_ns);
		json_add_int(object, "run_ns", link->run_ns);
		json_add_int(object, "waited_ns", link->waited_ns);
		add_wakeup(object, &link->first);
		json_add(object, "longest_wait", NULL);
		if (link->waited_ns)
			json_add_wait(json_add_object(object, "longest_wait"), &link->longest_wait);
	}
	json_add_int(parent, "from_ns", cut.from_ns);
	json_add_int(parent, "to_ns", cut.to_ns);
}

void json_add_worst(json_object *root, const struct stalls *stalls)
{
	json_object *list = json_add_array(root, "worst");

	vec_each(delay, &stalls->delays) {
		json_object *object = json_add_object(list, NULL);

		json_add_wait(object, &delay->wait);
		add_chain_and_cut(object, &delay->chain, delay->cut);
	}
	list = json_add_array(root, "slowest");
	vec_each(request, &stalls->requests) {
		json_object *object = json_add_object(list, NULL);

		json_add_int(object, "thread", request->first_thread);
		json_add_int(object, "at_ns", request->span.from_ns);
		json_add_int(object, "latency_ns", span_length(request->span));
		add_chain_and_cut(object, &request->chain, request->cut);
	}
}
