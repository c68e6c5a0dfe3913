// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/behaviour.h"

#include <math.h>

#include "model/analysis/station_locks.h"
#include "model/program/series.h"

/* One station, with all that is known of it. */
struct subject {
	const struct script_source *source;
	const struct network *network;
	const struct summary *summary;
	const struct station *station;
	const struct demand *demand;
	const struct station_size *size;
	struct behaviour *behaviour;
	double shortest_sleep_ns;
};

int64_t station_timer_slack_ns(const struct script_source *source, const struct station *station)
{
	const struct thread *thread = &source->workload->trace.threads.at[station->threads.at[0]];

	return policy_is_realtime(thread->sched.policy) ? 0 : source->options.timer_slack_ns;
}

static double per_visit(const struct subject *subject, double count)
{
	return ratio(summary_per_s(subject->summary, count), subject->behaviour->visits_per_s);
}

/*
 * Pauses that are shorter than a player's can be are joined, so that the threads stay as busy as
 * they were. That is not needed as far as the longer pauses replace waits for a CPU.
 */
static void set_pause(const struct subject *subject, enum pause pause, double count, double mean_ns,
		      const struct histogram *times)
{
	const struct thread_summary *totals = &subject->station->totals;
	double spare_ns = per_visit(subject, (totals->runqueue_ns + totals->preempt_ns) / 2.0);

	if (mean_ns < subject->shortest_sleep_ns) {
		count = fmin(count, (count * mean_ns + spare_ns * (count > 0)) /
					    subject->shortest_sleep_ns);
		mean_ns = subject->shortest_sleep_ns;
		times = NULL;
	}
	if (count > MOST_EVENTS_IN_VISIT) {
		mean_ns *= count / MOST_EVENTS_IN_VISIT;
		count = MOST_EVENTS_IN_VISIT;
	}
	subject->behaviour->pauses[pause] =
		(struct action){ count, .mean_ns = mean_ns, .times = times };
}

static void set_traced_pause(const struct subject *subject, enum pause pause,
			     const struct histogram *times, double factor)
{
	set_pause(subject, pause, per_visit(subject, times->count),
		  factor * ratio(times->sum, times->count), times);
}

/* Holds the threads to a rate, by a wait for as many visits as make that worth a sleep. */
static void set_pace(const struct subject *subject, double per_s, double visits)
{
	double period_ns = NS_PER_S * (double)subject->behaviour->threads / per_s;
	double idle_ns =
		period_ns -
		ratio(demand_load(subject->demand, subject->source->what_ifs->work) * NS_PER_S,
		      subject->station->visits_per_s);

	if (idle_ns > 0)
		subject->behaviour->pauses[PAUSE_PACE] = (struct action){
			1 / CLAMP(ceil(fmax(visits, subject->shortest_sleep_ns / idle_ns)), 1,
				  RARE_VISITS),
			.mean_ns = period_ns
		};
}

