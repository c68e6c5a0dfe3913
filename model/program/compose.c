// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/compose.h"

#include <math.h>

#include "model/analysis/graph.h"
#include "model/program/iteration.h"
#include "model/sample/reshape.h"

/* A pool that plays one sample can have more bursts than each of its threads had in it. */
enum {
	POOL_BURSTS = 64
};

/* Threads that come and go are played by a pool of this many at most. */
enum {
	MOST_STAND_INS = 256
};

typedef VEC(struct excerpt) excerpt_vec;

/* What a task has in all the excerpts, weighted by their repeats. */
struct traffic {
	double waits, peer_waits, posts;
	double peer_wait_ns;
	bool clocked;
	int64_t ahead_ns; /* how far the phases written so far reach into the next sample */
};

struct composer {
	struct script *script;
	const struct wakeup_index *index;
	const window_vec *windows;
	const struct encoding *encoding;
	excerpt_vec excerpts;
	uint32_t *task_of;
	struct traffic *traffic;
	bool *self_timed;
};

static void composer_deinit(struct composer *composer)
{
	vec_each(excerpt, &composer->excerpts)
		excerpt_deinit(excerpt);
	vec_free(&composer->excerpts);
	free(composer->task_of);
	free(composer->traffic);
	free(composer->self_timed);
}

static uint64_t repeats_of(const struct composer *composer, size_t sample)
{
	if (composer->windows->len == 1)
		return 1;
	return MAX(
		llround(composer->windows->at[sample].repeats * composer->encoding->repeat_share),
		1);
}

/* Makes one task of each pooled group, and pools the group's parts in every excerpt. */
static void cast_pools(struct composer *composer)
{
	const struct grouping *grouping = &composer->index->timeline->workload->grouping;
	const struct component *component = &composer->index->component;

	vec_each(id, &component->threads) {
		const struct group *group = &grouping->groups.at[grouping->group_of[*id]];
		AUTO_VEC index_vec members = { 0 };
		uint32_t instances;

		if (composer->task_of[*id] != NONE ||
		    !composer->encoding->pooled[grouping->group_of[*id]])
			continue;
		vec_each(member, &group->threads) {
			if (component_find(component, *member) == NONE)
				continue;
			vec_push(&members, *member);
			composer->task_of[*member] = composer->script->tasks.len;
		}
		instances = group->transient ? MIN(members.len, MOST_STAND_INS) : members.len;
		vec_push(&composer->script->tasks,
			 { .thread = *id, .pooled = true, .instances = instances });
		vec_each(excerpt, &composer->excerpts)
			excerpt_pool(excerpt, &members, instances,
				     composer->excerpts.len == 1 ? POOL_BURSTS : 1);
	}
}

static void cast_tasks(struct composer *composer)
{
	const struct wakeup_index *index = composer->index;
	size_t threads = index->timeline->tracks.len;

	composer->task_of = NEW(uint32_t, threads);
	memset(composer->task_of, 0xff, threads * sizeof(*composer->task_of));
	vec_each(sample, composer->windows)
		excerpt_init(vec_push(&composer->excerpts, { 0 }), index->timeline,
			     &index->component, sample->span);
	cast_pools(composer);
	for (size_t sample = 0; sample < composer->excerpts.len; sample++) {
		struct excerpt *excerpt = &composer->excerpts.at[sample];

		reshape_excerpt(excerpt, index, &composer->windows->at[sample]);
		composer->script->pass_ns += repeats_of(composer, sample) * excerpt->length_ns;
		vec_each(part, &excerpt->parts) {
			if (composer->task_of[part->thread] != NONE)
				continue;
			composer->task_of[part->thread] = composer->script->tasks.len;
			vec_push(&composer->script->tasks,
				 { .thread = part->thread, .instances = 1 });
		}
	}
}

/* Counts each task's traffic, and lists who posts to whom. */
static void survey_part(struct composer *composer, const struct thread_excerpt *part, double plays,
			arc_vec *posts)
{
	uint32_t task = composer->task_of[part->thread];
	struct traffic *traffic = &composer->traffic[task];
	struct compromises *compromises = &composer->script->compromises;

	plays *= part->instances / part->coverage;
	vec_each(burst, &part->bursts) {
		bool peer = waits_for_peer(composer->encoding, burst);

		traffic->waits += plays * (burst->trigger != TRIGGER_NONE &&
					   (peer || burst->trigger != TRIGGER_LOCK));
		traffic->peer_waits += plays * peer;
		traffic->peer_wait_ns += plays * peer * burst->blocked_ns;
		traffic->clocked |= waits_for_clock(composer->encoding, burst);
		compromises->cut +=
			plays * (burst->foreign || (burst->trigger == TRIGGER_PEER && !peer));
		compromises->ordered_locks += plays * (peer && burst->trigger == TRIGGER_LOCK);
		vec_each(post, &burst->posts) {
			if (!wakes_peer(composer->encoding, post))
				continue;
			traffic->posts += plays;
			vec_push(posts, { task, composer->task_of[post->wakee] });
		}
	}
}

/* A task that keeps its own time, or is nearly always runnable, would lose much by one lost post.
 */
