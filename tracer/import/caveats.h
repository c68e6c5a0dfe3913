// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells the user what an imported trace lacks, and how it was read where there was a doubt. */
#pragma once

#include "tracer/import/event_log.h"

void notify_import_caveats(const struct event_log *log, const struct notifier *notifier);
