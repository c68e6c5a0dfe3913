// SPDX-License-Identifier: GPL-2.0-or-later
/* Fits timed waits to a player that makes one system call for each, and cannot be interrupted. */
#pragma once

#include "emit/dialect.h"

/* Makes each of the task's timers a sleep of the traced length. */
void task_drop_clock(struct task *task);

/* Makes a sleep of each timer that is too near to block. */
void task_force_short_gaps(struct task *task);

/* Adds each pause of a client that is shorter than the timer slack to the next. */
void task_join_short_sleeps(struct task *task);

/* Joins phases that do not repeat, and the timed waits that then meet. Drops empty phases. */
void task_join_phases(struct task *task, bool plays_once);

/* Gives a task whose periods are all alike, but for jitter, one period. */
void task_steady_clock(struct task *task);

/* rt-app waits out any sleep at its end, so this splits the waits that could reach far beyond it.
 */
void end_promptly(struct component *components, size_t count, const struct file_settings *settings);
