// SPDX-License-Identifier: GPL-2.0-or-later
/* Who passed how many messages to whom within the samples, and the CPU time between them. */
#pragma once

#include "model/analysis/messages.h"
#include "model/metrics/histogram.h"

/* The messages of one kind from one thread to another. Either may be NONE, for the outside. */
struct flow {
	uint32_t sender, receiver;
	enum message_kind kind;
	double messages;
	double shared;	 /* the part that went to channels with several readers */
	double capacity; /* of a stream, in messages; 0 if unknown */
};

typedef VEC(struct flow) flow_vec;

struct thread_traffic {
	double sent, received, activations;
	double run_ns;		   /* by its CPU clock, less what the sampling added */
	double probe_ns;	   /* which is this */
	struct histogram services; /* the work from one message sent to the next */
};

struct traffic {
	struct messages messages;
	flow_vec flows;			    /* sorted */
	VEC(struct thread_traffic) threads; /* by id; empty if there are no messages */
};

/* Joins a scan of the slices to the messages. */
struct traffic_scan {
	struct traffic *traffic;
	const struct machine *machine;
	struct span gap;	/* between two samples, where the last slice lay */
	uint32_t *next_message; /* by message: the same thread's next one, from 1 */
	struct thread_cursor *cursors;
};

/* The traffic is complete once all slices are added and the scan is ended. */
void traffic_scan_init(struct traffic_scan *scan, struct traffic *traffic, struct trace *trace,
		       struct span span);
void traffic_scan_add(struct traffic_scan *scan, const struct slice *slices, size_t count);
void traffic_scan_deinit(struct traffic_scan *scan);
void traffic_deinit(struct traffic *traffic);

/* Sorts them, and sums those that have the same ends and kind. */
void flows_merge(flow_vec *flows);

/* Whether its messages say more about the thread than its wake-ups do. */
bool thread_passes_messages(const struct traffic *traffic, uint32_t thread);

/* Whether the samples hold too little of the thread to tell. */
bool thread_was_missed(const struct traffic *traffic, uint32_t thread);
