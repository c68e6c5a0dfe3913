// SPDX-License-Identifier: GPL-2.0-or-later
/* Changes to a finished script: what-ifs, and corrections for how it was seen to play. */
#pragma once

#include "model/program/program.h"

void task_scale_work(struct task *task, double factor);

/* Adds to the start of each activation; the amount may be negative. */
void task_add_work(struct task *task, int64_t ns);

/* Lengthens the waits that last a duration: sleeps and io. */
void task_scale_durations(struct task *task, double factor);

/* Lengthens sleeps and clock ticks; io takes as long as it did. */
void task_scale_waits(struct task *task, double factor);

/* Gives the task more threads, or fewer. Those that keep their own time each go on as one did. */
void task_resize(struct task *task, uint32_t instances);

/* Gives a task whose clock ticks are all alike, but for jitter, one period. */
void task_steady_clock(struct task *task);

/* Makes every task wake soon after end_ns, by splitting the waits that could reach far beyond it.
 */
void script_wake_at(struct script *script, int64_t end_ns);
