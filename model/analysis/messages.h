// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a trace's sampled transfers of bytes as messages: requests, replies, and streams. */
#pragma once

#include "core/format/trace_reader.h"

enum message_kind {
	MESSAGE_REQUEST, /* all that a client writes before it reads again */
	MESSAGE_REPLY,	 /* all that a server writes before it reads again */
	MESSAGE_STREAM,	 /* one write to a channel that has no answers */
};

/* One end of a message: its sending, or its receipt. */
struct message {
	int64_t time_ns;
	int64_t woken_ns; /* when its thread last woke, locks aside; traffic_scan sets it */
	uint32_t thread;
	uint32_t peer;	     /* at the other end; NONE if that is not traced */
	uint32_t connection; /* the same for a request and its reply */
	uint32_t bytes;
	float count;	/* 1, but a read from a stream may take any number */
	float capacity; /* of a stream, in messages; 0 if unknown */
	uint16_t sample;
	uint8_t kind; /* enum message_kind */
	bool is_send;
	bool is_shared; /* several threads read its channel */
};

struct messages {
	VEC(struct span) samples; /* in order */
	VEC(struct message) all;  /* by time */
	uint32_t connections;
	time_vec probe_ns; /* by thread: what sampling added to its CPU time */
};

const char *message_kind_name(enum message_kind kind);

/* Reads evenly spaced samples, up to a bound. */
void messages_read(struct messages *messages, struct trace *trace, struct span span);
void messages_deinit(struct messages *messages);
