// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/handoffs/transfer_sampler.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/file.h"
#include "tracer/capture/worker_thread.h"
#include "tracer/record/attach.h"

#define SAMPLE_NS (100 * NS_PER_MS)
/* The period varies, so that samples do not always meet a periodic program in the same phase. */
#define PERIOD_LEAST_NS (350 * NS_PER_MS)
#define PERIOD_MOST_NS (450 * NS_PER_MS)
#define RETRY_NS (20 * NS_PER_MS)

enum {
	WINDOW_POLL_MS = 5,
	IN_FLIGHT_WAIT_MS = 100,
};

struct transfer_sampler {
	const struct capture_context *context;
	volatile struct globals *globals;
	struct ring_buffer *ring;
	int stop_fd, epoll_fd;
	struct worker_thread thread;
	sem_t started;
	bool stopping;

	/* The thread's own, once it has been started. */
	link_vec links;
	struct raw_sample current;
	bool is_open;
	int64_t opening_ns; /* just before the current sample was opened */
	uint64_t missed;    /* runs that the kernel had skipped by then */
	unsigned short random_state[3];
	struct error *failure;

	pthread_mutex_t lock;
	raw_sample_vec finished;
};

static int64_t now_ns(const struct transfer_sampler *sampler)
{
	return probes_now_ns(sampler->context->probes);
}

static bool is_stopping(const struct transfer_sampler *sampler)
{
	return __atomic_load_n(&sampler->stopping, __ATOMIC_ACQUIRE);
}

static bool is_recording(const struct transfer_sampler *sampler)
{
	return !sampler->context->has_windows || sampler->globals->boundary_count % 2;
}

static uint64_t missed_runs(const struct transfer_sampler *sampler)
{
	return program_missed(probes_object(sampler->context->probes), "on_transfer");
}

static struct error *attach(struct transfer_sampler *sampler)
{
	if (sampler->links.len)
		return NULL;
	return attach_program(probes_object(sampler->context->probes), "on_transfer",
			      &sampler->links);
}

static int on_event(void *context, void *data, size_t size)
{
	struct transfer_sampler *sampler = context;
	const struct transfer_event *event = data;
	struct span *span = &sampler->current.span;
	int64_t time_ns = (int64_t)event->time_ns;

	(void)size;
	vec_push(&sampler->current.events, *event);
	/* The program reads the clock after it finds the sample open, and before it counts. */
	span->from_ns = MIN(span->from_ns, MAX(time_ns, sampler->opening_ns));
	if (event->is_last)
		span->to_ns = MIN(span->to_ns, time_ns + 1);
	return 0;
}

static void open_sample(struct transfer_sampler *sampler)
{
	/* What came too late for a sample that was given up. */
	ring_buffer__consume(sampler->ring);
	sampler->current.events.len = 0;
	sampler->missed = missed_runs(sampler);
	sampler->opening_ns = now_ns(sampler);
	__atomic_store_n(&sampler->globals->transfer_count, 0, __ATOMIC_SEQ_CST);
	sampler->current.span.from_ns = now_ns(sampler);
	sampler->is_open = true;
}

static int milliseconds_until(const struct transfer_sampler *sampler, int64_t time_ns)
{
	return (int)MAX((time_ns - now_ns(sampler) + NS_PER_MS - 1) / NS_PER_MS, 0);
}

static void wait_for_sample_end(struct transfer_sampler *sampler)
{
	int64_t deadline_ns = sampler->current.span.from_ns + SAMPLE_NS;
	struct epoll_event event;
	int left_ms;

	while (!is_stopping(sampler) && sampler->globals->transfer_count < TRANSFERS_PER_SAMPLE &&
	       (left_ms = milliseconds_until(sampler, deadline_ns)))
		epoll_wait(sampler->epoll_fd, &event, 1, left_ms);
}

/* False if a transfer may be missing. */
static bool close_sample(struct transfer_sampler *sampler)
{
	struct raw_sample *sample = &sampler->current;
	uint64_t count;

	sample->span.to_ns = now_ns(sampler);
	count = __atomic_exchange_n(&sampler->globals->transfer_count, TRANSFERS_PER_SAMPLE,
				    __ATOMIC_SEQ_CST);
	count = MIN(count, TRANSFERS_PER_SAMPLE);
	sampler->is_open = false;
	detach_all(&sampler->links);
	ring_buffer__consume(sampler->ring);
	/* A run on another CPU may have counted its transfer, and not yet sent it. */
	for (int i = 0; i < IN_FLIGHT_WAIT_MS && sample->events.len < count; i++) {
		poll(NULL, 0, 1);
		ring_buffer__consume(sampler->ring);
	}
	sample->span.to_ns = MIN(sample->span.to_ns, sample->span.from_ns + SAMPLE_NS);
	return sample->events.len == count && missed_runs(sampler) == sampler->missed;
}

