// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/lock_identity.h"

#include <stdlib.h>

/* A process that uses a futex, or a thread that uses locks in the kernel. */
struct lock_user {
	uint64_t object;
	uint32_t user;
	uint32_t parent; /* in its set of users who meet; the first is its own */
};

typedef VEC(struct lock_user) lock_user_vec;

static int compare_users(const void *left, const void *right)
{
	const struct lock_user *a = left, *b = right;

	return COMPARE(a->object, b->object) ?: COMPARE(a->user, b->user);
}

static struct lock_user user_of(const struct trace *trace, uint64_t object, uint32_t thread)
{
	return (struct lock_user){ object, object ? trace->threads.at[thread].tgid : thread, 0 };
}

static struct lock_user *find_set(const lock_user_vec *users, struct lock_user key)
{
	struct lock_user *user = bsearch(&key, users->at, users->len, sizeof(key), compare_users);

	while (user != &users->at[user->parent]) {
		user->parent = users->at[user->parent].parent;
		user = &users->at[user->parent];
	}
	return user;
}

/* Both ends of each hand-over, one after the other. */
static void list_handovers(lock_user_vec *ends, const struct excerpt *excerpt,
			   const struct trace *trace)
{
	vec_each(thread, &excerpt->threads) {
		vec_each(burst, &thread->bursts) {
			vec_each(post, &burst->posts) {
				if (!post->unlocks)
					continue;
				vec_push(ends, user_of(trace, post->object, thread->id));
				vec_push(ends, user_of(trace, post->object, post->wakee));
			}
		}
	}
}

static void join_users(lock_user_vec *users, const lock_user_vec *ends)
{
	size_t kept = 0;

	*users = *ends;
	vec_unshare(users);
	vec_sort(users, compare_users);
	vec_each(user, users) {
		if (kept && compare_users(user, &users->at[kept - 1]) == 0)
			continue;
		user->parent = kept;
		users->at[kept++] = *user;
	}
	users->len = kept;
	for (size_t i = 0; i < ends->len; i += 2) {
		struct lock_user *a = find_set(users, ends->at[i]),
				 *b = find_set(users, ends->at[i + 1]);

		a->parent = b->parent = MIN(a->parent, b->parent);
	}
}

/* The first user goes in the top bits, which no address in user space has. */
static void rename_lock(uint64_t *object, uint32_t thread, const lock_user_vec *users,
			const struct trace *trace)
{
	*object ^= (uint64_t)find_set(users, user_of(trace, *object, thread))->user << 48;
}

void tell_locks_apart(struct excerpt *excerpt, const struct trace *trace)
{
	AUTO_VEC lock_user_vec ends = { 0 }, users = { 0 };

	list_handovers(&ends, excerpt, trace);
	if (!ends.len)
		return;
	join_users(&users, &ends);
	vec_each(thread, &excerpt->threads) {
		vec_each(burst, &thread->bursts) {
			if (burst->trigger == TRIGGER_LOCK)
				rename_lock(&burst->object, thread->id, &users, trace);
			vec_each(post, &burst->posts) {
				if (post->unlocks)
					rename_lock(&post->object, thread->id, &users, trace);
			}
		}
	}
}
