// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "core/json.h"
#include "report/json/details.h"
#include "report/json/rows.h"
#include "report/json/stalls.h"
#include "report/report.h"

static void add_machine(json_object *object, const struct machine *machine)
{
	json_object *capacities;

	json_add_text(object, "source", machine->source);
	json_add_text(object, "kernel", machine->kernel);
	if (machine->scheduler)
		json_add_text(object, "scheduler", machine->scheduler);
	json_add_text(object, "arch", machine->arch);
	json_add_text(object, "cpu_model", machine->cpu_model);
	json_add_int(object, "cpus", machine->online_cpus);
	capacities = json_add_array(object, "capacities");
	vec_each(capacity, &machine->capacities)
		json_add_int(capacities, NULL, *capacity);
}

static void add_sched(json_object *object, const struct sched_params *sched)
{
	json_add_text(object, "policy", policy_name(sched->policy));
	json_add_int(object, "priority", sched->priority);
	if (sched->policy == POLICY_DEADLINE) {
		json_add_int(object, "dl_runtime_ns", sched->runtime_ns);
		json_add_int(object, "dl_deadline_ns", sched->deadline_ns);
		json_add_int(object, "dl_period_ns", sched->period_ns);
	} else if (sched->runtime_ns) {
		json_add_int(object, "slice_ns", sched->runtime_ns);
	}
	json_add_int(object, "util_min", sched->util_min);
	json_add_int(object, "util_max", sched->util_max);
}

static void add_thread(json_object *object, const struct thread *identity,
		       const struct thread_summary *thread)
{
	json_object *woken_by;

	json_add_int(object, "id", identity->id);
	json_add_int(object, "tid", identity->tid);
	json_add_int(object, "tgid", identity->tgid);
	json_add_text(object, "name", identity->name);
	json_add_int(object, "activations", thread->activations);
	json_add_int(object, "run_ns", thread->run_ns);
	json_add_int(object, "sleep_ns", thread->sleep_ns);
	json_add_int(object, "io_ns", thread->io_ns);
	json_add_int(object, "preempt_ns", thread->preempt_ns);
	json_add_int(object, "runqueue_ns", thread->runqueue_ns);
	if (thread->stolen_ns)
		json_add_int(object, "stolen_ns", thread->stolen_ns);
	woken_by = json_add_object(object, "woken_by");
	json_add_int(woken_by, "peer", thread->by_cause[CAUSE_PEER]);
	json_add_int(woken_by, "timer", thread->by_cause[CAUSE_TIMER]);
	json_add_int(woken_by, "io", thread->by_cause[CAUSE_IO]);
	json_add_int(woken_by, "outside", thread->by_cause[CAUSE_OUTSIDE]);
	json_add_int(object, "lock_waits", thread->lock_waits);
	json_add_int(object, "start_ns", thread->life.from_ns);
	json_add_int(object, "end_ns", thread->life.to_ns);
	json_add_bool(object, "born", identity->born);
	json_add_bool(object, "exited", thread->exited);
	add_sched(object, &identity->sched);
	json_add_text(object, "affinity", identity->affinity);
	json_add_text(object, "cgroup", identity->cgroup);
}

static void add_edge(json_object *object, const struct edge *edge)
{
	json_add_int(object, "waker", edge->waker);
	json_add_int(object, "wakee", edge->wakee);
	json_add_text(object, "via", via_name(edge->via));
	json_add_int(object, "count", edge->count);
	json_add_int(object, "lock_count", edge->lock_count);
}

static void add_group(json_object *object, const struct group *group)
{
	json_object *threads;

	json_add_text(object, "name", group->name);
	json_add_text(object, "role", role_name(group->role));
	threads = json_add_array(object, "threads");
	vec_each(id, &group->threads)
		json_add_int(threads, NULL, *id);
}

