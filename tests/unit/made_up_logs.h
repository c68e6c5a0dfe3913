// SPDX-License-Identifier: GPL-2.0-or-later
/* An rt-app file and its logs, both written out in a test. Apostrophes stand for quotes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "replay/app_reader.h"
#include "replay/score.h"

#define ZERO_US INT64_C(7000000)

struct made_up {
	struct app app;
	struct log_plan plan;
	struct logs logs;
};

static inline void made_up_deinit(struct made_up *made_up)
{
	logs_deinit(&made_up->logs);
	log_plan_deinit(&made_up->plan);
	app_deinit(&made_up->app);
}

static inline struct error *made_up_init(struct made_up *made_up, const char *file, double load)
{
	CLEANUP(json_release) json_object *root = NULL;
	AUTO_FREE char *text = must_strdup(file);

	*made_up = (struct made_up){ .logs.zero_us = ZERO_US };
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	TRY(json_file_parse(text, strlen(text), "app.json", &root));
	TRY(app_read(&made_up->app, json_object_get(root), "app.json"));
	vec_extend(&made_up->logs.threads, made_up->app.threads);
	return log_plan_init(&made_up->plan, &made_up->app, load, NS_PER_S);
}

static inline void assert_succeeds(struct error *error)
{
	if (error)
		fail_msg("%s", error->message);
}

static inline void assert_fails(struct error *error, const char *words)
{
	if (!error || !strstr(error->message, words))
		fail_msg("expected '%s', got '%s'", words, error ? error->message : "no error");
	error_free(error);
}

#define MADE_UP(name, file)                                                                        \
	CLEANUP(made_up_deinit) struct made_up name;                                               \
	assert_succeeds(made_up_init(&(name), file, 1))
