// SPDX-License-Identifier: GPL-2.0-or-later
/* The signals that steer a command. */
#pragma once

#include <signal.h>

/* From now on, SIGINT and SIGTERM only raise the returned count. */
const volatile sig_atomic_t *catch_stop_signals(void);
void release_stop_signals(void);

/* Counts SIGHUP as a request to stop too, unless it came ignored, as under nohup. */
void catch_hangup(void);

/* Keeps SIGUSR1 and SIGUSR2 from ending the process. */
void catch_window_signals(void);

/* For a closed pipe, where SIGPIPE came ignored or blocked: a traced command inherits that. */
void end_as_by_sigpipe(void);
