// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finishes the walks that the kernel could not, and installs the rules that it lacked. This has a
 * thread of its own, woken by each sample: a process's files must be opened while it lives.
 */
#pragma once

#include "tracer/capture/context.h"
#include "tracer/capture/stacks/catalog.h"

struct backtracer;

/* It adds to `binaries` until it is freed, which is due even after a failure. */
struct error *backtracer_new(const struct capture_context *context, binary_vec *binaries,
			     struct catalog *catalog, struct backtracer **backtracer);
void backtracer_free(struct backtracer *backtracer);
