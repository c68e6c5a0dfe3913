// SPDX-License-Identifier: GPL-2.0-or-later
/* The model's last stage: from a sampled trace to a program. */
#pragma once

#include "model/program/program.h"
#include "model/sample/sampled_trace.h"

/*
 * Each component holds about its share of activations: see share_out_activations(). One sampled
 * trace always gives the same components, in the same order.
 */
void program_build(struct program *program, const struct sampled_trace *sampled,
		   const size_t *shares);
