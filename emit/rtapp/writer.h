// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a lowered program as an rt-app file. */
#pragma once

#include "core/json.h"
#include "emit/dialect.h"

char *write_rtapp(const struct program *program, const struct file_settings *settings);

/* Its two halves, for the tools that read a variant of rt-app's language. */
json_object *rtapp_file(const struct program *program, const struct file_settings *settings,
			const char *signal_key);
char *rtapp_text(json_object *root);
