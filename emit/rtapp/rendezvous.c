// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/rendezvous.h"

#include <math.h>

#include "model/analysis/graph.h"

/* The receivers that one sender has in a pool, which is a queue or all that share a credit. */
struct partners {
	uint32_t pool;
	index_vec receivers;
	uint32_t sent,
		batch; /* so many messages go at each meeting, as a queue would have held them */
};

/* One thread, whose steps are written as those of its task are played in one sequence. */
struct actor {
	const struct task *source;
	uint32_t task; /* the new one */
	size_t phase, step;
	VEC(struct partners) partners;
	index_vec awaited; /* the barriers at which its calls will be answered */
	uint32_t caller;   /* that has yet to wait for its answer, or NONE */
	uint32_t meetings;
	bool is_receiver;
};

struct pairing {
	struct program *program;
	const struct dialect *dialect;
	const struct task *sources;
	bool *is_paired, *is_rare; /* by queue */
	VEC(struct actor) actors;
	size_t steps;
};

static uint32_t pool_of(const struct program *program, uint32_t queue)
{
	return program->queues.at[queue].credit == NONE ? queue : program->queues.at[queue].credit;
}

static step_vec *steps_of(struct pairing *pairing, const struct actor *actor)
{
	return &vec_last(&pairing->program->tasks.at[actor->task].phases)->steps;
}

static void await_answers(struct pairing *pairing, uint32_t caller)
{
	vec_each(barrier, &pairing->actors.at[caller].awaited)
		vec_push(steps_of(pairing, &pairing->actors.at[caller]),
			 { STEP_RECEIVE, *barrier });
	pairing->actors.at[caller].awaited.len = 0;
}

static uint32_t add_meeting(struct pairing *pairing, struct actor *receiver, struct queue queue)
{
	queue.kind = pairing->dialect->is_simulator ? QUEUE_SIGNAL : QUEUE_BARRIER;
	queue.task = receiver->task;
	queue.credit = NONE;
	queue.initial = 0;
	receiver->meetings++;
	vec_push(&pairing->program->queues, queue);
	return pairing->program->queues.len - 1;
}

/* The short visits of one batch become one piece of work, unless each is timed. */
static void add_to_batch(const struct pairing *pairing, step_vec *steps, struct step step)
{
	struct step *last = steps->len ? vec_last(steps) : NULL;
	bool is_marked =
		steps->len > 1 && last->kind == STEP_DONE && !pairing->program->unit.has_latency;
	struct step *work = is_marked ? last - 1 : last;

	if (is_marked && step.kind == STEP_DONE)
		last->amount += step.amount;
	else if (work && step.kind == STEP_RUN && work->kind == STEP_RUN &&
		 work->amount < NS_PER_MS)
		work->amount += step.amount;
	else
		steps_append(steps, step);
}

/* NOLINTBEGIN(misc-no-recursion): messages go only to later tasks. */
static void play_visit(struct pairing *pairing, struct actor *actor);

/* Every thread comes to its barriers in the order of this one sequence, so none can deadlock. */
static void play_send(struct pairing *pairing, struct actor *sender, const struct step *send)
{
	struct program *program = pairing->program;
	struct queue queue = program->queues.at[send->target];
	struct partners *partners = sender->partners.at;
	struct step meeting = *send;
	struct actor *receiver;

	while (partners->pool != pool_of(program, send->target))
		partners++;
	if (++partners->sent % partners->batch)
		return;
	receiver = &pairing->actors.at[partners->receivers.at[partners->sent / partners->batch %
							      partners->receivers.len]];
	if (receiver->caller != NONE)
		await_answers(pairing, receiver->caller);
	receiver->caller = NONE;
	meeting.target = add_meeting(pairing, receiver, queue);
	vec_push(steps_of(pairing, sender), meeting);
	vec_push(steps_of(pairing, receiver),
		 { STEP_RECEIVE, meeting.target, .begins_visit = true });
	for (uint32_t i = 0; i < partners->batch; i++)
		play_visit(pairing, receiver);
	if (queue.credit == NONE || program->queues.at[queue.credit].initial)
		return;
	if (pairing->dialect->is_simulator) {
		/* An answer that came before its caller waited would be lost. */
		vec_push(steps_of(pairing, sender),
			 { STEP_IO, .amount = ratio(NS_PER_S * receiver->source->load,
						    receiver->source->visits_per_s) });
		return;
	}
	vec_push(&sender->awaited,
		 add_meeting(pairing, receiver, program->queues.at[queue.credit]));
	vec_push(steps_of(pairing, receiver), { STEP_SEND, *vec_last(&sender->awaited) });
	receiver->caller = sender - pairing->actors.at;
}

