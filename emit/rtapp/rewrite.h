// SPDX-License-Identifier: GPL-2.0-or-later
/* Replaces what a build of rt-app, or a tool that reads its language, lacks. */
#pragma once

#include "emit/dialect.h"

void rewrite_for_rtapp(struct program *program, const struct file_settings *settings);
