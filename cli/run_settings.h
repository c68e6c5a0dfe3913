// SPDX-License-Identifier: GPL-2.0-or-later
/* The options of `run` that make up its settings. */
#pragma once

#include "cli/options.h"
#include "replay/experiment.h"

enum {
	OPT_SETTING = OPT_FIRST_OWN,
	OPT_POLICY,
	OPT_NICE,
	OPT_SLICE,
	OPT_CPUS,
	OPT_LOAD,
	OPT_BESIDE,
	OPT_BEFORE,
	OPT_AFTER,
	OPT_QUOTA,
	OPT_SETTINGS,
	OPT_GROUP,
	OPT_AFTER_SETTINGS
};

/* A setting as it was typed, which may have several loads. */
struct typed_setting {
	struct setting setting;
	const char *name;  /* or NULL */
	const char *group; /* that the options for threads now go to, or NULL */
	const char *file;  /* of settings, or NULL */
	VEC(double) loads;
	unsigned int given; /* a bit for each option */
};

typedef VEC(struct typed_setting) typed_settings;

struct error *settings_handle_option(typed_settings *typed, int key, const char *value);

/* Gives the experiment a setting for each load of each. settings_deinit() is due in any case. */
struct error *settings_expand(typed_settings *typed, struct experiment *experiment);

/* Puts each settings file beneath what was typed. Its faults are no usage errors. */
struct error *settings_read_files(typed_settings *typed, struct experiment *experiment);
void settings_deinit(typed_settings *typed, struct experiment *experiment);
