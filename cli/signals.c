// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/signals.h"

#include <stddef.h>

static volatile sig_atomic_t stop_requests;

static void request_stop(int signal_number)
{
	(void)signal_number;
	stop_requests++;
}

static void handle_stop_signals(void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

const volatile sig_atomic_t *catch_stop_signals(void)
{
	handle_stop_signals(request_stop);
	return &stop_requests;
}

void release_stop_signals(void)
{
	handle_stop_signals(SIG_DFL);
}

void catch_hangup(void)
{
	struct sigaction action = { .sa_handler = request_stop }, before;

	if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

void end_as_by_sigpipe(void)
{
	sigset_t pipe_only;

	sigemptyset(&pipe_only);
	sigaddset(&pipe_only, SIGPIPE);
	signal(SIGPIPE, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &pipe_only, NULL);
	raise(SIGPIPE);
}

static void do_nothing(int signal_number)
{
	(void)signal_number;
}

/* A probe notes these. Unlike SIG_IGN, a handler is not passed on to a command. */
void catch_window_signals(void)
{
	struct sigaction action = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };

	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
}
