// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/script.h"

#include <math.h>

#include "core/statistics.h"
#include "model/program/series.h"

struct writer {
	struct program *program;
	const struct script_source *source;
	const struct network *network;
	const struct unit_of_work *unit;

	/* The station that is being written. */
	uint32_t index;
	const struct station *station;
	const struct demand *demand;
	const struct behaviour *behaviour;
	struct task *tasks; /* among which its arrivals are dealt */
	size_t task_count;
	double *since_tick_ns; /* by task */
	double *owed_sends;    /* by route */
	unsigned short random[3];

	/* The segment. */
	struct series gaps, bursts, later_bursts, pauses[PAUSE_COUNT];
	double unmarked_units, unmarked_ns;

	/* The visit. */
	step_vec *steps;
	bool is_begun;
	double burst_ns, position;
};

static void add(struct writer *writer, struct step step)
{
	step.begins_visit = !writer->is_begun;
	writer->is_begun = true;
	steps_append(writer->steps, step);
}

static void work_until(struct writer *writer, double position)
{
	position = fmin(position, 1);
	if (position > writer->position)
		add(writer, (struct step){ STEP_RUN, .amount = writer->burst_ns *
							       (position - writer->position) });
	writer->position = fmax(writer->position, position);
}

static void begin_burst(struct writer *writer, double ns)
{
	writer->burst_ns = ns;
	writer->position = 0;
}

static void add_sleep(struct writer *writer, enum step_kind kind, double ns, bool is_arrival)
{
	double slack_ns = station_timer_slack_ns(writer->source, writer->station);

	add(writer, (struct step){ kind, .amount = fmax(ns - slack_ns, SHORTEST_SLEEP_NS),
				   .is_arrival = is_arrival });
}

/* NONE unless it has a lock that no watch has measured. */
static uint32_t guessed_lock(const struct station *station)
{
	return station->locks.len && !station->locks.at[0].per_s && !station->by_messages
		       ? station->locks.at[0].lock
		       : NONE;
}

static void hold_lock(struct writer *writer, const struct step *send)
{
	add(writer, (struct step){ STEP_LOCK, guessed_lock(writer->station) });
	if (send)
		add(writer, *send);
	/* Work that filled more than one CPU cannot all have been under the lock. */
	work_until(writer, writer->position + fmin(ratio(writer->demand->hold_ns, writer->burst_ns),
						   MOST_HELD_SHARE / writer->demand->load));
	add(writer, (struct step){ STEP_UNLOCK, guessed_lock(writer->station) });
}

/* Where both ends contend for a lock, it guards their queue. */
static void send_to(struct writer *writer, uint32_t to)
{
	const struct unit_of_work *unit = writer->unit;
	struct step send = { STEP_SEND, to,
			     .is_arrival = unit->loop == LOOP_OPEN &&
					   (unit->per_s_by_station[to] ||
					    (unit->is_generated &&
					     unit->per_s_by_station[writer->index])) };

	if (guessed_lock(writer->station) != NONE &&
	    guessed_lock(&writer->network->stations.at[to]) == guessed_lock(writer->station))
		hold_lock(writer, &send);
	else
		add(writer, send);
}

static void await_credit(struct writer *writer, uint32_t to)
{
	uint32_t credit = writer->program->queues.at[to].credit;

	if (credit != NONE)
		add(writer, (struct step){ STEP_RECEIVE, credit });
}

static bool blocks_sender(const struct writer *writer, uint32_t to)
{
	uint32_t credit = writer->program->queues.at[to].credit;

	return credit != NONE && !writer->program->queues.at[credit].initial;
}

/* One of `usual` in each of the visits, spread evenly. */
static uint32_t share_of(const struct writer *writer, uint32_t usual, uint32_t visit)
{
	uint64_t visits = writer->behaviour->visits;

	return (visit + UINT64_C(1)) * usual / visits - (uint64_t)visit * usual / visits;
}

