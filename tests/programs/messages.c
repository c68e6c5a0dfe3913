// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * messages MEDIUM SECONDS [spin]: the threads "client" and "server" exchange requests and replies,
 * by each system call that suits the medium in turn, among calls that hand nothing off. Request n
 * has 100 + n % 100 bytes and its reply 200 more, but for an eventfd's 8. With "spin", the server
 * never sleeps, and the client does not pause. The status is 77 if the kernel lacks the medium.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/memory.h"

enum {
	PIPE_BYTES = 1 << 17,
	SEND_BUFFER_BYTES = 50000, /* the kernel doubles it */
	LONGEST_MESSAGE = 400,
};

struct end {
	int in, out;
};

static struct end client, server;
static bool is_pipe, is_socket, is_eventfd;
static int file, sink;

static long check(long result)
{
	if (result < 0)
		err(errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL ? 77 : 1, "a call failed");
	return result;
}

static long send_by(int call, int fd, struct iovec data)
{
	struct mmsghdr message = { .msg_hdr = { .msg_iov = &data, .msg_iovlen = 1 } };

	if (is_pipe && call % 7 == 0)
		return splice(file, &(off_t){ 0 }, fd, NULL, data.iov_len, 0);
	switch (call % (is_socket ? 6 : is_eventfd ? 2 : 3)) {
	case 0:
		return write(fd, data.iov_base, data.iov_len);
	case 1:
		return writev(fd, &data, 1);
	case 2:
		return sendfile(fd, file, &(off_t){ 0 }, data.iov_len);
	case 3:
		return send(fd, data.iov_base, data.iov_len, 0);
	case 4:
		return sendmsg(fd, &message.msg_hdr, 0);
	default:
		return sendmmsg(fd, &message, 1, 0) < 0 ? -1 : (long)message.msg_len;
	}
}

static long receive_by(int call, int fd, struct iovec data)
{
	struct mmsghdr message = { .msg_hdr = { .msg_iov = &data, .msg_iovlen = 1 } };

	if (is_socket && (recv(fd, data.iov_base, 1, MSG_PEEK) < 0 ||
			  recvmsg(fd, &message.msg_hdr, MSG_PEEK) < 0))
		return -1;
	if (is_pipe && call % 5 == 0)
		return splice(fd, NULL, sink, NULL, data.iov_len, 0);
	switch (call % (is_socket ? 5 : 2)) {
	case 0:
		return read(fd, data.iov_base, data.iov_len);
	case 1:
		return readv(fd, &data, 1);
	case 2:
		return recv(fd, data.iov_base, data.iov_len, 0);
	case 3:
		return recvmsg(fd, &message.msg_hdr, 0);
	default:
		return recvmmsg(fd, &message, 1, 0, NULL) < 0 ? -1 : (long)message.msg_len;
	}
}

static void transfer(long (*call)(int, int, struct iovec), int fd, int round, int least_bytes)
{
	uint64_t buffer[LONGEST_MESSAGE / sizeof(uint64_t)] = { 1 };
	struct iovec data = { buffer,
			      is_eventfd ? sizeof(*buffer) : (size_t)(least_bytes + round % 100) };
	long moved;

	while ((moved = call(round, fd, data)) < 0 && errno == EAGAIN)
		sched_yield();
	if (check(moved) != (long)data.iov_len)
		errx(1, "a message was split");
}

static void *serve(void *unused)
{
	pthread_setname_np(pthread_self(), "server");
	for (int round = 0;; round++) {
		transfer(receive_by, server.in, round, 100);
		transfer(send_by, server.out, round, 300);
	}
	return unused;
}

static void make_requests(int64_t end_ns, bool pauses)
{
	pthread_setname_np(pthread_self(), "client");
	for (int round = 0; monotonic_ns() < end_ns; round++) {
		char byte;

		check(lseek(file, 0, SEEK_SET));
		check(read(file, &byte, 1));
		transfer(send_by, client.out, round, 100);
		transfer(receive_by, client.in, round, 300);
		if (pauses)
			usleep(100);
	}
}

static void open_pipe(int *in, int *out)
{
	int fds[2];

	check(pipe(fds));
	check(fcntl(fds[0], F_SETPIPE_SZ, PIPE_BYTES));
	*in = fds[0];
	*out = fds[1];
}

static struct end socket_end(int fd, bool is_tcp)
{
	check(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){ SEND_BUFFER_BYTES }, sizeof(int)));
	if (is_tcp)
		check(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	is_socket = true;
	return (struct end){ fd, fd };
}

/* The listener takes any free address on loopback. An IPv4 client may meet an IPv6 server. */
static void open_connection(int server_family, int client_family)
{
	union {
		struct sockaddr any;
		struct sockaddr_un local;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} address = { .local.sun_family = server_family };
	socklen_t size = sizeof(address);
	int listener = (int)check(socket(server_family, SOCK_STREAM, 0));
	int fd = (int)check(socket(client_family, SOCK_STREAM, 0));

	if (server_family == AF_INET)
		address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	else if (server_family == AF_INET6)
		inet_pton(AF_INET6, client_family == AF_INET ? "::ffff:127.0.0.1" : "::1",
			  &address.v6.sin6_addr);
	check(bind(listener, &address.any, server_family == AF_UNIX ? sizeof(sa_family_t) : size));
	check(listen(listener, 1));
	check(getsockname(listener, &address.any, &size));
	if (client_family != server_family)
		address.v4 = (struct sockaddr_in){ .sin_family = AF_INET,
						   .sin_port = address.v6.sin6_port,
						   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	check(connect(fd, &address.any, size));
	client = socket_end(fd, server_family != AF_UNIX);
	server = socket_end((int)check(accept(listener, NULL, NULL)), server_family != AF_UNIX);
}

static void open_medium(const char *medium)
{
	int fds[2];

	if (strcmp(medium, "pipe") == 0) {
		is_pipe = true;
		sink = (int)check(open("/dev/null", O_WRONLY));
		open_pipe(&server.in, &client.out);
		open_pipe(&client.in, &server.out);
	} else if (strcmp(medium, "eventfd") == 0) {
		is_eventfd = true;
		server.in = client.out = (int)check(eventfd(0, 0));
		client.in = server.out = (int)check(eventfd(0, 0));
	} else if (strcmp(medium, "pair") == 0) {
		check(socketpair(AF_UNIX, SOCK_DGRAM, 0, fds));
		client = socket_end(fds[0], false);
		server = socket_end(fds[1], false);
	} else if (strcmp(medium, "unix") == 0) {
		open_connection(AF_UNIX, AF_UNIX);
	} else if (strcmp(medium, "tcp") == 0) {
		open_connection(AF_INET, AF_INET);
	} else if (strcmp(medium, "tcp6") == 0) {
		open_connection(AF_INET6, AF_INET6);
	} else if (strcmp(medium, "mapped") == 0) {
		open_connection(AF_INET6, AF_INET);
	} else {
		errx(2, "no medium is called %s", medium);
	}
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 3)
		errx(2, "usage: messages MEDIUM SECONDS [spin]");
	file = (int)check(memfd_create("contents", 0));
	check(ftruncate(file, LONGEST_MESSAGE));
	open_medium(argv[1]);
	if (argc > 3)
		check(fcntl(server.in, F_SETFL, O_NONBLOCK));
	if (pthread_create(&thread, NULL, serve, NULL))
		errx(1, "cannot start a thread");
	make_requests(monotonic_ns() + (int64_t)(strtod(argv[2], NULL) * NS_PER_S), argc == 3);
	return 0;
}
