// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/futexes.h"

/* One thread's part in a wake-up on a futex. */
struct futex_use {
	uint64_t futex;
	uint32_t thread;
	bool is_waiter;
	bool waker_slept; /* while this waiter was blocked */
	bool seems_lock;
	bool is_broadcast; /* its waker has only just woken another */
};

struct last_activation {
	int64_t woken_ns, blocked_ns, waking_ns;
};

typedef VEC(struct futex_use) use_vec;

static int compare_uses(const void *left, const void *right)
{
	const struct futex_use *a = left, *b = right;

	return COMPARE(a->futex, b->futex) ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->is_waiter, b->is_waiter);
}

static void list_uses(const struct summary *summary, use_vec *uses)
{
	AUTO_FREE struct last_activation *threads =
		NEW(struct last_activation, summary->threads.len);

	vec_each(slice, &summary->kept_slices) {
		struct last_activation *own = &threads[slice->thread];

		if (slice->object && slice->waker != NONE && own->blocked_ns) {
			struct last_activation *waker = &threads[slice->waker];

			vec_push(uses,
				 { slice->object, slice->thread, true,
				   waker->woken_ns > own->blocked_ns, slice->wait == WAIT_LOCK,
				   slice->ready_ns - waker->waking_ns < SHORTEST_BURST_NS });
			waker->waking_ns = slice->ready_ns;
			vec_push(uses, { slice->object, slice->waker });
		}
		own->woken_ns = slice->cause == CAUSE_RESUMED ? own->woken_ns : slice->ready_ns;
		own->blocked_ns = slice->end_ns;
	}
}

/* A lock's holder does not sleep, and each who is handed a lock hands it on, to one other. */
static bool is_misread(const struct futex_use *first, const struct futex_use *end)
{
	size_t waits = 0, as_lock = 0, slept = 0, broadcasts = 0, equals = 0, only_waking = 0,
	       own_wakeups = 0;

	for (const struct futex_use *use = first; use < end; use++) {
		bool is_new = use == first || use[-1].thread != use->thread;

		only_waking += is_new ? own_wakeups : 0;
		own_wakeups = (is_new ? 0 : own_wakeups) + !use->is_waiter;
		if (!use->is_waiter)
			continue;
		equals += own_wakeups > 0;
		own_wakeups = 0;
		waits++;
		as_lock += use->seems_lock;
		slept += use->waker_slept;
		broadcasts += use->is_broadcast;
	}
	if (waits < FEW_WAKEUPS)
		return false;
	if (as_lock)
		return as_lock == waits && !equals && 2 * slept > waits;
	/* Two that wake each other may as well be a caller and its callee. */
	return equals > 2 && only_waking + own_wakeups < SIGNIFICANT_LINK_SHARE * waits &&
	       4 * broadcasts < waits;
}

bool find_misread_futexes(const struct summary *summary, futex_vec *misread)
{
	AUTO_VEC use_vec uses = { 0 };

	if (misread->len)
		return false;
	list_uses(summary, &uses);
	vec_sort(&uses, compare_uses);
	for (size_t first = 0, end = 0; first < uses.len; first = end) {
		while (end < uses.len && uses.at[end].futex == uses.at[first].futex)
			end++;
		if (is_misread(uses.at + first, uses.at + end))
			vec_push(misread, uses.at[first].futex);
	}
	return misread->len;
}