/* Deals a visit's messages to the routes, each to the one that is furthest behind its share. */
static void choose_receivers(struct writer *writer, uint32_t visit, index_vec *receivers)
{
	const struct action *sends = writer->behaviour->sends.at;
	size_t routes = writer->station->routes.len;
	uint32_t all = 0, usual = 0;

	for (size_t i = 0; i < routes; i++)
		usual += sends[i].usual;
	all = visit == NONE ? lround(ratio(usual, writer->behaviour->visits))
			    : share_of(writer, usual, visit);
	for (; all; all--) {
		size_t best = 0;

		for (size_t i = 0; i < routes; i++) {
			writer->owed_sends[i] += sends[i].usual;
			best = writer->owed_sends[i] > writer->owed_sends[best] ? i : best;
		}
		writer->owed_sends[best] -= usual;
		vec_push(receivers, writer->station->routes.at[best].to);
	}
	for (size_t i = 0; visit == NONE && i < routes; i++) {
		for (uint32_t count = sends[i].usual ? 0 : sends[i].rare; count; count--)
			vec_push(receivers, writer->station->routes.at[i].to);
	}
}

static uint32_t count_pauses(const struct writer *writer, enum pause pause, uint32_t visit)
{
	const struct action *action = &writer->behaviour->pauses[pause];

	return visit == NONE ? action->rare : share_of(writer, action->usual, visit);
}

static void add_trigger(struct writer *writer, size_t task, bool sends)
{
	const struct unit_of_work *unit = writer->unit;
	bool is_arrival = unit->loop == LOOP_OPEN && unit->per_s_by_station[writer->index] &&
			  !unit->is_generated && (sends || !unit->is_forwarded);

	if (writer->station->trigger == TRIGGER_MESSAGE) {
		add(writer, (struct step){ STEP_RECEIVE, writer->index });
	} else if (writer->station->trigger == TRIGGER_SLEEP) {
		add_sleep(writer, STEP_SLEEP, series_next(&writer->gaps), is_arrival);
	} else if (writer->station->trigger == TRIGGER_CLOCK) {
		double gap_ns = series_next(&writer->gaps);

		for (size_t i = 0; i < writer->task_count; i++)
			writer->since_tick_ns[i] += gap_ns;
		add(writer, (struct step){ STEP_TICK, .amount = writer->since_tick_ns[task],
					   .is_arrival = is_arrival });
		writer->since_tick_ns[task] = 0;
	}
}

/* A team's leader sets all going before it waits; any other caller makes one call at a time. */
static void add_calls(struct writer *writer, const index_vec *calls, size_t *next)
{
	const struct station *station = writer->station,
			     *callee = &writer->network->stations.at[calls->at[*next]];
	double replies_per_s = 0, calls_per_s = 0;
	size_t first = *next, end;

	vec_each(route, &station->routes) {
		replies_per_s += blocks_sender(writer, route->to) ? route->replies_per_s : 0;
		calls_per_s += blocks_sender(writer, route->to) ? route->per_s : 0;
	}
	end = !callee->by_messages && (callee->group == station->group ||
				       calls_per_s > GENERATOR_FAN_OUT * replies_per_s)
		      ? calls->len
		      : first + 1;
	work_until(writer, writer->demand->send_position);
	for (size_t i = first; i < end; i++)
		send_to(writer, calls->at[i]);
	work_until(writer, 1);
	for (*next = first; *next < end; ++*next)
		await_credit(writer, calls->at[*next]);
}

/* More messages than their receiver has threads were sent as the work went on. */
static void add_posts(struct writer *writer, const index_vec *posts)
{
	bool at_once =
		posts->len && posts->len <= writer->network->stations.at[posts->at[0]].threads.len +
						    writer->station->routes.len - 1;

	for (size_t i = 0; i < posts->len; i++) {
		work_until(writer,
			   at_once ? writer->demand->send_position : (i + 1.0) / posts->len);
		send_to(writer, posts->at[i]);
		if (!at_once)
			await_credit(writer, posts->at[i]);
	}
	work_until(writer, 1);
	for (size_t i = 0; at_once && i < posts->len; i++)
		await_credit(writer, posts->at[i]);
}

