// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The value that a thread waits on usually tells a lock from a condition. How a futex is used shows
 * the exceptions: a state word that is a condition, and an interpreter's lock that is built of one.
 */
#pragma once

#include "model/analysis/summary.h"

/* Fills a sorted list, unless that was done before. Returns whether it found any. */
bool find_misread_futexes(const struct summary *summary, futex_vec *misread);
