// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds how little of the trace a program needs to predict as well as a long one. */
#pragma once

#include "emit/lower/lower.h"
#include "model/sample/sampled_trace.h"

/* Builds a program with these shares of activations, by component, and lowers it. */
struct error *build_and_lower(struct lowered *lowered, const struct sampled_trace *sampled,
			      const size_t *shares, struct lowering lowering,
			      const struct lowered *earlier);

/* Reduces the shares that `longest` was built with. The what-ifs have no say in it. */
struct error *shorten_shares(size_t *shares, const struct sampled_trace *sampled,
			     struct lowering lowering, const struct lowered *longest);
