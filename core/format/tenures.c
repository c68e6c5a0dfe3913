// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/tenures.h"

void apply_longest_tenures(const tenure_vec *tenures, struct span span, struct thread *threads,
			   size_t count)
{
	AUTO_FREE int64_t *longest_ns = tenures->len ? NEW(int64_t, count) : NULL;

	vec_each(tenure, tenures) {
		int64_t held_ns = span_overlap(span, tenure->span.from_ns, tenure->span.to_ns);

		if (held_ns >= longest_ns[tenure->thread]) {
			longest_ns[tenure->thread] = held_ns;
			threads[tenure->thread].sched = tenure->sched;
		}
	}
}
