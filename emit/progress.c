// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/progress.h"

#include "model/params.h"

struct progress progress_start(const struct notifier *notifier)
{
	int64_t now_ns = monotonic_ns();

	return (struct progress){ notifier, now_ns, now_ns };
}

void progress_show_now(struct progress *progress, const char *stage)
{
	progress->shown_ns = monotonic_ns();
	notify(progress->notifier, NOTICE_PROGRESS, "%s (%.1f s)", stage,
	       ratio(progress->shown_ns - progress->start_ns, NS_PER_S));
}

void progress_show(struct progress *progress, const char *stage)
{
	if (monotonic_ns() - progress->shown_ns >= PROGRESS_PERIOD_NS)
		progress_show_now(progress, stage);
}

void progress_end(struct progress *progress)
{
	if (progress->shown_ns != progress->start_ns)
		notify(progress->notifier, NOTICE_PROGRESS, "%s", "");
}
