// SPDX-License-Identifier: GPL-2.0-or-later
/* Scenarios of `known` whose waits do not look like what they are. */
#pragma once

/* A SCHED_DEADLINE thread that ends a job with sched_yield() every 10 ms. */
void deadline_jobs(void);

/* Threads that wait in io_uring, one for a timer and one for a socket, every 10 ms. */
void uring_waits(void);
