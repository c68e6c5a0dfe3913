// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/traffic.h"

#include <math.h>

#include "model/analysis/slice_work.h"
#include "model/params.h"

struct thread_cursor {
	uint32_t next_message; /* from 1 */
	uint32_t last_sample;  /* from 1: that of its last send */
	int64_t woken_ns;
	double since_send_ns; /* of work */
};

static int compare_flows(const void *left, const void *right)
{
	const struct flow *a = left, *b = right;

	return COMPARE(a->sender, b->sender) ?: COMPARE(a->receiver, b->receiver) ?: COMPARE(a->kind, b->kind);
}

void flows_merge(flow_vec *flows)
{
	size_t kept = 0;

	vec_sort(flows, compare_flows);
	vec_each(flow, flows) {
		struct flow *last = kept ? &flows->at[kept - 1] : NULL;

		if (!last || compare_flows(flow, last) != 0) {
			flows->at[kept++] = *flow;
			continue;
		}
		last->messages += flow->messages;
		last->shared += flow->shared;
		last->capacity = fmax(last->capacity, flow->capacity);
	}
	flows->len = kept;
}

/* A message between two traced threads is counted where it is sent. */
static void count_flows(struct traffic *traffic)
{
	vec_each(message, &traffic->messages.all) {
		struct thread_traffic *thread = &traffic->threads.at[message->thread];

		*(message->is_send ? &thread->sent : &thread->received) += message->count;
		if (message->is_send)
			vec_push(&traffic->flows, { message->thread, message->peer, message->kind,
						    1, message->is_shared, message->capacity });
		else if (message->peer == NONE)
			vec_push(&traffic->flows,
				 { NONE, message->thread, message->kind, 1, 0, 0 });
	}
	flows_merge(&traffic->flows);
}

void traffic_scan_init(struct traffic_scan *scan, struct traffic *traffic, struct trace *trace,
		       struct span span)
{
	*traffic = (struct traffic){ 0 };
	*scan = (struct traffic_scan){ .traffic = traffic, .machine = &trace->machine };
	messages_read(&traffic->messages, trace, span);
	if (!traffic->messages.all.len)
		return;
	vec_extend(&traffic->threads, trace->threads.len);
	count_flows(traffic);
	scan->next_message = NEW(uint32_t, traffic->messages.all.len);
	scan->cursors = NEW(struct thread_cursor, trace->threads.len);
	for (size_t i = traffic->messages.all.len; i--;) {
		struct thread_cursor *cursor = &scan->cursors[traffic->messages.all.at[i].thread];

		scan->next_message[i] = cursor->next_message;
		cursor->next_message = i + 1;
	}
}

static void add_to_sample(struct traffic_scan *scan, const struct slice *slice, struct span sample)
{
	struct traffic *traffic = scan->traffic;
	struct thread_traffic *thread = &traffic->threads.at[slice->thread];
	struct thread_cursor *cursor = &scan->cursors[slice->thread];
	int64_t length_ns = slice->end_ns - slice->start_ns;
	double speed = ratio(slice_work(scan->machine, slice), length_ns);
	int64_t from_ns = MAX(slice->start_ns, sample.from_ns),
		to_ns = MIN(slice->end_ns, sample.to_ns);

	if (slice->cause != CAUSE_RESUMED && span_holds(sample, slice->ready_ns)) {
		thread->activations++;
		if (slice->wait != WAIT_LOCK)
			cursor->woken_ns = slice->ready_ns;
	}
	if (to_ns <= from_ns)
		return;
	thread->run_ns += slice->clock_ns * ratio(to_ns - from_ns, length_ns);
	for (; cursor->next_message;
	     cursor->next_message = scan->next_message[cursor->next_message - 1]) {
		struct message *message = &traffic->messages.all.at[cursor->next_message - 1];

		if (message->time_ns > to_ns)
			break;
		message->woken_ns = cursor->woken_ns;
		if (!message->is_send)
			continue;
		cursor->since_send_ns += speed * MAX(message->time_ns - from_ns, 0);
		if (cursor->last_sample == message->sample + 1U)
			histogram_add(&thread->services, llround(cursor->since_send_ns));
		from_ns = MAX(from_ns, message->time_ns);
		cursor->last_sample = message->sample + 1;
		cursor->since_send_ns = 0;
	}
	cursor->since_send_ns += speed * (to_ns - from_ns);
}

void traffic_scan_add(struct traffic_scan *scan, const struct slice *slices, size_t count)
{
	const struct messages *messages = &scan->traffic->messages;

	for (const struct slice *slice = slices; messages->all.len && slice < slices + count;
	     slice++) {
		size_t next;

		if (slice->ready_ns >= scan->gap.from_ns && slice->end_ns < scan->gap.to_ns)
			continue;
		next = vec_count_below(&messages->samples, to_ns, slice->ready_ns + 1);
		scan->gap = (struct span){ next ? messages->samples.at[next - 1].to_ns : 0,
					   next < messages->samples.len
						   ? messages->samples.at[next].from_ns
						   : INT64_MAX };
		for (; next < messages->samples.len &&
		       messages->samples.at[next].from_ns <= slice->end_ns;
		     next++)
			add_to_sample(scan, slice, messages->samples.at[next]);
	}
}

void traffic_scan_deinit(struct traffic_scan *scan)
{
	struct traffic *traffic = scan->traffic;

	for (size_t id = 0; id < traffic->threads.len; id++) {
		struct thread_traffic *thread = &traffic->threads.at[id];

		thread->probe_ns =
			fmin(traffic->messages.probe_ns.at[id], MOST_PROBE_SHARE * thread->run_ns);
		thread->run_ns -= thread->probe_ns;
	}
	free(scan->next_message);
	free(scan->cursors);
}

void traffic_deinit(struct traffic *traffic)
{
	messages_deinit(&traffic->messages);
	vec_each(thread, &traffic->threads)
		histogram_deinit(&thread->services);
	vec_free(&traffic->threads);
	vec_free(&traffic->flows);
}

bool thread_was_missed(const struct traffic *traffic, uint32_t thread)
{
	const struct thread_traffic *own =
		thread < traffic->threads.len ? &traffic->threads.at[thread] : NULL;

	return !own || fmax(own->sent + own->received, own->activations) < FEW_WAKEUPS;
}

bool thread_passes_messages(const struct traffic *traffic, uint32_t thread)
{
	const struct thread_traffic *own =
		thread < traffic->threads.len ? &traffic->threads.at[thread] : NULL;

	return own && own->sent + own->received >=
			      fmax(FEW_WAKEUPS, MESSAGES_PER_WAKEUP * own->activations);
}
