// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/dialects.h"

#include "emit/c/writer.h"
#include "emit/rtapp/lisa.h"
#include "emit/rtapp/scxsim.h"
#include "emit/rtapp/writer.h"

enum {
	OLDEST_RTAPP,
	NEWEST_RTAPP
};

static const struct dialect dialects[] = {
	[OLDEST_RTAPP] = {
		.name = "1.0",
		.opens_logs = true,
		.write = write_rtapp,
	},
	[NEWEST_RTAPP] = {
		.name = "upstream",
		.has_queues = true,
		.has_batch_and_idle = true,
		.has_clamps = true,
		.numbers_threads = true,
		.lacks_shared_signals = true,
		.write = write_rtapp,
	},
	{
		.name = "c",
		.plays_elsewhere = true,
		.has_queues = true,
		.has_mechanisms = true,
		.has_batch_and_idle = true,
		.has_clamps = true,
		.write = write_c,
	},
	{
		.name = "lisa",
		.drops = "queues, pools that share one wake-up, SCHED_BATCH and SCHED_IDLE",
		.plays_elsewhere = true,
		.has_clamps = true,
		.numbers_threads = true,
		.lacks_shared_signals = true,
		.write = write_lisa,
	},
	{
		.name = "scxsim",
		.drops = "queues, pools that share one wake-up, contention for locks, policies, slices, start delays, and clocks that do not slip",
		.plays_elsewhere = true,
		.lacks_shared_signals = true,
		.is_simulator = true,
		.write = write_scxsim,
	},
};

const struct dialect *dialect_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++) {
		if (strcmp(dialects[i].name, name) == 0)
			return &dialects[i];
	}
	return NULL;
}

static bool can_do_the_same(const struct dialect *a, const struct dialect *b)
{
	return a->has_queues == b->has_queues && a->has_batch_and_idle == b->has_batch_and_idle &&
	       a->has_clamps == b->has_clamps && a->numbers_threads == b->numbers_threads &&
	       a->opens_logs == b->opens_logs && a->lacks_shared_signals == b->lacks_shared_signals;
}

void dialect_complete_for_rtapp(struct dialect *dialect)
{
	dialect->name = "intermediate";
	dialect->write = write_rtapp;
	for (size_t i = OLDEST_RTAPP; i <= NEWEST_RTAPP; i++) {
		if (can_do_the_same(dialect, &dialects[i]))
			*dialect = dialects[i];
	}
}

const struct dialect *poorest_rtapp_dialect(void)
{
	return &dialects[OLDEST_RTAPP];
}

const struct dialect *richest_dialect(void)
{
	return &dialects[NEWEST_RTAPP];
}
