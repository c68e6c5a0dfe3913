// SPDX-License-Identifier: GPL-2.0-or-later
/* A file to play, as it was read: an rt-app file or a C file. */
#pragma once

#include "replay/app.h"
#include "replay/provenance.h"

struct app_file {
	const char *name; /* for messages */
	char *text;
	json_object *root; /* NULL for a C file */
	struct provenance provenance;
};

/* "-" is standard input. app_file_deinit() is due even after a failure. */
struct error *app_file_read(struct app_file *file, const char *path);

/* The same for its text. */
struct error *app_file_parse(struct app_file *file, const char *text, const char *name);
void app_file_deinit(struct app_file *file);

/* As app_read(), with the line of a fault. */
struct error *app_file_interpret(const struct app_file *file, struct app *app);

/* Warns of what a bare rt-app would skip or refuse in the interpreted file. */
void app_file_warn(const struct app_file *file, const struct app *app,
		   const struct notifier *notifier);

/* For how long an rt-app file that follows its window once will play; 0 if it loops. */
int64_t app_file_single_pass_ns(const struct app_file *file);
