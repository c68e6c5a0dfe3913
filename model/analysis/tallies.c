// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/tallies.h"

#include "core/table.h"

enum {
	MAX_KEYS = 1 << 21
};

struct tally_entry {
	struct tally sum;
	UT_hash_handle hh;
};

void tally_sums_add(struct tally_sums *sums, const struct tally *tally)
{
	struct tally_entry *entry;

	HASH_FIND(hh, sums->table, &tally->key, sizeof(tally->key), entry);
	if (entry) {
		tally_add(&entry->sum, tally);
	} else if (HASH_COUNT(sums->table) < MAX_KEYS) {
		entry = NEW(struct tally_entry, 1);
		entry->sum = *tally;
		HASH_ADD(hh, sums->table, sum.key, sizeof(tally->key), entry);
	} else {
		sums->overflowed = true;
	}
}

tally_vec tally_sums_take(struct tally_sums *sums)
{
	tally_vec taken = { 0 };

	table_take_each(entry, sums->table) {
		vec_push(&taken, entry->sum);
		free(entry);
	}
	vec_sort(&taken, tally_heavier_first);
	return taken;
}

static uint64_t weight(const struct tally *tally)
{
	switch (tally->key.kind) {
	case TALLY_SYSCALL:
	case TALLY_BLOCK:
		return tally->time_ns;
	case TALLY_HEAP:
	case TALLY_LARGE:
	case TALLY_SLAB:
		return tally->alloc_bytes;
	default:
		return tally->count;
	}
}

static int compare_keys(const struct tally_key *a, const struct tally_key *b)
{
	const uint32_t left[] = { a->kind, a->thread, a->wakee, a->via, a->stack, a->wakee_stack };
	const uint32_t right[] = { b->kind, b->thread, b->wakee, b->via, b->stack, b->wakee_stack };

	for (size_t i = 0; i < ARRAY_SIZE(left); i++) {
		if (left[i] != right[i])
			return COMPARE(left[i], right[i]);
	}
	return strcmp(a->label, b->label) ?: COMPARE(a->address, b->address);
}

int tally_heavier_first(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	if (weight(a) != weight(b))
		return COMPARE(weight(b), weight(a));
	return COMPARE(b->count, a->count) ?: compare_keys(&a->key, &b->key);
}
