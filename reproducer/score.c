// SPDX-License-Identifier: 0BSD
/* Counts and times the units of work. */
#include <inttypes.h>
#include <stdio.h>

#include "reproducer/runtime.h"

enum {
	OPEN_UNITS = 1 << 20,
	STEP_BITS = 7, /* a histogram's buckets are under 1% wide */
	BUCKETS = 64 << STEP_BITS
};

/* An open loop's unit ends when no thread or channel holds it any more. */
struct unit {
	int64_t arrival_ns, period_ns;
	int holders;
};

static struct score {
	uint32_t arrivals;
	int64_t missed_deadlines, latencies[BUCKETS];
	struct unit units[OPEN_UNITS];
} * score;

void score_init(void)
{
	score = shared_memory(1, sizeof(*score));
}

static void add_latency(int64_t ns, int weight)
{
	int shift = ns < 1 << STEP_BITS ? 0 : 63 - __builtin_clzll(ns) - STEP_BITS;

	__atomic_add_fetch(&score->latencies[(shift << STEP_BITS) + (ns > 0 ? ns >> shift : 1)],
			   weight, __ATOMIC_RELAXED);
}

static int64_t bucket_ns(int bucket)
{
	int shift = bucket < 2 << STEP_BITS ? 0 : (bucket >> STEP_BITS) - 1;

	return (int64_t)(bucket - (shift << STEP_BITS)) << shift;
}

static void time_unit(const struct unit *unit, int64_t end_ns)
{
	add_latency(end_ns - unit->arrival_ns, 1);
	if (workload.is_periodic && end_ns > unit->arrival_ns + unit->period_ns)
		__atomic_add_fetch(&score->missed_deadlines, 1, __ATOMIC_RELAXED);
}

uint32_t unit_begin(int64_t arrival_ns, int64_t period_ns)
{
	uint32_t unit =
		1 + __atomic_fetch_add(&score->arrivals, 1, __ATOMIC_RELAXED) % (OPEN_UNITS - 1);

	score->units[unit] = (struct unit){ arrival_ns, period_ns, 1 };
	return unit;
}

uint32_t unit_share(uint32_t unit)
{
	if (unit)
		__atomic_add_fetch(&score->units[unit].holders, 1, __ATOMIC_RELAXED);
	return unit;
}

void unit_release(uint32_t *unit)
{
	struct unit *held = &score->units[*unit];
	int64_t end_ns;

	if (!*unit)
		return;
	*unit = 0;
	end_ns = now_ns();
	if (end_ns >= play.to_ns || __atomic_sub_fetch(&held->holders, 1, __ATOMIC_ACQ_REL) ||
	    end_ns < play.from_ns)
		return;
	self->units++;
	time_unit(held, end_ns);
}

void done(int units)
{
	int64_t end_ns = now_ns();

	if (end_ns >= play.to_ns)
		stop_if_over();
	if (end_ns >= play.from_ns) {
		self->units += units;
		if (workload.has_latency && self->last_done_ns)
			add_latency(end_ns - self->last_done_ns, units);
	}
	self->last_done_ns = end_ns;
}

/* They count with the latency that they had reached, or a stall at the end would not show. */
static int64_t time_unfinished_units(void)
{
	int64_t count = 0;

	for (uint32_t i = 1; i <= score->arrivals && i < OPEN_UNITS; i++) {
		if (score->units[i].holders && score->units[i].arrival_ns < play.to_ns) {
			time_unit(&score->units[i], play.to_ns);
			count++;
		}
	}
	return count;
}

static int64_t percentile_ns(int per_mille)
{
	int64_t total = 0, below = 0;
	int bucket = 0;

	for (int i = 0; i < BUCKETS; i++)
		total += score->latencies[i];
	while ((below += score->latencies[bucket]) * 1000 < total * per_mille)
		bucket++;
	return bucket_ns(bucket);
}

void score_print(const struct thread *threads, int count, bool as_json)
{
	static const int per_mille[] = { 500, 990, 999, 1000 };
	static const char *const names[] = { "p50", "p99", "p99.9", "max" };
	const char *unit = workload.unit ? workload.unit : "bursts";
	int64_t unfinished = time_unfinished_units(), units = 0;
	double per_s;

	for (int i = 0; i < count; i++)
		units += threads[i].units;
	if (!units || (workload.has_latency && !percentile_ns(1000)))
		errx(1, "it finished too few %s to score: it hung, or is slow", unit);
	per_s = 1e9 * units / (play.to_ns - play.from_ns);
	if (as_json) {
		printf("{\"throughput\": %f, \"units\": %" PRId64 ", \"unfinished\": %" PRId64
		       ", \"missed_deadlines\": %" PRId64 ", \"latency_ns\": [",
		       per_s, units, unfinished, score->missed_deadlines);
		for (int i = 0; i < 4; i++)
			printf("%" PRId64 "%s", percentile_ns(per_mille[i]), i < 3 ? ", " : "]}\n");
		return;
	}
	printf("%.1f %s/s", per_s, unit);
	if (workload.unit)
		printf(" (traced: %.1f)", workload.traced_per_s);
	for (int i = 0; workload.has_latency && i < 4; i++)
		printf(", %s %.0f us", names[i], percentile_ns(per_mille[i]) / 1e3);
	if (workload.is_periodic)
		printf(", %" PRId64 " missed deadlines", score->missed_deadlines);
	printf("; the same work again: -t %.3f\n", play.turn_ns);
}
