// SPDX-License-Identifier: 0BSD
/* Hand-offs, each by the mechanism that the program used, and locks. */
#include <limits.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "reproducer/runtime.h"

enum {
	PIPE_BYTES = 65536,
	SOCKET_BYTES = 212992,
	SOCKET_OVERHEAD = 768, /* of the socket's room, for each write */
	QUEUED_UNITS = 1 << 14,
	MOST_CREDIT_NS = 20000
};

struct queue {
	enum mechanism mechanism;
	int fds[2]; /* to read and to write */
	size_t message_bytes;
	sem_t semaphore;
	pthread_mutex_t units_lock;
	uint32_t sent, received, units[QUEUED_UNITS]; /* beside the messages, which say nothing */
};

static struct queue *queues, *timed_queue;
static pthread_mutex_t *mutexes;
static int64_t call_ns[EVENTFD + 1]; /* what a send or a receive takes if it wakes nobody */

/* Messages are as large as makes the right number of them fill the kernel's buffer. */
static size_t message_bytes(const struct channel *channel)
{
	int bytes;

	if (!channel->capacity || channel->mechanism == EVENTFD)
		return sizeof(uint64_t);
	bytes = channel->mechanism == PIPE ? PIPE_BYTES / channel->capacity
					   : SOCKET_BYTES / channel->capacity - SOCKET_OVERHEAD;
	return bytes < 1 ? 1 : bytes > PIPE_BUF ? PIPE_BUF : bytes;
}

static void queue_init(struct queue *queue, const struct channel *channel)
{
	int result;

	queue->mechanism = channel->mechanism;
	queue->message_bytes = message_bytes(channel);
	mutex_init(&queue->units_lock);
	if (channel->mechanism == FUTEX)
		result = sem_init(&queue->semaphore, play.has_processes, 0);
	else if (channel->mechanism == PIPE)
		result = pipe(queue->fds);
	else if (channel->mechanism == SOCKET)
		result = socketpair(AF_UNIX, SOCK_STREAM, 0, queue->fds);
	else
		result = queue->fds[0] = queue->fds[1] = eventfd(0, EFD_SEMAPHORE);
	if (result < 0)
		err(1, "cannot make a channel");
}

static void transfer(struct queue *queue, bool sends)
{
	static const uint64_t message[PIPE_BUF / sizeof(uint64_t)] = { 1 };
	char buffer[PIPE_BUF];
	ssize_t result;

	do {
		if (queue->mechanism == FUTEX)
			result = sends ? sem_post(&queue->semaphore) : sem_wait(&queue->semaphore);
		else if (sends)
			result = write(queue->fds[1], message, queue->message_bytes);
		else
			result = read(queue->fds[0], buffer, queue->message_bytes);
	} while (result < 0 && errno == EINTR);
	if (result < 0)
		err(1, "cannot pass a message");
}

static void pass_to_oneself(void)
{
	transfer(timed_queue, true);
	transfer(timed_queue, false);
}

void channels_init(void)
{
	queues = shared_memory(workload.channel_count + EVENTFD + 1, sizeof(*queues));
	for (enum mechanism mechanism = FUTEX; mechanism <= EVENTFD; mechanism++) {
		timed_queue = &queues[workload.channel_count + mechanism];
		queue_init(timed_queue, &(struct channel){ .mechanism = mechanism });
		call_ns[mechanism] = median_ns(pass_to_oneself, 300) / 2;
	}
	for (int i = 0; i < workload.channel_count; i++) {
		queue_init(&queues[i], &workload.channels[i]);
		for (int message = 0; message < workload.channels[i].initial; message++)
			transfer(&queues[i], true);
	}
	mutexes = shared_memory(workload.mutex_count, sizeof(pthread_mutex_t));
	for (int i = 0; i < workload.mutex_count; i++)
		mutex_init(&mutexes[i]);
}

/* The traced work included the program's own system calls. */
static void transfer_as_work(struct queue *queue, bool sends)
{
	transfer(queue, sends);
	if (self->credit_ns < MOST_CREDIT_NS)
		self->credit_ns += call_ns[queue->mechanism];
}

void send_to(int channel)
{
	struct queue *queue = &queues[channel];

	if (workload.channels[channel].carries_units) {
		pthread_mutex_lock(&queue->units_lock);
		if (queue->sent - queue->received == QUEUED_UNITS)
			errx(1, "%s is over %d messages ahead", self->task->name, QUEUED_UNITS);
		queue->units[queue->sent++ % QUEUED_UNITS] = unit_share(self->unit);
		pthread_mutex_unlock(&queue->units_lock);
	}
	transfer_as_work(queue, true);
}

void issue_to(int channel)
{
	unit_release(&self->unit);
	self->unit = unit_begin(now_ns(), 0);
	send_to(channel);
	unit_release(&self->unit);
}

void receive_from(int channel)
{
	struct queue *queue = &queues[channel];
	bool carries_units = workload.channels[channel].carries_units;

	if (carries_units)
		unit_release(&self->unit);
	stop_if_over();
	transfer_as_work(queue, false);
	if (carries_units) {
		pthread_mutex_lock(&queue->units_lock);
		if (queue->received != queue->sent)
			self->unit = queue->units[queue->received++ % QUEUED_UNITS];
		pthread_mutex_unlock(&queue->units_lock);
	}
}

void lock(int mutex)
{
	pthread_mutex_lock(&mutexes[mutex]);
}

void unlock(int mutex)
{
	pthread_mutex_unlock(&mutexes[mutex]);
}
