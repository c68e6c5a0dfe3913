// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/handoffs/sample_builder.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

#include "bpf/hash.h"
#include "core/statistics.h"
#include "core/table.h"

enum {
	/*
	 * What the program cannot time: its entry, the look-up of the thread, and the commit to the
	 * ring. Measured on a thread that reads back what it writes to a pipe or a Unix socket.
	 */
	UNTIMED_NS = 400,
	/* Dropping bits makes the salted hash impossible to invert, and the file smaller. */
	KEY_BITS = 49,
};

struct channel_entry {
	uint64_t key, reverse_key; /* the kernel's */
	uint32_t id;
	UT_hash_handle hh;
};

struct error *sample_builder_init(struct sample_builder *builder, int64_t origin_ns)
{
	*builder = (struct sample_builder){ .origin_ns = origin_ns };
	if (getrandom(builder->salt, sizeof(builder->salt), GRND_INSECURE) != sizeof(builder->salt))
		return error_os(errno, "cannot get random bytes");
	return NULL;
}

static uint64_t salted(const struct sample_builder *builder, uint64_t key)
{
	return mix(mix(mix(key, builder->salt[0]), builder->salt[1]), 0) >> (64 - KEY_BITS);
}

/* A splice() gives a receive and a send with one time. */
static int compare_events(const void *left, const void *right)
{
	const struct transfer_event *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->is_send, b->is_send);
}

static struct channel_entry *find_entry(struct channel_entry *table, uint64_t key)
{
	struct channel_entry *entry;

	HASH_FIND(hh, table, &key, sizeof(key), entry);
	return entry;
}

/* Each end knows only a part of what there is to know of a channel. */
static void update_channel(struct channel *channel, const struct transfer_event *event)
{
	static const uint8_t media[] = { [FILE_PIPE] = MEDIUM_PIPE,
					 [FILE_UNIX] = MEDIUM_UNIX,
					 [FILE_TCP] = MEDIUM_TCP,
					 [FILE_EVENTFD] = MEDIUM_EVENTFD };
	uint64_t capacity =
		(uint64_t)event->capacity * (event->file_kind == FILE_PIPE ? getpagesize() : 1);

	channel->medium = media[event->file_kind];
	channel->capacity_bytes = MAX(channel->capacity_bytes, MIN(capacity, UINT32_MAX));
	channel->to_server |= event->to_server;
}

static void pair_channels(struct handoff_sample *sample, struct channel_entry *table)
{
	for (const struct channel_entry *entry = table; entry; entry = entry->hh.next) {
		const struct channel_entry *reverse = find_entry(table, entry->reverse_key);

		sample->channels.at[entry->id].reverse = reverse ? reverse->id : NONE;
	}
	handoff_sample_drop_unpaired_reverses(sample);
	/* After listen(fd, 0), each end of a TCP connection takes itself for the client. */
	vec_each(channel, &sample->channels) {
		if (channel->to_server && channel->reverse != NONE &&
		    sample->channels.at[channel->reverse].to_server)
			channel->to_server = sample->channels.at[channel->reverse].to_server =
				false;
	}
}

/* The median, since an interrupt may fall in a timed run. */
static void update_timing(struct sample_builder *builder, const struct raw_sample *raw)
{
	AUTO_VEC VEC(double) times = { 0 };

	vec_each(event, &raw->events) {
		if (event->timed_ns)
			vec_push(&times, event->timed_ns);
	}
	if (times.len)
		builder->timed_ns =
			(int64_t)MIN(statistics_of(times.at, times.len).median, NS_PER_MS);
}

struct handoff_sample build_sample(struct sample_builder *builder, struct raw_sample *raw,
				   struct span span)
{
	AUTO_FREE struct channel_entry *entries = NEW(struct channel_entry, raw->events.len);
	struct handoff_sample sample = { .span = span };
	struct channel_entry *table = NULL;

	vec_sort(&raw->events, compare_events);
	vec_each(event, &raw->events) {
		int64_t time_ns = (int64_t)event->time_ns - builder->origin_ns;
		struct channel_entry *entry = find_entry(table, event->key);

		if (!span_holds(span, time_ns))
			continue;
		if (!entry) {
			entry = &entries[sample.channels.len];
			entry->key = event->key;
			entry->reverse_key = event->reverse_key;
			entry->id = sample.channels.len;
			HASH_ADD(hh, table, key, sizeof(entry->key), entry);
			vec_push(&sample.channels, { .key = salted(builder, event->key) });
		}
		update_channel(&sample.channels.at[entry->id], event);
		vec_push(&sample.transfers,
			 { time_ns, event->thread, entry->id, event->bytes, event->is_send });
	}
	pair_channels(&sample, table);
	HASH_CLEAR(hh, table);
	update_timing(builder, raw);
	sample.probe_ns = builder->timed_ns + UNTIMED_NS;
	return sample;
}
