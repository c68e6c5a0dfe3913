// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/messages.h"

#include "core/table.h"
#include "model/params.h"

enum direction {
	RECEIVING,
	SENDING
};

/* A channel over all the samples: in one, its other end may never get to run. */
struct channel_use {
	struct channel channel;
	uint32_t number;
	struct channel_use *reverse;
	struct channel_end {
		uint32_t thread; /* the last one seen, or NONE */
		bool is_shared;
		double transfers, bytes, turns;
		uint32_t turn_sample; /* from 1: the sample in which a turn is under way */
		size_t turn_message;
	} ends[2];
	UT_hash_handle hh;
};

struct sampled_transfer {
	struct transfer transfer;
	struct channel_use *use;
	uint16_t sample;
};

struct reader {
	struct messages *messages;
	struct span span;
	size_t stride, seen;
	struct channel_use *uses;
	VEC(struct sampled_transfer) transfers;
};

const char *message_kind_name(enum message_kind kind)
{
	static const char *const names[] = { [MESSAGE_REQUEST] = "request",
					     [MESSAGE_REPLY] = "reply",
					     [MESSAGE_STREAM] = "stream" };

	return names[kind];
}

static struct channel_use *find_use(struct reader *reader, const struct channel *channel)
{
	struct channel_use *use;

	HASH_FIND(hh, reader->uses, &channel->key, sizeof(channel->key), use);
	if (!use) {
		use = NEW(struct channel_use, 1);
		use->channel = *channel;
		use->number = reader->messages->connections++;
		use->ends[RECEIVING].thread = use->ends[SENDING].thread = NONE;
		HASH_ADD(hh, reader->uses, channel.key, sizeof(channel->key), use);
	}
	use->channel.capacity_bytes = MAX(use->channel.capacity_bytes, channel->capacity_bytes);
	return use;
}

static void add_transfer(struct reader *reader, const struct handoff_sample *sample,
			 const struct transfer *transfer)
{
	const struct channel *channel = &sample->channels.at[transfer->channel];
	struct channel_use *use = find_use(reader, channel);
	struct channel_end *end = &use->ends[transfer->is_send];

	if (channel->reverse != NONE && !use->reverse) {
		use->reverse = find_use(reader, &sample->channels.at[channel->reverse]);
		use->reverse->reverse = use;
	}
	end->is_shared |= end->thread != NONE && end->thread != transfer->thread;
	end->thread = transfer->thread;
	end->transfers++;
	end->bytes += transfer->bytes;
	reader->messages->probe_ns.at[transfer->thread] += MIN(sample->probe_ns, NS_PER_MS);
	vec_push(&reader->transfers, { *transfer, use, reader->messages->samples.len });
}

static void add_sample(void *context, const struct handoff_sample *sample)
{
	struct reader *reader = context;
	struct span span = span_intersection(sample->span, reader->span);

	if (span_length(span) <= 0 || reader->seen++ % reader->stride ||
	    reader->messages->samples.len == MOST_HANDOFF_SAMPLES ||
	    reader->transfers.len >= MOST_TRANSFERS)
		return;
	vec_each(transfer, &sample->transfers) {
		if (span_holds(span, transfer->time_ns))
			add_transfer(reader, sample, transfer);
	}
	vec_push(&reader->messages->samples, span);
}

static int compare_ends(const void *left, const void *right)
{
	const struct channel_end *a = (*(struct channel_use *const *)left)->ends,
				 *b = (*(struct channel_use *const *)right)->ends;

	return COMPARE(MIN(a[0].thread, a[1].thread), MIN(b[0].thread, b[1].thread)) ?:
	       COMPARE(MAX(a[0].thread, a[1].thread), MAX(b[0].thread, b[1].thread)) ?:
	       COMPARE(a[0].thread, b[0].thread) ?: COMPARE(a[0].transfers, b[0].transfers);
}

/* Two pipes or eventfds that run opposite ways between two threads are one connection. */
static void pair_opposite_channels(struct channel_use *uses)
{
	AUTO_VEC VEC(struct channel_use *) lone = { 0 };

	for (struct channel_use *use = uses; use; use = use->hh.next) {
		if (!use->reverse && !use->ends[RECEIVING].is_shared &&
		    !use->ends[SENDING].is_shared && use->ends[RECEIVING].thread != NONE &&
		    use->ends[SENDING].thread != NONE)
			vec_push(&lone, use);
	}
	vec_sort(&lone, compare_ends);
	for (size_t i = 1; i < lone.len; i++) {
		struct channel_use *a = lone.at[i - 1], *b = lone.at[i];

		if (!a->reverse && a->ends[SENDING].thread == b->ends[RECEIVING].thread &&
		    a->ends[RECEIVING].thread == b->ends[SENDING].thread) {
			a->reverse = b;
			b->reverse = a;
		}
	}
}

