// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes queues out of mutexes, for a player that has no others. Each lane is a ring of them. Its
 * sender holds the next one, and sends by unlocking it; the receiver waits by locking it.
 *
 * rt-app 1.0 hangs at its end if a mutex is held from one phase to the next. So a pass is one
 * phase, and begins at a barrier, before which each sender takes its first mutex.
 */
#pragma once

#include "model/program/program.h"

void use_mutex_rings(struct component *component);