static void play_step(struct pairing *pairing, struct actor *actor, const struct step *step)
{
	bool is_message = step_is_message(step);
	struct step own = *step;

	pairing->steps++;
	own.begins_visit &= !actor->is_receiver;
	if (!is_message || !pairing->is_paired[step->target]) {
		/* Nobody may wait at a barrier with a lock in hand. */
		if (step->kind == STEP_LOCK || step->kind == STEP_UNLOCK)
			own = (struct step){ STEP_RUN, .begins_visit = own.begins_visit };
		add_to_batch(pairing, steps_of(pairing, actor), own);
	} else if (pairing->program->queues.at[step->target].is_credit) {
		if (step->kind == STEP_RECEIVE)
			await_answers(pairing, actor - pairing->actors.at);
	} else if (step->kind == STEP_SEND) {
		play_send(pairing, actor, &own);
	}
}

/* Each phase counts once here; scale_to_load() makes up for what that changes. */
static void play_visit(struct pairing *pairing, struct actor *actor)
{
	const phase_vec *phases = &actor->source->phases;

	do {
		const struct phase *phase = &phases->at[actor->phase];
		bool is_inner_loop =
			!phase->steps.at[0].begins_visit && phase->repeats <= MOST_ROUND_TRIPS;

		for (uint64_t turn = 1; is_inner_loop && !actor->step && turn < phase->repeats;
		     turn++) {
			vec_each(step, &phase->steps)
				play_step(pairing, actor, step);
		}
		play_step(pairing, actor, &phase->steps.at[actor->step]);
		if (++actor->step == phase->steps.len) {
			actor->step = 0;
			actor->phase = (actor->phase + 1) % phases->len;
		}
	} while (!phases->at[actor->phase].steps.at[actor->step].begins_visit);
}
/* NOLINTEND(misc-no-recursion) */

/* A barrier lets a thread through that comes back before the other has run, so two must alternate.
 */
static uint64_t copies_for_loop(const struct pairing *pairing, const struct actor *root,
				const struct phase *phase)
{
	double copies = 1;

	/* Each round trip of a transaction gets a visit of its own. */
	if (!phase->steps.at[0].begins_visit && phase->repeats <= MOST_ROUND_TRIPS &&
	    root->partners.len)
		return phase->repeats;
	vec_each(partners, &root->partners) {
		const struct queue *pool = &pairing->program->queues.at[partners->pool];
		double sends = 0;

		vec_each(step, &phase->steps)
			sends += step->kind == STEP_SEND &&
				 pool_of(pairing->program, step->target) == partners->pool;
		if (sends)
			copies = fmax(copies, (pool->is_credit && !pool->initial ? 1 : 2) *
						      partners->batch * partners->receivers.len /
						      sends);
	}
	return MIN((uint64_t)ceil(copies), phase->repeats);
}

static void open_phases(struct pairing *pairing, const index_vec *members, uint64_t repeats)
{
	vec_each(member, members)
		task_open_phase(&pairing->program->tasks.at[pairing->actors.at[*member].task],
				repeats);
}

/* Returns for how long that is meant to last, in seconds. */
static double play_phases(struct pairing *pairing, const index_vec *members, struct actor *root)
{
	double visits = 0;

	vec_each(phase, &root->source->phases) {
		uint64_t copies = copies_for_loop(pairing, root, phase),
			 repeats = (phase->repeats + copies / 2) / copies;

		open_phases(pairing, members, repeats);
		for (uint64_t copy = 0; copy < copies; copy++) {
			vec_each(step, &phase->steps) {
				visits += step->begins_visit ? repeats : 0;
				play_step(pairing, root, step);
			}
		}
	}
	return ratio(visits * root->source->instances, root->source->visits_per_s);
}

