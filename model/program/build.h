// SPDX-License-Identifier: GPL-2.0-or-later
/* The model's last stage: from a sampled trace to a program. */
#pragma once

#include "model/program/program.h"
#include "model/sample/sampled_trace.h"

/*
 * The program's steps hold about `activations`, or fewer if the trace has no use for more. One
 * sampled trace always gives the same components, in the same order.
 */
void program_build(struct program *program, const struct sampled_trace *sampled,
		   size_t activations);