static void add_last_burst(struct writer *writer, const index_vec *posts)
{
	const struct demand *demand = writer->demand;
	struct step reply = { STEP_SEND, writer->program->queues.at[writer->index].credit };
	bool replies_early = !writer->station->replies_last &&
			     demand->reply_position < (posts->len ? demand->send_position : 1);

	if (reply.target != NONE && replies_early) {
		work_until(writer, demand->reply_position);
		add(writer, reply);
	}
	add_posts(writer, posts);
	if (reply.target != NONE && !replies_early)
		add(writer, reply);
}

static void mark_units(struct writer *writer, bool is_last)
{
	double per_s = writer->unit->per_s_by_station[writer->index];

	if (writer->unit->loop != LOOP_CLOSED || !per_s || writer->unit->kind == UNIT_WORK)
		return;
	writer->unmarked_units += per_s / writer->behaviour->visits_per_s;
	writer->unmarked_ns += NS_PER_S / writer->behaviour->visits_per_s;
	if (is_last && !task_has(writer->tasks, STEP_DONE))
		writer->unmarked_units = fmax(writer->unmarked_units, 1);
	if (writer->unmarked_units < (is_last ? 0.5 : 0.999) ||
	    !(is_last || writer->unit->has_latency || writer->unmarked_ns > NS_PER_MS))
		return;
	add(writer, (struct step){ STEP_DONE, .amount = round(writer->unmarked_units) });
	writer->unmarked_units -= round(writer->unmarked_units);
	writer->unmarked_ns = 0;
}

/* The waits within a visit, each followed by more work. Returns how many there were. */
static uint32_t add_inner_waits(struct writer *writer, uint32_t visit, const index_vec *calls)
{
	static const enum pause kinds[] = { PAUSE_IO, PAUSE_SLEEP, PAUSE_THINK };
	uint32_t left[ARRAY_SIZE(kinds)], waits = 0;
	size_t next_call = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		left[i] = writer->station->trigger == TRIGGER_SELF
				  ? 0
				  : count_pauses(writer, kinds[i], visit);
	for (uint32_t before = NONE; before != waits;) {
		before = waits;
		if (next_call < calls->len) {
			add_calls(writer, calls, &next_call);
			/* A closed source's next work is that of its next visit. */
			begin_burst(writer, writer->station->trigger == TRIGGER_SELF &&
							    next_call == calls->len
						    ? 0
						    : series_next(&writer->later_bursts));
			waits++;
		}
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
			if (!left[i])
				continue;
			left[i]--;
			work_until(writer, 1);
			add_sleep(writer, STEP_IO, series_next(&writer->pauses[kinds[i]]), false);
			begin_burst(writer, series_next(&writer->later_bursts));
			waits++;
		}
	}
	return waits;
}

/* What follows the unit: a closed source's pauses, and wake-ups that find nothing to do. */
static void add_closing_waits(struct writer *writer, uint32_t visit)
{
	bool is_source = writer->station->trigger == TRIGGER_SELF;

	for (enum pause pause = is_source ? 0 : PAUSE_TIMEOUT; pause <= PAUSE_TIMEOUT; pause++) {
		for (uint32_t count = count_pauses(writer, pause, visit); count; count--) {
			double ns = series_next(&writer->pauses[pause]);

			if (pause == PAUSE_PACE)
				add(writer, (struct step){ STEP_PACE, .amount = ns });
			else
				add_sleep(writer, pause == PAUSE_IO ? STEP_IO : STEP_SLEEP, ns,
					  false);
			if (pause == PAUSE_TIMEOUT)
				add(writer,
				    (struct step){ STEP_RUN,
						   .amount = series_next(&writer->later_bursts) });
		}
	}
}

static void add_pass(struct writer *writer, uint32_t lock, double hold_ns)
{
	if (writer->network->locks.at[lock].kind == LOCK_BARRIER) {
		add(writer, (struct step){ STEP_BARRIER, lock });
		return;
	}
	add(writer, (struct step){ STEP_LOCK, lock });
	if (hold_ns >= SHORTEST_HOLD_NS)
		add(writer, (struct step){ STEP_RUN, .amount = hold_ns, .is_hold = true });
	if (writer->behaviour->yields_in_hold)
		add(writer, (struct step){ STEP_YIELD });
	add(writer, (struct step){ STEP_UNLOCK, lock });
}

