// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/catalog.h"

#include "core/table.h"
#include "tracer/capture/stacks/symbols.h"
#include "tracer/capture/worker_thread.h"

/* No sample takes this long, unless a file system hangs. */
#define PATIENCE_S 10

enum {
	MOST_STACKS = 1 << 20,
	MOST_LOCATIONS = 1 << 20,
	MOST_SYMBOL_TABLES = 64, /* in memory at once */
};

struct known_location {
	struct code_address address;
	struct location location; /* its id is NONE until it is written */
	UT_hash_handle hh;
};

struct known_stack {
	uint32_t id; /* likewise */
	uint32_t depth;
	UT_hash_handle hh;
	struct known_location *locations[];
};

struct symbol_table {
	const struct binary *binary;
	struct symbols *symbols;
};

typedef VEC(struct symbol_table) symbol_table_vec;

struct catalog {
	pthread_mutex_t lock;
	pthread_cond_t token_added, naming_due;
	struct worker_thread namer;
	struct known_location *locations;
	struct known_stack *stacks;
	VEC(struct known_stack *) by_token; /* NULL until its sample has been read */
	struct known_stack *no_room;	    /* stands there for any that did not fit */
	time_vec found_asleep_ns;
	VEC(struct known_location *) unnamed, renamed, generated;
	uint32_t locations_written, stacks_written;
	uint64_t lost;
	bool stalled, ending;
};

/* The latest used comes last. */
static struct symbols *symbols_of(symbol_table_vec *tables, const struct binary *binary)
{
	struct symbol_table table = { binary, NULL };
	size_t index = 0;

	while (index < tables->len && tables->at[index].binary != binary)
		index++;
	if (index < tables->len)
		table = tables->at[index];
	else if (tables->len == MOST_SYMBOL_TABLES)
		symbols_free(tables->at[index = 0].symbols);
	if (index < tables->len)
		memmove(&tables->at[index], &tables->at[index + 1],
			(--tables->len - index) * sizeof(table));
	table.symbols = table.symbols ?: symbols_new(binary);
	return vec_push(tables, table)->symbols;
}

static void *name_locations(void *context)
{
	struct catalog *catalog = context;
	AUTO_VEC symbol_table_vec tables = { 0 };

	pthread_mutex_lock(&catalog->lock);
	while (catalog->unnamed.len || !catalog->ending) {
		struct known_location *known;
		struct location named = { 0 };

		if (!catalog->unnamed.len) {
			pthread_cond_wait(&catalog->naming_due, &catalog->lock);
			continue;
		}
		known = catalog->unnamed.at[--catalog->unnamed.len];
		named.offset = known->address.offset;
		pthread_mutex_unlock(&catalog->lock);
		symbols_name(symbols_of(&tables, known->address.binary), &named);
		pthread_mutex_lock(&catalog->lock);
		known->location.frames = named.frames;
		if (named.frames.len && known->location.id != NONE)
			vec_push(&catalog->renamed, known);
	}
	pthread_mutex_unlock(&catalog->lock);
	vec_each(table, &tables)
		symbols_free(table->symbols);
	return NULL;
}

struct error *catalog_new(struct catalog **catalog)
{
	struct catalog *new = *catalog = NEW(struct catalog, 1);

	new->no_room = NEW(struct known_stack, 1);
	pthread_mutex_init(&new->lock, NULL);
	pthread_cond_init(&new->token_added, NULL);
	pthread_cond_init(&new->naming_due, NULL);
	return worker_thread_start(&new->namer, name_locations, new);
}

static int compare_generators(const void *left, const void *right)
{
	const struct known_location *const *a = left, *const *b = right;

	return COMPARE((*a)->address.binary->generator, (*b)->address.binary->generator);
}

/* A perf map grows while its program runs, so it is read once, at the end. */
static void name_generated_code(struct catalog *catalog)
{
	AUTO_VEC location_list locations = { 0 };

	vec_sort(&catalog->generated, compare_generators);
	vec_each(known, &catalog->generated) {
		vec_push(&locations, &(*known)->location);
		if (known < vec_last(&catalog->generated) && !compare_generators(known, known + 1))
			continue;
		perf_map_name(&(*known)->address.binary->perf_map, &locations);
		locations.len = 0;
	}
	vec_each(known, &catalog->generated) {
		if ((*known)->location.frames.len && (*known)->location.id != NONE)
			vec_push(&catalog->renamed, *known);
	}
	vec_free(&catalog->generated);
}

void catalog_finish_naming(struct catalog *catalog)
{
	pthread_mutex_lock(&catalog->lock);
	name_generated_code(catalog);
	catalog->ending = true;
	pthread_cond_signal(&catalog->naming_due);
	pthread_mutex_unlock(&catalog->lock);
	worker_thread_join(&catalog->namer);
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	catalog_finish_naming(catalog);
	table_take_each(location, catalog->locations) {
		location_deinit(&location->location);
		free(location);
	}
	table_take_each(stack, catalog->stacks)
		free(stack);
	vec_free(&catalog->by_token);
	vec_free(&catalog->found_asleep_ns);
	vec_free(&catalog->unnamed);
	vec_free(&catalog->renamed);
	free(catalog->no_room);
	free(catalog);
}

