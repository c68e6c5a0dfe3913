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

/* The arithmetic is unsigned, so that nonsense wraps around and fails the range checks. */
static inline bool decode_times(struct cursor *column, int64_t *cpu_end_ns, struct slice *slice,
				bool with_clock)
{
	uint64_t start = *cpu_end_ns + (uint64_t)get_signed(&column[COLUMN_START]);
	uint64_t length = get_unsigned(&column[COLUMN_LENGTH]);
	uint64_t delay = get_unsigned(&column[COLUMN_DELAY]);
	uint64_t clock = length + (with_clock ? (uint64_t)get_signed(&column[COLUMN_CLOCK]) : 0);

	slice->ready_ns = (int64_t)(start - delay);
	slice->start_ns = (int64_t)start;
	slice->end_ns = *cpu_end_ns = (int64_t)(start + length);
	slice->clock_ns = (int64_t)clock;
	return start <= TRACE_MAX_NS && length <= TRACE_MAX_NS - start && delay <= start &&
	       clock <= TRACE_MAX_NS;
}

static inline bool decode_slice(struct cursor *column, int64_t *cpu_end_ns, struct slice *slice)
{
	uint64_t thread = get_unsigned(&column[COLUMN_THREAD]);
	uint64_t kind = get_unsigned(&column[COLUMN_KIND]);
	uint64_t cpu = get_unsigned(&column[COLUMN_CPU]);

	slice->thread = thread;
	slice->cpu = cpu;
	slice->ending = kind >> ENDING_SHIFT & FIELD_MASK;
	slice->cause = kind >> CAUSE_SHIFT & FIELD_MASK;
	slice->via = kind >> VIA_SHIFT & FIELD_MASK;
	slice->wait = kind >> WAIT_SHIFT & FIELD_MASK;
	slice->polled = kind & POLLED;
	slice->yielded = kind & YIELDED;
	slice->after_hole = kind & AFTER_HOLE;
	slice->slowdown = kind & SLOWED ? get_unsigned(&column[COLUMN_SLOWDOWN]) % SPEED_FULL : 0;
	slice->waker = names_waker(slice->cause) ? get_unsigned(&column[COLUMN_WAKER]) - 1 : NONE;
	slice->object = kind & HAS_OBJECT ? get_unsigned(&column[COLUMN_OBJECT]) : 0;
	return thread < TRACE_MAX_THREADS && cpu < TRACE_MAX_CPUS && slice->ending < END_COUNT &&
	       slice->cause < CAUSE_COUNT && slice->via < VIA_COUNT && slice->wait < WAIT_COUNT &&
	       decode_times(column, &cpu_end_ns[cpu], slice, true);
}

static inline bool decode_slice_times(struct cursor *column, int64_t *cpu_end_ns,
				      struct slice *slice)
{
	uint64_t thread = get_unsigned(&column[COLUMN_THREAD]);
	uint64_t cpu = get_unsigned(&column[COLUMN_CPU]);

	*slice = (struct slice){
		.thread = thread, .waker = NONE, .cpu = cpu, .cause = CAUSE_UNKNOWN
	};
	return thread < TRACE_MAX_THREADS && cpu < TRACE_MAX_CPUS &&
	       decode_times(column, &cpu_end_ns[cpu], slice, false);
}

static inline bool decode_block(struct cursor in, slice_vec *slices, bool only_times)
{
	int64_t cpu_end_ns[TRACE_MAX_CPUS] = { 0 };
	struct cursor column[COLUMN_COUNT];
	uint64_t count = get_unsigned(&in);

	if (count > SLICES_PER_BLOCK || !get_columns(in, column, COLUMN_COUNT))
		return false;
	vec_reserve(slices, count);
	slices->len = count;
	vec_each(slice, slices) {
		if (!(only_times ? decode_slice_times(column, cpu_end_ns, slice)
				 : decode_slice(column, cpu_end_ns, slice)))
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
