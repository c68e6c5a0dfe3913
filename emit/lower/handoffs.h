// SPDX-License-Identifier: GPL-2.0-or-later
/* Ways to replay a hand-off other than as the model gave it. */
#pragma once

#include "model/program/program.h"

/* Makes each hand-over of a lock a message, in the traced order, and drops the mutexes. */
void order_locks(struct component *component);

/* Makes threads be born by the clock, not woken by their parents. */
void time_births(struct component *component);

/* Leaves their work in the bursts that had it. Only a queue could keep them. */
void drop_inferred_handoffs(struct component *component);

/* Makes the marked tasks sleep for as long as they waited, and drops the messages to them. */
void replace_receives_with_sleeps(struct component *component, const bool *by_task);

/* Gives each hand-off a barrier of its own. The component must have no pool. */
void use_barriers(struct component *component);
