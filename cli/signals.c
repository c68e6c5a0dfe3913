// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/signals.h"

#include <stdlib.h>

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
	struct sigaction hangup;

	handle_stop_signals(SIG_DFL);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == request_stop)
		signal(SIGHUP, SIG_DFL);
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

static void (*volatile pending_tidy)(void *context);
static void *volatile tidy_context;

static void run_tidy(void)
{
	void (*tidy)(void *context) = pending_tidy;

	pending_tidy = NULL;
	if (tidy)
		tidy(tidy_context);
}

static void tidy_and_end(int signal_number)
{
	run_tidy();
	raise(signal_number);
}

void tidy_at_sudden_end(void (*tidy)(void *context), void *context)
{
	static const int fatal[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGBUS,  SIGUSR1, SIGSEGV,
				     SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ };
	static bool runs_at_exit;
	struct sigaction action = { .sa_handler = tidy_and_end, .sa_flags = SA_RESETHAND }, before;

	pending_tidy = NULL;
	tidy_context = context;
	pending_tidy = tidy;
	if (!tidy)
		return;
	runs_at_exit = runs_at_exit || at_quick_exit(run_tidy) == 0;
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
	}
}

sigset_t hold_signals(void)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	return before;
}

void restore_signals(const sigset_t *before)
{
	sigprocmask(SIG_SETMASK, before, NULL);
}
