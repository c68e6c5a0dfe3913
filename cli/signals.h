// SPDX-License-Identifier: GPL-2.0-or-later
/* The signals that steer a command. */
#pragma once

#include <signal.h>

#include "core/util.h"

/* From now on, SIGINT and SIGTERM only raise the returned count. */
const volatile sig_atomic_t *catch_stop_signals(void);
void release_stop_signals(void);

/* Counts SIGHUP as a request to stop too, unless it came ignored, as under nohup. */
void catch_hangup(void);

/* Keeps SIGUSR1 and SIGUSR2 from ending the process. */
void catch_window_signals(void);

/* For a closed pipe, where SIGPIPE came ignored or blocked: a traced command inherits that. */
void end_as_by_sigpipe(void);

/*
 * Calls `tidy`, which must be async-signal-safe, if a signal that nothing handles or quick_exit()
 * ends the process. There is one at a time, and NULL withdraws it.
 */
void tidy_at_sudden_end(void (*tidy)(void *context), void *context);

/* Blocks every signal, for steps that must not be parted. Keep the result under SIGNALS_HELD. */
sigset_t hold_signals(void);
void restore_signals(const sigset_t *before);

#define SIGNALS_HELD CLEANUP(restore_signals) __attribute__((unused))
