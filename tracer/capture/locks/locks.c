// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/locks/locks.h"

#include <bpf/libbpf.h>
#include <errno.h>

#include "tracer/capture/locks/perf_events.h"
#include "tracer/capture/locks/spin_address.h"
#include "tracer/capture/locks/watch.h"

/* Of the threads' CPU time, for all samples and watches. */
#define COST_SHARE 0.008
/* Of a --budget. */
#define BUDGET_SHARE 0.25
/* The fast clocks have reached their limit by then. */
#define WATCH_NS ((WATCH_SAMPLES + 10) * (int64_t)WATCH_SAMPLE_PERIOD_NS)
#define LEAST_PAUSE_NS (30 * NS_PER_MS)
/* A CPU is left alone once no traced thread has run there for this long. */
#define UNUSED_CPU_NS (100 * NS_PER_MS)

enum {
	WORDS = 64,
	LEAST_WAITS = 4, /* for each watch of a word */
	/* A sample of spinning stands for as much waiting as many blocks do. */
	SPIN_WAITS = 16
};

struct candidate {
	struct watched_word word;
	double waits;
	uint32_t watches;
};

struct cpu_use {
	uint64_t slices;
	int64_t used_ns;
};

struct locks {
	const struct capture_context *context;
	struct perf_events perf;
	struct ring_buffer *ring;
	struct cpu_use *cpus;
	struct candidate candidates[WORDS];
	uint64_t samples;
	int64_t cost_ns;

	struct candidate *watched; /* or NULL */
	struct span watch;	   /* the latest */
	int64_t due_ns;		   /* of its end, or of the next one's start */
	lock_event_vec events;
};

/* A word that is new to its slot wears the old one down, so the commonest stay. */
static void note_wait(struct locks *locks, uint64_t address, uint8_t bytes, double waits)
{
	struct candidate *own =
		&locks->candidates[(address * UINT64_C(0x9e3779b97f4a7c15) >> 32) % WORDS];

	own->waits += own->word.address == address ? waits : -waits;
	if (own->waits > 0 || own == locks->watched)
		return;
	vec_free(&own->word.sites);
	*own = (struct candidate){ { address, bytes }, waits };
}

void locks_note_slice(struct locks *locks, const struct slice *slice)
{
	if (slice->wait == WAIT_LOCK && slice->object)
		note_wait(locks, slice->object, sizeof(int), 1);
}

static void add_sample(struct locks *locks, const struct lock_event *sample)
{
	int64_t time_ns = (int64_t)sample->time_ns - locks->context->origin_ns;
	struct tally tally = { { TALLY_SAMPLE, sample->thread, NONE },
			       { time_ns, time_ns },
			       .samples = 1,
			       .spinning = sample->activity == ACTIVITY_SPIN,
			       .yielding = sample->activity == ACTIVITY_YIELD,
			       .in_futex = sample->activity == ACTIVITY_FUTEX };

	locks->samples++;
	/* A watch makes threads wait for longer than they otherwise do. */
	if (span_holds(locks->watch, time_ns))
		return;
	if (tally.spinning && locks->perf.costs.trap_ns) {
		struct spin_word word = find_spin_word((const struct spin_event *)sample);

		tally.key.address = word.address;
		if (word.address)
			note_wait(locks, word.address, word.bytes, SPIN_WAITS);
	}
	tallies_add(locks->context->tallies, &tally);
}

static int on_event(void *context, void *data, size_t size)
{
	struct locks *locks = context;
	const struct lock_event *event = data;

	(void)size;
	if (event->kind != EVENT_SAMPLE && locks->watched &&
	    perf_events_count(&locks->perf, event) && event->thread != NO_THREAD)
		vec_push(&locks->events, *event);
	if (event->kind == EVENT_SAMPLE)
		add_sample(locks, event);
	if (event->thread != NO_THREAD)
		locks->cost_ns += event->kind == EVENT_WRITE ? locks->perf.costs.trap_ns
							     : locks->perf.costs.sample_ns;
	return 0;
}

static struct error *set_up(struct locks *locks)
{
	const struct probes *probes = locks->context->probes;

