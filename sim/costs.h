// SPDX-License-Identifier: GPL-2.0-or-later
/* What the kernel adds to a program's steps, whoever plays them. */
#pragma once

#include "model/program/program.h"

/* The CPU time of blocking and coming back, after a wait this long. */
int64_t block_cost_ns(const struct host *host, int64_t waited_ns);

/* The CPU time of waking another thread. */
int64_t wake_cost_ns(const struct host *host);

/* Of all those blocks and wake-ups together. */
double switches_cost_ns(const struct host *host, const struct switches *switches);

/* A timer fires this late for all but real-time threads. */
int64_t timer_slack_ns(const struct sched_params *sched);
