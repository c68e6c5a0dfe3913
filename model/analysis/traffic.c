// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/traffic.h"

#include <math.h>

#include "model/analysis/slice_work.h"
#include "model/params.h"

struct sender_state {
	uint32_t next_send;   /* from 1 */
	uint32_t last_sample; /* from 1: that of its last send */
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
		if (kept && compare_flows(flow, &flows->at[kept - 1]) == 0)
			flows->at[kept - 1].messages += flow->messages;
		else
			flows->at[kept++] = *flow;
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
			vec_push(&traffic->flows,
				 { message->thread, message->peer, message->kind, 1 });
		else if (message->peer == NONE)
			vec_push(&traffic->flows, { NONE, message->thread, message->kind, 1 });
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
	scan->next_send = NEW(uint32_t, traffic->messages.all.len);
	scan->senders = NEW(struct sender_state, trace->threads.len);
	scan->busy_until_ns = NEW(int64_t, TRACE_MAX_CPUS);
	for (size_t i = traffic->messages.all.len; i--;) {
		const struct message *message = &traffic->messages.all.at[i];

		if (!message->is_send)
			continue;
		scan->next_send[i] = scan->senders[message->thread].next_send;
		scan->senders[message->thread].next_send = i + 1;
	}
}

static void add_to_sample(struct traffic_scan *scan, const struct slice *slice, struct span sample)
{
	struct traffic *traffic = scan->traffic;
	struct thread_traffic *thread = &traffic->threads.at[slice->thread];
	struct sender_state *sender = &scan->senders[slice->thread];
	double speed = ratio(slice_work(scan->machine, slice), slice->end_ns - slice->start_ns);
	int64_t from_ns = MAX(slice->start_ns, sample.from_ns),
		to_ns = MIN(slice->end_ns, sample.to_ns);

	if (slice->cause != CAUSE_RESUMED && span_holds(sample, slice->ready_ns)) {
		bool from_idle = slice->ready_ns > scan->busy_until_ns[slice->cpu];

		thread->switches.activations++;
		thread->switches.activations_from_idle += from_idle;
		if (slice->cause == CAUSE_PEER) {
			traffic->threads.at[slice->waker].switches.wakeups++;
			traffic->threads.at[slice->waker].switches.wakeups_from_idle += from_idle;
		}
	}
	scan->busy_until_ns[slice->cpu] = slice->end_ns;
	if (to_ns <= from_ns)
		return;
	thread->work_ns += speed * (to_ns - from_ns);
	for (; sender->next_send; sender->next_send = scan->next_send[sender->next_send - 1]) {
		const struct message *send = &traffic->messages.all.at[sender->next_send - 1];

		if (send->time_ns > to_ns)
			break;
		sender->since_send_ns += speed * MAX(send->time_ns - from_ns, 0);
		if (sender->last_sample == send->sample + 1U)
			histogram_add(&thread->services, llround(sender->since_send_ns));
		from_ns = MAX(from_ns, send->time_ns);
		sender->last_sample = send->sample + 1;
		sender->since_send_ns = 0;
	}
	sender->since_send_ns += speed * (to_ns - from_ns);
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
		double *work_ns = &traffic->threads.at[id].work_ns;

		*work_ns -= fmin(traffic->messages.probe_ns.at[id], MOST_PROBE_SHARE * *work_ns);
	}
	free(scan->next_send);
	free(scan->senders);
	free(scan->busy_until_ns);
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

	return !own || fmax(own->sent + own->received, own->switches.activations) < FEW_WAKEUPS;
}

bool thread_passes_messages(const struct traffic *traffic, uint32_t thread)
{
	const struct thread_traffic *own =
		thread < traffic->threads.len ? &traffic->threads.at[thread] : NULL;

	return own && own->sent + own->received >=
			      fmax(FEW_WAKEUPS, MESSAGES_PER_WAKEUP * own->switches.activations);
}
