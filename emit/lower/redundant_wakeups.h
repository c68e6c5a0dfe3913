// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A trace shows only the posts that found a thread waiting. Where posts can be lost, a replay needs
 * the others too: spare ones, which do nothing unless the thread has gone back to waiting.
 */
#pragma once

#include "model/program/program.h"

/* Multiplies the posts to each task by gains[task]. Spares are spread evenly over the senders'
 * work. */
void script_add_spares(struct script *script, const double *gains);

/* Where a task posts to all of a lossy pool's threads in a row, makes that one post for all. */
void script_merge_broadcasts(struct script *script);
