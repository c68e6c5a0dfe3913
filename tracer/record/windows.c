// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/windows.h"

void windows_deinit(struct windows *windows)
{
	vec_free(&windows->boundaries);
}

static int64_t join(const struct windows *windows, size_t passed, int64_t time_ns)
{
	const struct boundary *last;

	if (!passed)
		return 0;
	last = &windows->boundaries.at[passed - 1];
	return last->joined_ns + (passed % 2 ? time_ns - last->time_ns : 0);
}

/* One that shows a moment late must not change a time that has been converted already. */
static void take_new_boundaries(struct windows *windows)
{
	const volatile struct globals *globals = windows->globals;
	size_t count = __atomic_load_n(&globals->boundary_count, __ATOMIC_ACQUIRE);

	for (size_t i = windows->boundaries.len; i < count; i++) {
		int64_t time_ns =
			(int64_t)(globals->boundaries[i % BOUNDARY_SLOTS] - globals->origin_ns);

		time_ns = MAX(time_ns, windows->joined_until_ns);
		windows->joined_until_ns = time_ns;
		vec_push(&windows->boundaries,
			 (struct boundary){ time_ns, join(windows, i, time_ns) });
	}
}

void windows_add_boundary(struct windows *windows, int64_t time_ns)
{
	volatile struct globals *globals = windows->globals;

	globals->boundaries[globals->boundary_count % BOUNDARY_SLOTS] =
		globals->origin_ns + time_ns;
	globals->boundary_count++;
	take_new_boundaries(windows);
}

size_t windows_passed(struct windows *windows, int64_t time_ns)
{
	take_new_boundaries(windows);
	return vec_count_below(&windows->boundaries, time_ns, time_ns + 1);
}

int64_t windows_next_boundary(struct windows *windows, int64_t time_ns)
{
	size_t passed = windows_passed(windows, time_ns);

	return passed < windows->boundaries.len ? windows->boundaries.at[passed].time_ns
						: INT64_MAX;
}

int64_t windows_join(struct windows *windows, int64_t time_ns)
{
	size_t passed = windows_passed(windows, time_ns);

	windows->joined_until_ns = MAX(windows->joined_until_ns, time_ns);
	return join(windows, passed, time_ns);
}

double windows_join_span(struct windows *windows, struct span *span)
{
	struct span before = *span;

	span->from_ns = windows_join(windows, before.from_ns);
	span->to_ns = windows_join(windows, before.to_ns);
	if (!span_length(before))
		return windows_hold(windows, before.from_ns);
	return ratio(span_length(*span), span_length(before));
}

int64_t windows_start_up_ns(struct windows *windows, int64_t end_ns)
{
	int64_t first_ns;

	if (windows_passed(windows, end_ns) < 3)
		return 0;
	first_ns = windows->boundaries.at[1].time_ns;
	return (int64_t)(first_ns *
			 (1 - ratio(windows_join(windows, end_ns) - first_ns, end_ns - first_ns)));
}