/* Several roots go in step, for as long as the script of the busiest lasts. */
static double play_in_step(struct pairing *pairing, const index_vec *members,
			   const index_vec *roots)
{
	AUTO_FREE double *owed = NEW(double, roots->len);
	double most_per_s = 0, visits = 0;

	open_phases(pairing, members, 1);
	vec_each(root, roots) {
		const struct task *source = pairing->actors.at[*root].source;

		if (source->visits_per_s / source->instances <= most_per_s)
			continue;
		most_per_s = source->visits_per_s / source->instances;
		visits = fmin(task_count_visits(source), SCRIPT_VISITS);
	}
	for (int visit = 0; visit < visits; visit++) {
		for (size_t i = 0; i < roots->len; i++) {
			struct actor *root = &pairing->actors.at[roots->at[i]];

			owed[i] -=
				root->source->visits_per_s / root->source->instances / most_per_s;
			if (owed[i] < 0) {
				owed[i]++;
				play_visit(pairing, root);
			}
		}
	}
	return ratio(visits, most_per_s);
}

static bool all_have_met(const struct pairing *pairing, const index_vec *members)
{
	vec_each(member, members) {
		const struct actor *actor = &pairing->actors.at[*member];

		if ((actor->is_receiver && actor->meetings < 2) ||
		    (task_has(actor->source, STEP_DONE) &&
		     !task_has(&pairing->program->tasks.at[actor->task], STEP_DONE)))
			return false;
	}
	return true;
}

static double play_members(struct pairing *pairing, const index_vec *members)
{
	AUTO_VEC index_vec roots = { 0 };
	double seconds = 0;

	vec_each(member, members) {
		if (!pairing->actors.at[*member].is_receiver)
			vec_push(&roots, *member);
	}
	pairing->steps = 0;
	while (roots.len && (!pairing->steps || (pairing->steps < MOST_PAIRED_STEPS &&
						 !all_have_met(pairing, members))))
		seconds += roots.len == 1
				   ? play_phases(pairing, members, &pairing->actors.at[roots.at[0]])
				   : play_in_step(pairing, members, &roots);
	return seconds;
}

/* The threads of a task that were reached do all its work, and end all its units. */
static void scale_to_load(struct pairing *pairing, const double *seconds, size_t sources)
{
	AUTO_FREE uint32_t *reached = NEW(uint32_t, sources);
	struct program *program = pairing->program;

	vec_each(actor, &pairing->actors) {
		phase_vec *phases = &program->tasks.at[actor->task].phases;

		phases->len -= phases->len && !vec_last(phases)->steps.len;
		reached[actor->source - pairing->sources] += phases->len > 0;
	}
	vec_each(actor, &pairing->actors) {
		struct task *task = &program->tasks.at[actor->task];
		double share = ratio(seconds[actor - pairing->actors.at],
				     actor->is_receiver ? reached[actor->source - pairing->sources]
							: actor->source->instances);

		if (!task->phases.len)
			program_make_idle(program, actor->task);
		task_scale(task, STEP_RUN,
			   ratio(NS_PER_S * task->load * share, task_sum(task, STEP_RUN)));
		task_scale(task, STEP_DONE,
			   ratio(task->units_per_s * share, task_sum(task, STEP_DONE)));
	}
}

/* By task: whether it, and all that it sets going, do little of the work and end no units. */
static bool *find_light_tasks(const struct program *program)
{
	bool *is_light = NEW(bool, program->tasks.len);
	double all_load = 0;

	vec_each(task, &program->tasks)
		all_load += task->load;
	for (size_t i = program->tasks.len; i--;) {
		const struct task *task = &program->tasks.at[i];

		is_light[i] = task->load < TIMED_SHARE * all_load && !task->units_per_s;
		task_each_step(step, task) {
			if (step->kind == STEP_SEND && !program->queues.at[step->target].is_credit)
				is_light[i] &= is_light[program->queues.at[step->target].task];
		}
	}
	return is_light;
}

