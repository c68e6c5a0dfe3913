// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/what_ifs.h"

#include <math.h>

#include "model/program/user_queue.h"

static uint32_t scaled(double count, double factor)
{
	return (uint32_t)CLAMP(round(count * factor), 1, TRACE_MAX_THREADS);
}

bool station_shares_work(const struct station *station)
{
	return station->trigger == TRIGGER_MESSAGE || station->requests_per_s ||
	       (station->trigger == TRIGGER_CLOCK &&
		2 * station->totals.by_cause[CAUSE_TIMER] < thread_bursts(&station->totals));
}

static void estimate_tokens(struct sizes *sizes, const struct network *network,
			    const demand_vec *demands)
{
	vec_each(credit, &network->credits)
		vec_push(&sizes->tokens, credit->tokens);
	vec_each(station, &network->stations) {
		if (station->credit == NONE || sizes->tokens.at[station->credit])
			continue;
		sizes->tokens.at[station->credit] =
			station->size + network->stations.at[station->feeder].size +
			lround(estimate_queue_bound(network, demands,
						    station - network->stations.at));
	}
}

static bool serves_clients(const struct network *network, const struct station *station)
{
	return station->is_closed && network->stations.at[station->source].requests_per_s;
}

static void scale_tokens(struct sizes *sizes, const struct network *network, double factor,
			 bool only_clients)
{
	AUTO_FREE bool *is_scaled = NEW(bool, sizes->tokens.len);

	vec_each(station, &network->stations) {
		uint32_t credit = station->credit;

		if (credit == NONE || is_scaled[credit] ||
		    (only_clients && !serves_clients(network, station)))
			continue;
		is_scaled[credit] = true;
		sizes->tokens.at[credit] =
			MIN(scaled(sizes->tokens.at[credit], factor), MOST_TOKENS);
	}
}

static struct error *set_clients(struct sizes *sizes, const struct workload *workload,
				 uint32_t clients)
{
	const struct network *network = &workload->network;
	double factor = ratio(clients, sizes->clients);

	if (workload->unit.loop != LOOP_CLOSED || workload->unit.kind != UNIT_REQUESTS)
		return error_coded(ERROR_NO_CLIENTS,
				   "%s has no clients to count: its unit is %s in %s loop",
				   workload->trace.name, workload->unit.name,
				   workload->unit.loop == LOOP_OPEN ? "an open" : "a closed");
	vec_each(size, &sizes->stations) {
		size->clients *= factor;
		if (size->is_per_client)
			size->threads = scaled(size->threads, factor);
	}
	scale_tokens(sizes, network, factor, true);
	sizes->clients = clients;
	return NULL;
}

static void set_cpus(struct sizes *sizes, const struct network *network, uint32_t cpus)
{
	double factor = ratio(cpus, sizes->cpus);

	for (size_t i = 0; i < sizes->stations.len; i++) {
		const struct station *station = &network->stations.at[i];
		struct station_size *size = &sizes->stations.at[i];
		double threads = size->threads * factor;

		if (station->trigger == TRIGGER_NONE)
			continue;
		size->threads = scaled(size->threads, factor);
		size->rate_factor *= factor;
		size->clients *= factor;
		/* Less than a thread that never waits is one that is held back. */
		if (station->trigger == TRIGGER_SELF && threads < SATURATED_SHARE)
			size->most_per_s = station->visits_per_s * factor;
	}
	scale_tokens(sizes, network, factor, false);
	sizes->clients = sizes->clients ? scaled(sizes->clients, factor) : 0;
	sizes->cpus = cpus;
}

static void set_threads(struct sizes *sizes, const struct network *network, uint32_t group,
			uint32_t threads)
{
	double left = 0;

	for (size_t i = 0; i < sizes->stations.len; i++)
		left += network->stations.at[i].group == group ? sizes->stations.at[i].threads : 0;
	for (size_t i = 0; i < sizes->stations.len; i++) {
		const struct station *station = &network->stations.at[i];
		struct station_size *size = &sizes->stations.at[i];
		uint32_t before = size->threads;

		if (station->group != group)
			continue;
		size->threads = scaled(before, threads / left);
		size->is_per_client = false;
		threads -= MIN(threads, size->threads);
		left -= before;
		if (!station_shares_work(station))
			size->rate_factor *= ratio(size->threads, before);
		/* A queue in user space is made to keep its pool busy; connections stay as many. */
		if (station->credit != NONE && !serves_clients(network, station) &&
		    size->threads > before)
			sizes->tokens.at[station->credit] =
				MIN(sizes->tokens.at[station->credit] + size->threads - before,
				    MOST_TOKENS);
	}
}

struct error *sizes_init(struct sizes *sizes, const struct workload *workload,
			 const demand_vec *demands, const struct what_ifs *what_ifs)
{
	const struct network *network = &workload->network;
	const struct requests *requests = &network->requests;

	*sizes = (struct sizes){ .clients = workload->unit.clients,
				 .cpus = MAX(workload->summary.cpus, 1) };
	vec_each(station, &network->stations)
		vec_push(&sizes->stations,
			 { .threads = station->size,
			   .rate_factor = what_ifs->rate,
			   .clients = station_is_entry(network, station)
					      ? requests->clients * station->requests_per_s /
							requests->per_s
					      : 0,
			   .is_per_client =
				   serves_clients(network, station) && station->size > 1 &&
				   (station->size == requests->clients ||
				    network->grouping->groups.at[station->group].transient) });
	estimate_tokens(sizes, network, demands);
	if (what_ifs->cpus)
		set_cpus(sizes, network, what_ifs->cpus);
	if (what_ifs->clients)
		TRY(set_clients(sizes, workload, what_ifs->clients));
	vec_each(count, &what_ifs->threads) {
		uint32_t group;

		TRY(find_group(&workload->grouping, count->group, &group));
		set_threads(sizes, network, group, count->threads);
	}
	return NULL;
}

void sizes_deinit(struct sizes *sizes)
{
	vec_free(&sizes->stations);
	vec_free(&sizes->tokens);
}