static void add_link(json_object *object, const struct grouping *grouping, const struct link *link)
{
	json_add_text(object, "waker", grouping->groups.at[link->from].name);
	json_add_text(object, "wakee", grouping->groups.at[link->to].name);
	json_add_text(object, "kind", link_kind_name(link->kind));
	json_add_text(object, "via", link_mechanism(link));
	json_add_int(object, "count", link->count);
	json_add_int(object, "lock_count", link->lock_count);
}

static void add_if_known(json_object *object, const char *key, bool is_known, double value)
{
	json_add(object, key, is_known ? json_object_new_int64(llround(value)) : NULL);
}

static void add_locks(json_object *list, const struct workload *workload)
{
	vec_each(lock, &workload->contention.locks) {
		json_object *object = json_add_object(list, NULL),
			    *names = json_add_array(object, "groups");
		AUTO_VEC index_vec groups = lock_groups(lock, &workload->grouping);

		vec_each(group, &groups)
			json_add_text(names, NULL, workload->grouping.groups.at[*group].name);
		json_add_text(object, "kind", lock_kind_name(lock));
		if (lock->is_measured)
			json_add_real(object, "per_s", lock->totals.per_s);
		else
			json_add(object, "per_s", NULL);
		add_if_known(object, "hold_ns", lock->is_measured, lock->totals.hold_ns);
		add_if_known(object, "spin_ns", workload->contention.is_sampled,
			     lock->totals.spin_ns);
		json_add_int(object, "blocked_ns", llround(lock->totals.blocked_ns));
		json_add_int(object, "holder_preempted_ns", llround(lock->holder_preempted_ns));
	}
}

static void add_threads(json_object *list, const struct workload *workload,
			const uint32_t *positions)
{
	vec_each(identity, &workload->trace.threads) {
		const struct thread_summary *thread = &workload->summary.threads.at[identity->id];
		json_object *object;
		int64_t kernel_ns;

		if (!thread_is_present(thread) || (positions && positions[identity->id] == NONE))
			continue;
		object = json_add_object(list, NULL);
		add_thread(object, identity, thread);
		add_if_known(
			object, "spin_ns", workload->contention.is_sampled,
			thread_spin_ns(&workload->contention, &workload->summary, identity->id));
		if (!(workload->trace.machine.captured & CAPTURE_SYSCALLS))
			continue;
		kernel_ns = workload->stack_profile.kernel_ns[identity->id];
		json_add_int(object, "user_ns", thread->run_ns - kernel_ns);
		json_add_int(object, "kernel_ns", kernel_ns);
	}
}

static void add_ends(json_object *object, const struct workload *workload, struct ends ends)
{
	if (!(workload->trace.machine.captured & CAPTURE_STACKS))
		return;
	json_add_text(object, "waker_function", ends.waker);
	json_add_text(object, "wakee_function", ends.wakee);
}

static void add_edges(json_object *list, const struct workload *workload)
{
	vec_each(edge, &workload->summary.edges) {
		json_object *object = json_add_object(list, NULL);

		add_edge(object, edge);
		add_ends(object, workload, edge_ends(&workload->stack_profile, edge));
	}
}

static json_object *describe_latencies(const struct histogram *latencies)
{
	json_object *object = latencies->count ? json_object_new_object() : NULL;

	if (object) {
		json_add_int(object, "p50", llround(histogram_quantile(latencies, 0.5)));
		json_add_int(object, "p99", llround(histogram_quantile(latencies, 0.99)));
		json_add_int(object, "max", latencies->max);
	}
	return object;
}

static json_object *describe_unit(const struct workload *workload)
{
	const struct unit_of_work *unit = &workload->unit;
	const struct requests *requests = &workload->network.requests;
	json_object *object, *path;

	if (unit->loop == LOOP_NONE)
		return NULL;
	object = json_object_new_object();
	json_add_text(object, "unit", unit->name);
	json_add_text(object, "loop", loop_name(unit->loop));
	json_add_real(object, "per_s", unit->per_s);
	json_add_bool(object, "inferred", unit->kind >= UNIT_VISITS);
	if (unit->kind == UNIT_REQUESTS) {
		json_add_int(object, "round_trips", requests->round_trips);
		json_add_int(object, "in_flight", requests->clients);
	}
	json_add(object, "latency_ns", describe_latencies(&unit->latencies));
	path = json_add_array(object, "path");
	vec_each(group, &unit->path)
		json_add_text(path, NULL, workload->grouping.groups.at[*group].name);
	return object;
}