/* The first is at the visit's start, where a queue's lock is taken, and the rest are spread out. */
static void add_passes(struct writer *writer, uint32_t visit)
{
	const struct behaviour *behaviour = writer->behaviour;
	AUTO_VEC index_vec chosen = { 0 };

	vec_each(pass, &behaviour->passes) {
		uint32_t index = pass - behaviour->passes.at;

		for (uint32_t count = visit == NONE ? pass->rare
						    : share_of(writer, pass->usual, visit + index);
		     count; count--)
			vec_push(&chosen, index);
	}
	for (size_t i = 0; i < chosen.len; i++) {
		work_until(writer, writer->demand->send_position * i / chosen.len);
		add_pass(writer, writer->station->locks.at[chosen.at[i]].lock,
			 behaviour->passes.at[chosen.at[i]].mean_ns *
				 writer->source->what_ifs->work);
	}
}

/* `visit` is one of the usual, or NONE for the rare one. */
static void write_visit(struct writer *writer, size_t task, uint32_t visit)
{
	AUTO_VEC index_vec receivers = { 0 }, calls = { 0 }, posts = { 0 };
	uint32_t yields = count_pauses(writer, PAUSE_YIELD, visit);

	choose_receivers(writer, visit, &receivers);
	vec_each(to, &receivers)
		vec_push(blocks_sender(writer, *to) ? &calls : &posts, *to);
	writer->steps = &vec_last(&writer->tasks[task].phases)->steps;
	writer->is_begun = false;
	add_trigger(writer, task, receivers.len);
	begin_burst(writer, visit == NONE && writer->behaviour->has_tail
				    ? writer->bursts.tail_ns
				    : series_next(&writer->bursts));
	if (guessed_lock(writer->station) != NONE)
		hold_lock(writer, NULL);
	add_passes(writer, visit);
	for (uint32_t i = 0; i < yields; i++) {
		work_until(writer, writer->demand->send_position * (i + 1) / (yields + 1));
		add(writer, (struct step){ STEP_YIELD });
	}
	add_inner_waits(writer, visit, &calls);
	add_last_burst(writer, &posts);
	add_closing_waits(writer, visit);
	mark_units(writer, visit == NONE || visit + 1 == writer->behaviour->visits);
}

static struct series spread_of(const struct histogram *histogram, size_t count, size_t turns)
{
	static const struct histogram even;

	return series_of_quantiles(
		histogram && !(histogram_is_steady(histogram) && !turns) ? histogram : &even,
		MAX(count, 1), turns);
}

