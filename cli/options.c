// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

struct error *options_parse(int argc, char **argv, const char *short_options,
			    const struct option *long_options, option_handler *handle,
			    void *context)
{
	/* A colon, after any leading '+', makes getopt tell a missing value from an unknown option.
	 */
	int flags = *short_options == '+';
	AUTO_FREE char *spec = must_printf("%.*s:%s", flags, short_options, short_options + flags);
	int key;

	opterr = 0;
	while ((key = getopt_long(argc, argv, spec, long_options, NULL)) != -1) {
		if (key == ':')
			return error_new("%s needs a value", argv[optind - 1]);
		if (key == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
			return error_new("unknown option -%c", optopt);
		if (key == '?')
			return error_new("unknown option %s", argv[optind - 1]);
		TRY(handle(context, key, optarg));
	}
	return NULL;
}

struct error *options_expect_operands(int argc, char **argv, int least, int most,
				      const char *missing)
{
	if (argc - optind < least)
		return error_new("name %s", missing);
	if (argc - optind > most)
		return error_new("unexpected argument '%s'", argv[optind + most]);
	return NULL;
}

struct error *parse_time(const char *option, const char *text, int64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "", 1e9 },  { "ns", 1 },   { "us", 1e3 },  { "ms", 1e6 },
		      { "s", 1e9 }, { "m", 60e9 }, { "h", 3600e9 } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; unit != text && i < ARRAY_SIZE(units); i++) {
		if (strcmp(unit, units[i].name) == 0 && number >= 0 &&
		    number * units[i].ns <= TRACE_MAX_NS) {
			*ns = llround(number * units[i].ns);
			return NULL;
		}
	}
	return error_new("%s takes a time such as 30, 0.5, 500ms or 2m, not '%s'", option, text);
}

struct error *parse_positive_time(const char *option, const char *text, int64_t *ns)
{
	TRY(parse_time(option, text, ns));
	return *ns ? NULL : error_new("%s takes a time above zero", option);
}

struct error *parse_integer(const char *option, const char *text, int64_t low, int64_t high,
			    int64_t *value)
{
	char *end;

	*value = strtoll(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || *value < low || *value > high)
		return error_new("%s takes a whole number from %" PRId64 " to %" PRId64
				 ", not '%s'",
				 option, low, high, text);
	return NULL;
}

struct error *parse_real(const char *option, const char *text, double low, double high,
			 double *value)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || *end || !(*value >= low && *value <= high))
		return error_new("%s takes a number from %g to %g, not '%s'", option, low, high,
				 text);
	return NULL;
}

struct error *parse_percent(const char *option, const char *text, double high, double *percent)
{
	AUTO_FREE char *number = must_strdup(text);

	if (*number && number[strlen(number) - 1] == '%')
		number[strlen(number) - 1] = '\0';
	return parse_real(option, number, 0, high, percent);
}

struct error *parse_size(const char *option, const char *text, size_t *bytes)
{
	char *unit;
	double number = strtod(text, &unit);
	int prefix = toupper((unsigned char)*unit);

	if (prefix == 'K' || prefix == 'M') {
		number *= prefix == 'K' ? 1 << 10 : 1 << 20;
		unit += 1 + (unit[1] == 'i');
	}
	if (!(number >= 1 && number <= 1 << 30) || (*unit && strcasecmp(unit, "B") != 0))
		return error_new("%s takes a size such as 20000, 64K or 1M, not '%s'", option,
				 text);
	*bytes = (size_t)number;
	return NULL;
}

struct error *parse_ids(const char *option, const char *text, index_vec *ids)
{
	static const char separators[] = ", \t\r\n";
	AUTO_FREE char *copy = must_strdup(text);
	size_t earlier = ids->len;
	char *rest = copy;

	for (const char *word; (word = strtok_r(NULL, separators, &rest));) {
		int64_t id;

		TRY(parse_integer(option, word, 1, INT32_MAX, &id));
		vec_push(ids, id);
	}
	return ids->len > earlier
		       ? NULL
		       : error_new("%s was given no id, as when pidof finds no such program",
				   option);
}

struct error *parse_span_option(int key, const char *text, struct span *span)
{
	TRY(key == OPT_FROM ? parse_time("--from", text, &span->from_ns)
			    : parse_time("--to", text, &span->to_ns));
	return span_length(*span) > 0 ? NULL : error_new("--to must be later than --from");
}

struct error *parse_unit_option(int key, const char *text, struct network_hints *hints)
{
	if (key == OPT_UNIT)
		hints->unit_group = text;
	else if (strcmp(text, "open") == 0 || strcmp(text, "closed") == 0)
		hints->loop = *text == 'o' ? LOOP_OPEN : LOOP_CLOSED;
	else
		return error_new("--loop takes open or closed, not '%s'", text);
	return NULL;
}
