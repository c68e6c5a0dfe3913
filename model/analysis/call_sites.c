// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/call_sites.h"

#include <inttypes.h>

#include "model/analysis/runtime.h"

static void add_call(struct call_chain *chain, struct placed_frame call)
{
	if (chain->len < CALL_CHAIN_MAX_FRAMES)
		chain->at[chain->len++] = call;
}

void stack_calls(const struct call_sites *sites, uint32_t stack, struct call_chain *chain)
{
	static const struct frame nameless = { .function = "", .file = "" };
	const struct backtraces *backtraces = &sites->backtraces;

	chain->len = 0;
	if (stack == NONE)
		return;
	vec_each(id, &backtraces->stacks.at[stack].locations) {
		const struct location *location;

		if (*id >= backtraces->locations.len || !backtraces->locations.at[*id].module) {
			add_call(chain, (struct placed_frame){ &nameless, "", 0 });
			continue;
		}
		location = &backtraces->locations.at[*id];
		vec_each(frame, &location->frames)
			add_call(chain, (struct placed_frame){ frame, location->module,
							       location->offset });
		if (!location->frames.len)
			add_call(chain, (struct placed_frame){ &nameless, location->module,
							       location->offset });
		if (location->frames.len && frame_switches_stack(vec_last(&location->frames)))
			return;
	}
}

/* Whether it all lies in one binary, which has the C library inside it and was built with -g. */
static bool is_static_with_sources(const struct call_chain *chain)
{
	bool sources = false;

	vec_each(call, chain) {
		if (strcmp(call->module, chain->at[chain->len - 1].module) != 0)
			return false;
		sources = sources ||
			  (*call->frame->file && !frame_is_runtime(call->frame, call->module));
	}
	return sources;
}

size_t first_own_call(const struct call_chain *chain)
{
	bool needs_source = is_static_with_sources(chain);

	for (size_t i = 0; i < chain->len; i++) {
		const struct placed_frame *call = &chain->at[i];

		if ((*call->frame->file || !needs_source) &&
		    !frame_is_runtime(call->frame, call->module))
			return i;
	}
	return 0;
}

char *call_name(const struct placed_frame *call)
{
	if (*call->frame->function)
		return must_strdup(call->frame->function);
	return must_printf("%s%s0x%" PRIx64, basename(call->module), *call->module ? "+" : "",
			   call->offset);
}

static char *place_of_call(const struct placed_frame *call)
{
	AUTO_FREE char *name = call_name(call);

	if (!*call->frame->file)
		return must_strdup(name);
	return must_printf("%s (%s:%u)", name, basename(call->frame->file), call->frame->line);
}

char *describe_call_site(const struct call_sites *sites, uint32_t stack)
{
	AUTO_FREE char *own = NULL, *caller = NULL;
	const struct placed_frame *call;
	struct call_chain chain;

	stack_calls(sites, stack, &chain);
	if (!chain.len)
		return must_strdup("");
	call = &chain.at[first_own_call(&chain)];
	if (frame_is_runtime(call->frame, call->module))
		return must_printf("%s, by itself",
				   *call->module ? basename(call->module) : "the runtime");
	own = place_of_call(call);
	if (call == vec_last(&chain) || frame_is_runtime(call[1].frame, call[1].module))
		return must_strdup(own);
	caller = place_of_call(call + 1);
	return must_printf("%s, from %s", own, caller);
}

static int compare_sites(const void *left, const void *right)
{
	const struct call_site *const *a = left, *const *b = right;

	return strcmp((*a)->function, (*b)->function) ?: COMPARE(*a, *b);
}

static uint32_t spelled_bytes(const struct call_chain *chain)
{
	const size_t keys_and_numbers = 64;
	size_t bytes = 0;

	vec_each(call, chain)
		bytes += keys_and_numbers + strlen(call->module) + strlen(call->frame->function) +
			 strlen(call->frame->file);
	return bytes;
}

void call_sites_name(struct call_sites *sites, int64_t most_bytes)
{
	struct backtraces *backtraces = &sites->backtraces;
	AUTO_VEC VEC(struct call_site *) sorted = { 0 };

	vec_extend(&sites->by_stack, backtraces->stacks.len);
	for (uint32_t stack = 0; stack < sites->by_stack.len; stack++) {
		struct call_site *site = &sites->by_stack.at[stack];
		struct call_chain chain;

		site->namesake = NONE;
		if (most_bytes < 0) {
			sites->partial |= backtraces->stacks.at[stack].locations.len > 0;
			stack_deinit(&backtraces->stacks.at[stack]);
		}
		stack_calls(sites, stack, &chain);
		site->spelled_bytes = spelled_bytes(&chain);
		most_bytes -= site->spelled_bytes;
		if (!chain.len || backtraces_are_full(backtraces))
			continue;
		site->function = call_name(&chain.at[first_own_call(&chain)]);
		site->namesake = stack;
		backtraces->bytes += strlen(site->function);
		vec_push(&sorted, site);
	}
	vec_sort(&sorted, compare_sites);
	for (size_t i = 1; i < sorted.len; i++) {
		if (strcmp(sorted.at[i - 1]->function, sorted.at[i]->function) == 0)
			sorted.at[i]->namesake = sorted.at[i - 1]->namesake;
	}
}

size_t stack_spelled_bytes(const struct call_sites *sites, uint32_t stack)
{
	return stack == NONE ? 0 : sites->by_stack.at[stack].spelled_bytes;
}

const char *stack_function(const struct call_sites *sites, uint32_t stack)
{
	return stack == NONE ? "" : sites->by_stack.at[stack].function ?: "";
}

void call_sites_deinit(struct call_sites *sites)
{
	vec_each(site, &sites->by_stack)
		free(site->function);
	vec_free(&sites->by_stack);
	backtraces_deinit(&sites->backtraces);
}
