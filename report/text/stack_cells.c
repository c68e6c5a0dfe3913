// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/text/stack_cells.h"

#include "core/table.h"

#include "core/format/bytes.h"
#include "model/analysis/runtime.h"

struct shown_stack {
	char *text;
	uint32_t stack; /* the first stack with this text */
	UT_hash_handle hh;
};

static void put_frame(byte_vec *out, const struct placed_frame *call)
{
	AUTO_FREE char *name = call_name(call);
	AUTO_FREE char *line = *call->frame->file
				       ? must_printf("%s (%s:%u)", text_function(name).text,
						     text_name(basename(call->frame->file)).text,
						     call->frame->line)
				       : must_strdup(text_function(name).text);

	put_raw(out, line, strlen(line));
}

/* A line for each frame. The caller frees it. */
static char *describe(const struct call_sites *sites, uint32_t stack, size_t frames)
{
	static const char caller[] = "\n  < ";
	struct call_chain chain;
	byte_vec text = { 0 };
	size_t first;

	stack_calls(sites, stack, &chain);
	if (!chain.len)
		return must_strdup("(no stack)");
	first = first_own_call(&chain);
	put_frame(&text, &chain.at[first]);
	for (size_t i = first + 1; i < chain.len && frames > 1; i++) {
		if (frame_is_runtime(chain.at[i].frame, chain.at[i].module))
			continue;
		put_raw(&text, caller, strlen(caller));
		put_frame(&text, &chain.at[i]);
		frames--;
	}
	vec_push(&text, '\0');
	return (char *)text.at;
}

void table_add_stack(struct table *table, const struct call_sites *sites, uint32_t stack,
		     size_t frames)
{
	AUTO_FREE char *lines = describe(sites, stack, frames);

	for (char *rest = lines; rest;) {
		table_skip_to_last(table, 1);
		table_add(table, "%s", strsep(&rest, "\n"));
	}
}

struct name_text entry_point(const struct call_sites *sites, uint32_t stack)
{
	struct call_chain chain;
	size_t first;

	stack_calls(sites, stack, &chain);
	first = first_own_call(&chain);
	return text_function(first ? chain.at[first - 1].frame->function : "");
}

void merge_by_shown_frames(tally_vec *tallies, const struct call_sites *sites, size_t frames,
			   bool by_entry_point)
{
	AUTO_FREE struct shown_stack *shown = NEW(struct shown_stack, tallies->len);
	struct shown_stack *table = NULL, *earlier;
	struct tally_sums sums = { 0 };

	for (size_t i = 0; i < tallies->len; i++) {
		struct tally *tally = &tallies->at[i];
		struct shown_stack *entry = &shown[i];
		AUTO_FREE char *lines = describe(sites, tally->key.stack, frames);

		entry->stack = tally->key.stack;
		entry->text = must_printf(
			"%s\n%s", by_entry_point ? entry_point(sites, entry->stack).text : "",
			lines);
		HASH_FIND_STR(table, entry->text, earlier);
		if (earlier)
			tally->key.stack = earlier->stack;
		else
			HASH_ADD_KEYPTR(hh, table, entry->text, strlen(entry->text), entry);
		tally->key.wakee_stack = NONE;
		tally_sums_add(&sums, tally);
	}
	HASH_CLEAR(hh, table);
	for (size_t i = 0; i < tallies->len; i++)
		free(shown[i].text);
	vec_free(tallies);
	*tallies = tally_sums_take(&sums);
}
