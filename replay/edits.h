// SPDX-License-Identifier: GPL-2.0-or-later
/* The numbers at the top of an emitted rt-app file, which rt-app itself skips. */
#pragma once

#include "core/error.h"
#include "core/json.h"

/* Carries "clients", "load" and "work" into the tasks, where the user has changed them. */
struct error *apply_edits(json_object *root, const char *name);