static void choose_times(struct writer *writer, const struct segment *segment)
{
	const struct behaviour *behaviour = writer->behaviour;
	const struct station_size *size = &writer->source->sizes->stations.at[writer->index];
	const struct histogram *later = writer->demand->later_bursts.count
						? &writer->demand->later_bursts
						: &segment->bursts;
	double gap_ns = NS_PER_S / (behaviour->visits_per_s * segment->rate_factor),
	       later_count = 0;

	for (enum pause pause = 0; pause < PAUSE_COUNT; pause++) {
		const struct action *action = &behaviour->pauses[pause];

		writer->pauses[pause] = spread_of(action->times, action->usual ?: action->rare, 0);
		series_scale_to(&writer->pauses[pause], action->mean_ns);
		later_count += pause == PAUSE_YIELD ? 0 : action->usual;
	}
	for (size_t i = 0; i < behaviour->sends.len; i++)
		later_count += blocks_sender(writer, writer->station->routes.at[i].to)
				       ? behaviour->sends.at[i].usual
				       : 0;
	writer->bursts = spread_of(behaviour->has_bursts ? &segment->bursts : NULL,
				   behaviour->visits, behaviour->has_tail ? behaviour->turns : 0);
	writer->later_bursts =
		spread_of(behaviour->has_bursts ? later : NULL, (size_t)later_count, 0);
	if (!behaviour->has_bursts)
		series_scale_to(&writer->bursts,
				NS_PER_S * writer->demand->load / behaviour->visits_per_s + 1);
	else if (!behaviour->has_tail)
		series_scale_to(&writer->bursts,
				ratio(segment->bursts.sum, segment->bursts.count) + 1);
	series_scale_to(&writer->later_bursts, behaviour->has_bursts
						       ? ratio(later->sum, later->count) + 1
						       : writer->bursts.times_ns.at[0]);

	writer->gaps = behaviour->has_steady_arrivals || !segment->gaps_ns.len
			       ? spread_of(NULL, 1, 0)
			       : series_of_gaps(&segment->gaps_ns, behaviour->visits);
	if (writer->station->trigger == TRIGGER_SLEEP && segment->gaps_ns.len)
		gap_ns = sample_of(segment->gaps_ns.at, segment->gaps_ns.len).mean * size->threads /
			 writer->station->size;
	else if (writer->station->trigger == TRIGGER_SLEEP || !writer->tasks->shares_clock)
		gap_ns *= writer->tasks->instances;
	series_scale_to(&writer->gaps, gap_ns / size->rate_factor);
}

static void forget_times(struct writer *writer)
{
	for (enum pause pause = 0; pause < PAUSE_COUNT; pause++)
		series_deinit(&writer->pauses[pause]);
	series_deinit(&writer->bursts);
	series_deinit(&writer->later_bursts);
	series_deinit(&writer->gaps);
}

/* A pool gives an arrival to the thread that has idled longest; a connection has its own thread. */
static void deal_visits(struct writer *writer, uint32_t *owners)
{
	bool has_connections = writer->source->sizes->stations.at[writer->index].clients >
			       writer->behaviour->threads + 0.5;

	for (uint32_t visit = 0; visit < writer->behaviour->visits; visit++) {
		uint32_t other = has_connections ? nrand48(writer->random) % (visit + 1) : visit;

		owners[visit] = owners[other];
		owners[other] = visit % writer->task_count;
	}
}

static double work_load(const struct writer *writer)
{
	double load = demand_load(writer->demand, writer->source->what_ifs->work);

	return fmax(load - writer->behaviour->waiting_load * writer->source->what_ifs->work,
		    NOTED_SHARE * load);
}

/* The service demand law: a visit's work is the station's CPU time over its visits. */
static void scale_work(struct writer *writer, size_t first_phase, double visits,
		       const struct segment *segment)
{
	double wanted_ns = NS_PER_S * work_load(writer) * segment->load_factor /
			   (writer->behaviour->visits_per_s * segment->rate_factor);
	const struct behaviour *behaviour = writer->behaviour;
	double timers =
		ratio(behaviour->pauses[PAUSE_THINK].usual + behaviour->pauses[PAUSE_IO].usual,
		      behaviour->visits);
	double written_ns = 0, held_ns = 0;

	wanted_ns -= fmin(timers * writer->demand->timer_ns, MOST_PLAYER_SHARE * wanted_ns);
	for (int pass = 0; pass < 2; pass++) {
		for (struct task *task = writer->tasks; task < writer->tasks + writer->task_count;
		     task++) {
			struct task part = { .phases = { task->phases.at + first_phase,
							 task->phases.len - first_phase } };

			task_each_step(step, &part) {
				if (step->kind == STEP_RUN && !pass)
					*(step->is_hold ? &held_ns : &written_ns) +=
						phase_->repeats * step->amount;
				else if (step->kind == STEP_RUN && !step->is_hold)
					step->amount *=
						ratio(fmax(wanted_ns * visits - held_ns,
							   NOTED_SHARE * wanted_ns * visits),
						      written_ns);
			}
		}
	}
}

static void open_phases(struct writer *writer, uint64_t repeats)
{
	for (size_t i = 0; i < writer->task_count; i++)
		vec_push(&writer->tasks[i].phases, { .repeats = repeats });
}

