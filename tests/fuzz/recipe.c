// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/fuzz/recipe.h"

#include "core/format/chunk.h"
#include "core/format/slice_codec.h"

/* A step is one of these, and then its varints. */
enum step {
	STEP_CHUNK,  /* kind, a gap in time, and the payload as a blob */
	STEP_SLICE,  /* a row's fields */
	STEP_REPEAT, /* how many of the last rows, and how many times */
	STEP_COUNT,
};

enum field {
	FIELD_THREAD,
	FIELD_WAKER,
	FIELD_CPU,
	FIELD_CAUSE,
	FIELD_ENDING,
	FIELD_WAIT,
	FIELD_ODDITIES,
	FIELD_GAP,
	FIELD_DELAY,
	FIELD_LENGTH,
	FIELD_CLOCK, /* 0 for the same as the length */
	FIELD_COUNT,
};

enum {
	MOST_ROWS = 400
};

struct row {
	uint64_t fields[FIELD_COUNT];
};

struct kitchen {
	byte_vec *file;
	struct chunk_codec codec;
	struct slice_encoder encoder;
	VEC(struct row) rows;
	int64_t ready_ns, end_ns;
};

/* Four values to an octave, from 0 to half a year. */
static int64_t magnitude(uint64_t code)
{
	return code ? (int64_t)((4 + code % 4) << code / 4 % 54 >> 2) : 0;
}

static int64_t later(int64_t time_ns, uint64_t code)
{
	return MIN(time_ns + magnitude(code), TRACE_MAX_NS);
}

static void add_row(struct kitchen *kitchen, struct row row)
{
	const uint64_t *field = row.fields, oddities = field[FIELD_ODDITIES];
	struct slice slice = { .thread = field[FIELD_THREAD],
			       .waker = field[FIELD_WAKER],
			       .cpu = field[FIELD_CPU] % TRACE_MAX_CPUS,
			       .cause = field[FIELD_CAUSE] % CAUSE_COUNT,
			       .ending = field[FIELD_ENDING] % END_COUNT,
			       .wait = field[FIELD_WAIT] % WAIT_COUNT,
			       .via = field[FIELD_WAIT] / WAIT_COUNT % VIA_COUNT,
			       .object = oddities % 4 * sizeof(int),
			       .after_hole = oddities / 4 % 2,
			       .slowdown = magnitude(oddities / 8) % SPEED_FULL };

	if (kitchen->rows.len == MOST_ROWS)
		return;
	vec_push(&kitchen->rows, row);
	slice.ready_ns = kitchen->ready_ns = later(kitchen->ready_ns, field[FIELD_GAP]);
	slice.start_ns = later(slice.ready_ns, field[FIELD_DELAY]);
	slice.end_ns = later(slice.start_ns, field[FIELD_LENGTH]);
	slice.clock_ns = magnitude(field[FIELD_CLOCK]) ?: slice.end_ns - slice.start_ns;
	kitchen->end_ns = MAX(kitchen->end_ns, slice.end_ns);
	slice_encoder_add(&kitchen->encoder, &slice);
}

static void add_chunk(struct kitchen *kitchen, enum chunk_kind kind, const byte_vec *parts,
		      size_t count)
{
	if (chunk_put(&kitchen->codec, kitchen->file, kind, kitchen->end_ns, parts, count))
		abort();
}

static void end_block(struct kitchen *kitchen)
{
	struct slice_encoder *encoder = &kitchen->encoder;

	if (!encoder->count)
		return;
	slice_encoder_seal(encoder);
	add_chunk(kitchen, CHUNK_SLICES, encoder->parts, ARRAY_SIZE(encoder->parts));
	slice_encoder_reset(encoder);
}

static void step_chunk(struct kitchen *kitchen, struct cursor *in)
{
	uint64_t kind = get_unsigned(in), gap = get_unsigned(in);
	struct cursor blob = get_blob(in);
	byte_vec payload = { .at = (uint8_t *)blob.at, .len = blob.end - blob.at };

	end_block(kitchen);
	kitchen->end_ns = later(kitchen->end_ns, gap);
	add_chunk(kitchen, kind, &payload, 1);
}

static void step_slice(struct kitchen *kitchen, struct cursor *in)
{
	struct row row;

	for (int i = 0; i < FIELD_COUNT; i++)
		row.fields[i] = get_unsigned(in);
	add_row(kitchen, row);
}

static void step_repeat(struct kitchen *kitchen, struct cursor *in)
{
	size_t rows = get_unsigned(in) % (kitchen->rows.len + 1);
	size_t count = rows * (get_unsigned(in) % MOST_ROWS);

	while (count-- && kitchen->rows.len < MOST_ROWS)
		add_row(kitchen, kitchen->rows.at[kitchen->rows.len - rows]);
}

void follow_recipe(struct cursor recipe, byte_vec *file)
{
	static void (*const steps[STEP_COUNT])(struct kitchen *, struct cursor *) = {
		[STEP_CHUNK] = step_chunk, [STEP_SLICE] = step_slice, [STEP_REPEAT] = step_repeat
	};
	struct kitchen kitchen = { .file = file };

	signature_put(file);
	while (cursor_has_more(&recipe))
		steps[get_unsigned(&recipe) % STEP_COUNT](&kitchen, &recipe);
	end_block(&kitchen);
	slice_encoder_deinit(&kitchen.encoder);
	chunk_codec_deinit(&kitchen.codec);
	vec_free(&kitchen.rows);
}
