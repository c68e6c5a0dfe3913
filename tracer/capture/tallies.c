// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/tallies.h"

#include "core/table.h"

/* How finely --from and --to can divide what was tallied. */
#define PERIOD_NS (100 * NS_PER_MS)

enum {
	MOST_PENDING = 1 << 16
};

struct moment {
	uint32_t period;
	uint32_t boundaries; /* before it */
};

struct bucket {
	struct tally_key key;
	struct moment from, to;
};

struct entry {
	struct bucket bucket;
	struct tally sum;
	UT_hash_handle hh;
};

struct tallies {
	struct windows *windows;
	tally_sink *sink;
	void *context;
	struct entry *pending;
};

struct tallies *tallies_new(struct windows *windows, tally_sink *sink, void *context)
{
	struct tallies *tallies = NEW(struct tallies, 1);

	*tallies = (struct tallies){ .windows = windows, .sink = sink, .context = context };
	return tallies;
}

static void empty(struct tallies *tallies, tally_sink *sink)
{
	table_take_each(entry, tallies->pending) {
		if (sink)
			sink(tallies->context, &entry->sum);
		free(entry);
	}
}

void tallies_free(struct tallies *tallies)
{
	if (tallies)
		empty(tallies, NULL);
	free(tallies);
}

void tallies_flush(struct tallies *tallies)
{
	empty(tallies, tallies->sink);
}

static struct moment moment_of(const struct tallies *tallies, int64_t time_ns)
{
	return (struct moment){
		.period = time_ns / PERIOD_NS,
		.boundaries = windows_passed(tallies->windows, time_ns),
	};
}

void tallies_add(struct tallies *tallies, const struct tally *tally)
{
	struct tally valid = *tally;
	struct bucket bucket = { .key = tally->key };
	struct entry *entry = NULL;

	valid.span.from_ns = MAX(valid.span.from_ns, 0);
	valid.span.to_ns = MAX(valid.span.to_ns, valid.span.from_ns);
	bucket.from = moment_of(tallies, valid.span.from_ns);
	bucket.to = moment_of(tallies, valid.span.to_ns);
	if (tally->key.kind == TALLY_LARGE) {
		tallies->sink(tallies->context, &valid);
		return;
	}
	HASH_FIND(hh, tallies->pending, &bucket, sizeof(bucket), entry);
	if (entry) {
		tally_add(&entry->sum, &valid);
		return;
	}
	entry = NEW(struct entry, 1);
	entry->bucket = bucket;
	entry->sum = valid;
	HASH_ADD(hh, tallies->pending, bucket, sizeof(bucket), entry);
	if (HASH_COUNT(tallies->pending) >= MOST_PENDING)
		tallies_flush(tallies);
}
