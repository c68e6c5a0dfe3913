// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows an open loop's units from thread to thread, to learn their latency. */
#pragma once

#include "core/format/trace.h"
#include "model/metrics/histogram.h"

/* A unit is a number from 1; 0 is none. Its span ends when a thread last worked on it. */
typedef VEC(struct span) unit_vec;

/* The units beside a channel's messages. */
struct unit_queue {
	index_vec units;
	size_t taken;
};

uint32_t unit_arrive(unit_vec *units, int64_t time_ns);
void unit_reach(unit_vec *units, uint32_t unit, int64_t time_ns);
uint32_t unit_take(struct unit_queue *queue);
void units_add_latencies(const unit_vec *units, struct histogram *latencies);
