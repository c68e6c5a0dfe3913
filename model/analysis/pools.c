// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/pools.h"

struct waiter {
	uint64_t futex;
	uint32_t class, tgid, thread;
};

struct pool {
	uint32_t threads;
	double run_ns, bursts, inner_wakeups;
};

static int compare_waiters(const void *left, const void *right)
{
	const struct waiter *a = left, *b = right;

	return COMPARE(a->class, b->class) ?: COMPARE(a->tgid, b->tgid) ?: COMPARE(a->futex, b->futex);
}

struct pool_mean *find_pools(const struct summary *summary, const uint32_t *class_of)
{
	struct pool_mean *means = NEW(struct pool_mean, summary->threads.len);
	AUTO_FREE uint32_t *number_of = NEW(uint32_t, summary->threads.len); /* from 1 */
	AUTO_VEC VEC(struct waiter) waiters = { 0 };
	AUTO_FREE struct pool *pools = NULL;
	uint32_t count = 0;

	vec_each(thread, &summary->trace->threads) {
		uint64_t futex = summary->threads.at[thread->id].usual_futex;

		if (futex && class_of[thread->id] != NONE)
			vec_push(&waiters,
				 { futex, class_of[thread->id], thread->tgid, thread->id });
	}
	vec_sort(&waiters, compare_waiters);
	pools = NEW(struct pool, waiters.len + 1);
	vec_each(waiter, &waiters) {
		const struct thread_summary *thread = &summary->threads.at[waiter->thread];

		count += waiter == waiters.at || compare_waiters(waiter - 1, waiter) != 0;
		number_of[waiter->thread] = count;
		pools[count].threads++;
		pools[count].run_ns += thread->run_ns;
		pools[count].bursts += thread_bursts(thread);
	}
	vec_each(edge, &summary->edges) {
		if (number_of[edge->waker] == number_of[edge->wakee])
			pools[number_of[edge->wakee]].inner_wakeups +=
				edge->count - edge->lock_count;
	}
	vec_each(waiter, &waiters) {
		const struct pool *pool = &pools[number_of[waiter->thread]];

		if (pool->threads > 1)
			means[waiter->thread] = (struct pool_mean){
				pool->run_ns / pool->threads, pool->bursts / pool->threads,
				pool->inner_wakeups < SIGNIFICANT_LINK_SHARE * pool->bursts
			};
	}
	return means;
}