/* Sets is_paired[] for each queue, and `meets` for each task that uses such a one. */
static void choose_paired(struct pairing *pairing, bool *meets)
{
	const struct program *program = pairing->program;
	AUTO_FREE uint32_t *senders = NEW(uint32_t, program->queues.len); /* threads, by pool */
	AUTO_FREE double *sender_per_s = NEW(double, program->queues.len);
	AUTO_FREE uint32_t *last_sender = NEW(uint32_t, program->queues.len);
	AUTO_FREE bool *is_light = find_light_tasks(program);

	vec_each(task, &program->tasks) {
		task_each_step(step, task) {
			uint32_t pool = step->kind == STEP_SEND &&
							!program->queues.at[step->target].is_credit
						? pool_of(program, step->target)
						: NONE;

			if (pool == NONE || last_sender[pool] == task - program->tasks.at + 1U)
				continue;
			last_sender[pool] = task - program->tasks.at + 1;
			senders[pool] += task->instances;
			sender_per_s[pool] += task->visits_per_s;
		}
	}
	for (uint32_t i = 0; i < program->queues.len; i++) {
		uint32_t pool = pool_of(program, i);
		const struct task *receiver = &program->tasks.at[program->queues.at[pool].task];
		bool may_signal =
			receiver->instances == 1 || !pairing->dialect->lacks_shared_signals;
		bool holds_nobody_up = !program->queues.at[pool].is_credit ||
				       (program->queues.at[pool].initial &&
					is_light[program->queues.at[pool].task]);
		/* glibc holds a second signal up until the first one's waiter has run. */
		bool suits_signals =
			holds_nobody_up &&
			receiver->visits_per_s < GENERATOR_FAN_OUT * sender_per_s[pool] &&
			(receiver->instances > 1 || senders[pool] > 1);

		pairing->is_rare[i] = senders[pool] > 1 &&
				      receiver->visits_per_s * RARE_VISITS < sender_per_s[pool];
		pairing->is_paired[i] =
			senders[pool] && !pairing->is_rare[i] && !(may_signal && suits_signals);
	}
	vec_each(task, &program->tasks) {
		task_each_step(step, task)
			meets[task - program->tasks.at] |=
				step_is_message(step) && pairing->is_paired[step->target];
	}
}

/*
 * Where signals stand for a queue, nobody waits for its credit. What many senders set off only now
 * and then, such as a collection, would hold each up at a barrier, and gets a clock instead.
 */
static void drop_unpaired_messages(struct pairing *pairing)
{
	struct program *program = pairing->program;

	vec_each(task, &program->tasks) {
		double gap_ns = ratio(NS_PER_S * (double)task->instances, task->visits_per_s);

		vec_each(phase, &task->phases) {
			AUTO_VEC step_vec old = phase->steps;

			phase->steps = (step_vec){ 0 };
			vec_each(step, &old) {
				if (!step_is_message(step) || pairing->is_paired[step->target] ||
				    !(program->queues.at[step->target].is_credit ||
				      pairing->is_rare[step->target]))
					steps_append(&phase->steps, *step);
				else if (step->begins_visit && step->kind == STEP_RECEIVE)
					vec_push(&phase->steps, { STEP_TICK, .amount = gap_ns,
								  .begins_visit = true });
				else if (step->begins_visit)
					vec_push(&phase->steps, { STEP_RUN, .begins_visit = true });
			}
		}
	}
	vec_each(queue, &program->queues)
		queue->kind = QUEUE_SIGNAL;
}

/* Each thread plays only a few visits, so together they must cover the script. */
static size_t find_first_step(const struct task *source, uint32_t thread, uint32_t threads)
{
	const step_vec *steps = &source->phases.at[0].steps;
	size_t step = steps->len * thread / threads;

	while (step && !steps->at[step].begins_visit)
		step--;
	return step;
}

/* A barrier counts its threads in the file, so each needs a task of its own. */
static void add_actors(struct pairing *pairing, struct task *source)
{
	struct program *program = pairing->program;
	uint32_t threads = source->shares_clock ? source->instances
						: MIN(source->instances, MOST_PAIRED_THREADS);
	double tick_ns =
		source->shares_clock ? task_sum(source, STEP_TICK) / task_count_visits(source) : 0;

	task_scale(source, STEP_TICK, source->shares_clock ? threads : 1);
	for (uint32_t i = 0; i < threads + (threads < source->instances); i++) {
		struct task *task = vec_push(&program->tasks, *source);

		task->phases = (phase_vec){ 0 };
		task->affinity = must_strdup(source->affinity);
		task->instances = i < threads ? 1 : source->instances - threads;
		task->shares_clock = task->is_per_client = false;
		task->delay_ns += llround(i * tick_ns);
		if (i < threads)
			vec_push(&pairing->actors,
				 { source, program->tasks.len - 1,
				   .step = find_first_step(source, i, threads), .caller = NONE });
		else
			program_make_idle(program, program->tasks.len - 1);
	}
}

/* As many as woke the receiver once, if the queue held one batch while the next was being made. */
static uint32_t choose_batch(const struct queue *pool, const struct task *receiver, size_t senders,
			     size_t pairs)
{
	double room = pool->initial ? (pool->initial + senders) / (2.0 * pairs) : 1;

	return (uint32_t)CLAMP(fmin(round(receiver->visits_per_wakeup), room), 1, SCRIPT_VISITS);
}

