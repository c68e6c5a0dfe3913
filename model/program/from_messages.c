// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/from_messages.h"

#include <math.h>

#include "model/program/from_wakeups.h"
#include "model/sample/message_loop.h"

struct route {
	uint32_t channel;
	double share, due;
};

/* A group's pass: in each turn it may receive, then works, then may send. */
struct pass {
	const struct group *group;
	VEC(struct route) routes;
	double sent, received; /* in the samples */
	size_t turns, receives, sends;
	size_t unit_turns; /* from one mark to the next; 0 if it has none */
	uint32_t units;	   /* at a mark */
};

/* Whether the turn is one of `count` that are spread evenly over `turns`, the first among them. */
static bool falls_on(size_t turn, size_t count, size_t turns)
{
	return turn * count % turns < count;
}

static uint32_t next_route(struct pass *pass)
{
	struct route *best = pass->routes.at;

	vec_each(route, &pass->routes) {
		route->due += route->share;
		best = route->due > best->due ? route : best;
	}
	best->due--;
	return best->channel;
}

/* The samples time the work from one send to the next. */
static bool knows_each_service(const struct pass *pass)
{
	return pass->sends == pass->turns && pass->group->traffic.services.sum > 0;
}

/* The quantiles of the traced work, in an order that spreads the long ones out. */
static double *spread_of_work(const struct pass *pass)
{
	const struct thread_traffic *traffic = &pass->group->traffic;
	AUTO_FREE double *sorted = NEW(double, pass->turns);
	double *works_ns = NEW(double, pass->turns), sum = 0;
	double mean_ns = ratio(traffic->work_ns, fmax(pass->sent, pass->received));
	size_t stride = (size_t)(0.618 * pass->turns) + 1;

	if (knows_each_service(pass))
		histogram_condense(&traffic->services, sorted, pass->turns);
	for (size_t i = 0; i < pass->turns; i++)
		sum += sorted[i];
	while (greatest_common_divisor(stride, pass->turns) > 1)
		stride++;
	for (size_t i = 0; i < pass->turns; i++)
		works_ns[i] =
			mean_ns * (sum ? sorted[i * stride % pass->turns] * pass->turns / sum : 1);
	return works_ns;
}

static void find_work_factors(struct task *task, const struct histogram *services)
{
	double thousandths[1000], mean_ns = ratio(services->sum, services->count);

	histogram_condense(services, thousandths, ARRAY_SIZE(thousandths));
	for (size_t stratum = 0, from = 0; stratum < WORK_STRATA;
	     from = work_strata_ends[stratum++]) {
		for (size_t i = from; i < work_strata_ends[stratum]; i++)
			task->work_factors[stratum] += thousandths[i] / mean_ns /
						       (double)(work_strata_ends[stratum] - from);
	}
}

static void write_pass(struct task *task, uint32_t inbox, struct pass *pass)
{
	const struct thread_summary *totals = &pass->group->totals;
	const struct thread_traffic *traffic = &pass->group->traffic;
	struct phase *phase = vec_push(&task->phases, { .repeats = 1, .plays = 1 });
	AUTO_FREE double *works_ns = spread_of_work(pass);
	double sampled_share = ratio(pass->turns, fmax(pass->sent, pass->received));
	double traced_share = sampled_share * ratio(traffic->work_ns, totals->run_ns);
	size_t io_waits =
		(size_t)fmin(round(traced_share * totals->by_cause[CAUSE_IO]), pass->turns);

	for (size_t turn = 0; turn < pass->turns; turn++) {
		size_t first = phase->steps.len;

		if (falls_on(turn, pass->receives, pass->turns))
			vec_push(&phase->steps, { .kind = STEP_RECEIVE, .target = inbox });
		vec_push(&phase->steps, { .kind = STEP_RUN, .ns = llround(works_ns[turn]) });
		if (falls_on(turn, io_waits, pass->turns))
			vec_push(&phase->steps,
				 { .kind = STEP_IO,
				   .ns = llround(traced_share * totals->io_ns / io_waits) });
		if (pass->routes.len && falls_on(pass->turns - 1 - turn, pass->sends, pass->turns))
			vec_push(&phase->steps, { .kind = STEP_SEND, .target = next_route(pass) });
		if (pass->unit_turns && turn % pass->unit_turns == 0)
			phase->steps.at[first].units = pass->units;
	}
	if (knows_each_service(pass))
		find_work_factors(task, &traffic->services);
	switches_add(&task->traced_switches, &traffic->switches, sampled_share);
}

/* A stage that reads eight messages for each that it writes needs a multiple of eight turns. */
static void size_pipeline_pass(struct pass *pass, size_t turns, size_t most_turns)
{
	double fewer = fmin(pass->sent, pass->received), more = fmax(pass->sent, pass->received);
	size_t rarer = fewer ? (size_t)fmax(turns * fewer / more, 1) : 0;

	pass->turns = fewer ? (size_t)fmin(round(rarer * more / fewer), most_turns) : turns;
	pass->receives = pass->received < more ? rarer : pass->turns;
	pass->sends = pass->sent < more ? rarer : pass->turns;
	pass->unit_turns = !pass->received;
	pass->units = 1;
}

/* A client marks each turn of its connections, so that one mark to the next is a unit's latency. */
static void size_client_pass(struct pass *pass, const struct unit_of_work *unit, size_t most_turns)
{
	size_t threads = pass->group->threads.len,
	       most_units = MAX(most_turns / unit->round_trips, 1);

	if (unit->loop == LOOP_OPEN) {
		pass->turns = MIN(most_units, unit->gaps_ns.len) * unit->round_trips;
		return;
	}
	pass->units = MIN(most_units, (unit->in_flight + threads - 1) / threads);
	pass->unit_turns = (size_t)pass->units * unit->round_trips;
	pass->turns = MAX(pass->turns / pass->unit_turns, 1) * pass->unit_turns;
}

