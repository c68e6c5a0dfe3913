// SPDX-License-Identifier: GPL-2.0-or-later
/* What to count in a file that marks no unit of work. */
#pragma once

#include "replay/app.h"

/* Makes each timer an arrival, or else each burst of work a unit. Returns the unit's name. */
const char *assume_marks(struct app *app, bool emitted);
