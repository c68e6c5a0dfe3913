// SPDX-License-Identifier: GPL-2.0-or-later
/* Samples the messages that threads send and receive. No failure here ends the recording. */
#pragma once

#include "tracer/capture/context.h"

struct handoffs;

/* NULL, after a warning, if the kernel does not allow it. */
struct handoffs *handoffs_open(const struct capture_context *context);
void handoffs_close(struct handoffs *handoffs);

void handoffs_start(struct handoffs *handoffs);

/* Passes the samples that have ended to the context's sink. */
void handoffs_drain(struct handoffs *handoffs);
void handoffs_finish(struct handoffs *handoffs);
