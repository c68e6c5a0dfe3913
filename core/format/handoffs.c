// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/handoffs.h"

void handoff_sample_deinit(struct handoff_sample *sample)
{
	vec_free(&sample->channels);
	vec_free(&sample->transfers);
}

void handoff_sample_drop_unpaired_reverses(struct handoff_sample *sample)
{
	struct channel *channels = sample->channels.at;

	for (uint32_t id = 0; id < sample->channels.len; id++) {
		uint32_t reverse = channels[id].reverse;

		if (reverse >= sample->channels.len || reverse == id ||
		    channels[reverse].reverse != id)
			channels[id].reverse = NONE;
	}
}
