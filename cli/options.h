// SPDX-License-Identifier: GPL-2.0-or-later
/* Option values that several commands take. Every error here is a usage error. */
#pragma once

#include <getopt.h>

#include "core/error.h"
#include "core/format/trace.h"
#include "model/analysis/network.h"

/* Keys of long options. Each command numbers its own from OPT_FIRST_OWN. */
enum {
	OPT_FROM = 1000,
	OPT_TO,
	OPT_UNIT,
	OPT_LOOP,
	OPT_FIRST_OWN
};

/* clang-format off */
#define SPAN_OPTIONS \
	{ "from", required_argument, NULL, OPT_FROM }, { "to", required_argument, NULL, OPT_TO }
#define UNIT_OPTIONS \
	{ "unit", required_argument, NULL, OPT_UNIT }, { "loop", required_argument, NULL, OPT_LOOP }
/* clang-format on */

/* Handles one option; `key` is its `val` in the table. */
typedef struct error *option_handler(void *context, int key, const char *value);

/* Runs getopt_long to the end, leaving optind at the first operand. main has handled --help. */
struct error *options_parse(int argc, char **argv, const char *short_options,
			    const struct option *long_options, option_handler *handle,
			    void *context);

/* Checks the number of operands that options_parse() left; `missing` describes them. */
struct error *options_expect_operands(int argc, char **argv, int least, int most,
				      const char *missing);

/* Seconds, or a number with ns, us, ms, s, m or h. */
struct error *parse_time(const char *option, const char *text, int64_t *ns);
struct error *parse_positive_time(const char *option, const char *text, int64_t *ns);
struct error *parse_integer(const char *option, const char *text, int64_t low, int64_t high,
			    int64_t *value);

struct error *parse_real(const char *option, const char *text, double low, double high,
			 double *value);

/* A number from 0 to `high`, which may be followed by %. */
struct error *parse_percent(const char *option, const char *text, double high, double *percent);

/* Bytes, or a number with K or M, which may be followed by B or iB. */
struct error *parse_size(const char *option, const char *text, size_t *bytes);

/* Appends the ids of "N[,N...]", or of a list with spaces or lines, as pidof and pgrep print. */
struct error *parse_ids(const char *option, const char *text, index_vec *ids);

/* Handles SPAN_OPTIONS. */
struct error *parse_span_option(int key, const char *text, struct span *span);
/* Handles UNIT_OPTIONS. */
struct error *parse_unit_option(int key, const char *text, struct network_hints *hints);
