// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/queued_items.h"

static bool is_arrival(const struct burst *burst)
{
	return (burst->trigger == TRIGGER_CLOCK || burst->trigger == TRIGGER_SLEEP) &&
	       !burst->foreign;
}

/* Lists none for a thread that mostly wakes to poll. */
static void list_consumers(const struct thread_excerpt *producer, index_vec *consumers)
{
	size_t arrivals = 0, forwarded = 0;

	vec_each(burst, &producer->bursts) {
		arrivals += is_arrival(burst);
		forwarded += is_arrival(burst) && burst->posts.len;
		vec_each(post, &burst->posts) {
			if (!post->unlocks && !post->births &&
			    !indices_hold(consumers, post->wakee))
				vec_push(consumers, post->wakee);
		}
	}
	if (2 * forwarded < arrivals)
		consumers->len = 0;
}

/* The first part of the traced burst that is under way at a time, or NULL. */
static struct burst *burst_at(const struct thread_excerpt *thread, int64_t time_ns)
{
	size_t begun = vec_count_below(&thread->bursts, ready_ns, time_ns);

	if (!begun || thread->bursts.at[begun - 1].end_ns <= time_ns)
		return NULL;
	while (thread->bursts.at[begun - 1].is_inferred)
		begun--;
	return &thread->bursts.at[begun - 1];
}

/* Of consumers that are all busy, the one with the most work to an item has the item. */
static struct thread_excerpt *find_taker(const struct excerpt *excerpt, const index_vec *consumers,
					 int64_t time_ns)
{
	struct thread_excerpt *taker = NULL;
	double most_ns = 0;

	vec_each(id, consumers) {
		struct thread_excerpt *consumer = excerpt_find(excerpt, *id);
		const struct burst *burst = burst_at(consumer, time_ns);

		if (!burst)
			return NULL;
		if (burst->work_ns > most_ns) {
			most_ns = burst->work_ns;
			taker = consumer;
		}
	}
	return taker;
}

/* The parts keep the times of the whole. Its wake-ups stay with the first, so none comes later. */
static void add_part(struct thread_excerpt *taker, int64_t time_ns, uint32_t handoff)
{
	burst_vec *bursts = &taker->bursts;
	size_t first = burst_at(taker, time_ns) - bursts->at, end = first + 1;
	struct burst part = { .trigger = TRIGGER_PEER,
			      .ready_ns = bursts->at[first].ready_ns,
			      .end_ns = bursts->at[first].end_ns,
			      .is_inferred = true,
			      .handoff = handoff };

	while (end < bursts->len && bursts->at[end].is_inferred)
		end++;
	part.work_ns = bursts->at[first].work_ns * (end - first) / (end - first + 1);
	vec_push(bursts, part);
	memmove(bursts->at + end + 1, bursts->at + end, (bursts->len - 1 - end) * sizeof(part));
	bursts->at[end] = part;
	while (first < end)
		bursts->at[first++].work_ns = part.work_ns;
}

void infer_queued_items(struct excerpt *excerpt, const struct workload *workload)
{
	if (workload->unit.loop != LOOP_OPEN || !workload->unit.is_forwarded)
		return;
	vec_each(producer, &excerpt->threads) {
		AUTO_VEC index_vec consumers = { 0 };

		if (unit_begins_in(&workload->unit, &workload->grouping, producer->id))
			list_consumers(producer, &consumers);
		if (indices_hold(&consumers, producer->id))
			continue;
		vec_each(burst, &producer->bursts) {
			struct thread_excerpt *taker =
				is_arrival(burst) && !burst->posts.len
					? find_taker(excerpt, &consumers, burst->ready_ns)
					: NULL;

			if (!taker)
				continue;
			vec_push(&burst->posts, { .time_ns = burst->end_ns,
						  .position = 1,
						  .wakee = taker->id,
						  .handoff = excerpt->handoffs,
						  .is_inferred = true });
			add_part(taker, burst->ready_ns, excerpt->handoffs++);
		}
	}
}
