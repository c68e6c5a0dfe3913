// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads JSON that a person may have edited, as leniently as rt-app does. */
#pragma once

#include "core/error.h"
#include "core/json.h"

/* "-" is standard input. The root is an object, which the caller releases. */
struct error *json_file_read(const char *path, json_object **root);
struct error *json_file_parse(const char *text, size_t size, const char *name, json_object **root);

/* True of a regular file that starts as a JSON object does. */
bool json_file_recognise(const char *path);

/* What to call the file in a message. */
const char *json_file_name(const char *path);

/* NULL if the member is missing or of another type. */
json_object *json_member(json_object *object, const char *key, json_type type);

bool text_is_c(const char *text);
size_t text_bom_size(const char *text);
