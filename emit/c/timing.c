// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/c/timing.h"

#include <sys/socket.h>
#include <unistd.h>

#define now_ns monotonic_ns
#include "reproducer/spin.h"

enum {
	TIMED_MESSAGES = 2000
};

/* To write and read one over a socket; 0 if that fails. */
static double time_message(void)
{
	CLEANUP(histogram_deinit) struct histogram times = { 0 };
	uint64_t message = 0;
	int fds[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
		return 0;
	for (int i = 0; i < TIMED_MESSAGES; i++) {
		int64_t start_ns = monotonic_ns();

		if (write(fds[1], &message, sizeof(message)) > 0 &&
		    read(fds[0], &message, sizeof(message)) > 0)
			histogram_add(&times, monotonic_ns() - start_ns);
	}
	close(fds[0]);
	close(fds[1]);
	return histogram_quantile(&times, 0.5);
}

void c_calibrate(struct calibration *calibration)
{
	calibration->true_ns_per_loop = time_turn();
	calibration->message_scale = time_message() / SOCKET_MESSAGE_NS;
}