static void write_segment(struct writer *writer, const struct segment *segment)
{
	const struct behaviour *behaviour = writer->behaviour;
	AUTO_FREE uint32_t *owners = NEW(uint32_t, behaviour->visits);
	double length_ns = segment->length_ns / writer->source->what_ifs->rate;
	double visits =
		segment->length_ns * behaviour->visits_per_s * segment->rate_factor / NS_PER_S;
	double threads = ratio(behaviour->threads, writer->task_count),
	       own = writer->source->sizes->stations.at[writer->index].rate_factor /
		     writer->source->what_ifs->rate;
	uint64_t repeats = MAX(behaviour->turns, 1);
	size_t first_phase = writer->tasks->phases.len;

	if (writer->demand->segments.len > 1)
		repeats = (uint64_t)fmin(round(visits * own / threads / behaviour->visits),
					 INT32_MAX);
	open_phases(writer, MAX(repeats, 1));
	if (!repeats) {
		/* It rests for this part of the span. */
		for (size_t i = 0;
		     i < writer->task_count && writer->station->trigger != TRIGGER_MESSAGE; i++)
			vec_push(
				&vec_last(&writer->tasks[i].phases)->steps,
				{ writer->station->trigger == TRIGGER_CLOCK ? STEP_TICK
									    : STEP_SLEEP,
				  .amount = length_ns / (writer->tasks[i].shares_clock &&
									 writer->station->trigger ==
										 TRIGGER_CLOCK
								 ? writer->tasks[i].instances
								 : 1) });
		return;
	}
	choose_times(writer, segment);
	deal_visits(writer, owners);
	for (uint32_t visit = 0; visit < behaviour->visits; visit++)
		write_visit(writer, owners[visit], visit);
	if (behaviour->turns) {
		open_phases(writer, 1);
		write_visit(writer, 0, NONE);
	}
	scale_work(writer, first_phase,
		   (double)repeats * behaviour->visits + (behaviour->turns > 0), segment);
	forget_times(writer);
}

/* What passed after a task's last arrival comes before its first, from the second pass on. */
static void close_clocks(struct writer *writer)
{
	double longest_ns = 0;

	for (size_t i = 0; i < writer->task_count; i++)
		longest_ns = fmax(longest_ns, writer->since_tick_ns[i]);
	for (size_t i = 0; i < writer->task_count; i++) {
		struct step *first = vec_last(&writer->tasks[i].phases)->steps.at;

		writer->tasks[i].delay_ns += llround(longest_ns - writer->since_tick_ns[i]);
		if (first && first->kind == STEP_TICK)
			first->amount += writer->since_tick_ns[i];
		writer->since_tick_ns[i] = 0;
	}
}

/* Whether most of its threads wake within a small part of their period. */
static bool is_herd(const struct writer *writer)
{
	const gap_vec *gaps_ns = &writer->demand->segments.at[0].gaps_ns;
	double mean_ns = NS_PER_S / writer->behaviour->visits_per_s;
	size_t short_ones = 0;

	vec_each(gap_ns, gaps_ns)
		short_ones += *gap_ns < HERD_GAP_SHARE * mean_ns;
	return writer->station->trigger == TRIGGER_CLOCK &&
	       writer->behaviour->has_steady_arrivals && 2 * short_ones > gaps_ns->len;
}

