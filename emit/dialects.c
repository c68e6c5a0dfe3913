// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/dialects.h"

#include "emit/rtapp/writer.h"

/* Poorest first. */
static const struct dialect dialects[] = {
	{
		.name = "1.0",
		.opens_logs = true,
		.write = write_rtapp,
	},
	{
		.name = "upstream",
		.has_queues = true,
		.has_batch_and_idle = true,
		.has_clamps = true,
		.numbers_threads = true,
		.hangs_on_shared_signal = true,
		.write = write_rtapp,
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

const struct dialect *dialect_for_rtapp(bool takes_batch)
{
	const struct dialect *dialect = dialects;

	while (dialect->has_batch_and_idle != takes_batch)
		dialect++;
	return dialect;
}

const struct dialect *richest_dialect(void)
{
	return &dialects[ARRAY_SIZE(dialects) - 1];
}
