// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives each thread of a message loop a queue of its own, as its connections or pipes are. */
#pragma once

#include "model/program/program.h"

/* Pools with too many threads for the budget of messages keep their shared queues. */
void split_inboxes(struct component *component);