	if (!(probes_loaded(probes) & CAPTURE_LOCKS))
		return error_new("the kernel rejected their programs; WLSYNTH_DEBUG=1 shows why");
	locks->cpus = NEW(struct cpu_use, probes_memory(probes)->cpu_count);
	locks->ring = ring_buffer__new(
		bpf_object__find_map_fd_by_name(probes_object(probes), "lock_events"), on_event,
		locks, NULL);
	if (!locks->ring)
		return error_os(errno, "cannot map their buffer");
	return perf_events_open(&locks->perf, probes);
}

struct locks *locks_open(const struct capture_context *context)
{
	struct locks *locks = NEW(struct locks, 1);
	struct error *error;

	locks->context = context;
	error = set_up(locks);
	if (!error)
		return locks;
	notify(context->notifier, NOTICE_WARNING,
	       "tracing without samples of locks and spinning: %s", error->message);
	error_free(error);
	locks_close(locks);
	return NULL;
}

void locks_close(struct locks *locks)
{
	perf_events_close(&locks->perf);
	ring_buffer__free(locks->ring);
	for (size_t i = 0; i < WORDS; i++)
		vec_free(&locks->candidates[i].word.sites);
	vec_free(&locks->events);
	free(locks->cpus);
	free(locks);
}

static void begin_watch(struct locks *locks, int64_t now_ns)
{
	double most = LEAST_WAITS;

	/* Words take turns, in proportion to the waits for them. */
	for (struct candidate *each = locks->candidates; each < locks->candidates + WORDS; each++) {
		if (each->waits / (each->watches + 1) >= most) {
			most = each->waits / (each->watches + 1);
			locks->watched = each;
		}
	}
	if (!locks->watched)
		return;
	locks->watched->watches++;
	locks->events.len = 0;
	perf_events_watch(&locks->perf, locks->watched->word.address);
	locks->due_ns = probes_now_ns(locks->context->probes) + WATCH_NS;
	locks->watch = (struct span){ now_ns - locks->context->origin_ns,
				      locks->due_ns - locks->context->origin_ns };
}

static void end_watch(struct locks *locks, int64_t now_ns)
{
	perf_events_unwatch(&locks->perf);
	tally_watch(&locks->watched->word, &locks->events, locks->perf.costs, locks->watch,
		    locks->context->tallies);
	locks->watched = NULL;
	locks->due_ns = now_ns + LEAST_PAUSE_NS;
}

static void choose_cpus(struct locks *locks, bool is_recording, int64_t now_ns)
{
	const struct shared_memory *memory = probes_memory(locks->context->probes);

	for (uint32_t cpu = 0; cpu < memory->cpu_count; cpu++) {
		const volatile struct cpu_state *state = &memory->cpus[cpu];
		struct cpu_use *use = &locks->cpus[cpu];

		if (state->running_pid || state->head != use->slices)
			use->used_ns = now_ns;
		use->slices = state->head;
		perf_events_sample(&locks->perf, cpu,
				   is_recording && now_ns - use->used_ns < UNUSED_CPU_NS);
	}
}

void locks_drain(struct locks *locks)
{
	const struct capture_context *context = locks->context;
	const volatile struct globals *globals = locks->perf.globals;
	int64_t now_ns = probes_now_ns(context->probes);
	bool is_recording = !globals->paused && !globals->closing &&
			    (!context->has_windows || globals->boundary_count % 2);
	double share =
		context->budget > 0 ? MIN(BUDGET_SHARE * context->budget, COST_SHARE) : COST_SHARE;

	ring_buffer__consume(locks->ring);
	choose_cpus(locks, is_recording, now_ns);
	if (locks->watched && (now_ns >= locks->due_ns || !is_recording))
		end_watch(locks, now_ns);
	else if (!locks->watched && is_recording && locks->perf.costs.trap_ns &&
		 now_ns >= locks->due_ns &&
		 locks->cost_ns < share * SAMPLE_PERIOD_NS * locks->samples)
		begin_watch(locks, now_ns);
}

int64_t locks_cost_ns(const struct locks *locks)
{
	return locks->cost_ns;
}
