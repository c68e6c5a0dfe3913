// SPDX-License-Identifier: GPL-2.0-or-later
/* The "global" section of an rt-app file. */
#pragma once

#include "core/json.h"
#include "emit/dialect.h"

/* A duration of -1 lets rt-app run until its tasks end. */
json_object *global_section(const struct dialect *dialect, const struct calibration *calibration,
			    int32_t duration_s);