static struct known_location *add_location(struct catalog *catalog,
					   const struct code_address *address)
{
	struct known_location *known;

	HASH_FIND(hh, catalog->locations, address, sizeof(*address), known);
	if (known || HASH_COUNT(catalog->locations) == MOST_LOCATIONS)
		return known;
	known = NEW(struct known_location, 1);
	known->address = *address;
	known->location.id = NONE;
	known->location.module = must_strdup(address->binary ? address->binary->path : "");
	known->location.offset = address->offset;
	HASH_ADD(hh, catalog->locations, address, sizeof(*address), known);
	if (address->binary && address->binary->fd >= 0) {
		vec_push(&catalog->unnamed, known);
		pthread_cond_signal(&catalog->naming_due);
	} else if (address->binary && address->binary->perf_map.directory_fd >= 0) {
		vec_push(&catalog->generated, known);
	}
	return known;
}

static struct known_stack *add_stack(struct catalog *catalog, const struct backtrace *backtrace)
{
	struct known_location *locations[STACK_MAX_DEPTH] = { 0 };
	size_t size = backtrace->depth * sizeof(*locations);
	struct known_stack *known;

	for (size_t i = 0; i < backtrace->depth; i++) {
		locations[i] = add_location(catalog, &backtrace->at[i]);
		if (!locations[i])
			return NULL;
	}
	HASH_FIND(hh, catalog->stacks, locations, size, known);
	if (known || HASH_COUNT(catalog->stacks) == MOST_STACKS)
		return known;
	known = must_calloc(1, sizeof(*known) + size);
	known->id = NONE;
	known->depth = backtrace->depth;
	memcpy(known->locations, locations, size);
	HASH_ADD_KEYPTR(hh, catalog->stacks, known->locations, size, known);
	return known;
}

void catalog_add(struct catalog *catalog, const struct stack_sample *sample,
		 const struct backtrace *backtrace)
{
	struct known_stack *known;

	pthread_mutex_lock(&catalog->lock);
	known = add_stack(catalog, backtrace);
	vec_extend(&catalog->by_token, sample->token + 1);
	catalog->by_token.at[sample->token] = known ?: catalog->no_room;
	if (sample->sleeper != NONE) {
		vec_extend(&catalog->found_asleep_ns, sample->sleeper + 1);
		catalog->found_asleep_ns.at[sample->sleeper] = sample->time_ns;
	}
	catalog->stalled = false;
	pthread_cond_signal(&catalog->token_added);
	pthread_mutex_unlock(&catalog->lock);
}

static struct known_stack *await_stack(struct catalog *catalog, uint32_t token)
{
	while (token >= catalog->by_token.len || !catalog->by_token.at[token]) {
		struct timespec limit = { .tv_sec = monotonic_ns() / NS_PER_S + PATIENCE_S };

		if (catalog->stalled)
			return catalog->no_room;
		catalog->stalled = pthread_cond_clockwait(&catalog->token_added, &catalog->lock,
							  CLOCK_MONOTONIC, &limit);
	}
	return catalog->by_token.at[token];
}

static void write_stack(struct catalog *catalog, struct known_stack *known,
			struct trace_writer *writer)
{
	struct stack stack = { .id = known->id = catalog->stacks_written++ };

	for (size_t i = 0; i < known->depth; i++) {
		struct location *location = &known->locations[i]->location;

		if (location->id == NONE) {
			location->id = catalog->locations_written++;
			trace_write_location(writer, location);
		}
		vec_push(&stack.locations, location->id);
	}
	trace_write_stack(writer, &stack);
	stack_deinit(&stack);
}

uint32_t catalog_stack(struct catalog *catalog, uint32_t token, struct trace_writer *writer)
{
	struct known_stack *known;
	uint32_t id = NONE;

	pthread_mutex_lock(&catalog->lock);
	known = await_stack(catalog, token);
	if (known == catalog->no_room) {
		catalog->lost++;
	} else {
		if (known->id == NONE)
			write_stack(catalog, known, writer);
		id = known->id;
	}
	pthread_mutex_unlock(&catalog->lock);
	return id;
}

int64_t catalog_found_asleep_ns(struct catalog *catalog, uint32_t thread)
{
	int64_t time_ns;

	pthread_mutex_lock(&catalog->lock);
	time_ns = thread < catalog->found_asleep_ns.len ? catalog->found_asleep_ns.at[thread] : 0;
	pthread_mutex_unlock(&catalog->lock);
	return time_ns;
}

void catalog_write_names(struct catalog *catalog, struct trace_writer *writer)
{
	pthread_mutex_lock(&catalog->lock);
	vec_each(known, &catalog->renamed)
		trace_write_location(writer, &(*known)->location);
	catalog->renamed.len = 0;
	pthread_mutex_unlock(&catalog->lock);
}

/* Only the caller's own thread counts them. */
uint64_t catalog_lost(const struct catalog *catalog)
{
	return catalog->lost;
}
