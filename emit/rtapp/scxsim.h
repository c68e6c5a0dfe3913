// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of rt-app's language that scxsim, a simulator for sched_ext schedulers, reads. */
#pragma once

#include "emit/dialect.h"

char *write_scxsim(const struct program *program, const struct file_settings *settings);
