// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds which way work flows between groups. */
#pragma once

#include "model/analysis/groups.h"

/* Sets each link's kind and each group's role. */
struct error *assign_roles(struct grouping *grouping);
