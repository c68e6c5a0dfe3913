// SPDX-License-Identifier: GPL-2.0-or-later
/* Latency against load, for a result that has several loads. */
#pragma once

#include <stdio.h>

#include "replay/result.h"

bool sweep_is_present(const struct result *result);

/* Both use a logarithmic scale of latency, which grows without bound near saturation. */
void sweep_text(FILE *out, const struct result *result);
void sweep_svg(FILE *out, const struct result *result);
