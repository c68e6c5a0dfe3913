// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of dialects. */
#pragma once

#include "emit/dialect.h"

/* NULL if there is none of that name. */
const struct dialect *dialect_named(const char *name);

/* Gives the name and the writer to the capabilities that a build of rt-app was found to have. */
void dialect_complete_for_rtapp(struct dialect *dialect);

/* The one that every build plays. */
const struct dialect *poorest_rtapp_dialect(void);

/* The one that can express most. */
const struct dialect *richest_dialect(void);

/* The nearest parameters that the dialect has. */
struct sched_params dialect_sched(const struct dialect *dialect, const struct sched_params *traced);
