// SPDX-License-Identifier: GPL-2.0-or-later
/* A result as JSON. docs/run.md lists the keys. */
#pragma once

#include "core/json.h"
#include "replay/result.h"

/* The caller releases it. */
json_object *result_file_json(const struct result *result);
void result_file_write(FILE *out, const struct result *result);

/* Takes the rounds, and works the rest out again. result_deinit() is due even after a failure. */
struct error *result_file_parse(struct result *result, json_object *root, const char *name);
struct error *result_file_read(struct result *result, const char *path);
