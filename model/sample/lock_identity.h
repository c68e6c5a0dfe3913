// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An address does not name a lock: forked workers have private mutexes at one address, and a lock
 * in the kernel has none in the trace. Those that share a lock hand it to each other, though.
 */
#pragma once

#include "model/sample/excerpt.h"

/* Makes `object` differ between lock waits whose processes, or threads, never meet at it. */
void tell_locks_apart(struct excerpt *excerpt, const struct trace *trace);
