// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The rewrite for a player that has no semaphores. A signal is lost unless a thread is waiting,
 * which will do for a pool in an open loop. Everywhere else each sender is paired with receivers
 * of its own, and meets one at a barrier for each message.
 */
#pragma once

#include "emit/dialect.h"

void replace_queues(struct program *program, const struct dialect *dialect);
