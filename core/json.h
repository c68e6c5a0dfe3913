// SPDX-License-Identifier: GPL-2.0-or-later
/* Shorthand for building json-c objects. */
#pragma once

#include <json.h>
#include <stdio.h>

#include "core/util.h"

/* Ends the process if json-c had no memory for the value. */
__attribute__((returns_nonnull)) json_object *json_made(json_object *value);

/* To json-c NULL is null, so a failure that went unchecked would be written as that. */
#define json_object_new_object() json_made(json_object_new_object())
#define json_object_new_array() json_made(json_object_new_array())
#define json_object_new_boolean(value) json_made(json_object_new_boolean(value))
#define json_object_new_int(value) json_made(json_object_new_int(value))
#define json_object_new_int64(value) json_made(json_object_new_int64(value))
#define json_object_new_uint64(value) json_made(json_object_new_uint64(value))
#define json_object_new_double_s(value, text) json_made(json_object_new_double_s(value, text))
#define json_object_new_string(text) json_made(json_object_new_string(text))

/* With a NULL key, each appends to an array. */
void json_add(json_object *parent, const char *key, json_object *value);
void json_add_int(json_object *parent, const char *key, int64_t value);
void json_add_bool(json_object *parent, const char *key, bool value);
void json_add_real(json_object *parent, const char *key, double value);
void json_add_text(json_object *parent, const char *key, const char *text); /* made printable */
json_object *json_add_object(json_object *parent, const char *key);
json_object *json_add_array(json_object *parent, const char *key);

/* By json-c's JSON_C_TO_STRING flags. The text belongs to the value. */
const char *json_text(json_object *value, int flags);

/* On one line, without spaces. The text belongs to the value. */
const char *json_compact(json_object *value);

/* Takes over the value, and gives one that is printed as json_compact() has it, at any depth. */
json_object *json_on_one_line(json_object *value);

/* Prints it indented, with a line for each member and each element. */
void json_print_by_rows(FILE *out, json_object *object);

/* For CLEANUP(). */
void json_release(json_object **value);