/* Returns when the next one is due. */
static int64_t finish_sample(struct transfer_sampler *sampler)
{
	int64_t from_ns = sampler->current.span.from_ns;

	wait_for_sample_end(sampler);
	if (!close_sample(sampler))
		return now_ns(sampler) + RETRY_NS;
	pthread_mutex_lock(&sampler->lock);
	vec_push(&sampler->finished, sampler->current);
	pthread_mutex_unlock(&sampler->lock);
	sampler->current = (struct raw_sample){ 0 };
	return from_ns + PERIOD_LEAST_NS +
	       nrand48(sampler->random_state) % (PERIOD_MOST_NS - PERIOD_LEAST_NS);
}

/* False once sampling is to end. */
static bool wait_until_due(struct transfer_sampler *sampler, int64_t due_ns)
{
	while (!is_stopping(sampler)) {
		int left_ms = milliseconds_until(sampler, due_ns);

		if (!left_ms && is_recording(sampler))
			return true;
		poll(&(struct pollfd){ .fd = sampler->stop_fd, .events = POLLIN }, 1,
		     left_ms ?: WINDOW_POLL_MS);
	}
	return false;
}

static void *take_samples(void *context)
{
	struct transfer_sampler *sampler = context;

	while (sem_wait(&sampler->started) < 0)
		continue;
	while (wait_until_due(sampler, sampler->is_open ? finish_sample(sampler) : 0)) {
		sampler->failure = attach(sampler);
		if (sampler->failure)
			break;
		open_sample(sampler);
	}
	return NULL;
}

/* Edge-triggered, or else the ring would be ready from its first event on. */
static bool watch(int epoll_fd, int fd)
{
	return !epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd,
			  &(struct epoll_event){ .events = EPOLLIN | EPOLLET });
}

struct error *transfer_sampler_new(const struct capture_context *context,
				   struct transfer_sampler **sampler)
{
	struct transfer_sampler *new = *sampler = NEW(struct transfer_sampler, 1);
	int ring_fd = bpf_object__find_map_fd_by_name(probes_object(context->probes), "transfers");

	new->context = context;
	new->globals = probes_memory(context->probes)->globals;
	new->globals->transfer_count = TRANSFERS_PER_SAMPLE;
	memcpy(new->random_state, &context->origin_ns, sizeof(new->random_state));
	sem_init(&new->started, 0, 0);
	pthread_mutex_init(&new->lock, NULL);
	new->stop_fd = eventfd(0, EFD_CLOEXEC);
	new->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	new->ring = ring_buffer__new(ring_fd, on_event, new, NULL);
	if (!new->ring || !watch(new->epoll_fd, ring_fd) || !watch(new->epoll_fd, new->stop_fd))
		return error_os(errno, "cannot map their buffer");
	TRY(attach(new));
	return worker_thread_start(&new->thread, take_samples, new);
}

void transfer_sampler_free(struct transfer_sampler *sampler)
{
	if (!sampler)
		return;
	error_free(transfer_sampler_stop(sampler));
	detach_all(&sampler->links);
	ring_buffer__free(sampler->ring);
	close_fd(&sampler->epoll_fd);
	close_fd(&sampler->stop_fd);
	vec_free(&sampler->current.events);
	vec_each(sample, &sampler->finished)
		vec_free(&sample->events);
	vec_free(&sampler->finished);
	sem_destroy(&sampler->started);
	pthread_mutex_destroy(&sampler->lock);
	free(sampler);
}

void transfer_sampler_start(struct transfer_sampler *sampler)
{
	if (is_recording(sampler))
		open_sample(sampler);
	else
		detach_all(&sampler->links);
	sem_post(&sampler->started);
}

struct error *transfer_sampler_stop(struct transfer_sampler *sampler)
{
	struct error *failure;

	__atomic_store_n(&sampler->stopping, true, __ATOMIC_RELEASE);
	sem_post(&sampler->started);
	if (sampler->thread.running)
		eventfd_write(sampler->stop_fd, 1);
	worker_thread_join(&sampler->thread);
	failure = sampler->failure;
	sampler->failure = NULL;
	return failure;
}

raw_sample_vec transfer_sampler_take(struct transfer_sampler *sampler)
{
	raw_sample_vec taken;

	pthread_mutex_lock(&sampler->lock);
	taken = sampler->finished;
	sampler->finished = (raw_sample_vec){ 0 };
	pthread_mutex_unlock(&sampler->lock);
	return taken;
}
