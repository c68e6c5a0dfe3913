// SPDX-License-Identifier: GPL-2.0-or-later
/* Who delayed whom, as text. */
#pragma once

#include <stdio.h>

#include "model/stalls/stalls.h"

/* What each group waited behind. */
void print_waiting(FILE *out, const struct stalls *stalls, const struct workload *workload);

/* The longest delays and the slowest requests, each with the two options that cut it out. */
void print_worst(FILE *out, const struct stalls *stalls, const struct workload *workload,
		 const char *const span_options[2]);
