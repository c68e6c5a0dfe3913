// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a lowered program as an rt-app file. */
#pragma once

#include "emit/dialect.h"

char *write_rtapp(const struct program *program, const struct file_settings *settings);
