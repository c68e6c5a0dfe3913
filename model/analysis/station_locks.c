// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/station_locks.h"

#include <math.h>

#include "model/analysis/graph.h"

static double spin_limit_ns(const struct lock *lock)
{
	if (lock->totals.blocks < FEW_WAKEUPS)
		return lock->is_barrier ? BARRIER_SPIN_NS : LONGEST_SPIN_NS;
	return fmin(lock->totals.spin_ns / lock->totals.blocks, BARRIER_SPIN_NS);
}

static void add_lock(struct network *network, const struct lock *lock)
{
	vec_each(user, &lock->users) {
		struct station *station = &network->stations.at[network->station_of[user->thread]];
		struct lock_use *use = station->locks.len ? vec_last(&station->locks) : NULL;

		if (!user->per_s && !lock->is_barrier)
			continue;
		if (!use || use->lock != network->locks.len)
			use = vec_push(&station->locks, { network->locks.len });
		use->per_s += lock->is_barrier ? lock->totals.per_s : user->per_s;
		use->hold_ns = user->hold_ns;
		use->spin_ns += user->spin_ns;
	}
	vec_push(&network->locks,
		 { lock->is_barrier ? LOCK_BARRIER : LOCK_MUTEX, spin_limit_ns(lock) });
}

void find_measured_locks(struct network *network)
{
	const struct lock *first = network->contention->locks.at;

	vec_each(lock, &network->contention->locks) {
		double waiting_ns = lock->totals.spin_ns + lock->totals.blocked_ns;

		/* It would take the place of a lock that matters more, and that no watch has
		 * seen. */
		if (!first->is_measured && 2 * waiting_ns < first->totals.blocked_ns)
			break;
		/* A queue's lock is hardly waited for, but its passes count the items. */
		if (lock->is_measured && !lock->is_barrier &&
		    (!network->locks.len ||
		     waiting_ns > NOTED_SHARE * network->grouping->summary->run_ns))
			add_lock(network, lock);
	}
}

double guarded_items_per_s(const struct station *from, const struct station *to)
{
	double most = 0;

	vec_each(sender, &from->locks) {
		vec_each(receiver, &to->locks) {
			if (sender->lock == receiver->lock)
				most = fmax(most, fmin(sender->per_s, receiver->per_s));
		}
	}
	return most;
}

double station_passes_per_s(const struct station *station)
{
	double sum = 0;

	vec_each(use, &station->locks)
		sum += use->per_s;
	return sum;
}

/* A team that blocks shows its rounds as wake-ups, and is a network like any other. */
static bool only_spins(const struct network *network, const struct lock *lock)
{
	vec_each(user, &lock->users) {
		const struct station *station =
			&network->stations.at[network->station_of[user->thread]];

		if (station->trigger != TRIGGER_SELF || station->routes.len ||
		    station->requests_per_s || station->locks.len ||
		    thread_runnable_ns(&station->totals) <
			    SATURATED_SHARE * thread_life_ns(&station->totals))
			return false;
	}
	return lock->users.len > 1;
}

/* Hand-overs show only who passed a lock to whom, so those threads share one. */
static void add_unmeasured_locks(struct network *network, const contact_vec *contacts)
{
	struct station *stations = network->stations.at;
	CLEANUP(sets_deinit) struct disjoint_sets sets = sets_new(network->stations.len);
	AUTO_FREE bool *contends = NEW(bool, network->stations.len);

	vec_each(contact, contacts) {
		const struct station *from = &stations[contact->from], *to = &stations[contact->to];

		if (contact->lock_handovers <
			    fmax(FEW_WAKEUPS, SIGNIFICANT_LINK_SHARE * to->totals.activations) ||
		    from->trigger == TRIGGER_NONE || from->locks.len || to->locks.len)
			continue;
		contends[contact->from] = contends[contact->to] = true;
		sets_join(&sets, contact->from, contact->to);
	}
	for (uint32_t i = 0; i < network->stations.len; i++) {
		uint32_t first = sets_find(&sets, i);

		if (contends[i] && first == i)
			vec_push(&network->locks, { LOCK_MUTEX });
		if (contends[i])
			vec_push(&stations[i].locks,
				 { first == i ? network->locks.len - 1
					      : stations[first].locks.at[0].lock });
	}
}

void find_other_locks(struct network *network, const contact_vec *contacts)
{
	vec_each(lock, &network->contention->locks) {
		if (!lock->is_barrier || !lock->is_measured || !only_spins(network, lock))
			continue;
		add_lock(network, lock);
		vec_each(user, &lock->users) {
			struct station *station =
				&network->stations.at[network->station_of[user->thread]];

			station->visits_per_s = station->locks.at[0].per_s;
		}
	}
	add_unmeasured_locks(network, contacts);
}

bool has_guarded_items(const struct station *station)
{
	vec_each(route, &station->routes) {
		if (route->is_guarded)
			return true;
	}
	return station->has_guarded_queue;
}

bool stations_share_lock(const struct station *a, const struct station *b)
{
	return guarded_items_per_s(a, b) > 0;
}