static bool hardly_waits(const struct composer *composer, size_t task, double all_waits)
{
	const struct traffic *traffic = &composer->traffic[task];
	double instances = composer->script->tasks.at[task].instances;

	return traffic->peer_waits < 0.1 * traffic->waits ||
	       (traffic->peer_waits < 0.05 * instances * all_waits &&
		traffic->peer_waits < 0.2 * all_waits &&
		traffic->peer_wait_ns < 0.5 * instances * composer->script->pass_ns &&
		traffic->posts > traffic->peer_waits);
}

/*
 * Lossy posts keep coming only from tasks that wait for none. In each cycle that no such task
 * feeds, the task that waits least for what it posts is put on timers.
 */
static struct error *cut_cycles(struct composer *composer, const arc_vec *posts)
{
	size_t tasks = composer->script->tasks.len;
	AUTO_FREE uint32_t *cycle_of = NEW(uint32_t, tasks);
	AUTO_FREE uint32_t *choice = NEW(uint32_t, tasks); /* by cycle, from 1 */
	AUTO_FREE bool *fed = NEW(bool, tasks);
	AUTO_VEC arc_vec kept = { 0 };
	const struct traffic *traffic = composer->traffic;
	double all_waits = 0;
	uint32_t cycles;

	for (size_t task = 0; task < tasks; task++)
		all_waits += traffic[task].waits;
	for (size_t task = 0; task < tasks; task++)
		composer->self_timed[task] = hardly_waits(composer, task, all_waits);
	vec_each(post, posts) {
		if (!composer->self_timed[post->to])
			vec_push(&kept, *post);
	}
	TRY(graph_components(tasks, &kept, CONNECTED_STRONGLY, cycle_of, &cycles));
	vec_each(post, &kept)
		fed[cycle_of[post->to]] |= cycle_of[post->from] != cycle_of[post->to];
	for (size_t task = 0; task < tasks; task++) {
		uint32_t *chosen = &choice[cycle_of[task]];

		if (!*chosen || traffic[task].peer_waits * traffic[*chosen - 1].posts <
					traffic[*chosen - 1].peer_waits * traffic[task].posts)
			*chosen = task + 1;
	}
	for (uint32_t cycle = 0; cycle < cycles; cycle++)
		composer->self_timed[choice[cycle] - 1] |= !fed[cycle];
	return NULL;
}

static struct error *survey(struct composer *composer)
{
	struct script *script = composer->script;
	AUTO_VEC arc_vec posts = { 0 };
	double waits = 0;

	composer->traffic = NEW(struct traffic, script->tasks.len);
	composer->self_timed = NEW(bool, script->tasks.len);
	for (size_t sample = 0; sample < composer->excerpts.len; sample++) {
		vec_each(part, &composer->excerpts.at[sample].parts)
			survey_part(composer, part, repeats_of(composer, sample), &posts);
	}
	if (composer->encoding->coupling == COUPLING_LOSSY)
		TRY(cut_cycles(composer, &posts));
	for (size_t i = 0; i < script->tasks.len; i++) {
		composer->self_timed[i] |= composer->encoding->coupling == COUPLING_NONE;
		script->tasks.at[i].queues =
			composer->encoding->coupling == COUPLING_QUEUED ||
			(composer->encoding->pools_queue && script->tasks.at[i].pooled);
		script->tasks.at[i].waits_per_s =
			ratio(composer->traffic[i].waits * NS_PER_S, script->pass_ns);
		script->compromises.cut +=
			composer->self_timed[i] * composer->traffic[i].peer_waits;
		waits += composer->traffic[i].waits;
	}
	script->compromises.cut = ratio(script->compromises.cut, waits);
	script->compromises.ordered_locks = ratio(script->compromises.ordered_locks, waits);
	return NULL;
}

/* A clock only makes sense for a task that keeps step with it, which one fed at random does not. */
static bool has_own_clock(const struct composer *composer, size_t task)
{
	bool drifts = composer->encoding->coupling == COUPLING_LOSSY ||
		      composer->script->tasks.at[task].pooled;

	return composer->traffic[task].clocked &&
	       !(drifts && composer->traffic[task].peer_waits && !composer->self_timed[task]);
}

/* A pool's threads take turns at one clock, whose ticks must add up to the time that they stand
 * for. */
static void share_clock(op_vec *ops, double iteration_ns)
{
	double sum_ns = 0;

	vec_each(op, ops)
		sum_ns += op->kind == OP_CLOCK ? op->ns : 0;
	vec_each(op, ops) {
		if (op->kind == OP_CLOCK)
			op->ns = llround(op->ns * iteration_ns / sum_ns);
	}
}

static bool is_timed_wait(const struct op *op)
{
	return op->kind == OP_SLEEP || op->kind == OP_IO || op->kind == OP_CLOCK;
}

/* Two timed waits that meet where laps or phases join would wake the thread for nothing. */
static bool merge_wait(struct op *into, op_vec *ops)
{
	if (ops->len < 2 || !is_timed_wait(into) || ops->at[0].kind != into->kind)
		return false;
	into->ns += ops->at[0].ns;
	memmove(ops->at, ops->at + 1, --ops->len * sizeof(*ops->at));
	return true;
}

