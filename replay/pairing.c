// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/pairing.h"

/* Holdings are numbered in each thread's own order, which settles ties within a microsecond. */
static int by_sending(const void *left, const void *right)
{
	const struct logged_post *a = left, *b = right;

	return COMPARE(a->at_us, b->at_us) ?: COMPARE(a->holding, b->holding);
}

static int by_reaching(const void *left, const void *right)
{
	const struct logged_wait *a = left, *b = right;

	return COMPARE(a->reached_us, b->reached_us) ?: COMPARE(a->holding, b->holding);
}

static int by_returning(const void *left, const void *right)
{
	const struct logged_wait *a = left, *b = right;

	return COMPARE(a->returned_us, b->returned_us) ?: by_reaching(left, right);
}

static void pair_queued(struct pairing *pairing, struct holding *holdings)
{
	vec_sort(&pairing->waits, by_returning);
	for (size_t i = 0; i < pairing->posts.len; i++) {
		uint32_t sender = pairing->posts.at[i].holding;

		if (i < pairing->waits.len)
			holdings[pairing->waits.at[i].holding].sender = sender;
		else
			holdings[sender].post_queued = true;
	}
}

static void pair_lossy(struct pairing *pairing, struct holding *holdings)
{
	size_t next = 0;

	vec_sort(&pairing->waits, by_reaching);
	vec_each(post, &pairing->posts) {
		bool received = false;

		while (next < pairing->waits.len && (post->broadcast || !received) &&
		       pairing->waits.at[next].reached_us <= post->at_us) {
			const struct logged_wait *wait = &pairing->waits.at[next++];

			if (wait->returned_us < post->at_us)
				continue;
			holdings[wait->holding].sender = post->holding;
			received = true;
		}
		holdings[post->holding].post_lost |= !received;
	}
}

void pairing_match(struct pairing *pairing, bool lossy, struct holding *holdings)
{
	vec_sort(&pairing->posts, by_sending);
	if (lossy)
		pair_lossy(pairing, holdings);
	else
		pair_queued(pairing, holdings);
}

void pairing_deinit(struct pairing *pairing)
{
	vec_free(&pairing->posts);
	vec_free(&pairing->waits);
}