/* Outside clients have no threads in a replay, as they took none of its CPUs. */
static void add_outside_clients(const struct subject *subject)
{
	const struct requests *requests = &subject->network->requests;
	const struct station *station = subject->station;
	const struct demand *demand = subject->demand;
	struct behaviour *behaviour = subject->behaviour;
	double trips = requests->round_trips, clients = subject->size->clients,
	       rate = subject->source->what_ifs->rate;
	double traced_cycle_ns = NS_PER_S * (double)requests->clients / requests->per_s;
	double latency_ns = ratio(requests->latencies.sum, requests->latencies.count) / trips;
	double think_ns = fmin(requests_mean_think_ns(requests), traced_cycle_ns);
	double waiting_ns = latency_ns * (station->is_closed ? 1 : trips) -
			    per_visit(subject, thread_runnable_ns(&station->totals));
	/* A thread that one client has to itself blocks for it, and for whatever its request needs.
	 */
	bool is_dedicated = clients < behaviour->threads + 0.5;

	if (is_dedicated && waiting_ns > 0) {
		double timers = per_visit(subject, station->totals.by_cause[CAUSE_TIMER]);
		double calls =
			station->calls_outside
				? per_visit(subject, station->totals.by_cause[CAUSE_OUTSIDE]) - 1
				: 0;
		double count = timers + fmax(calls, 0) +
			       per_visit(subject, station->totals.by_cause[CAUSE_IO]);
		double blocked_ns = per_visit(
			subject, station->totals.blocked_ns[CAUSE_TIMER] +
					 (calls > 0 ? demand->io_waits.sum
						    : station->totals.blocked_ns[CAUSE_IO]));

		set_pause(subject, PAUSE_IO, count, ratio(fmin(blocked_ns, waiting_ns), count),
			  NULL);
	} else if (!station->calls_outside) {
		set_traced_pause(subject, PAUSE_IO, &demand->io_waits, 1);
	}
	if (!station->is_closed) {
		set_pause(subject, PAUSE_THINK, trips - 1, requests->inner_think_ns, NULL);
	} else if (is_dedicated) {
		behaviour->threads = CLAMP(lround(clients), 1, behaviour->threads);
		set_pause(subject, PAUSE_THINK, 1, think_ns / rate, NULL);
	} else {
		/* Little's law, for requests that do not queue. */
		double least_ns = histogram_quantile(&requests->latencies, 0.1) / trips;

		set_pace(subject,
			 NS_PER_S * clients /
				 fmin(think_ns / rate + least_ns, traced_cycle_ns / fmin(rate, 1)),
			 fmin(clients / behaviour->threads,
			      1 / per_visit(subject, station->totals.by_cause[CAUSE_OUTSIDE])));
	}
}

/* A wait for a message that has a time-out never outlasts that. */
static bool sleeps_are_timeouts(const struct subject *subject)
{
	const struct demand *demand = subject->demand;

	return subject->station->trigger == TRIGGER_MESSAGE && !subject->station->is_born &&
	       histogram_quantile(&demand->message_waits, 0.9) <=
		       histogram_quantile(&demand->sleeps, 0.9);
}

/* In a closed loop such waits would hold the work up, and how many there are is an outcome. */
static void add_unexplained_waits(const struct subject *subject)
{
	const struct station *station = subject->station;
	const struct thread_summary *totals = &station->totals;
	struct behaviour *behaviour = subject->behaviour;
	double waits = per_visit(subject, totals->activations -
						  (station->locks.len ? totals->lock_waits : 0));
	double sleep_ns = TIMER_SLACK_NS + SHORTEST_SLEEP_NS; /* which surely blocks */
	double left = waits - 1,
	       room = per_visit(subject, totals->sleep_ns) * TIMED_SHARE / sleep_ns;

	for (enum pause pause = 0; pause < PAUSE_COUNT; pause++)
		left -= behaviour->pauses[pause].per_visit;
	for (size_t i = 0; i < station->routes.len; i++) {
		if (subject->network->stations.at[station->routes.at[i].to].credit != NONE)
			left -= behaviour->sends.at[i].per_visit;
	}
	if (!station->is_closed && left > TIMED_SHARE * waits)
		set_pause(subject, PAUSE_TIMEOUT, fmin(fmin(left, room), MOST_EVENTS_IN_VISIT),
			  sleep_ns, NULL);
}

/* Of a station's CPU time. */
static struct cpu_shares find_cpu_shares(const struct subject *subject)
{
	struct cpu_shares sum = { 0 };

	vec_each(id, &subject->station->threads) {
		const struct cpu_shares *own = &subject->network->contention->shares[*id];
		double weight = ratio(subject->summary->threads.at[*id].run_ns,
				      subject->station->totals.run_ns);

		sum.spinning += weight * own->spinning;
		sum.yielding += weight * own->yielding;
		sum.in_futex += weight * own->in_futex;
	}
	return sum;
}

