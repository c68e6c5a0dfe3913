// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/locks/watch.h"

enum {
	MOST_SITES = 256,
	FREE_ODDS = 8,
	TIMED_TRAP_WEIGHT =
		200,  /* in writes, for which the time that the tracer's own took counts */
	CONTENDED = 2 /* glibc takes a mutex so when a wait for a condition ends */
};

static int compare_events(const void *left, const void *right)
{
	const struct lock_event *a = left, *b = right;

	return COMPARE(a->thread, b->thread) ?: COMPARE(a->time_ns, b->time_ns);
}

static struct write_site *find_site(const struct watched_word *word, uint64_t ip)
{
	vec_each(site, &word->sites) {
		if (site->ip == ip)
			return site;
	}
	return NULL;
}

static int32_t value_after(const struct watched_word *word, const struct lock_event *write)
{
	return word->bytes == 1 ? (int8_t)write->value : write->value;
}

static void note_writes(struct watched_word *word, const lock_event_vec *sorted)
{
	const struct lock_event *before = NULL;

	vec_each(write, sorted) {
		struct write_site *site = find_site(word, write->ip);

		if (write->kind != EVENT_WRITE || (!site && word->sites.len == MOST_SITES))
			continue;
		site = site ?: vec_push(&word->sites, { write->ip });
		for (int value = 0; value < 2 && before && before->thread == write->thread;
		     value++) {
			site->after[value] += value_after(word, write) == value;
			site->before[value] += value_after(word, before) == value;
		}
		word->writes++;
		word->counts_down |= value_after(word, write) == -1;
		before = write;
	}
}

/*
 * One value proves nothing, as other threads write while the trap is on its way. But before a
 * release comes an acquisition, after which the lock is never free.
 */
static bool is_release(const struct watched_word *word, const struct write_site *site)
{
	return site && site->after[word->counts_down] > FREE_ODDS * site->before[word->counts_down];
}

static void count_passes(const struct watched_word *word, const struct lock_event *event,
			 const struct lock_event *end, struct event_costs costs,
			 struct tally *tally)
{
	int64_t work_in_period_ns = WATCH_SAMPLE_PERIOD_NS - costs.sample_ns;
	/* Among other work a trap takes longer than in a row. */
	int64_t trap_ns =
		(TIMED_TRAP_WEIGHT * costs.trap_ns + word->trap_samples * work_in_period_ns) /
		(TIMED_TRAP_WEIGHT + word->writes);
	const struct lock_event *taken = NULL;
	int64_t hold_ns = 0;
	bool is_retaken = false;

	for (; event < end; event++) {
		const struct write_site *site = find_site(word, event->ip);

		if (event->kind != EVENT_WRITE) {
			if (!site &&
			    (event->activity == ACTIVITY_WORK || event->activity == ACTIVITY_YIELD))
				tally->work_ns += work_in_period_ns;
			continue;
		}
		tally->writes++;
		if (!is_release(word, site)) {
			is_retaken = taken ? is_retaken
					   : event->was_signalled && event->value == CONTENDED;
			taken = event;
		} else if (taken) {
			tally->passes += !is_retaken;
			/* A thread that has moved may have written unseen, on a CPU whose watch had
			 * ended. */
			if (event->cpu == taken->cpu)
				hold_ns += (int64_t)(event->clock_ns - taken->clock_ns) *
						   work_in_period_ns / WATCH_SAMPLE_PERIOD_NS -
					   trap_ns;
			taken = NULL;
		}
	}
	tally->hold_ns = MAX(hold_ns, 0);
}

void tally_watch(struct watched_word *word, lock_event_vec *events, struct event_costs costs,
		 struct span span, struct tallies *tallies)
{
	vec_sort(events, compare_events);
	note_writes(word, events);
	vec_each(event, events)
		word->trap_samples += event->kind != EVENT_WRITE && find_site(word, event->ip);
	for (size_t first = 0, end = 0; first < events->len; first = end) {
		struct tally tally = { { TALLY_WATCH, events->at[first].thread, NONE,
					 .address = word->address },
				       span };

		while (end < events->len && events->at[end].thread == tally.key.thread)
			end++;
		count_passes(word, events->at + first, events->at + end, costs, &tally);
		tallies_add(tallies, &tally);
	}
}
