// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/handoff_codec.h"

#include "core/format/columns.h"

enum handoff_column {
	CHANNEL_KEY,
	CHANNEL_KIND,
	CHANNEL_REVERSE,
	CHANNEL_CAPACITY,
	TRANSFER_TIME,
	TRANSFER_THREAD,
	TRANSFER_CHANNEL,
	TRANSFER_BYTES,
	HANDOFF_COLUMNS,
};

_Static_assert(HANDOFF_PARTS == 1 + HANDOFF_COLUMNS, "a header, then the columns");

void handoffs_encode(const struct handoff_sample *sample, byte_vec parts[HANDOFF_PARTS])
{
	int64_t previous_ns = sample->span.from_ns;
	byte_vec *column = parts + 1;

	vec_each(channel, &sample->channels) {
		put_unsigned(&column[CHANNEL_KEY], channel->key);
		put_unsigned(&column[CHANNEL_KIND], channel->medium << 1 | channel->to_server);
		put_unsigned(&column[CHANNEL_REVERSE], (uint32_t)(channel->reverse + 1));
		put_unsigned(&column[CHANNEL_CAPACITY], channel->capacity_bytes);
	}
	vec_each(transfer, &sample->transfers) {
		put_unsigned(&column[TRANSFER_TIME], transfer->time_ns - previous_ns);
		put_unsigned(&column[TRANSFER_THREAD], transfer->thread);
		put_unsigned(&column[TRANSFER_CHANNEL],
			     (uint64_t)transfer->channel << 1 | transfer->is_send);
		put_unsigned(&column[TRANSFER_BYTES], transfer->bytes);
		previous_ns = transfer->time_ns;
	}
	put_unsigned(parts, sample->span.from_ns);
	put_unsigned(parts, span_length(sample->span));
	put_unsigned(parts, sample->probe_ns);
	put_unsigned(parts, sample->channels.len);
	put_unsigned(parts, sample->transfers.len);
	put_column_sizes(parts, column, HANDOFF_COLUMNS);
}

/* A number that is too large must not wrap round to a valid one. */
static uint32_t get_saturated(struct cursor *in)
{
	uint64_t value = get_unsigned(in);

	return MIN(value, UINT32_MAX);
}

static bool decode_channels(struct cursor *column, size_t count, struct handoff_sample *sample)
{
	for (sample->channels.len = 0; count; count--) {
		uint64_t kind = get_unsigned(&column[CHANNEL_KIND]);

		if (kind >> 1 >= MEDIUM_COUNT || column[CHANNEL_KIND].overrun)
			return false;
		vec_push(&sample->channels,
			 (struct channel){
				 .key = get_unsigned(&column[CHANNEL_KEY]),
				 .reverse = get_saturated(&column[CHANNEL_REVERSE]) - 1,
				 .capacity_bytes = get_saturated(&column[CHANNEL_CAPACITY]),
				 .medium = kind >> 1,
				 .to_server = kind & 1,
			 });
	}
	handoff_sample_drop_unpaired_reverses(sample);
	return true;
}

static bool decode_transfers(struct cursor *column, size_t count, struct handoff_sample *sample)
{
	int64_t time_ns = sample->span.from_ns;

	for (sample->transfers.len = 0; count; count--) {
		uint64_t gap_ns = get_unsigned(&column[TRANSFER_TIME]);
		uint64_t channel = get_unsigned(&column[TRANSFER_CHANNEL]);

		if (gap_ns > (uint64_t)(TRACE_MAX_NS - time_ns) ||
		    channel >> 1 >= sample->channels.len || column[TRANSFER_TIME].overrun)
			return false;
		time_ns += (int64_t)gap_ns;
		vec_push(&sample->transfers,
			 (struct transfer){
				 .time_ns = time_ns,
				 .thread = get_saturated(&column[TRANSFER_THREAD]),
				 .channel = channel >> 1,
				 .bytes = get_saturated(&column[TRANSFER_BYTES]),
				 .is_send = channel & 1,
			 });
	}
	return true;
}

bool handoffs_decode(struct cursor in, struct handoff_sample *sample)
{
	uint64_t from_ns = get_unsigned(&in);
	uint64_t length_ns = get_unsigned(&in);
	uint64_t probe_ns = get_unsigned(&in);
	uint64_t channels = get_unsigned(&in);
	uint64_t transfers = get_unsigned(&in);
	struct cursor column[HANDOFF_COLUMNS];

	if (from_ns > TRACE_MAX_NS || length_ns > TRACE_MAX_NS || probe_ns > NS_PER_S ||
	    channels > HANDOFF_MAX_ROWS || transfers > HANDOFF_MAX_ROWS ||
	    !get_columns(in, column, HANDOFF_COLUMNS))
		return false;
	sample->span = (struct span){ (int64_t)from_ns, (int64_t)(from_ns + length_ns) };
	sample->probe_ns = (int64_t)probe_ns;
	return decode_channels(column, channels, sample) &&
	       decode_transfers(column, transfers, sample) &&
	       !columns_overrun(column, HANDOFF_COLUMNS);
}
