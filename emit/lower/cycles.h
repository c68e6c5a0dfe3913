// SPDX-License-Identifier: GPL-2.0-or-later
/* A signal that finds no waiter is lost, and in a cycle one such loss stops every task for good. */
#pragma once

#include "core/error.h"
#include "model/program/program.h"

/* Marks the tasks that have to keep their own time, so that the others' signals keep coming. */
struct error *choose_self_timed_tasks(const struct component *component, bool *self_timed);