/* Only the order of transfers at one end is sure: a send may return after its reply was read. */
static bool begins_turn(const struct sampled_transfer *sampled)
{
	struct channel_end *end = &sampled->use->ends[sampled->transfer.is_send];
	bool begins = end->turn_sample != sampled->sample + 1U;

	end->turn_sample = sampled->sample + 1;
	if (sampled->use->reverse)
		sampled->use->reverse->ends[!sampled->transfer.is_send].turn_sample = 0;
	return begins;
}

static void count_turns(struct reader *reader)
{
	vec_each(sampled, &reader->transfers)
		sampled->use->ends[sampled->transfer.is_send].turns += begins_turn(sampled);
	for (struct channel_use *use = reader->uses; use; use = use->hh.next)
		use->ends[RECEIVING].turn_sample = use->ends[SENDING].turn_sample = 0;
}

static enum message_kind kind_of(const struct channel_use *use)
{
	const struct channel_end *ends = use->ends;
	bool is_socket = use->channel.medium == MEDIUM_TCP || use->channel.medium == MEDIUM_UNIX;
	double transfers = ends[RECEIVING].transfers + ends[SENDING].transfers;
	bool is_answered = use->reverse && (use->reverse->ends[RECEIVING].transfers ||
					    use->reverse->ends[SENDING].transfers);

	/* A connection that is seldom used may have had its answer outside the samples. */
	if (is_answered ? transfers > TRANSFERS_IN_A_TURN *
					      (ends[RECEIVING].turns + ends[SENDING].turns)
			: !is_socket || transfers > UNANSWERED_TRANSFERS)
		return MESSAGE_STREAM;
	if (use->channel.to_server)
		return MESSAGE_REQUEST;
	if (!use->reverse || use->reverse->channel.to_server)
		return MESSAGE_REPLY;
	/* Nobody accepted this connection: the older thread is taken to be the client. */
	return ends[SENDING].thread < ends[RECEIVING].thread ? MESSAGE_REQUEST : MESSAGE_REPLY;
}

static void size_stream_message(struct message *message, const struct channel_use *use)
{
	const struct channel_end *sender = &use->ends[SENDING];
	double bytes = ratio(sender->bytes, sender->transfers);

	if (!bytes || use->channel.medium == MEDIUM_EVENTFD)
		return;
	if (!message->is_send)
		message->count = (float)(message->bytes / bytes);
	if (use->channel.medium == MEDIUM_BINDER) {
		message->capacity = MOST_BUFFERED;
		return;
	}
	bytes += use->channel.medium == MEDIUM_UNIX ? SOCKET_BUFFER_OVERHEAD : 0;
	message->capacity = (float)(use->channel.capacity_bytes / bytes);
}

static void add_message(struct messages *messages, const struct sampled_transfer *sampled)
{
	const struct transfer *transfer = &sampled->transfer;
	struct channel_use *use = sampled->use;
	struct channel_end *end = &use->ends[transfer->is_send];
	struct message message = { .time_ns = transfer->time_ns,
				   .thread = transfer->thread,
				   .peer = use->ends[!transfer->is_send].thread,
				   .connection = use->number,
				   .bytes = transfer->bytes,
				   .count = 1,
				   .sample = sampled->sample,
				   .kind = kind_of(use),
				   .is_send = transfer->is_send,
				   .is_shared = use->ends[RECEIVING].is_shared };

	/* Where threads share an end, the latest to use it is the peer. */
	end->thread = transfer->thread;
	if (!begins_turn(sampled) && message.kind != MESSAGE_STREAM) {
		messages->all.at[end->turn_message].bytes += transfer->bytes;
		return;
	}
	if (message.kind == MESSAGE_STREAM)
		size_stream_message(&message, use);
	else if (use->reverse)
		message.connection = MIN(use->number, use->reverse->number);
	end->turn_message = messages->all.len;
	vec_push(&messages->all, message);
}

void messages_read(struct messages *messages, struct trace *trace, struct span span)
{
	double samples = trace->handoff_blocks.len * ratio(span_length(span), trace->duration_ns);
	struct reader reader = { messages, span,
				 .stride = (size_t)samples / MOST_HANDOFF_SAMPLES + 1 };

	*messages = (struct messages){ 0 };
	vec_extend(&messages->probe_ns, trace->threads.len);
	trace_scan_handoffs(trace, add_sample, &reader);
	pair_opposite_channels(reader.uses);
	count_turns(&reader);
	vec_each(sampled, &reader.transfers)
		add_message(messages, sampled);
	vec_free(&reader.transfers);
	table_take_each(use, reader.uses)
		free(use);
}

void messages_deinit(struct messages *messages)
{
	vec_free(&messages->samples);
	vec_free(&messages->all);
	vec_free(&messages->probe_ns);
}
