// SPDX-License-Identifier: GPL-2.0-or-later
/* The conditions that a replay or a program is played under. All zeroes sets nothing. */
#pragma once

#include <stdio.h>

#include "core/memory.h"
#include "replay/scheduling.h"

#define LEAST_SLICE_NS (100 * NS_PER_US) /* the kernel clamps a slice to these */
#define MOST_SLICE_NS (100 * NS_PER_MS)

struct group_params {
	char name[32];
	struct thread_params params;
};

struct setting {
	char *name;
	char *series_name; /* the name without the load */
	struct thread_params all;
	VEC(struct group_params) groups; /* each goes before `all`, and before shorter names */
	double load;
	double quota;			     /* in CPUs */
	const char *beside, *before, *after; /* shell commands */
};

void setting_deinit(struct setting *setting);

/* Finds it or adds it. The result holds until the next is added. */
struct thread_params *setting_group(struct setting *setting, const char *name);

/* What `more` names for threads replaces that in the setting. */
void setting_merge(struct setting *into, const struct setting *more);

bool setting_is_realtime(const struct setting *setting);

/* Refuses what could have no effect, whatever is played. */
struct error *setting_check(const struct setting *setting);

/* As the options spell it, such as "batch"; NULL if there is no such option value. */
const char *policy_option_name(int policy);

/* `what` is the option or the key, for messages. */
struct error *params_parse_policy(struct thread_params *params, const char *what, const char *text);
struct error *params_parse_nice(struct thread_params *params, const char *what, const char *text);
struct error *params_parse_cpus(struct thread_params *params, const char *what, const char *text);

/* "0,1,4". The caller frees it. */
char *params_format_cpus(const struct thread_params *params);

/* Prints the lines of chrt, renice and taskset that set them on a thread. A slice needs
 * util-linux 2.41. */
void params_print_commands(FILE *out, const char *indent, const struct thread_params *params,
			   const char *tid);
