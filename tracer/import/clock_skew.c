// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/clock_skew.h"

#include <inttypes.h>

#include "core/text.h"

#define ONE_CLOCK "'echo mono >trace_clock' gives all CPUs one clock"

/* Each passes a shift on by one CPU. */
enum {
	MOST_ROUNDS = 4
};

void skew_evidence_add(struct skew_evidence *evidence, uint32_t cpu, int64_t behind_ns)
{
	vec_extend(&evidence->behind_ns, cpu + 1);
	/* A nanosecond more puts the two events in order. */
	evidence->behind_ns.at[cpu] = MAX(evidence->behind_ns.at[cpu], behind_ns + 1);
	evidence->count++;
}

void clock_skew_deinit(struct clock_skew *skew)
{
	vec_free(&skew->overlaps.behind_ns);
	vec_free(&skew->late_wakeups.behind_ns);
}

static uint64_t faults_of(const struct clock_skew *skew)
{
	return skew->overlaps.count + skew->unwoken;
}

static void shift_clocks(struct event_log *log, const time_vec *behind_ns, int sign)
{
	for (size_t cpu = 0; cpu < behind_ns->len; cpu++)
		log->shifts_ns.at[cpu] += sign * behind_ns->at[cpu];
	event_log_find_span(log);
}

static void notify_of_skew(const struct event_log *log, uint64_t doubled,
			   const struct notifier *notifier)
{
	int64_t most_ns = 0;

	vec_each(shift_ns, &log->shifts_ns)
		most_ns = MAX(most_ns, *shift_ns);
	if (most_ns >= NS_PER_US)
		notify(notifier, NOTICE_WARNING,
		       "%s has a clock skew of at least %s between CPUs, which is corrected for; " ONE_CLOCK,
		       log->name, text_duration((double)most_ns).text);
	if (doubled)
		notify(notifier, NOTICE_WARNING,
		       "%s shows a thread on two CPUs at once %" PRIu64
		       " time%s, as after lost events or under a changing clock skew; each counts as a lost event",
		       log->name, doubled, doubled == 1 ? "" : "s");
}

struct error *correct_clock_skew(struct event_log *log, skew_finder *find, void *context,
				 const struct notifier *notifier)
{
	CLEANUP(clock_skew_deinit) struct clock_skew skew = { 0 };

	TRY(find(context, &skew));
	for (int round = 0; !log->has_one_clock && round < MOST_ROUNDS &&
			    skew.overlaps.count + skew.late_wakeups.count;
	     round++) {
		const struct skew_evidence *best =
			skew.overlaps.count ? &skew.overlaps : &skew.late_wakeups;
		CLEANUP(clock_skew_deinit) struct clock_skew left = { 0 };
		CLEANUP(clock_skew_deinit) struct clock_skew as_before = { 0 };

		shift_clocks(log, &best->behind_ns, 1);
		TRY(find(context, &left));
		if (faults_of(&left) >= faults_of(&skew) || !log->duration_ns ||
		    span_length(log->span) > TRACE_MAX_NS) {
			shift_clocks(log, &best->behind_ns, -1);
			TRY(find(context, &as_before));
			break;
		}
		SWAP(skew, left);
	}
	log->lost_unplaced += skew.doubled;
	notify_of_skew(log, skew.doubled, notifier);
	return NULL;
}
