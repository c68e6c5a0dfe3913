// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/conditions.h"

/* One thread's part in a wake-up on a futex. */
struct futex_use {
	uint64_t futex;
	uint32_t thread;
	bool is_waiter;
	bool waker_slept; /* while this waiter was blocked */
};

struct last_activation {
	int64_t woken_ns, blocked_ns;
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

		if (slice->wait == WAIT_LOCK && slice->object && slice->waker != NONE &&
		    own->blocked_ns) {
			vec_push(uses, { slice->object, slice->thread, true,
					 threads[slice->waker].woken_ns > own->blocked_ns });
			vec_push(uses, { slice->object, slice->waker });
		}
		own->woken_ns = slice->cause == CAUSE_RESUMED ? own->woken_ns : slice->ready_ns;
		own->blocked_ns = slice->end_ns;
	}
}

bool find_conditions(const struct summary *summary, futex_vec *conditions)
{
	AUTO_VEC use_vec uses = { 0 };
	size_t waits = 0, slept = 0, handed_on = 0;

	if (conditions->len)
		return false;
	list_uses(summary, &uses);
	vec_sort(&uses, compare_uses);
	vec_each(use, &uses) {
		waits += use->is_waiter;
		slept += use->waker_slept;
		handed_on += use->is_waiter && use > uses.at && use[-1].futex == use->futex &&
			     use[-1].thread == use->thread && !use[-1].is_waiter;
		if (use < vec_last(&uses) && use[1].futex == use->futex)
			continue;
		if (waits >= FEW_WAKEUPS && !handed_on && 2 * slept > waits)
			vec_push(conditions, use->futex);
		waits = slept = handed_on = 0;
	}
	return conditions->len;
}