static void add_phase(struct task *task, struct phase phase)
{
	struct phase *last = task->phases.len ? vec_last(&task->phases) : NULL;

	if (!last || last->repeats > 1 || phase.repeats > 1) {
		vec_push(&task->phases, phase);
		return;
	}
	merge_wait(vec_last(&last->ops), &phase.ops);
	vec_each(op, &phase.ops)
		vec_push(&last->ops, *op);
	vec_free(&phase.ops);
}

/*
 * A repeated lap that begins and ends with a timed wait is turned, so that it has one wait for the
 * two. The first is then played once beforehand, and the last lap reaches that far too far.
 */
static void add_window_phase(struct task *task, struct phase phase, int64_t *ahead_ns)
{
	struct phase lead_in = { .repeats = 1 };
	struct op first = phase.ops.at[0];
	int64_t overshoot_ns = 0;

	if (phase.repeats > 1 && merge_wait(vec_last(&phase.ops), &phase.ops)) {
		overshoot_ns = first.ns;
		if (first.ns > *ahead_ns) {
			vec_push(&lead_in.ops, first)->ns -= *ahead_ns;
			add_phase(task, lead_in);
		}
		*ahead_ns = MAX(*ahead_ns, overshoot_ns);
	} else if (phase.repeats == 1 && is_timed_wait(&first)) {
		overshoot_ns = MIN(*ahead_ns, first.ns - 1);
		phase.ops.at[0].ns -= overshoot_ns;
		*ahead_ns -= overshoot_ns;
	}
	add_phase(task, phase);
}

static void write_window(struct composer *composer, struct cast *cast, size_t sample)
{
	const struct excerpt *excerpt = &composer->excerpts.at[sample];

	for (size_t i = 0; i < composer->script->tasks.len; i++) {
		struct task *task = &composer->script->tasks.at[i];
		const struct thread_excerpt *part = excerpt_find(excerpt, task->thread);
		struct phase phase = { .repeats = repeats_of(composer, sample) };
		bool own_clock = has_own_clock(composer, i);

		if (part) {
			write_iteration(cast, part, excerpt->length_ns, own_clock, &phase.ops);
			if (part->pooled) {
				share_clock(&phase.ops,
					    excerpt->length_ns * part->coverage / task->instances);
				phase.repeats = MAX(llround(phase.repeats / part->coverage), 1);
			}
		} else if (own_clock || composer->self_timed[i] ||
			   !composer->traffic[i].peer_waits) {
			int64_t absence_ns = phase.repeats * excerpt->length_ns;

			vec_push(&phase.ops,
				 { .kind = own_clock ? OP_CLOCK : OP_SLEEP,
				   .ns = absence_ns / (own_clock ? task->instances : 1) });
			phase.repeats = 1;
		}
		if (phase.ops.len)
			add_window_phase(task, phase, &composer->traffic[i].ahead_ns);
	}
	cast->first_meeting += excerpt->handoffs;
}

/* Where a pass ends and begins with a timed wait, the first becomes the task's delay. */
static void close_loop(struct task *task, int64_t ahead_ns, int64_t pass_ns)
{
	struct phase *first = task->phases.at, *last = vec_last(&task->phases);
	int64_t leading_ns = first->ops.at[0].ns;

	if (first->repeats == 1 && last->repeats == 1 &&
	    merge_wait(vec_last(&last->ops), &first->ops))
		task->delay_ns = leading_ns;
	/* Whatever the last sample reached too far would add up, pass after pass. */
	task_each_op(op, task) {
		if (op->kind == OP_CLOCK && ahead_ns)
			op->ns = llround(op->ns * ratio(pass_ns, pass_ns + ahead_ns));
	}
}

struct error *compose_script(struct script *script, const struct wakeup_index *index,
			     const window_vec *windows, const struct encoding *encoding)
{
	CLEANUP(composer_deinit)
	struct composer composer = {
		.script = script, .index = index, .windows = windows, .encoding = encoding
	};
	struct cast cast = { .encoding = encoding };

	*script = (struct script){ .once = encoding->once };
	cast_tasks(&composer);
	TRY(survey(&composer));
	cast.task_of = composer.task_of;
	cast.self_timed = composer.self_timed;
	for (size_t sample = 0; sample < composer.excerpts.len; sample++)
		write_window(&composer, &cast, sample);
	vec_each(task, &script->tasks) {
		/* One that has nothing to do must still have an event. */
		if (!task->phases.len) {
			struct phase *phase = vec_push(&task->phases, { .repeats = 1 });

			vec_push(&phase->ops, { .kind = OP_AWAIT });
		}
		if (!script->once)
			close_loop(task, composer.traffic[task - script->tasks.at].ahead_ns,
				   script->pass_ns);
	}
	script->meetings = encoding->coupling == COUPLING_LOCKSTEP ? cast.first_meeting : 0;
	script->mutexes = cast.lock_objects.len;
	vec_free(&cast.lock_objects);
	return NULL;
}
