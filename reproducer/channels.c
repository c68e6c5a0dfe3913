// SPDX-License-Identifier: 0BSD
/* Hand-offs, each by the mechanism that the program used, and locks. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/epoll.h>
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
	int epoll_fd;
	size_t message_bytes;
	sem_t semaphore; /* for births: 1 while no thread of the task is alive */
	pthread_mutex_t units_lock;
	uint32_t sent, received, units[QUEUED_UNITS]; /* beside the messages, which say nothing */
};

static struct queue *queues, *timed_queue;
static pthread_mutex_t *mutexes;
static int64_t call_ns[NEW_PROCESS + 1]; /* what a send or a receive takes if it wakes nobody */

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

static int watch_by_epoll(struct queue *queue)
{
	queue->epoll_fd = epoll_create1(0);
	if (queue->epoll_fd < 0 || fcntl(queue->fds[0], F_SETFL, O_NONBLOCK) < 0)
		return -1;
	return epoll_ctl(queue->epoll_fd, EPOLL_CTL_ADD, queue->fds[0],
			 &(struct epoll_event){ .events = EPOLLIN });
}

static bool has_descriptor(enum mechanism mechanism)
{
	return mechanism == PIPE || mechanism == SOCKET || mechanism == EVENTFD;
}

static void queue_init(struct queue *queue, const struct channel *channel)
{
	int result;

	queue->mechanism = channel->mechanism;
	queue->message_bytes = message_bytes(channel);
	mutex_init(&queue->units_lock);
	if (!has_descriptor(channel->mechanism))
		result = sem_init(&queue->semaphore, play.has_processes,
				  channel->mechanism != FUTEX);
	else if (channel->mechanism == PIPE)
		result = pipe(queue->fds);
	else if (channel->mechanism == SOCKET)
		result = socketpair(AF_UNIX, SOCK_STREAM, 0, queue->fds);
	else
		result = queue->fds[0] = queue->fds[1] = eventfd(0, EFD_SEMAPHORE);
	if (result < 0 ||
	    (channel->by_epoll && has_descriptor(channel->mechanism) && watch_by_epoll(queue) < 0))
		err(1, "cannot make a channel");
}

static void transfer(struct queue *queue, bool sends)
{
	static const uint64_t message[PIPE_BUF / sizeof(uint64_t)] = { 1 };
	char buffer[PIPE_BUF];
	ssize_t result;

	do {
		if (!has_descriptor(queue->mechanism))
			result = sends ? sem_post(&queue->semaphore) : sem_wait(&queue->semaphore);
		else if (sends)
			result = write(queue->fds[1], message, queue->message_bytes);
		else
			result = read(queue->fds[0], buffer, queue->message_bytes);
		if (result < 0 && errno == EAGAIN)
			epoll_wait(queue->epoll_fd, &(struct epoll_event){ 0 }, 1, -1);
	} while (result < 0 && (errno == EINTR || errno == EAGAIN));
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
	if (queue->mechanism >= NEW_THREAD)
		give_birth(channel);
	else
		transfer_as_work(queue, true);
}

void spawn(int channel)
{
	stop_if_over();
	send_to(channel);
}

/* A task's lives take turns, as they have one inbox. */
void end_life(int channel)
{
	transfer(&queues[channel], true);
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

	if (carries_units && queue->mechanism < NEW_THREAD)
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

static bool has_message(struct queue *queue)
{
	int messages = 0;

	if (has_descriptor(queue->mechanism))
		return poll(&(struct pollfd){ queue->fds[0], POLLIN, 0 }, 1, 0) > 0;
	sem_getvalue(&queue->semaphore, &messages);
	return messages > 0;
}

void spin_for(int channel, int64_t us)
{
	int64_t until_ns = cpu_time_ns() + 1000 * us;

	while (!has_message(&queues[channel]) && cpu_time_ns() < until_ns)
		sched_yield();
}

void lock(int mutex)
{
	pthread_mutex_lock(&mutexes[mutex]);
}

void unlock(int mutex)
{
	pthread_mutex_unlock(&mutexes[mutex]);
}