/*
 * No player can wait for a clock and a reply at once, so each connection gets a thread, and those
 * take turns at the arrivals. A unit's last reply ends it, and the next wait is for the clock.
 */
static void add_arrivals(struct component *component, const struct unit_of_work *unit)
{
	struct task *client = &component->tasks.at[0];
	struct phase *phase = &client->phases.at[0];
	AUTO_VEC step_vec old = phase->steps;
	size_t receives = 0, arrivals = 0, units;
	double gaps_ns = 0, at_ns = 0;

	vec_each(step, &old)
		receives += step->kind == STEP_RECEIVE;
	units = receives / unit->round_trips;
	for (size_t i = 0; i < units; i++)
		gaps_ns += unit->gaps_ns.at[i];
	component->pass_ns = phase->length_ns = MAX(llround(ratio(units * 1e9, unit->per_s)), 1);
	client->instances = MIN(unit->in_flight, units);
	phase->steps = (step_vec){ 0 };
	receives = 0;
	vec_each(step, &old) {
		if (step->kind == STEP_RECEIVE && receives++ % unit->round_trips == 0) {
			double gap_ns =
				unit->gaps_ns.at[arrivals++] * ratio(phase->length_ns, gaps_ns);

			if (step != old.at)
				vec_push(&phase->steps, *step);
			at_ns += gap_ns;
			vec_push(&phase->steps, { .kind = STEP_TIMER,
						  .is_arrival = true,
						  .at_ns = llround(at_ns),
						  .period_ns = llround(gap_ns) });
		} else {
			vec_push(&phase->steps, *step);
		}
	}
	vec_push(&phase->steps, old.at[0]);
}

static void find_routes(struct pass *pass, const struct grouping *grouping, uint32_t group,
			const bool *in_loop, const uint32_t *task_of)
{
	vec_each(flow, &grouping->flows) {
		if (!flow_is_within(flow, in_loop))
			continue;
		if (flow->receiver == group)
			pass->received = pass->group->traffic.received;
		if (flow->sender == group) {
			vec_push(&pass->routes,
				 { .channel = task_of[flow->receiver], .share = flow->messages });
			pass->sent += flow->messages;
		}
	}
	vec_each(route, &pass->routes)
		route->share /= pass->sent;
}

static void add_pools(struct component *component, const struct wakeup_index *index, bool *in_loop,
		      uint32_t *task_of)
{
	const struct workload *workload = index->timeline->workload;

	vec_each(id, &index->component.threads)
		in_loop[workload->grouping.group_of[*id]] = true;
	vec_each(group, &workload->unit.path) {
		const index_vec *threads = &workload->grouping.groups.at[*group].threads;
		struct task *task;

		if (!in_loop[*group])
			continue;
		task_of[*group] = component->tasks.len;
		task = component_add_task(component, task_for_thread(workload, threads->at[0]));
		task->instances = task->group_threads = threads->len;
		task->is_pool = true;
		task->waits_per_s =
			ratio(workload->grouping.groups.at[*group].totals.activations * 1e9,
			      span_length(workload->summary.span));
	}
}

static void size_pass(struct pass *pass, const struct unit_of_work *unit, bool is_source,
		      size_t most_turns, size_t turns_per_thread)
{
	pass->turns =
		MIN(most_turns, CLAMP(turns_per_thread, LEAST_WORK_QUANTILES, WORK_QUANTILES));
	if (unit->evidence == UNIT_BY_STREAM) {
		size_pipeline_pass(pass, pass->turns, most_turns);
		return;
	}
	if (is_source)
		size_client_pass(pass, unit, most_turns);
	pass->receives = pass->sends = pass->turns;
	pass->received = pass->sent;
}

/* Task 0 is the unit's source. */
bool component_from_messages(struct component *component, const struct wakeup_index *index,
			     size_t messages)
{
	const struct workload *workload = index->timeline->workload;
	const struct grouping *grouping = &workload->grouping;
	const struct unit_of_work *unit = &workload->unit;
	AUTO_FREE bool *in_loop = NEW(bool, grouping->groups.len);
	AUTO_FREE uint32_t *task_of = NEW(uint32_t, grouping->groups.len);
	const struct task *source;
	size_t threads = index->component.threads.len;

	*component = (struct component){ .by_messages = true, .handoffs = messages };
	profile_copy(&component->traced, &index->profile);
	add_pools(component, index, in_loop, task_of);
	for (uint32_t i = 0; i < component->tasks.len; i++) {
		struct task *task = &component->tasks.at[i];
		struct pass pass = { .group = &grouping->groups.at[task->group] };

		find_routes(&pass, grouping, task->group, in_loop, task_of);
		size_pass(&pass, unit, i == 0, MAX(messages / component->tasks.len, 1),
			  messages / threads);
		write_pass(task, i, &pass);
		if (i == 0)
			component->pass_ns =
				MAX(llround(ratio(1e9 * pass.turns * task->instances,
						  unit->per_s * MAX(unit->round_trips, 1))),
				    1);
		if (unit->evidence == UNIT_BY_STREAM)
			component->channels.at[i].capacity = (uint32_t)fmin(
				ceil(stream_capacity(grouping, task->group)), INT32_MAX);
		vec_free(&pass.routes);
	}
	if (unit->loop == LOOP_OPEN) {
		add_arrivals(component, unit);
		return true;
	}
	source = &component->tasks.at[0];
	component->channels.at[0].initial = unit->in_flight;
	return unit->in_flight &&
	       source->phases.at[0].steps.at[0].units * source->instances >= unit->in_flight;
}
