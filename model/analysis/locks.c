// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/locks.h"

#include <math.h>

#include "model/analysis/tallies.h"

struct pass {
	const struct grouping *grouping;
	struct tally_sums sums;
	struct tally *by_thread, *by_group; /* all samples */
};

static void add_tally(void *context, const struct tally *recorded)
{
	struct pass *pass = context;
	struct tally tally = *recorded;
	uint32_t thread = tally.key.thread;

	if (tally.key.kind < TALLY_SAMPLE || thread == NONE ||
	    pass->grouping->group_of[thread] == NONE ||
	    !span_holds(pass->grouping->summary->span, tally.span.from_ns))
		return;
	if (tally.key.kind == TALLY_SAMPLE) {
		tally_add(&pass->by_thread[thread], &tally);
		tally_add(&pass->by_group[pass->grouping->group_of[thread]], &tally);
	}
	tally.key = (struct tally_key){ tally.key.kind, thread,
					.address = futex_object(tally.key.address) };
	if (tally.key.address)
		tally_sums_add(&pass->sums, &tally);
}

static struct cpu_shares shares_of(const struct pass *pass, uint32_t thread)
{
	uint32_t group = pass->grouping->group_of[thread];
	const struct tally *own = &pass->by_thread[thread];
	double all;

	own = own->samples >= FEW_SAMPLES || group == NONE ? own : &pass->by_group[group];
	all = fmax(own->samples, (double)own->spinning + own->yielding + own->in_futex);
	if (all < FEW_SAMPLES)
		return (struct cpu_shares){ 0 };
	return (struct cpu_shares){ own->spinning / all, own->yielding / all, own->in_futex / all };
}

static int compare_words(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	return COMPARE(a->key.address, b->key.address) ?: COMPARE(a->key.thread, b->key.thread);
}

/* What a group did while one word was watched. */
struct watched_group {
	double passes, writes, hold_ns, work_ns;
};

static struct lock_user *user_for(struct lock *lock, uint32_t thread)
{
	if (lock->users.len && vec_last(&lock->users)->thread == thread)
		return vec_last(&lock->users);
	return vec_push(&lock->users, { thread });
}

static int compare_users(const void *left, const void *right)
{
	return COMPARE(((const struct lock_user *)left)->thread,
		       ((const struct lock_user *)right)->thread);
}

/*
 * A watch slows the threads down, so it tells only how often they pass for so much work. Their
 * work in the whole span makes that a rate, also for those of a group that no watch saw.
 */
static void add_rates(struct lock *lock, const struct contention *contention,
		      const struct grouping *grouping, uint32_t group,
		      const struct watched_group *watched)
{
	double passes = lock->is_barrier ? watched->writes : watched->passes;
	size_t known = lock->users.len;

	if (!passes || watched->work_ns <= 0)
		return;
	lock->is_measured = true;
	vec_each(id, &grouping->groups.at[group].threads) {
		const struct cpu_shares *shares = &contention->shares[*id];
		struct lock_user key = { *id }, *user = known ? bsearch(&key, lock->users.at, known,
									sizeof(key), compare_users)
							      : NULL;

		user = user ?: vec_push(&lock->users, key);
		user->per_s =
			passes / watched->work_ns * (1 - shares->spinning - shares->in_futex) *
			summary_per_s(grouping->summary, grouping->summary->threads.at[*id].run_ns);
		user->hold_ns = lock->is_barrier ? 0 : watched->hold_ns / passes;
	}
	vec_sort(&lock->users, compare_users);
}

static struct lock measure_lock(const struct contention *contention, const struct pass *pass,
				const struct tally *first, const struct tally *end)
{
	const struct grouping *grouping = pass->grouping;
	AUTO_FREE struct watched_group *groups = NULL;
	struct lock lock = { first->key.address };
	double passes = 0, writes = 0;
	bool is_held;

	for (const struct tally *sum = first; sum < end; sum++) {
		uint32_t thread = sum->key.thread;
		struct watched_group *group;

		if (sum->key.kind == TALLY_BLOCK) {
			user_for(&lock, thread)->blocks = sum->count;
			user_for(&lock, thread)->blocked_ns = sum->time_ns;
		} else if (sum->key.kind == TALLY_SAMPLE) {
			user_for(&lock, thread)->spin_ns =
				grouping->summary->threads.at[thread].run_ns *
				fmin(ratio(sum->spinning, pass->by_thread[thread].samples), 1);
			lock.is_barrier = true;
		} else {
			groups = groups ?: NEW(struct watched_group, grouping->groups.len);
			group = &groups[grouping->group_of[thread]];
			passes += sum->passes;
			writes += sum->writes;
			group->passes += sum->passes;
			group->writes += sum->writes;
			group->hold_ns += sum->hold_ns;
			group->work_ns += sum->work_ns;
		}
	}
	is_held = passes * MOST_WRITES_IN_PASS > writes;
	lock.is_barrier &= writes && !is_held;
	for (uint32_t group = 0;
	     groups && (is_held || lock.is_barrier) && group < grouping->groups.len; group++)
		add_rates(&lock, contention, grouping, group, &groups[group]);
	vec_each(user, &lock.users) {
		lock.totals.per_s += user->per_s;
		lock.totals.hold_ns += user->per_s * user->hold_ns;
		lock.totals.spin_ns += user->spin_ns;
		lock.totals.blocked_ns += user->blocked_ns;
		lock.totals.blocks += user->blocks;
	}
	lock.totals.hold_ns = ratio(lock.totals.hold_ns, lock.totals.per_s);
	return lock;
}

