// SPDX-License-Identifier: 0BSD
enum { BUCKETS = 64 << 7 }; /* of latencies, each under 1% wide */

static struct {
	int64_t missed_deadlines, latencies[BUCKETS];
#if USES_ARRIVALS
	uint32_t arrivals;
	struct unit { /* it ends when no thread or queue holds it any more */
		int64_t arrival_ns, deadline_ns;
		int holders;
	} units[1 << 20];
#endif
} * score;

static void add_latency(int64_t ns, int weight) {
	int shift = ns < 128 ? 0 : 56 - __builtin_clzll(ns);
	ADD(&score->latencies[shift * 128 + (ns > 0 ? ns >> shift : 1)], weight);
}

static long long percentile_ns(int per_mille) {
	int64_t total = 0, below = 0;
	int bucket = 0, shift;
	for (int i = 0; i < BUCKETS; i++)
		total += score->latencies[i];
	while ((below += score->latencies[bucket]) * 1000 < total * per_mille)
		bucket++;
	shift = bucket < 256 ? 0 : bucket / 128 - 1;
	return (long long)(bucket - shift * 128) << shift;
}
#if USES_ARRIVALS

static void begin_unit(int64_t arrival_ns) {
	self->unit = 1 + ADD(&score->arrivals, 1) % (COUNT(score->units) - 1);
	score->units[self->unit] = (struct unit){ arrival_ns, arrival_ns + self->period_ns, 1 };
}

static void time_unit(const struct unit *unit, int64_t end_ns) {
	add_latency(end_ns - unit->arrival_ns, 1);
#if USES_PERIODS
	ADD(&score->missed_deadlines, end_ns > unit->deadline_ns);
#endif
}

static void release_unit(void) {
	struct unit *unit = &score->units[self->unit];
	int64_t end_ns = self->unit ? now_ns() : to_ns;
	self->unit = 0;
	if (end_ns < to_ns && !ADD(&unit->holders, -1) && end_ns >= from_ns) {
		self->units++;
		time_unit(unit, end_ns);
	}
}
#endif
#if USES_DONE

/* By Little's law, a unit lasts for as long as its thread takes to end all that it has in flight.
 */
static void end_units(int units) {
	static __thread int64_t ends_ns[1024];
	double in_flight = CLIENTS > COUNTING_THREADS ? (double)CLIENTS / (COUNTING_THREADS) / units : 1;
	int back = in_flight < 1 ? 1 : in_flight > 1000 ? 1000 : (int)(in_flight + 0.5);
	int64_t end_ns = ends_ns[self->dones++ % 1024] = now_ns();
	if (end_ns < from_ns || end_ns >= to_ns)
		return;
	self->units += units;
	if (HAS_LATENCY && self->dones > back)
		add_latency((end_ns - ends_ns[(self->dones - 1 - back) % 1024]) * in_flight / back -
				    1000 * THINK_US / load,
			    units);
}
#endif

static void print_score(const struct thread *threads, bool as_json) {
	long long units = 0, unfinished = 0, ns[4];
	for (; threads->task; threads++)
		units += threads->units;
#if USES_ARRIVALS
	/* They count with the latency that they had reached, or a stall at the end would not show. */
	for (uint32_t i = 1; i < COUNT(score->units) && i <= score->arrivals + 1; i++) {
		if (score->units[i].holders && score->units[i].arrival_ns < to_ns && ++unfinished)
			time_unit(&score->units[i], to_ns);
	}
#endif
	for (int i = 0; i < 4; i++)
		ns[i] = percentile_ns((int[]){ 500, 990, 999, 1000 }[i]);
	if (!units || (HAS_LATENCY && !ns[3]))
		errx(1, "it finished too few %s to score: it hung, or is slow", UNIT);
	if (as_json) {
		printf("{\"throughput\": %f, \"units\": %lld, \"unfinished\": %lld, \"missed_deadlines\": %lld, "
		       "\"latency_ns\": [%lld, %lld, %lld, %lld]}\n",
		       1e9 * units / (to_ns - from_ns), units, unfinished, (long long)score->missed_deadlines, ns[0],
		       ns[1], ns[2], ns[3]);
		return;
	}
	printf("%.1f %s/s (traced: %.1f)", 1e9 * units / (to_ns - from_ns), UNIT, TRACED_PER_S);
	if (HAS_LATENCY)
		printf(", p50 %.0f us, p99 %.0f us, p99.9 %.0f us, max %.0f us", ns[0] / 1e3, ns[1] / 1e3, ns[2] / 1e3,
		       ns[3] / 1e3);
#if USES_PERIODS
	printf(", %lld missed deadlines", (long long)score->missed_deadlines);
#endif
	printf("; the same work again: -t %.3f\n", turn_ns);
}