static void pair_pool(struct pairing *pairing, uint32_t pool, const index_vec ends[2],
		      struct disjoint_sets *sets)
{
	const index_vec *senders = &ends[0], *receivers = &ends[1];
	size_t pairs = MAX(senders->len, receivers->len);

	for (size_t i = 0; i < pairs && senders->len && receivers->len; i++) {
		uint32_t sender = senders->at[i % senders->len],
			 receiver = receivers->at[i % receivers->len];
		struct actor *actor = &pairing->actors.at[sender];

		if (i < senders->len || !actor->partners.at)
			vec_push(&actor->partners,
				 { pool, .batch = choose_batch(&pairing->program->queues.at[pool],
							       pairing->actors.at[receiver].source,
							       senders->len, pairs) });
		vec_push(&vec_last(&actor->partners)->receivers, receiver);
		pairing->actors.at[receiver].is_receiver = true;
		sets_join(sets, sender, receiver);
	}
}

static void pair_actors(struct pairing *pairing, size_t queues, struct disjoint_sets *sets)
{
	index_vec(*ends)[2] =
		must_calloc(queues, sizeof(*ends)); /* by pool: senders and receivers */

	for (uint32_t i = 0; i < pairing->actors.len; i++) {
		task_each_step(step, pairing->actors.at[i].source) {
			index_vec *end;

			if (!step_is_message(step) || !pairing->is_paired[step->target] ||
			    pairing->program->queues.at[step->target].is_credit)
				continue;
			end = &ends[pool_of(pairing->program, step->target)]
				   [step->kind == STEP_RECEIVE];
			if (!end->len || *vec_last(end) != i)
				vec_push(end, i);
		}
	}
	for (uint32_t pool = 0; pool < queues; pool++) {
		pair_pool(pairing, pool, ends[pool], sets);
		vec_free(&ends[pool][0]);
		vec_free(&ends[pool][1]);
	}
	free(ends);
}

static void play_actors(struct pairing *pairing, size_t queues, size_t sources)
{
	size_t count = pairing->actors.len;
	CLEANUP(sets_deinit) struct disjoint_sets sets = sets_new(count);
	AUTO_FREE index_vec *members = NEW(index_vec, count);
	AUTO_FREE double *seconds = NEW(double, count);

	if (count)
		pair_actors(pairing, queues, &sets);
	for (uint32_t i = 0; i < count; i++)
		vec_push(&members[sets_find(&sets, i)], i);
	for (uint32_t i = 0; i < count; i++) {
		seconds[i] = members[i].len ? play_members(pairing, &members[i])
					    : seconds[sets_find(&sets, i)];
		vec_free(&members[i]);
	}
	scale_to_load(pairing, seconds, sources);
	vec_each(actor, &pairing->actors) {
		vec_each(partners, &actor->partners)
			vec_free(&partners->receivers);
		vec_free(&actor->partners);
		vec_free(&actor->awaited);
	}
	vec_free(&pairing->actors);
}

void replace_queues(struct program *program, const struct dialect *dialect)
{
	AUTO_VEC typeof(program->tasks) sources = program->tasks;
	size_t queues = program->queues.len;
	AUTO_FREE bool *is_paired = NEW(bool, queues);
	AUTO_FREE bool *is_rare = NEW(bool, queues);
	AUTO_FREE bool *meets = NEW(bool, sources.len);
	AUTO_FREE uint32_t *moved_to = NEW(uint32_t, sources.len);
	struct pairing pairing = { program, dialect, sources.at, is_paired, is_rare };

	choose_paired(&pairing, meets);
	drop_unpaired_messages(&pairing);
	program->tasks = (typeof(program->tasks)){ 0 };
	for (size_t i = 0; i < sources.len; i++) {
		moved_to[i] = program->tasks.len;
		if (meets[i])
			add_actors(&pairing, &sources.at[i]);
		else
			vec_push(&program->tasks, sources.at[i]);
	}
	for (size_t i = 0; i < queues; i++)
		program->queues.at[i].task = moved_to[program->queues.at[i].task];
	play_actors(&pairing, queues, sources.len);
	for (size_t i = 0; i < sources.len; i++) {
		if (meets[i])
			task_deinit(&sources.at[i]);
	}
}