static void add_tasks(struct writer *writer)
{
	const struct station *station = writer->station;
	const struct behaviour *behaviour = writer->behaviour;
	const struct station_size *size = &writer->source->sizes->stations.at[writer->index];
	struct program *program = writer->program;
	size_t first = program->tasks.len;

	/* Instances would all meet the same gap in turn, and so make each burst longer. */
	writer->task_count =
		station->trigger == TRIGGER_CLOCK && !behaviour->has_steady_arrivals
			? MIN(MIN(behaviour->threads, MOST_STATIONS_IN_GROUP), behaviour->visits)
			: 1;
	for (size_t i = 0; i < writer->task_count; i++) {
		bool is_thread = writer->task_count == station->threads.len;
		struct task *task = vec_push(
			&program->tasks, task_for_threads(writer->network->grouping,
							  station->threads.at + (is_thread ? i : 0),
							  is_thread ? 1 : station->threads.len));
		double share = size->rate_factor / writer->task_count;

		task->instances = (behaviour->threads + i) / writer->task_count;
		task->shares_clock =
			task->instances > 1 && !is_herd(writer) &&
			(station->trigger == TRIGGER_CLOCK || station->trigger == TRIGGER_SLEEP);
		task->is_born = station->is_born;
		task->is_per_client = size->is_per_client;
		task->visits_per_s = behaviour->visits_per_s * share;
		task->load = work_load(writer) * share;
		task->visits_per_wakeup = ratio(behaviour->visits_per_s,
						summary_per_s(writer->network->grouping->summary,
							      station->totals.activations));
		task->units_per_s = writer->unit->per_s_by_station[writer->index] * share;
	}
	writer->tasks = &program->tasks.at[first];
	program->queues.at[writer->index].task = first;
}

/* Sleepers each take one tick of a shared clock first, and so do not start as a herd. */
static void stagger_start(struct writer *writer)
{
	struct task *task = writer->tasks;
	double gap_ns = NS_PER_S / task->visits_per_s;

	if (writer->station->trigger == TRIGGER_SLEEP && task->instances > 1)
		vec_push(task_open_phase(task, 1), { STEP_TICK, .amount = gap_ns });
	else if (writer->behaviour->has_steady_arrivals &&
		 writer->station->trigger != TRIGGER_MESSAGE &&
		 writer->station->trigger != TRIGGER_SELF)
		task->delay_ns = llround(
			fmod(writer->demand->first_arrival_ns, fmin(gap_ns, LONGEST_DELAY_NS)));
}

static void write_station(struct writer *writer)
{
	struct program *program = writer->program;
	const struct station *station = writer->station;
	uint32_t threads = writer->source->sizes->stations.at[writer->index].threads;
	uint32_t busy = writer->behaviour->visits_per_s ? writer->behaviour->threads : 0;
	AUTO_FREE double *since_tick_ns = NEW(double, MOST_STATIONS_IN_GROUP);
	AUTO_FREE double *owed_sends = NEW(double, station->routes.len);

	writer->since_tick_ns = since_tick_ns;
	writer->owed_sends = owed_sends;
	writer->unmarked_units = writer->unmarked_ns = 0;
	if (busy) {
		add_tasks(writer);
		stagger_start(writer);
		vec_each(segment, &writer->demand->segments) {
			write_segment(writer, segment);
			close_clocks(writer);
		}
		for (size_t i = 0; i < writer->task_count; i++) {
			task_fold_round_trips(&writer->tasks[i]);
			if (writer->unit->kind == UNIT_WORK && writer->tasks[i].units_per_s)
				task_mark_work(&writer->tasks[i]);
			if (!writer->tasks[i].phases.len)
				program_make_idle(program, &writer->tasks[i] - program->tasks.at);
		}
	}
	if (busy < threads) {
		vec_push(&program->tasks,
			 task_for_threads(writer->network->grouping, station->threads.at,
					  station->threads.len))
			->instances = threads - busy;
		program_make_idle(program, program->tasks.len - 1);
	}
}

void write_scripts(struct program *program, const struct script_source *source)
{
	const struct network *network = &source->workload->network;
	CLEANUP(behaviours_deinit) behaviour_vec behaviours = find_behaviours(source);
	struct writer writer = { .program = program,
				 .source = source,
				 .network = network,
				 .unit = &source->workload->unit };

	for (; writer.index < network->stations.len; writer.index++) {
		writer.station = &network->stations.at[writer.index];
		writer.demand = &source->demands->at[writer.index];
		writer.behaviour = &behaviours.at[writer.index];
		write_station(&writer);
	}
	vec_each(queue, &program->queues) {
		if (queue->is_credit)
			queue->task = program->queues.at[queue->task].task;
	}
	vec_each(lock, &network->locks)
		vec_push(&program->locks, *lock);
}
