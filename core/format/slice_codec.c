// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/slice_codec.h"

#include "core/format/columns.h"

/* The fields of COLUMN_KIND, placed so that a resumed slice's takes one byte. */
enum {
	ENDING_SHIFT = 0,
	CAUSE_SHIFT = 3,
	VIA_SHIFT = 6,
	WAIT_SHIFT = 9,
	FIELD_MASK = 7,
	HAS_OBJECT = 1 << 12,
	AFTER_HOLE = 1 << 13,
	SLOWED = 1 << 14,
	POLLED = 1 << 15,
	YIELDED = 1 << 16,
};

enum {
	BATCH = 1024
};

static bool names_waker(enum cause cause)
{
	return cause == CAUSE_PEER || cause == CAUSE_BIRTH;
}

void slice_encoder_add(struct slice_encoder *encoder, const struct slice *slice)
{
	byte_vec *column = encoder->parts + 1;
	int64_t *cpu_end_ns = &encoder->cpu_end_ns[slice->cpu % TRACE_MAX_CPUS];
	int64_t length = slice->end_ns - slice->start_ns;

	put_unsigned(&column[COLUMN_THREAD], slice->thread);
	put_unsigned(&column[COLUMN_KIND],
		     slice->ending << ENDING_SHIFT | slice->cause << CAUSE_SHIFT |
			     slice->via << VIA_SHIFT | slice->wait << WAIT_SHIFT |
			     (slice->object ? HAS_OBJECT : 0) |
			     (slice->after_hole ? AFTER_HOLE : 0) | (slice->slowdown ? SLOWED : 0) |
			     (slice->polled ? POLLED : 0) | (slice->yielded ? YIELDED : 0));
	put_unsigned(&column[COLUMN_CPU], slice->cpu);
	if (names_waker(slice->cause))
		put_unsigned(&column[COLUMN_WAKER], (uint32_t)(slice->waker + 1));
	if (slice->object)
		put_unsigned(&column[COLUMN_OBJECT], slice->object);
	put_signed(&column[COLUMN_START], slice->start_ns - *cpu_end_ns);
	put_unsigned(&column[COLUMN_LENGTH], length);
	put_unsigned(&column[COLUMN_DELAY], slice->start_ns - slice->ready_ns);
	put_signed(&column[COLUMN_CLOCK], slice->clock_ns - length);
	if (slice->slowdown)
		put_unsigned(&column[COLUMN_SLOWDOWN], slice->slowdown);
	*cpu_end_ns = slice->end_ns;
	encoder->count++;
}

void slice_encoder_seal(struct slice_encoder *encoder)
{
	put_unsigned(&encoder->parts[0], encoder->count);
	put_column_sizes(&encoder->parts[0], encoder->parts + 1, COLUMN_COUNT);
}

void slice_encoder_reset(struct slice_encoder *encoder)
{
	encoder->count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(encoder->parts); i++)
		encoder->parts[i].len = 0;
	memset(encoder->cpu_end_ns, 0, sizeof(encoder->cpu_end_ns));
}

void slice_encoder_deinit(struct slice_encoder *encoder)
{
	for (size_t i = 0; i < ARRAY_SIZE(encoder->parts); i++)
		vec_free(&encoder->parts[i]);
}

/* The values of some slices, in the columns that every slice has one in. It fits a CPU's cache. */
struct batch {
	size_t count;
	uint64_t thread[BATCH], kind[BATCH], cpu[BATCH];
	uint64_t start[BATCH], length[BATCH], delay[BATCH], clock[BATCH];
};

