// SPDX-License-Identifier: GPL-2.0-or-later
/* Made-up traces for tests, on a machine with a CPU for every thread. Times are microseconds. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "core/format/slice_codec.h"
#include "model/analysis/workload.h"

#define WORKLOAD(name) CLEANUP(workload_deinit) struct workload name
#define SECONDS(seconds) ((seconds)*1e6)
#define US(us) ((int64_t)((us)*NS_PER_US))

#define assert_ok(call)                                                                            \
	do {                                                                                       \
		struct error *error_ = (call);                                                     \
		assert_string_equal(error_ ? error_->message : "", "");                            \
	} while (0)

#define assert_near(value, expected, share)                                                        \
	assert_float_equal(value, expected, ((expected) * (share)))

struct sketch {
	VEC(struct thread) threads;
	slice_vec slices;
	struct loss loss;
	char *kernel;	   /* or NULL */
	uint32_t captured; /* enum capture */
	VEC(struct location) locations;
	VEC(struct stack) stacks;
	tally_vec tallies;
	VEC(struct cpu_interval) intervals;
	struct handoff_sample sample; /* it spans the whole trace */
	unsigned seed;
};

uint32_t sketch_thread(struct sketch *sketch, const char *name);

/* These add an activation, and return its slice until the next is added. */
struct slice *sketch_run(struct sketch *sketch, uint32_t thread, double at, double work,
			 enum cause cause);
struct slice *sketch_tick(struct sketch *sketch, uint32_t thread, double at, double work);
struct slice *sketch_wake(struct sketch *sketch, uint32_t waker, uint32_t thread, double at,
			  double work);

/* Each returns a channel. A connection's replies go over the one after that. */
uint32_t sketch_pipe(struct sketch *sketch, uint32_t capacity_bytes);
uint32_t sketch_connection(struct sketch *sketch);

void sketch_send(struct sketch *sketch, uint32_t thread, double at, uint32_t channel,
		 uint32_t bytes);
void sketch_receive(struct sketch *sketch, uint32_t thread, double at, uint32_t channel,
		    uint32_t bytes);

/* Each frame is "module|function|file", the last two optional; they come innermost first. */
#define sketch_stack(sketch, ...) sketch_frames(sketch, (const char *[]){ __VA_ARGS__, NULL })
uint32_t sketch_frames(struct sketch *sketch, const char *const *frames);

/* Adds a tally of the first second, and returns it until the next is added. */
struct tally *sketch_tally(struct sketch *sketch, struct tally_key key, uint64_t first_amount,
			   uint64_t second_amount);

/* From 0 to 1, the same in every run. */
double sketch_random(struct sketch *sketch);

/* Puts the slices in the order in which they are written. */
void sketch_sort(struct sketch *sketch);
void sketch_deinit(struct sketch *sketch);

/* Writes the trace to a file in memory, and releases the sketch. */
int sketch_write(struct sketch *sketch, double duration);
void sketch_load(struct sketch *sketch, double duration, struct workload *workload);

/* The same, for a part of the trace. */
void sketch_load_span(struct sketch *sketch, double duration, struct span span,
		      struct workload *workload);

/* Apart from after_hole, which a reader may set. */
void assert_same_slice(const struct slice *a, const struct slice *b);

/* What a form of report prints. The caller frees it. */
char *printed(void (*print)(FILE *, struct workload *), struct workload *workload);

/* Random arrivals at "feeder", about 1,000 a second, for four "worker"s with exponential bursts. */
void load_pool(struct workload *workload, double duration);
