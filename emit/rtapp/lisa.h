// SPDX-License-Identifier: GPL-2.0-or-later
/* An rt-app file as a template for LISA's RTA.from_str(). */
#pragma once

#include "emit/dialect.h"

char *write_lisa(const struct program *program, const struct file_settings *settings);
