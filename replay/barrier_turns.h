// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * To time the events of a repeated phase, its turns are written out. rt-app sizes a barrier by how
 * often the file names it, so each turn then needs barriers of its own, in all tasks alike.
 */
#pragma once

#include "replay/app.h"

/* The share of their turns that such phases keep when written out, or 0 if they stay loops. */
double barrier_turns_share(const struct app *app);

/* How many turns a phase of the task has under that share. */
int64_t barrier_turns(const struct app_task *task, const struct app_phase *phase, double share);