/* A player that cannot spin keeps the spinning as work, and leaves out a lock that only spins. */
static void add_passes(const struct subject *subject)
{
	struct behaviour *behaviour = subject->behaviour;
	struct cpu_shares shares = find_cpu_shares(subject);
	double run_load = summary_share(subject->summary, subject->station->totals.run_ns),
	       held_load = 0;

	vec_each(use, &subject->station->locks) {
		const struct shared_lock *lock = &subject->network->locks.at[use->lock];
		bool spins = subject->source->options.has_spinning;
		double count = spins || lock->spin_ns < LONGEST_SPIN_NS
				       ? use->per_s / behaviour->visits_per_s
				       : 0;
		/* A watch is not exact enough for a fraction beside a whole pass. */
		double passes = count < 0.75 ? count : fmin(round(count), MOST_PASSES_IN_VISIT);

		vec_push(&behaviour->passes, { lock->kind == LOCK_BARRIER ? spins : passes,
					       .mean_ns = use->hold_ns * ratio(count, passes) });
		behaviour->waiting_load +=
			spins ? summary_share(subject->summary, use->spin_ns) : 0;
		held_load += use->per_s * use->hold_ns / NS_PER_S;
	}
	if (!held_load)
		return;
	/* Calls of futex() that neither block nor wake leave no slice, so the samples know better.
	 */
	behaviour->waiting_load += fmax(run_load * shares.in_futex - subject->demand->cost_load, 0);
	behaviour->yields_in_hold = subject->source->options.has_yields &&
				    shares.yielding > TIMED_SHARE &&
				    held_load > run_load * (1 - shares.yielding - shares.in_futex);
	if (!behaviour->yields_in_hold)
		return;
	behaviour->waiting_load += run_load * shares.yielding;
	behaviour->pauses[PAUSE_YIELD].per_visit = 0;
	vec_each(pass, &behaviour->passes)
		pass->mean_ns = 0;
}

/* A closed loop beside the requests that has time to spare, as a purge has, lives on their
 * leavings. */
static bool cleans_up_after_units(const struct subject *subject)
{
	const struct station *station = subject->station;

	return station->trigger == TRIGGER_SELF &&
	       subject->source->workload->unit.kind == UNIT_REQUESTS &&
	       !station_begins_units(subject->network, station) &&
	       thread_runnable_ns(&station->totals) <
		       SATURATED_SHARE * thread_life_ns(&station->totals);
}

static void list_actions(const struct subject *subject)
{
	const struct station *station = subject->station;
	struct behaviour *behaviour = subject->behaviour;

	vec_each(route, &station->routes)
		vec_push(&behaviour->sends,
			 { .per_visit = fmin(route->per_s / behaviour->visits_per_s,
					     MOST_SENDS_IN_VISIT) });
	if (station_is_entry(subject->network, station)) {
		add_outside_clients(subject);
	} else {
		set_traced_pause(subject, PAUSE_IO, &subject->demand->io_waits, 1);
		if (station->trigger == TRIGGER_SELF)
			set_traced_pause(subject, PAUSE_SLEEP, &subject->demand->sleeps,
					 1 / subject->source->what_ifs->rate);
		else if (station->trigger == TRIGGER_MESSAGE && !sleeps_are_timeouts(subject))
			set_traced_pause(subject, PAUSE_SLEEP, &subject->demand->sleeps, 1);
	}
	if (subject->size->most_per_s)
		set_pace(subject, subject->size->most_per_s, 1);
	else if (cleans_up_after_units(subject))
		set_pace(subject, station->visits_per_s * subject->source->what_ifs->rate, 1);
	add_unexplained_waits(subject);
	/* A thread that also spins yields in order to wait, so how often it does is an outcome. */
	if (subject->source->options.has_yields && find_cpu_shares(subject).spinning < NOTED_SHARE)
		behaviour->pauses[PAUSE_YIELD].per_visit =
			fmin(per_visit(subject, station->totals.yields), MOST_EVENTS_IN_VISIT);
	add_passes(subject);
}

static bool is_rare(const struct action *action)
{
	return action->per_visit * RARE_VISITS < 1;
}

static bool arrivals_are_steady(const struct subject *subject)
{
	CLEANUP(histogram_deinit) struct histogram gaps = { 0 };

	vec_each(segment, &subject->demand->segments) {
		histogram_deinit(&gaps);
		vec_each(gap_ns, &segment->gaps_ns)
			histogram_add(&gaps, llround(*gap_ns));
		if (!histogram_is_steady(&gaps))
			return thread_is_periodic(&subject->station->totals) &&
			       !subject->station->requests_per_s;
	}
	return true;
}

