// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/build.h"

#include "model/program/exact.h"
#include "model/program/script.h"
#include "model/program/user_queue.h"

/* Queue i is station i's, and the credits follow those. */
static void add_queues(struct program *program, const struct script_source *source)
{
	const struct network *network = &source->workload->network;
	const struct unit_of_work *unit = &source->workload->unit;
	size_t stations = network->stations.len;
	AUTO_FREE uint32_t *senders = NEW(uint32_t, network->credits.len);
	AUTO_FREE uint32_t *receivers = NEW(uint32_t, network->credits.len);
	AUTO_FREE uint32_t *queues = NEW(uint32_t, network->credits.len);
	AUTO_FREE uint32_t *last_sender = NEW(uint32_t, network->credits.len); /* from 1 */

	vec_extend(&program->queues, stations + network->credits.len);
	for (uint32_t i = 0; i < stations; i++) {
		const struct station *station = &network->stations.at[i];

		vec_each(route, &station->routes) {
			uint32_t credit = network->stations.at[route->to].credit;

			if (credit == NONE || last_sender[credit] == i + 1)
				continue;
			last_sender[credit] = i + 1;
			senders[credit] += source->sizes->stations.at[i].threads;
			program->queues.at[stations + credit].is_polled =
				2 * station->totals.polled_waits >
				station->totals.by_cause[CAUSE_PEER];
		}
		if (station->credit != NONE) {
			receivers[station->credit] += source->sizes->stations.at[i].threads;
			queues[station->credit]++;
		}
	}
	for (uint32_t i = 0; i < stations; i++) {
		const struct station *station = &network->stations.at[i];
		struct queue *queue = &program->queues.at[i], *back;
		const struct credit *credit;
		uint32_t tokens, spare;

		*queue = (struct queue){ .credit = NONE,
					 .via = station->via,
					 .is_guarded = station->has_guarded_queue,
					 .is_polled = 2 * station->totals.polled_waits >
						      station->totals.by_cause[CAUSE_PEER],
					 .carries_units = unit->loop == LOOP_OPEN &&
							  (station->credit == NONE ||
							   unit->per_s_by_station[i]) };
		if (station->credit == NONE)
			continue;
		credit = &network->credits.at[station->credit];
		tokens = source->sizes->tokens.at[station->credit];
		/* Each sender holds a token as it sends, and then waits for the next. */
		spare = tokens - MIN(tokens, senders[station->credit]);
		queue->credit = stations + station->credit;
		queue->is_stream = credit->by_messages && credit->kind == MESSAGE_STREAM;
		queue->shares_credit = queues[station->credit] > 1;
		queue->tokens = MAX(tokens / queues[station->credit], 1);
		back = &program->queues.at[queue->credit];
		*back = (struct queue){
			.task = i,
			.credit = NONE,
			.is_credit = true,
			.is_stream = queue->is_stream,
			.is_guarded = queue->is_guarded,
			.is_polled = back->is_polled,
			.via = station->via,
			.tokens = tokens,
			.is_per_client = station->is_closed &&
					 network->stations.at[station->source].requests_per_s,
			.initial = !credit->is_call
					   ? MAX(spare, MIN(receivers[station->credit], tokens))
				   : station->is_closed ? spare
							: 0
		};
	}
}

struct error *measure_workload(struct measured_workload *measured, struct workload *workload,
			       const struct what_ifs *what_ifs, double cost_scale)
{
	*measured = (struct measured_workload){ .workload = workload,
						.what_ifs = what_ifs,
						.demands = measure_demands(workload, cost_scale) };
	split_queued_bursts(&measured->demands, &workload->network);
	return sizes_init(&measured->sizes, workload, &measured->demands, what_ifs);
}

void measured_workload_deinit(struct measured_workload *measured)
{
	demands_deinit(&measured->demands);
	sizes_deinit(&measured->sizes);
}

static uint32_t cpu_group_of(const struct trace *trace, const struct group *group)
{
	uint32_t number = trace->threads.at[group->threads.at[0]].sched.cpu_group;

	return number <= trace->cpu_groups.len ? number : 0;
}

/* One that holds every busy thread and has the default settings changes nothing among them. */
static void find_cpu_groups(struct program *program, const struct workload *workload)
{
	const cpu_group_vec *traced = &workload->trace.cpu_groups;
	AUTO_FREE size_t *members = NEW(size_t, traced->len + 1);
	AUTO_FREE uint32_t *kept_as = NEW(uint32_t, traced->len + 1);
	size_t all = 0;

	vec_each(group, &workload->grouping.groups) {
		uint32_t number = cpu_group_of(&workload->trace, group);

		members[number] += group->role != ROLE_IDLE;
		all += number && group->role != ROLE_IDLE;
	}
	for (size_t number = traced->len; number > 0; number--)
		members[traced->at[number - 1].parent] += members[number];
	vec_each(cgroup, traced) {
		struct cpu_group kept = *cgroup;

		if (!cgroup->number)
			continue;
		kept_as[cgroup->number] = kept.parent = kept_as[cgroup->parent];
		if (!members[cgroup->number] ||
		    (members[cgroup->number] == all && cgroup->shares == DEFAULT_SHARES &&
		     !cgroup->quota_ns))
			continue;
		kept_as[cgroup->number] = kept.number = program->cpu_groups.len + 1;
		vec_push(&program->cpu_groups, kept);
	}
	for (size_t i = 0; i < program->groups.len; i++)
		program->groups.at[i].cpu_group =
			kept_as[cpu_group_of(&workload->trace, &workload->grouping.groups.at[i])];
}

static void add_groups(struct program *program, const struct workload *workload)
{
	const struct thread *threads = workload->trace.threads.at;
	AUTO_VEC index_vec processes = { 0 };

	vec_each(group, &workload->grouping.groups) {
		struct program_group *own = vec_push(&program->groups, { .role = group->role });
		uint32_t tgid = threads[group->threads.at[0]].tgid;

		memcpy(own->name, group->name, sizeof(own->name));
		while (own->process < processes.len && processes.at[own->process] != tgid)
			own->process++;
		vec_each(id, &group->threads)
			own->process = threads[*id].tgid == tgid ? own->process : NONE;
		if (own->process == processes.len)
			vec_push(&processes, tgid);
	}
	find_cpu_groups(program, workload);
}

void program_build(struct program *program, const struct measured_workload *measured,
		   struct script_options options, bool is_exact)
{
	struct workload *workload = measured->workload;
	const struct unit_of_work *unit = &workload->unit;
	const struct script_source source = { workload, &measured->demands, &measured->sizes,
					      measured->what_ifs, options };

	*program = (struct program){ .unit = { unit->loop, unit->name, unit->per_s,
					       measured->sizes.clients,
					       unit->think_ns / measured->what_ifs->rate,
					       unit->has_latency, unit->is_periodic },
				     .timer_slack_ns = options.timer_slack_ns,
				     .cpus = measured->sizes.cpus,
				     .online_cpus = workload->trace.machine.online_cpus };
	add_groups(program, workload);
	if (is_exact) {
		write_exact(program, workload, &source);
		return;
	}
	add_queues(program, &source);
	write_scripts(program, &source);
}
