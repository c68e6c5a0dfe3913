// SPDX-License-Identifier: GPL-2.0-or-later
/* Tracing on behalf of the commands that run rt-app. */
#pragma once

#include <signal.h>

#include "emit/replay/trial.h"

/* From now on SIGINT and SIGTERM only count up the flag that is returned. */
const volatile sig_atomic_t *catch_stop_signals(void);

/* Keeps SIGUSR1 and SIGUSR2 from ending the process. */
void catch_window_signals(void);

/* Fails as recording would, for use before long preparations. */
struct error *check_can_record(void);

/* For struct tester. An interruption is an error, and leaves no process behind. */
struct error *record_command(struct recording *recording);