/* As many as show its spread, if it matters enough to be given the room. */
static uint32_t wanted_visits(const struct subject *subject, double all_load)
{
	const struct station *station = subject->station;
	const struct demand *demand = subject->demand;
	const struct behaviour *behaviour = subject->behaviour;
	double seen = summary_elapsed_ns(subject->summary, subject->summary->span.to_ns) *
		      station->visits_per_s / NS_PER_S / demand->segments.len;
	bool begins_units = subject->source->workload->unit
				    .per_s_by_station[station - subject->network->stations.at];
	size_t room = subject->source->options.visits,
	       stations = subject->network->grouping->groups.at[station->group].threads.len /
			  station->threads.len;
	bool varies = behaviour->has_bursts && !histogram_is_steady(&demand->later_bursts);

	vec_each(segment, &demand->segments)
		varies |= behaviour->has_bursts && !histogram_is_steady(&segment->bursts);
	if (!behaviour->has_steady_arrivals && begins_units)
		room = room * ARRIVALS_PER_VISIT;
	else if (demand->load < LIGHT_LOAD_SHARE * all_load)
		room /= 4;
	if (!varies && behaviour->has_steady_arrivals)
		return 1;
	/* Threads that share a script must each get through it within the traced span. */
	if (behaviour->has_steady_arrivals || station->trigger != TRIGGER_CLOCK)
		seen /= behaviour->threads;
	return (uint32_t)fmax(
		fmin(room / sqrt(fmax(stations / 2.0, 1) * demand->segments.len), round(seen)), 1);
}

/* The largest share by which whole counts in so many visits miss their ratios. */
static double rounding_error(const struct behaviour *behaviour, uint32_t visits)
{
	double worst = 0;
	size_t first_pass = PAUSE_COUNT + behaviour->sends.len;

	for (size_t i = 0; i < first_pass + behaviour->passes.len; i++) {
		const struct action *action = i < PAUSE_COUNT ? &behaviour->pauses[i]
					      : i < first_pass
						      ? &behaviour->sends.at[i - PAUSE_COUNT]
						      : &behaviour->passes.at[i - first_pass];
		double count = action->per_visit * visits;

		if (!is_rare(action))
			worst = fmax(worst, count < 0.5 ? 1
							: fabs(round(count) - count) /
								  fmax(count, visits));
	}
	return worst;
}

static void choose_visits(const struct subject *subject, double all_load)
{
	const struct station *station = subject->station;
	struct behaviour *behaviour = subject->behaviour;
	uint32_t step = station->requests_per_s && station->is_closed
				? subject->network->requests.round_trips
				: 1;
	const struct unit_of_work *unit = &subject->source->workload->unit;
	double units_per_s =
		unit->loop == LOOP_CLOSED
			? unit->per_s_by_station[station - subject->network->stations.at]
			: 0;

	/* A pass must end a whole number of units. */
	if (step == 1 && units_per_s)
		step = (uint32_t)CLAMP(round(behaviour->visits_per_s / units_per_s), 1,
				       MOST_ROUND_TRIPS);
	behaviour->visits = (wanted_visits(subject, all_load) + step - 1) / step * step;
	while (rounding_error(behaviour, behaviour->visits) >
		       RATIO_TOLERANCE * SCRIPT_VISITS / subject->source->options.visits &&
	       behaviour->visits < RARE_VISITS)
		behaviour->visits += step;
}

/* The rare visit comes as often as its route needs; failing that, its longest pauses or its tail.
 */
static void choose_turns(const struct subject *subject)
{
	struct behaviour *behaviour = subject->behaviour;
	double per_visit = 0, longest_ns = TIMED_SHARE * RATIO_TOLERANCE * NS_PER_S *
					   behaviour->threads / behaviour->visits_per_s;

	if (behaviour->has_tail)
		per_visit = 1.0 / TAIL_VISITS;
	for (const struct action *pause = behaviour->pauses;
	     pause < behaviour->pauses + PAUSE_COUNT; pause++) {
		if (is_rare(pause) && pause->per_visit * pause->mean_ns > longest_ns) {
			longest_ns = pause->per_visit * pause->mean_ns;
			per_visit = pause->per_visit;
		}
	}
	vec_each(send, &behaviour->sends)
		per_visit = is_rare(send) ? send->per_visit : per_visit;
	if (per_visit)
		behaviour->turns = (uint64_t)CLAMP(round((1 / per_visit - 1) / behaviour->visits),
						   1, INT32_MAX);
	behaviour->has_tail &=
		per_visit * RARE_VISITS < 1 && per_visit * TAIL_VISITS * TAIL_VISITS > 1;
}

