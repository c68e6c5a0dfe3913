// SPDX-License-Identifier: 0BSD
#if USES_QUEUES
static struct channel {
	sem_t semaphore, guard;
	int fds[2], epoll_fd, bytes;
#if USES_CONDITIONS
	pthread_mutex_t mutex;
	pthread_cond_t condition;
	int messages;
#endif
#if USES_CONNECTIONS
	int requests; /* that are not yet answered */
#endif
	uint32_t sent, received, units[IS_OPEN_LOOP ? 1 << 14 : 1]; /* beside the messages, which say nothing */
} * channels;

static void transfer(int number, bool sends) {
	struct channel *channel = &channels[number];
	long result;
#if USES_CONDITIONS
	/* Unlike a semaphore's post, a signal may wait until an earlier one's waiter has had a CPU. */
	if (queues[number].mechanism == CONDITION) {
		pthread_mutex_lock(&channel->mutex);
		while (!sends && !channel->messages)
			pthread_cond_wait(&channel->condition, &channel->mutex);
		channel->messages += sends ? 1 : -1;
		pthread_mutex_unlock(&channel->mutex);
		if (sends)
			pthread_cond_signal(&channel->condition);
		return;
	}
#endif
	do {
#if USES_DESCRIPTORS
		static __thread uint64_t message[512];
		message[0] = 1;
		if (channel->bytes)
			result = sends ? write(channel->fds[1], message, channel->bytes)
				       : read(channel->fds[0], message, channel->bytes);
		else
#endif
			result = sends ? sem_post(&channel->semaphore) : sem_wait(&channel->semaphore);
#if USES_EPOLL
		if (result < 0 && errno == EAGAIN)
			epoll_wait(channel->epoll_fd, &(struct epoll_event){ 0 }, 1, -1);
#endif
	} while (result < 0 && (errno == EINTR || errno == EAGAIN));
	if (result < 0)
		err(1, "cannot pass a message");
}
#if USES_DESCRIPTORS

static void open_descriptors(struct channel *channel, const struct queue *queue) {
#if USES_MANY_FILES
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
#endif
	channel->bytes = 8;
#if USES_STREAMS
	/* Messages are as large as makes the right number of them fill the kernel's buffer. */
	int bytes = !queue->capacity	       ? 8
		    : queue->mechanism == PIPE ? 4096 / ((queue->capacity + 15) / 16) /* it has 16 pages */
					       : 212992 / queue->capacity - 768;
	channel->bytes = bytes < 8 ? 8 : bytes > 4096 ? 4096 : bytes;
#endif
#if USES_PIPES
	if (queue->mechanism == PIPE && pipe(channel->fds) < 0)
		err(1, "cannot make a pipe");
#endif
#if USES_SOCKETS
	if (queue->mechanism == SOCKET && socketpair(AF_UNIX, SOCK_STREAM, 0, channel->fds) < 0)
		err(1, "cannot make a socket");
#endif
#if USES_EVENTFDS
	if (queue->mechanism == EVENTFD && (channel->fds[0] = channel->fds[1] = eventfd(0, EFD_SEMAPHORE)) < 0)
		err(1, "cannot make an eventfd");
#endif
#if USES_EPOLL
	if (queue->by_epoll && (fcntl(channel->fds[0], F_SETFL, O_NONBLOCK) < 0 ||
				epoll_ctl(channel->epoll_fd = epoll_create1(0), EPOLL_CTL_ADD, channel->fds[0],
					  &(struct epoll_event){ .events = EPOLLIN }) < 0))
		err(1, "cannot watch a queue");
#endif
}
#endif

static void open_queues(void) {
	channels = shared_memory(COUNT(queues) * sizeof(*channels));
	for (int i = 0; i < COUNT(queues); i++) {
		sem_init(&channels[i].semaphore, HAS_PROCESSES, 0);
		sem_init(&channels[i].guard, HAS_PROCESSES, 1);
#if USES_CONDITIONS
		pthread_mutexattr_t mutex;
		pthread_condattr_t condition;
		pthread_mutexattr_init(&mutex);
		pthread_condattr_init(&condition);
		pthread_mutexattr_setpshared(&mutex, HAS_PROCESSES);
		pthread_condattr_setpshared(&condition, HAS_PROCESSES);
		pthread_mutex_init(&channels[i].mutex, &mutex);
		pthread_cond_init(&channels[i].condition, &condition);
#endif
#if USES_DESCRIPTORS
		if (queues[i].mechanism >= PIPE && queues[i].mechanism <= EVENTFD)
			open_descriptors(&channels[i], &queues[i]);
#endif
#if USES_CREDITS
		for (int message = 0; message < queues[i].initial; message++)
			transfer(i, true);
#endif
	}
}
#if USES_CONNECTIONS

/* A request goes to a queue with a free connection, as a client sends where it has had its reply. */
static int follow_connection(int queue, bool sends) {
	static __thread int serving = -1;
	if (!sends && queues[queue].connections)
		serving = queue;
	if (sends && serving >= 0 && queues[serving].replies == queue)
		ADD(&channels[serving].requests, -1);
	for (int i = 0; sends && queues[queue].connections; i++) {
		int other = (queue + i) % COUNT(queues);
		if (!queues[other].connections || queues[other].replies != queues[queue].replies)
			continue;
		if (ADD(&channels[other].requests, 1) <= queues[other].connections || i == COUNT(queues))
			return other;
		ADD(&channels[other].requests, -1);
	}
	return queue;
}
#endif
#if USES_ARRIVALS

static void pass_unit(int number, bool sends) {
	struct channel *channel = &channels[number];
	if (!queues[number].carries_units)
		return;
	sem_wait(&channel->guard);
	if (channel->sent - channel->received == COUNT(channel->units))
		errx(1, "%s is over %d messages ahead", self->task->name, COUNT(channel->units));
	uint32_t *slot = &channel->units[(sends ? channel->sent++ : channel->received++) % COUNT(channel->units)];
	if (sends)
		ADD(&score->units[(*slot = self->unit)].holders, self->unit > 0);
	else
		self->unit = *slot;
	sem_post(&channel->guard);
}
#endif
#endif