static bool matters(const struct lock *lock, const struct summary *summary)
{
	return lock->totals.blocks >= FEW_WAKEUPS ||
	       lock->totals.spin_ns > NOTED_SHARE * summary->run_ns;
}

static int compare_waiting(const void *left, const void *right)
{
	const struct lock *a = left, *b = right;

	return COMPARE(b->totals.spin_ns + b->totals.blocked_ns,
		       a->totals.spin_ns + a->totals.blocked_ns)
		       ?: COMPARE(a->address, b->address);
}

/*
 * A thread that comes back from a preemption and hands a lock over had held it meanwhile. Spinners
 * leave no such mark, but only so much spinning fits into the holds of running threads.
 */
static void find_preempted_holders(struct lock *lock, const struct summary *summary)
{
	AUTO_FREE const struct slice **latest = NEW(const struct slice *, summary->threads.len);
	double preempted_ns = 0, blocks = 0;
	double held_ns =
		lock->totals.hold_ns * ratio(lock->totals.per_s, summary_per_s(summary, 1));

	vec_each(slice, &summary->kept_slices) {
		const struct slice *before = latest[slice->thread],
				   *holder = slice->waker == NONE ? NULL : latest[slice->waker];

		latest[slice->thread] = slice;
		if (slice->wait != WAIT_LOCK || futex_object(slice->object) != lock->address ||
		    !before)
			continue;
		blocks++;
		if (holder && holder->cause == CAUSE_RESUMED) {
			preempted_ns +=
				span_overlap((struct span){ before->end_ns, slice->ready_ns },
					     holder->ready_ns, holder->start_ns);
			latest[slice->waker] = NULL;
		}
	}
	lock->holder_preempted_ns = preempted_ns * ratio(lock->totals.blocks, blocks);
	if (lock->is_measured && !lock->is_barrier)
		lock->holder_preempted_ns +=
			fmax(lock->totals.spin_ns - held_ns * (summary->cpus - 1.0), 0);
}

void contention_init(struct contention *contention, struct trace *trace,
		     const struct grouping *grouping)
{
	const struct summary *summary = grouping->summary;
	AUTO_FREE struct tally *by_thread = NEW(struct tally, trace->threads.len);
	AUTO_FREE struct tally *by_group = NEW(struct tally, grouping->groups.len);
	CLEANUP(backtraces_deinit) struct backtraces unused = { 0 };
	struct pass pass = { grouping, .by_thread = by_thread, .by_group = by_group };
	AUTO_VEC tally_vec sums = { 0 };

	*contention = (struct contention){ .shares = NEW(struct cpu_shares, trace->threads.len),
					   .is_sampled = trace->machine.captured & CAPTURE_LOCKS };
	if (contention->is_sampled)
		trace_scan_details(trace, &unused, add_tally, &pass);
	for (uint32_t thread = 0; thread < trace->threads.len; thread++)
		contention->shares[thread] = shares_of(&pass, thread);
	sums = tally_sums_take(&pass.sums);
	vec_each(waits, &summary->lock_waits)
		vec_push(&sums, *waits);
	vec_sort(&sums, compare_words);
	for (size_t first = 0, end = 0; first < sums.len; first = end) {
		struct lock lock;

		while (end < sums.len && sums.at[end].key.address == sums.at[first].key.address)
			end++;
		lock = measure_lock(contention, &pass, sums.at + first, sums.at + end);
		if (matters(&lock, summary))
			vec_push(&contention->locks, lock);
		else
			vec_free(&lock.users);
	}
	vec_sort(&contention->locks, compare_waiting);
	for (; contention->locks.len > MOST_LOCKS; contention->locks.len--)
		vec_free(&vec_last(&contention->locks)->users);
	vec_each(lock, &contention->locks)
		find_preempted_holders(lock, summary);
}

void contention_deinit(struct contention *contention)
{
	vec_each(lock, &contention->locks)
		vec_free(&lock->users);
	vec_free(&contention->locks);
	free(contention->shares);
}

const char *lock_kind_name(const struct lock *lock)
{
	if (lock->is_barrier)
		return "barrier";
	return lock->totals.blocks < FEW_WAKEUPS ||
			       lock->totals.blocked_ns < NOTED_SHARE * lock->totals.spin_ns
		       ? "spinlock"
		       : "mutex";
}

index_vec lock_groups(const struct lock *lock, const struct grouping *grouping)
{
	AUTO_FREE bool *is_user = NEW(bool, grouping->groups.len);
	index_vec groups = { 0 };

	vec_each(user, &lock->users)
		is_user[grouping->group_of[user->thread]] = true;
	for (uint32_t group = 0; group < grouping->groups.len; group++) {
		if (is_user[group])
			vec_push(&groups, group);
	}
	return groups;
}

double thread_spin_ns(const struct contention *contention, const struct summary *summary,
		      uint32_t thread)
{
	return summary->threads.at[thread].run_ns *
	       (contention->shares[thread].spinning + contention->shares[thread].yielding);
}
