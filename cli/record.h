// SPDX-License-Identifier: GPL-2.0-or-later
/* Tracing on behalf of the commands that run rt-app. */
#pragma once

#include "cli/trial.h"

/* Fails as recording would, for use before long preparations. */
struct error *check_can_record(void);

/* For struct tester. An interruption is an error, and leaves no process behind. */
struct error *record_command(struct recording *recording);
