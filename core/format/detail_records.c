// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/detail_records.h"

/* A C++ name can run to megabytes, and a record must fit a chunk. */
static void put_text(byte_vec *out, const char *text)
{
	put_blob(out, text, strnlen(text, STRING_MAX_BYTES));
}

/* A number too large for an id must not wrap round to a valid one. */
static uint32_t get_id(struct cursor *in)
{
	uint64_t id = get_unsigned(in);

	return MIN(id, NONE);
}

void location_put(byte_vec *out, const struct location *location)
{
	size_t count = MIN(location->frames.len, LOCATION_MAX_FRAMES);
	AUTO_VEC byte_vec record = { 0 };

	put_unsigned(&record, location->id);
	put_text(&record, location->module);
	put_unsigned(&record, location->offset);
	put_unsigned(&record, count);
	for (size_t i = 0; i < count; i++) {
		put_text(&record, location->frames.at[i].function);
		put_text(&record, location->frames.at[i].file);
		put_unsigned(&record, location->frames.at[i].line);
	}
	put_blob(out, record.at, record.len);
}

static bool location_get(struct cursor *in, struct location *location)
{
	struct cursor record = get_blob(in);
	uint64_t count;

	location->id = get_id(&record);
	location->module = get_string(&record);
	location->offset = get_unsigned(&record);
	count = get_unsigned(&record);
	if (count > LOCATION_MAX_FRAMES)
		return false;
	while (count--) {
		struct frame *frame = vec_push(&location->frames, (struct frame){ 0 });

		frame->function = get_string(&record);
		frame->file = get_string(&record);
		frame->line = get_unsigned(&record);
	}
	return !record.overrun && location->id < TRACE_MAX_LOCATIONS;
}

void stack_put(byte_vec *out, const struct stack *stack)
{
	size_t count = MIN(stack->locations.len, STACK_MAX_DEPTH);
	AUTO_VEC byte_vec record = { 0 };

	put_unsigned(&record, stack->id);
	put_unsigned(&record, count);
	for (size_t i = 0; i < count; i++)
		put_unsigned(&record, stack->locations.at[i]);
	put_blob(out, record.at, record.len);
}

static bool stack_get(struct cursor *in, struct stack *stack)
{
	struct cursor record = get_blob(in);
	uint64_t count;

	stack->id = get_id(&record);
	count = get_unsigned(&record);
	if (count > STACK_MAX_DEPTH)
		return false;
	while (count--)
		vec_push(&stack->locations, get_id(&record));
	return !record.overrun && stack->id < TRACE_MAX_STACKS;
}

void tally_put(byte_vec *out, const struct tally *tally)
{
	const struct tally_key *key = &tally->key;
	AUTO_VEC byte_vec record = { 0 };

	put_unsigned(&record, key->kind);
	put_unsigned(&record, key->thread);
	put_unsigned(&record, (uint32_t)(key->stack + 1));
	put_unsigned(&record, key->wakee);
	put_unsigned(&record, (uint32_t)(key->wakee_stack + 1));
	put_unsigned(&record, key->via);
	put_blob(&record, key->label, strnlen(key->label, LABEL_SIZE - 1));
	put_unsigned(&record, tally->span.from_ns);
	put_unsigned(&record, span_length(tally->span));
	for (int i = 0; i < TALLY_AMOUNTS; i++)
		put_unsigned(&record, tally->amounts[i]);
	put_unsigned(&record, key->address);
	put_blob(out, record.at, record.len);
}

bool tally_get(struct cursor *in, struct tally *tally)
{
	struct cursor record = get_blob(in), label;
	struct tally_key *key = &tally->key;
	uint64_t from_ns, length_ns;

	*tally = (struct tally){ 0 };
	key->kind = get_id(&record);
	key->thread = get_id(&record);
	key->stack = get_id(&record) - 1;
	key->wakee = get_id(&record);
	key->wakee_stack = get_id(&record) - 1;
	key->via = get_id(&record);
	label = get_blob(&record);
	for (int i = 0; i < LABEL_SIZE - 1 && cursor_has_more(&label) && *label.at; i++)
		key->label[i] = (char)*label.at++;
	from_ns = get_unsigned(&record);
	length_ns = get_unsigned(&record);
	if (from_ns > TRACE_MAX_NS || length_ns > TRACE_MAX_NS)
		return false;
	tally->span = (struct span){ (int64_t)from_ns, (int64_t)(from_ns + length_ns) };
	for (int i = 0; i < TALLY_AMOUNTS; i++) {
		uint64_t amount = get_unsigned(&record);

		tally->amounts[i] = MIN(amount, INT64_MAX);
	}
	key->address = cursor_has_more(&record) ? get_unsigned(&record) : 0;
	return !record.overrun;
}

bool locations_get(struct cursor *in, struct backtraces *backtraces, size_t most)
{
	while (cursor_has_more(in) && !backtraces_are_full(backtraces)) {
		CLEANUP(location_deinit) struct location location = { 0 };

		if (!location_get(in, &location) || location.id >= most)
			return false;
		backtraces_add_location(backtraces, &location);
	}
	return true;
}

bool stacks_get(struct cursor *in, struct backtraces *backtraces, size_t most)
{
	while (cursor_has_more(in) && !backtraces_are_full(backtraces)) {
		CLEANUP(stack_deinit) struct stack stack = { 0 };

		if (!stack_get(in, &stack) || stack.id >= most)
			return false;
		backtraces_add_stack(backtraces, &stack);
	}
	return true;
}