/* Returns how often it then is in a visit. `carry` keeps a sum of rounded counts true. */
static double count_action(struct action *action, const struct behaviour *behaviour, double *carry)
{
	double usual = (double)behaviour->visits * MAX(behaviour->turns, 1),
	       all = usual + (behaviour->turns > 0);

	if (!is_rare(action)) {
		*carry += action->per_visit * behaviour->visits;
		action->usual = MAX(lround(*carry), 1);
		*carry -= action->usual;
	}
	if (behaviour->turns)
		action->rare = (uint32_t)fmin(round(action->per_visit * (action->usual ? 1 : all)),
					      MOST_EVENTS_IN_VISIT);
	return (action->usual * usual / behaviour->visits + action->rare) / all;
}

static void count_actions(const struct subject *subject, behaviour_vec *behaviours)
{
	struct behaviour *behaviour = subject->behaviour;
	double carry = 0;

	for (size_t i = 0; i < behaviour->sends.len; i++) {
		struct action *send = &behaviour->sends.at[i];
		struct behaviour *receiver = &behaviours->at[subject->station->routes.at[i].to];

		receiver->visits_per_s +=
			behaviour->visits_per_s * count_action(send, behaviour, &carry);
	}
	vec_each(pass, &behaviour->passes)
		pass->mean_ns *=
			ratio(pass->per_visit, count_action(pass, behaviour, &(double){ 0 }));
	/* Rounding changes how many pauses there are, and not how long they take together. */
	for (struct action *pause = behaviour->pauses; pause < behaviour->pauses + PAUSE_COUNT;
	     pause++) {
		double count = count_action(pause, behaviour, &(double){ 0 });

		pause->mean_ns *= ratio(
			pause == &behaviour->pauses[PAUSE_PACE] ? 1 : pause->per_visit, count);
	}
}

behaviour_vec find_behaviours(const struct script_source *source)
{
	const struct network *network = &source->workload->network;
	behaviour_vec behaviours = { 0 };
	double all_load = 0;

	vec_extend(&behaviours, network->stations.len);
	vec_each(demand, source->demands)
		all_load += demand->load;
	for (size_t i = 0; i < behaviours.len; i++) {
		const struct station *station = &network->stations.at[i];
		const struct demand *demand = &source->demands->at[i];
		struct behaviour *behaviour = &behaviours.at[i];
		struct subject subject = { source,
					   network,
					   &source->workload->summary,
					   station,
					   demand,
					   &source->sizes->stations.at[i],
					   behaviour,
					   station_timer_slack_ns(source, station) +
						   SHORTEST_SLEEP_NS };

		behaviour->threads = subject.size->threads;
		if (station->trigger != TRIGGER_MESSAGE)
			behaviour->visits_per_s = station->visits_per_s;
		if (!behaviour->visits_per_s)
			continue;
		/* A thread that seldom blocks shows nothing of its single visits. */
		behaviour->has_bursts =
			demand->has_services ||
			(!has_guarded_items(station) &&
			 2 * per_visit(&subject, thread_bursts(&station->totals)) > 1);
		behaviour->has_steady_arrivals = arrivals_are_steady(&subject);
		list_actions(&subject);
		choose_visits(&subject, all_load);
		behaviour->has_tail =
			behaviour->has_bursts && demand->load >= LIGHT_LOAD_SHARE * all_load &&
			behaviour->visits < RARE_VISITS &&
			histogram_has_tail(&demand->segments.at[0].bursts, behaviour->visits);
		/* A player's loops do not nest, and a thread that is born plays one visit. */
		if (demand->segments.len == 1 && !(station->is_born && source->options.has_births))
			choose_turns(&subject);
		behaviour->has_tail &= behaviour->turns > 0;
		count_actions(&subject, &behaviours);
	}
	return behaviours;
}

void behaviours_deinit(behaviour_vec *behaviours)
{
	vec_each(behaviour, behaviours) {
		vec_free(&behaviour->sends);
		vec_free(&behaviour->passes);
	}
	vec_free(behaviours);
}