static void add_groups(json_object *list, const struct grouping *grouping,
		       const uint32_t *positions)
{
	for (size_t i = 0; i < grouping->groups.len; i++) {
		if (!positions || positions[i] != NONE)
			add_group(json_add_object(list, NULL), &grouping->groups.at[i]);
	}
}

static void add_links(json_object *root, const struct workload *workload, size_t most)
{
	const struct grouping *grouping = &workload->grouping;
	AUTO_VEC index_vec chosen = heaviest_rows(&grouping->links, count, most);
	json_object *list = json_add_array(root, "group_edges");

	vec_each(index, &chosen) {
		const struct link *link = &grouping->links.at[*index];
		json_object *object = json_add_object(list, NULL);

		add_link(object, grouping, link);
		add_ends(object, workload, link_ends(&workload->stack_profile, link));
	}
	json_count_omitted(root, "group_edges", grouping->links.len - chosen.len);
}

static void add_flows(json_object *root, const struct grouping *grouping, size_t most)
{
	AUTO_VEC index_vec chosen = heaviest_rows(&grouping->flows, messages, most);
	json_object *list = json_add_array(root, "messages");

	json_count_omitted(root, "messages", grouping->flows.len - chosen.len);
	vec_each(index, &chosen) {
		const struct flow *flow = &grouping->flows.at[*index];
		json_object *object = json_add_object(list, NULL);
		const uint32_t ends[] = { flow->sender, flow->receiver };

		for (int i = 0; i < 2; i++)
			json_add(object, i ? "receiver" : "sender",
				 ends[i] == NONE ? NULL
						 : json_object_new_string(
							   grouping->groups.at[ends[i]].name));
		json_add_text(object, "kind", message_kind_name(flow->kind));
		json_add_real(object, "per_s", flow_per_s(grouping, flow));
	}
}

json_object *report_json_object(struct workload *workload, const struct report_extent *extent)
{
	json_object *root = json_object_new_object();
	const struct summary *summary = &workload->summary;
	struct report_extent part =
		extent ? *extent : (struct report_extent){ .most_rows = SIZE_MAX };

	json_add_int(root, "duration_ns", span_length(summary->span));
	json_add_bool(root, "complete", workload->trace.complete);
	json_add_int(root, "lost", workload->trace.lost);
	add_machine(json_add_object(root, "machine"), &workload->trace.machine);
	add_threads(json_add_array(root, "threads"), workload, part.thread_position);
	if (!extent)
		add_edges(json_add_array(root, "edges"), workload);
	add_groups(json_add_array(root, "groups"), &workload->grouping, part.group_position);
	add_links(root, workload, part.most_rows);
	add_flows(root, &workload->grouping, part.most_rows);
	json_add(root, "work", describe_unit(workload));
	add_locks(json_add_array(root, "locks"), workload);
	json_add_details(root, workload, part.most_rows);
	return root;
}

void report_worst_json(FILE *out, struct workload *workload, size_t worst)
{
	CLEANUP(json_release) json_object *root = report_json_object(workload, NULL);
	CLEANUP(stalls_deinit) struct stalls stalls;

	stalls_init(&stalls, workload, (struct stall_wishes){ .worst = worst });
	for (size_t i = 0; i < stalls.groups.len; i++)
		json_add_waiting(
			json_object_array_get_idx(json_object_object_get(root, "groups"), i),
			&stalls.groups.at[i], &workload->grouping);
	if (worst)
		json_add_worst(root, &stalls);
	json_print_by_rows(out, root);
}

void report_json(FILE *out, struct workload *workload)
{
	report_worst_json(out, workload, 0);
}
