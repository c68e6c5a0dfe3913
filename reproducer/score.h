// SPDX-License-Identifier: 0BSD
enum { BUCKETS = 64 << 7 }; /* of latencies, each under 1% wide */

static struct {
	int64_t last_end_ns, longest_gap_ns, missed_deadlines, latencies[BUCKETS];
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

static void note_progress(int64_t end_ns) {
	int64_t gap_ns = end_ns - (GET(&score->last_end_ns) ?: zero_ns);
	if (gap_ns > 10000000)
		__atomic_store_n(&score->last_end_ns, end_ns, __ATOMIC_RELAXED);
	if (gap_ns > GET(&score->longest_gap_ns))
		__atomic_store_n(&score->longest_gap_ns, gap_ns, __ATOMIC_RELAXED);
}

static long long percentile_ns(int per_mille) {
	int64_t total = 0, below = 0, bucket = 0;
	for (int i = 0; i < BUCKETS; i++)
		total += GET(&score->latencies[i]);
	while ((below += GET(&score->latencies[bucket])) * 1000 < total * per_mille)
		bucket++;
	int64_t shift = bucket < 256 ? 0 : bucket / 128 - 1;
	return (long long)(bucket - shift * 128) << shift;
}
#if USES_ARRIVALS

static void begin_unit(int64_t arrival_ns) {
	self->unit = 1 + ADD(&score->arrivals, 1) % (COUNT(score->units) - 1);
	score->units[self->unit].deadline_ns = (score->units[self->unit].arrival_ns = arrival_ns) + self->period_ns;
	__atomic_store_n(&score->units[self->unit].holders, 1, __ATOMIC_RELEASE);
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
	if (end_ns < to_ns && !ADD(&unit->holders, -1) && (note_progress(end_ns), end_ns >= from_ns) &&
	    ADD(&self->units, 1))
		time_unit(unit, end_ns);
}
#endif
#if USES_DONE

/* By Little's law, a unit lasts for as long as its thread takes to end all that it has in flight. */
static void end_units(int units) {
	static __thread int64_t ends_ns[1024];
	double in_flight = CLIENTS > COUNTING_THREADS ? (double)CLIENTS / (COUNTING_THREADS) / units : 1;
	int64_t end_ns = ends_ns[self->dones++ % 1024] = now_ns();
	note_progress(end_ns);
	if (end_ns < from_ns || end_ns >= to_ns)
		return;
	ADD(&self->units, units);
	int back = in_flight < 1 ? 1 : in_flight > 1000 ? 1000 : (int)(in_flight + 0.5);
	if (self->dones > back && HAS_LATENCY)
		add_latency((end_ns - ends_ns[(self->dones - 1 - back) % 1024]) * in_flight / back -
				    1000 * THINK_US / load,
			    units);
}
#endif

#if USES_USAGE
/* What wlsynth run cannot read from outside. Its names are the tasks' own, which emit made printable. */
static void print_usage(const struct thread *threads) {
	printf("\"usage\": [");
	for (const struct thread *thread = threads; thread->task; thread++) {
		printf("%s{\"name\": \"", thread > threads ? ", " : "");
		for (const char *at = thread->task->name; *at; at++)
			printf(*at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
		printf("\", \"run_ns\": %lld, \"lock_ns\": %lld, \"blocks\": %lld, \"preemptions\": %lld}",
		       GET(&thread->run_ns), GET(&thread->lock_ns), GET(&thread->blocks), GET(&thread->preemptions));
	}
	printf("], ");
}

#endif
static void print_score(const struct thread *threads, bool as_json) {
	long long units = 0, unfinished = 0, owed_ns = IS_OPEN_LOOP ? to_ns : 0;
	for (const struct thread *thread = threads; thread->task; thread++)
		units += GET(&thread->units);
#if USES_ARRIVALS
	/* They count with the latency that they had reached, or a stall at the end would not show. */
	for (uint32_t i = 1; i < COUNT(score->units) && i <= GET(&score->arrivals) + 1; i++) {
		if (!GET(&score->units[i].holders) || score->units[i].arrival_ns >= to_ns)
			continue;
		owed_ns = unfinished++ ? owed_ns : score->units[i].arrival_ns;
		time_unit(&score->units[i], to_ns);
	}
#endif
	const long long ns[] = { percentile_ns(500), percentile_ns(990), percentile_ns(999), percentile_ns(1000) };
	owed_ns = to_ns - (owed_ns > GET(&score->last_end_ns) ? owed_ns : GET(&score->last_end_ns));
	if (!units || (HAS_LATENCY && !ns[3]) ||
	    (owed_ns > PATIENCE_US * 1000.0 && owed_ns > 4 * GET(&score->longest_gap_ns)))
		errx(1, "it hung, or is starved: it finished too few %s, or none for the last %.2f s", UNIT,
		     owed_ns / 1e9);
	if (as_json) {
		printf("{\"throughput\": %f, \"units\": %lld, \"unfinished\": %lld, \"missed_deadlines\": %lld, ",
		       1e9 * units / (to_ns - from_ns), units, unfinished, (long long)GET(&score->missed_deadlines));
#if USES_USAGE
		print_usage(threads);
#endif
		printf("\"latency_ns\": [%lld, %lld, %lld, %lld]}\n", ns[0], ns[1], ns[2], ns[3]);
		return;
	}
	printf("%.1f %s/s (traced: %.1f)", 1e9 * units / (to_ns - from_ns), UNIT, TRACED_PER_S);
	if (HAS_LATENCY)
		printf(", p50 %.0f us, p99 %.0f us, p99.9 %.0f us, max %.0f us", ns[0] / 1e3, ns[1] / 1e3, ns[2] / 1e3,
		       ns[3] / 1e3);
#if USES_PERIODS
	printf(", %lld missed deadlines", (long long)GET(&score->missed_deadlines));
#endif
	printf("; the same work again: -t %.3f\n", turn_ns);
}
