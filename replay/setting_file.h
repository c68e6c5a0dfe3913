// SPDX-License-Identifier: GPL-2.0-or-later
/* A setting's thread parameters as JSON, which advise writes and run and apply read. It holds no
 * command. */
#pragma once

#include "core/json.h"
#include "replay/setting.h"

/* Adds what the file names to the setting. */
struct error *setting_file_read(struct setting *setting, const char *path);

/* The caller releases it. */
json_object *setting_file_json(const struct setting *setting);
