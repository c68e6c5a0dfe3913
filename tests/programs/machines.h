// SPDX-License-Identifier: GPL-2.0-or-later
/* Scenarios of `known` for what only some kernels and machines have. */
#pragma once

/* A thread of each policy, and one with utilisation clamps. Each works 1 ms in every 20. */
void policies(void);

/* A real-time reader preempts its writer, who under PREEMPT_RT still holds the eventfd's lock. */
void spinlock(void);

/* A token goes round a thread on each CPU, and one more thread visits the CPUs in turn. */
void relay(void);