/* The arithmetic is unsigned, so that nonsense wraps around and fails the range checks. */
static bool decode_times(struct cursor *column, struct batch *batch, int64_t *cpu_end_ns,
			 struct slice *slices)
{
	get_unsigned_run(&column[COLUMN_THREAD], batch->thread, batch->count);
	get_unsigned_run(&column[COLUMN_CPU], batch->cpu, batch->count);
	get_unsigned_run(&column[COLUMN_START], batch->start, batch->count);
	get_unsigned_run(&column[COLUMN_LENGTH], batch->length, batch->count);
	get_unsigned_run(&column[COLUMN_DELAY], batch->delay, batch->count);
	for (size_t i = 0, count = batch->count; i < count; i++) {
		uint64_t cpu = batch->cpu[i], length = batch->length[i], start;

		if (batch->thread[i] >= TRACE_MAX_THREADS || cpu >= TRACE_MAX_CPUS)
			return false;
		start = cpu_end_ns[cpu] + (uint64_t)signed_value(batch->start[i]);
		if (start > TRACE_MAX_NS || length > TRACE_MAX_NS - start ||
		    batch->delay[i] > start)
			return false;
		cpu_end_ns[cpu] = (int64_t)(start + length);
		slices[i] = (struct slice){ .ready_ns = (int64_t)(start - batch->delay[i]),
					    .start_ns = (int64_t)start,
					    .end_ns = (int64_t)(start + length),
					    .clock_ns = (int64_t)length,
					    .thread = batch->thread[i],
					    .waker = NONE,
					    .cpu = cpu,
					    .cause = CAUSE_UNKNOWN };
	}
	return true;
}

static bool decode_the_rest(struct cursor *column, struct batch *batch, struct slice *slices)
{
	get_unsigned_run(&column[COLUMN_KIND], batch->kind, batch->count);
	get_unsigned_run(&column[COLUMN_CLOCK], batch->clock, batch->count);
	for (size_t i = 0, count = batch->count; i < count; i++) {
		uint64_t clock = batch->length[i] + (uint64_t)signed_value(batch->clock[i]);
		uint64_t kind = batch->kind[i];
		enum ending ending = kind >> ENDING_SHIFT & FIELD_MASK;
		enum cause cause = kind >> CAUSE_SHIFT & FIELD_MASK;
		enum via via = kind >> VIA_SHIFT & FIELD_MASK;
		enum wait wait = kind >> WAIT_SHIFT & FIELD_MASK;
		struct slice *slice = &slices[i];

		if (clock > TRACE_MAX_NS || ending >= END_COUNT || cause >= CAUSE_COUNT ||
		    via >= VIA_COUNT || wait >= WAIT_COUNT)
			return false;
		slice->clock_ns = (int64_t)clock;
		slice->ending = ending;
		slice->cause = cause;
		slice->via = via;
		slice->wait = wait;
		slice->polled = kind & POLLED;
		slice->yielded = kind & YIELDED;
		if (kind & AFTER_HOLE)
			slice->after_hole = true;
		if (kind & SLOWED)
			slice->slowdown = get_unsigned(&column[COLUMN_SLOWDOWN]) % SPEED_FULL;
		if (names_waker(cause))
			slice->waker = get_unsigned(&column[COLUMN_WAKER]) - 1;
		if (kind & HAS_OBJECT)
			slice->object = get_unsigned(&column[COLUMN_OBJECT]);
	}
	return true;
}

static bool decode_block(struct cursor in, slice_vec *slices, bool only_times)
{
	int64_t cpu_end_ns[TRACE_MAX_CPUS] = { 0 };
	struct cursor column[COLUMN_COUNT];
	uint64_t count = get_unsigned(&in);
	struct batch batch;

	if (count > SLICES_PER_BLOCK || !get_columns(in, column, COLUMN_COUNT))
		return false;
	vec_reserve(slices, count);
	slices->len = count;
	for (size_t done = 0; done < count; done += batch.count) {
		batch.count = MIN(count - done, BATCH);
		if (!decode_times(column, &batch, cpu_end_ns, slices->at + done) ||
		    (!only_times && !decode_the_rest(column, &batch, slices->at + done)))
			return false;
	}
	return !columns_overrun(column, COLUMN_COUNT);
}

bool slices_decode(struct cursor in, slice_vec *slices)
{
	return decode_block(in, slices, false);
}

bool slices_decode_times(struct cursor in, slice_vec *slices)
{
	return decode_block(in, slices, true);
}
