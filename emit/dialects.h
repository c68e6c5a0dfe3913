// SPDX-License-Identifier: GPL-2.0-or-later
/* The dialects that wlsynth can write. */
#pragma once

#include "emit/dialect.h"

/* NULL if there is none of that name. */
const struct dialect *dialect_named(const char *name);

/* The one for an rt-app that takes SCHED_BATCH, or for one that does not. */
const struct dialect *dialect_for_rtapp(bool takes_batch);

/* The one that can express most. */
const struct dialect *richest_dialect(void);
