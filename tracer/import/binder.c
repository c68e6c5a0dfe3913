// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/binder.h"

#include "core/table.h"

#define SAMPLE_NS (400 * NS_PER_MS)
/* How long a sample is kept back, for the receipts of its sends: only they name the receiver. */
#define DELIVERY_NS (100 * NS_PER_MS)

enum {
	IN_FLIGHT = 1 << 12, /* the kernel numbers transactions in turn */
	MOST_PENDING = 1 << 16,
};

struct pending_transfer {
	struct transfer transfer;
	uint64_t key;
};

struct binder {
	struct trace_writer *writer;
	const index_vec *ids;
	int64_t from_ns; /* of the sample under way */
	VEC(struct pending_transfer) pending;
	struct transaction_end sends[IN_FLIGHT];
};

struct numbered_channel {
	uint64_t key;
	uint32_t position;
	UT_hash_handle hh;
};

struct binder *binder_new(struct trace_writer *writer, const index_vec *ids)
{
	struct binder *binder = NEW(struct binder, 1);

	binder->writer = writer;
	binder->ids = ids;
	return binder;
}

void binder_free(struct binder *binder)
{
	if (binder)
		vec_free(&binder->pending);
	free(binder);
}

/* The lowest bits are the kind, so that a call's key and its reply's differ only in them. */
static uint64_t key_of(const struct transaction_end *send, uint32_t receiver)
{
	bool is_reply = send->kind == TRANSACTION_REPLY;

	return (uint64_t)(is_reply ? receiver : send->task) << 34 |
	       (uint64_t)(is_reply ? send->task : receiver) << 2 | send->kind;
}

static uint32_t add_channel(struct handoff_sample *sample, struct numbered_channel **numbered,
			    uint64_t key)
{
	enum transaction_kind kind = key % 4;
	uint64_t reverse_key = key ^ TRANSACTION_CALL ^ TRANSACTION_REPLY;
	struct numbered_channel *channel, *reverse = NULL;

	HASH_FIND(hh, *numbered, &key, sizeof(key), channel);
	if (channel)
		return channel->position;
	channel = NEW(struct numbered_channel, 1);
	*channel = (struct numbered_channel){ .key = key, .position = sample->channels.len };
	HASH_ADD(hh, *numbered, key, sizeof(key), channel);
	if (kind != TRANSACTION_ONE_WAY)
		HASH_FIND(hh, *numbered, &reverse_key, sizeof(key), reverse);
	vec_push(&sample->channels, { .key = key,
				      .reverse = reverse ? reverse->position : NONE,
				      .medium = MEDIUM_BINDER,
				      .to_server = kind != TRANSACTION_REPLY });
	if (reverse)
		sample->channels.at[reverse->position].reverse = channel->position;
	return channel->position;
}

static int compare_times(const void *left, const void *right)
{
	const struct transfer *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->is_send, b->is_send) ?: COMPARE(a->thread, b->thread);
}

static void write_sample(struct binder *binder, int64_t to_ns)
{
	CLEANUP(handoff_sample_deinit)
	struct handoff_sample sample = { .span = { binder->from_ns, to_ns } };
	struct numbered_channel *numbered = NULL;
	size_t kept = 0;

	vec_sort(&binder->pending, compare_times);
	vec_each(pending, &binder->pending) {
		if (pending->transfer.time_ns >= to_ns) {
			binder->pending.at[kept++] = *pending;
		} else if (pending->transfer.time_ns >= binder->from_ns) {
			pending->transfer.channel = add_channel(&sample, &numbered, pending->key);
			vec_push(&sample.transfers, pending->transfer);
		}
	}
	binder->pending.len = kept;
	binder->from_ns = MAX(binder->from_ns, to_ns);
	if (span_length(sample.span) > 0)
		trace_write_handoffs(binder->writer, &sample);
	table_take_each(channel, numbered)
		free(channel);
}

/* A trace does not give a transaction's size. */
static void add_transfer(struct binder *binder, const struct transaction_end *end, uint64_t key)
{
	struct transfer transfer = { .time_ns = end->time_ns,
				     .thread = binder->ids->at[end->task],
				     .bytes = 1,
				     .is_send = end->kind != TRANSACTION_RECEIPT };

	if (transfer.thread != NONE && binder->pending.len < MOST_PENDING)
		vec_push(&binder->pending, { transfer, key });
}

/* A long quiet time is one sample. */
static void write_due_samples(struct binder *binder, int64_t now_ns)
{
	if (binder->pending.len >= MOST_PENDING) {
		write_sample(binder, now_ns);
		binder->pending.len = 0;
	} else if (now_ns - DELIVERY_NS >= binder->from_ns + SAMPLE_NS) {
		write_sample(binder, now_ns - DELIVERY_NS);
	}
}

void binder_add(struct binder *binder, const struct transaction_end *end)
{
	struct transaction_end *send = &binder->sends[end->id % IN_FLIGHT];

	if (end->kind != TRANSACTION_RECEIPT) {
		*send = *end;
	} else if (send->kind != TRANSACTION_RECEIPT && send->id == end->id) {
		add_transfer(binder, send, key_of(send, end->task));
		add_transfer(binder, end, key_of(send, end->task));
		send->kind = TRANSACTION_RECEIPT;
	}
	write_due_samples(binder, end->time_ns);
}

void binder_skip_to(struct binder *binder, int64_t time_ns)
{
	binder->from_ns = MAX(binder->from_ns, time_ns);
}

void binder_finish(struct binder *binder, int64_t duration_ns)
{
	write_sample(binder, duration_ns);
}
